package robots

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustParseURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return u
}

func TestPublishedCases(t *testing.T) {
	dir := os.Getenv("GLASS_TESTDATA")
	if dir == "" {
		t.Skip("GLASS_TESTDATA is unset")
	}
	data, err := os.ReadFile(filepath.Join(dir, "robots.json"))
	var cases []struct {
		Robots string
		Checks []struct {
			URL, Agent string
			Allowed    bool
		}
	}
	if err != nil || json.Unmarshal(data, &cases) != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for _, c := range cases {
		for _, check := range c.Checks {
			if got := Parse([]byte(c.Robots), check.Agent).Decide(mustParseURL(check.URL)); got.Allowed != check.Allowed {
				t.Errorf("%q for %+v: %+v", c.Robots, check, got)
			}
		}
	}
}

func TestRules(t *testing.T) {
	const wildcardGroup = "User-agent: *\n"
	for _, c := range []struct{ file, disallowed, allowed string }{
		{"\ufeffUser-agent: glass\rDisallow: /a\r", "/a /ab", "/ /A"},
		{"User-agent: a\nUser-agent: GLASS/2\nSitemap: /s\nUser-agent: b\nwhat: ever\nDisallow: /a", "/a", "/b"},
		{"User-agent: glass\nDisallow: /a\n" + wildcardGroup + "Disallow: /\nUser-agent: glass\nDisallow: /b", "/a /b", "/c"},
		{"User-agent: gl\nUser-agent: glassy\nUser-agent: glass2\nDisallow: /", "", "/"},
		{wildcardGroup + "Disallow: /\nUser-agent: glass\nDisallow:", "", "/a"},
		{wildcardGroup + "Disallow: /", "/ /robots.txt?x", "/robots.txt"},
		{wildcardGroup + "Disallow: /a\nAllow: /a\nDisallow: /a/b", "/a/b", "/a /a/c"},
		{wildcardGroup + "Disallow: /*.pdf$\nDisallow: /x$y", "/a.pdf /a.pdf.pdf /a.pdf#f /x$y", "/a.pdf?x /x"},
		{wildcardGroup + "Disallow: /ツ\nDisallow: /%7ea\nDisallow: /b%2fc", "/%e3%83%84 /~a /%7E%61 /b%2Fc", "/b/c"},
		{wildcardGroup + "Disallow: /a-%2A\nDisallow: /b-%24", "/a-* /b-$c", "/a-x /b-"},
		{wildcardGroup + "Disallow: /go?to=https://x", "/go?to=https%3A%2F%2Fx", "/go%3Fto=https://x"},
		{wildcardGroup + "Disallow: /*?\nDisallow /b\nDisallow: c", "/a? /a?x /b /c", "/a"},
		{wildcardGroup + "Disallow: /a\n#" + strings.Repeat("x", MaxSize-40) + "\nDisallow: /bcdefghijklmn", "/a", "/b /bcdefghijklmn"},
	} {
		file := Parse([]byte(c.file), "Glass/1.0")
		for expected, paths := range map[bool]string{false: c.disallowed, true: c.allowed} {
			for path := range strings.FieldsSeq(paths) {
				if got := file.Decide(mustParseURL("http://a.test" + path)); got.Allowed != expected {
					t.Errorf("%.90q on %s: %+v", c.file, path, got)
				}
			}
		}
	}
}

func TestExtensions(t *testing.T) {
	for value, expected := range map[string]time.Duration{
		"2": 2 * time.Second, "0,5": time.Second / 2, "10s # slow": 10 * time.Second, "soon": 0, "-1": 0, "": 0,
		"99999999999999999999": 999999999 * time.Second,
	} {
		file := Parse([]byte("User-agent: other\nCrawl-delay: 77\nDisallow:\nUser-agent: *\nCrawl-delay: "+value+"\nsitemap: https://a.test/a b.xml"), "Glass")
		if file.CrawlDelay != expected || !slices.Equal(file.Sitemaps, []string{"https://a.test/a%20b.xml"}) {
			t.Errorf("%q: got %+v", value, file)
		}
	}
}

func TestCrawlDelayOfAnotherAgentDoesNotApply(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"User-agent: other\nCrawl-delay: 600\n\nUser-agent: *\nDisallow: /a":                  0,
		"User-agent: *\nCrawl-delay: 2\n\nUser-agent: other\nCrawl-delay: 600":                2 * time.Second,
		"User-agent: glass\nCrawl-delay: 3\nUser-agent: *\nCrawl-delay: 600":                  3 * time.Second,
		"User-agent: other\nUser-agent: *\nDisallow: /a\nCrawl-delay: 4\nUser-agent: third\n": 4 * time.Second,
	} {
		if delay := Parse([]byte(text), "Glass").CrawlDelay; delay != expected {
			t.Errorf("%q: got %v, expected %v", text, delay, expected)
		}
	}
}

func TestMatchingAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, path := rapid.StringMatching(`/[ab*]{0,6}\$?`).Draw(t, "pattern"), rapid.StringMatching(`/[ab]{0,8}`).Draw(t, "path")
		r := newRule(false, pattern, 1)
		if expected := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path); r.matches(path) != expected {
			t.Fatalf("expected %v", expected)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*%2$\nCrawl-delay: 1.5\nSitemap: x", "/a%")
	f.Add("\xff\xfeu\x00", "/")
	f.Fuzz(func(t *testing.T, text, path string) {
		file := Parse([]byte(text), "Glass")
		if file.CrawlDelay < 0 || file.Decide(&url.URL{Path: path}).Reason == "" {
			t.Errorf("got %+v", file)
		}
	})
}
