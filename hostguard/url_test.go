package hostguard

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/glass/internal/base/origin"
)

func TestParseURL(t *testing.T) {
	for input, expected := range map[string]string{
		"example.com":                      "https://example.com/",
		" EXAMPLE.com./a b?q=c d#e f\r\n":  "https://example.com/a%20b?q=c%20d#e%20f",
		"example.com:8080/x":               "http://example.com:8080/x",
		"example.com:443":                  "https://example.com/",
		"example.com:80":                   "http://example.com/",
		"//example.com/x":                  "https://example.com/x",
		"localhost":                        "http://localhost/",
		"localhost:3000":                   "http://localhost:3000/",
		"app.localhost":                    "http://app.localhost/",
		"web:8000?x":                       "http://web:8000/?x",
		"bücher.example/ą":                 "https://xn--bcher-kva.example/%C4%85",
		"0x7f.1":                           "http://127.0.0.1/",
		"2130706433:81":                    "http://127.0.0.1:81/",
		"[::1]:3000":                       "http://[::1]:3000/",
		`https:\\example.com\@evil.test`:   "https://example.com/@evil.test",
		"example.com@evil.test":            "https://example.com@evil.test/",
		"http://u:p%40@a.test.:81/":        "http://u:p%40@a.test:81/",
		"http://a.test/a%2Fb|c/100%#50%#2": "http://a.test/a%2Fb%7Cc/100%25#50%25%232",
		"about:blank":                      "about:blank",
		"data:text/html,<p>100% #1?":       "data:text/html,<p>100% #1?",
		"\x01Java\nScript:1":               "javascript:1",
		"file:///tmp/a b/../c.html":        "file:///tmp/c.html",
		"mailto:a@example.com":             "mailto:a@example.com",
	} {
		if u, err := ParseURL(input); err != nil || u.String() != expected {
			t.Errorf("%q: got %v, %v; expected %s", input, u, err, expected)
		}
	}
	for _, input := range []string{"", " ", "http://", "two words", "/tmp/a.html", "./a", "a.test:99999", "a.test:0", "http://1.2.3.4.5", "http://[::1", "http://a..b/", "localhost:x"} {
		if u, err := ParseURL(input); err == nil {
			t.Errorf("%q: got %v, expected an error", input, u)
		}
	}
}

func TestLongURLs(t *testing.T) {
	long := strings.Repeat("a", 1<<20)
	for input, expected := range map[string]bool{
		"a.test/" + long: true, "http://a.test?" + long: true, "data:," + long: true,
		"http://" + long + "@a.test": false, long + "@a.test": false, "a.test" + strings.Repeat("/a", 1<<19): false, "data:," + long + long: false,
	} {
		if _, err := ParseURL(input); (err == nil) != expected {
			t.Errorf("%.40s: %v", input, err)
		}
	}
}

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"example.com", "0x7f.1:80/%", `http:\\a@b\c`, "[::ffff:1.2.3.4]", "ü.test.#^", "file:/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		u, err := ParseURL(input)
		if err != nil || origin.DefaultPort(u.Scheme) == "" {
			return
		}
		// Chrome parses the text that we give it, and must get the same URL.
		if again, err := ParseURL(u.String()); err != nil || Origin(again) != Origin(u) || Origin(u) == "" {
			t.Errorf("%q became %v, then %v, %v", input, u, again, err)
		}
	})
}

func TestParsePattern(t *testing.T) {
	for text, expected := range map[string]string{
		" EXAMPLE.com. ": "example.com", "https://example.com/": "example.com", "HTTP://a.test:81": "a.test:81",
		"*.Bücher.example": "*.xn--bcher-kva.example", "*": "*", "*:443": "*:443", "0x7f.1": "127.0.0.1",
		"::1": "[::1]", "[::1]:80": "[::1]:80", "[::ffff:127.0.0.1]": "127.0.0.1", "my_host": "my_host",
	} {
		if p, err := ParsePattern(text); err != nil || p.String() != expected {
			t.Errorf("%q: got %v, %v; expected %s", text, p, err, expected)
		}
	}
	for _, text := range []string{"", ".", ".a.test", "*.", "a.*", "*a.test", "*.*.test", "a.test/path", "10.0.0.0/8", "a.test,b.test", "u@a.test", "a.test:0", "a.test:", "*.1.2.3.4"} {
		if p, err := ParsePattern(text); err == nil {
			t.Errorf("%q: got %v, expected an error", text, p)
		}
	}
}

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{"*", "*.a.test:1", "https://ü.test/", "[::1]", "0x7f.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePattern(text); err == nil {
			if again, err := ParsePattern(p.String()); again != p {
				t.Errorf("%q became %v, then %v, %v", text, p, again, err)
			}
		}
	})
}

func TestAddressClasses(t *testing.T) {
	for expected, addrs := range map[addressClass][]string{
		public: {"1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "126.255.255.255", "128.0.0.0",
			"169.253.255.255", "169.255.0.0", "172.15.255.255", "172.32.0.0", "192.167.255.255", "192.169.0.0", "223.255.255.255",
			"2600::1", "::ffff:11.0.0.1", "64:ff9b::b00:1", "2002:b00:1::"},
		private: {"0.0.0.0", "10.0.0.0", "10.255.255.255", "100.64.0.0", "100.127.255.255", "127.0.0.1", "127.255.255.255",
			"172.16.0.0", "172.31.255.255", "192.168.0.0", "192.168.255.255", "198.18.0.0", "224.0.0.0", "255.255.255.255",
			"::", "::1", "::7f00:1", "fc00::", "ff02::1", "2001::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "64:ff9b:1::1", "2002:7f00:1::"},
		restricted: {"169.254.0.0", "169.254.169.254", "169.254.255.255", "fe80::1", "fe80::1%eth0", "100.100.100.200", "168.63.129.16",
			"fd00:ec2::254", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::"},
	} {
		for _, addr := range addrs {
			if got := classify(netip.MustParseAddr(addr)); got != expected {
				t.Errorf("%s: class %d, expected %d", addr, got, expected)
			}
		}
	}
}

func TestIntersectAllowsOnlyCommonHosts(t *testing.T) {
	list := rapid.SliceOfN(rapid.SampledFrom(parsePatterns("*", "*:80", "*.test", "*.a.test", "a.test", "a.test:80", "x.a.test", "b.test:443")), 0, 3)
	rules := rapid.Custom(func(t *rapid.T) Rules {
		return Rules{Allow: list.Draw(t, "allow"), Resource: list.Draw(t, "resource"), Deny: list.Draw(t, "deny")}
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := rules.Draw(t, "a"), rules.Draw(t, "b")
		intersection := a.Intersect(b)
		shown := Rules{Allow: intersection.Allow, Resource: intersection.Resource, Deny: intersection.Deny}
		for _, target := range []string{"http://a.test", "https://a.test", "http://x.a.test", "https://b.test", "http://c.example"} {
			for _, kind := range []requestKind{asPage, asResource} {
				admits := func(r Rules) bool { return newFakeNetwork(r).checkURL(mustParseURL(target), kind) == nil }
				expected := admits(a) && admits(b)
				if admits(intersection) != expected || len(intersection.Allow) > 0 && admits(shown) != expected {
					t.Fatalf("%s: expected %v from %+v", target, expected, shown)
				}
			}
		}
	})
}
