package crawl

import (
	"testing"

	"example.com/glass/internal/job/scrape"
)

func newTestScope(t *testing.T, scopeConfig ScopeConfig) *scope {
	plan, err := NewPlan([]string{"https://shop.example/"}, scrape.ExtractionSpec{}, scopeConfig, false)
	if err != nil {
		t.Fatal(err)
	}
	s, _ := newScope(plan)
	return s
}

func TestEquivalentURLsShareKey(t *testing.T) {
	s := newTestScope(t, ScopeConfig{})
	groupByKey := map[string]int{}
	for i, group := range [][]string{
		{"https://shop.example", "http://WWW.shop.example:80/#top", "https://shop.example/a/..?", "https://shop.example/?utm_source=x", "https://shop.example/#/"},
		{"https://shop.example/caf%C3%A9~", "https://shop.example/caf%c3%a9%7E", "https://shop.example/café~"},
		{"https://shop.example/?a=1&b=2", "https://shop.example/?b=2&a=1"},
		{"https://shop.example/?a=1&a=2"}, {"https://shop.example/?a=2&a=1"}, {"https://shop.example/?a=1%26b=2"},
		{"https://shop.example/a/b"}, {"https://shop.example/a%2Fb"}, {"https://shop.example/a/b/"}, {"https://shop.example/A/b"},
		{"https://shop.example/#/cart"}, {"https://shop.example/?a=+"}, {"https://shop.example/?a=%2B"},
	} {
		for j, rawURL := range group {
			a, ok := s.filterLink(rawURL, kindPage, 0)
			if groupIndex, known := groupByKey[a.key]; !ok || known != (j > 0) || known && groupIndex != i {
				t.Errorf("%s has the key %q, in scope: %v", rawURL, a.key, ok)
			}
			groupByKey[a.key] = i
		}
	}
}

func TestScope(t *testing.T) {
	s := newTestScope(t, ScopeConfig{Include: []string{"/docs/", "*.html$"}, Exclude: []string{"sort=", "/docs/é"}, FollowHost: []string{"*.cdn.example"}})
	for link, expected := range map[string]bool{
		"https://shop.example/docs/a": true, "https://shop.example/b.html": true, "https://x.cdn.example/docs/": true,
		"https://shop.example/x/docs/": false, "https://shop.example/b.html?x": false, "https://shop.example/docs/?sort=up": false,
		"https://shop.example/docs/%C3%A9": false, "https://shop.example/docs/a.PDF": false,
		"https://shop.example.evil.test/docs/": false, "https://shop.example@evil.test/docs/": false, "https://blog.shop.example/docs/": false,
		"https://shop.example:8443/docs/": false, "ftp://shop.example/docs/": false, "": false,
	} {
		if _, got := s.filterLink(link, kindPage, 1); got != expected {
			t.Errorf("%s is in scope: %v", link, got)
		}
	}
	if _, err := compilePatterns([]string{`^/docs/.*`}); err == nil {
		t.Error("a regular expression was accepted as a pattern")
	}
}
