package hostguard

import "testing"

func TestAllowsCookieDomain(t *testing.T) {
	parsePatterns := func(texts ...string) (patterns []Pattern) {
		for _, text := range texts {
			pattern, err := ParsePattern(text)
			if err != nil {
				t.Fatal(err)
			}
			patterns = append(patterns, pattern)
		}
		return patterns
	}
	rules := Rules{Allow: parsePatterns("app.a.test:8443", "*.b.test", "[::1]"), Resource: parsePatterns("api.c.test"), Deny: parsePatterns("mail.b.test")}
	for domain, expected := range map[string]bool{
		"app.a.test": true, ".app.a.test": true, ".a.test": true, "x.b.test": true, ".b.test": true, "api.c.test": true, "[::1]": true,
		"a.test": false, "mail.a.test": false, ".pp.a.test": false, "b.test": false, "mail.b.test": false, ".d.test": false,
	} {
		if actual := rules.AllowsCookieDomain(domain); actual != expected {
			t.Errorf("%s: got %v", domain, actual)
		}
	}
	if !(Rules{}).AllowsCookieDomain("a.test") || rules.Intersect(Rules{Allow: parsePatterns("d.test")}).AllowsCookieDomain(".test") {
		t.Error("expected no list to allow every domain, and an empty intersection none")
	}
}
