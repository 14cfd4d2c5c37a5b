package page

import "testing"

func TestTruncatePageTextKeepsWholeWords(t *testing.T) {
	for text, expected := range map[string]string{
		"short enough": "short enough",
		"the key is sk_live_0123456789abcdefghijk":     "the key is…",
		"paid with card 4111 1111 1111 1111 just now":  "paid with card…",
		"led to https://a.test/in?key=0123456789abcde": "led to https://a.test/…",
	} {
		if actual := TruncateText(text, 32); actual != expected {
			t.Errorf("%q gave %q, expected %q", text, actual, expected)
		}
	}
}
