package origin

import (
	"net/url"
	"testing"
)

func TestOf(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"https://u@EXAMPLE.com.:443/a": "https://example.com",
		"http://a.test:443":            "http://a.test:443",
		"http://a.test:8080":           "http://a.test:8080",
		"http://[::1]:80":              "http://[::1]",
		"wss://a.test:443":             "wss://a.test",
		"blob:https://a.test/1":        "https://a.test",
		"data:,x":                      "data:",
		"file:///etc/hosts":            "file:",
		"file://server/share":          "",
		"http://a.test:0":              "",
		"/relative":                    "",
	} {
		u, err := url.Parse(rawURL)
		if actual := Of(u); actual != expected || err != nil {
			t.Errorf("Of(%s) = %q, %v; expected %q", rawURL, actual, err, expected)
		}
	}
}

func TestParse(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"HTTPS://Bücher.example:443/a?b": "https://xn--bcher-kva.example",
		"http://0x7f.1:080":              "http://127.0.0.1",
		"http://[0:0::1]:8080":           "http://[::1]:8080",
		"https://example.com.":           "https://example.com",
		"example.com":                    "",
		"https://user@example.com":       "",
		"https://example.com:70000":      "",
		"https://":                       "",
		"ws://example.com":               "",
	} {
		if actual, err := Parse(rawURL); actual != expected || (err == nil) != (expected != "") {
			t.Errorf("Parse(%s) = %q, %v; expected %q", rawURL, actual, err, expected)
		}
	}
}
