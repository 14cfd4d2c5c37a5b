package crawl

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/glass/hostguard"
)

// A requestKind selects how a URL is read.
type requestKind string

const (
	kindStart   requestKind = "start" // a seed page
	kindPage    requestKind = "page"
	kindRobots  requestKind = "robots"  // read only for the sitemaps that it lists
	kindSitemap requestKind = "sitemap" // a seed
	kindListed  requestKind = "listed"  // a sitemap that robots.txt or an index lists, which is optional
	kindGuess   requestKind = "guess"   // /sitemap.xml, which is optional
)

func (kind requestKind) isPage() bool { return kind == kindStart || kind == kindPage }

func (kind requestKind) isSitemap() bool { return kind == kindSitemap || kind == kindListed }

// A request is a URL to read: one row of glass_pages.
type request struct {
	id         int64
	key        string // equal for all equivalent URLs
	url        string
	kind       requestKind
	depth      int
	retryCount int
	lastmod    string // from a sitemap of this crawl

	previousKey string     // of its result in the previous crawl, or ""
	cache       cacheEntry // of that result
}

func (r request) getSite() string {
	site, _, _ := strings.Cut(r.key, "/")
	return site
}

// GetKey returns the value of Result.RequestKey for a seed URL.
func GetKey(rawURL string) string {
	u, err := hostguard.ParseURL(rawURL)
	if err != nil {
		return ""
	}
	return newRequest(u, kindPage, 0).key
}

var trackingParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(utm_\w+|fbclid|gclid|msclkid|phpsessid|jsessionid)(=|$)`)
})

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[0-9a-fA-F]{2}`) })

func newRequest(u *url.URL, kind requestKind, depth int) request {
	normalized := u.ResolveReference(&url.URL{RawQuery: u.RawQuery})
	normalized.Fragment, normalized.RawFragment = "", ""
	// In a single-page application, such a fragment is a route.
	if strings.IndexAny(u.Fragment, "/!") == 0 && len(u.Fragment) > 1 {
		normalized.Fragment, normalized.RawFragment = u.Fragment, u.RawFragment
	}
	parameters := slices.DeleteFunc(strings.Split(normalized.RawQuery, "&"), func(p string) bool { return p == "" || trackingParameter().MatchString(p) })
	getName := func(parameter string) string { name, _, _ := strings.Cut(parameter, "="); return name }
	slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(getName(a), getName(b)) })
	key := getSiteKey(normalized) + "/" + strings.TrimPrefix(normalized.EscapedPath(), "/") + "?" + strings.Join(parameters, "&") + "#" + normalized.EscapedFragment()
	if strings.Contains(key, "%") {
		key = percentEscape().ReplaceAllStringFunc(key, normalizeEscape)
	}
	return request{key: key, url: normalized.String(), kind: kind, depth: depth}
}

// normalizeEscape returns the normal form of a percent escape, as in RFC 3986.
func normalizeEscape(escape string) string {
	if decoded, _ := url.PathUnescape(escape); url.QueryEscape(decoded) == decoded {
		return decoded
	}
	return strings.ToUpper(escape)
}

// getSiteKey returns a key that is equal for http and https, and with and without "www.".
func getSiteKey(u *url.URL) string {
	_, host, _ := strings.Cut(hostguard.Origin(u), "://")
	return strings.TrimPrefix(host, "www.")
}

func isSitemapName(name string) bool {
	return slices.Contains([]string{".xml", ".rss", ".atom"}, path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}
