// Package crawl follows links and sitemaps. Its queue is River, on SQLite or
// PostgreSQL. One transaction marks a page as done, stores its rows and queues
// its links, and a job for a done page is a no-op. So a crawl can be killed at
// any moment, and still yields each row exactly once.
package crawl

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"example.com/glass/hostguard"
	"example.com/glass/internal/job/scrape"
)

// Fixed limits.
const (
	maxKnownURLs = 1_000_000 // or Limits.MaxPages if that is greater
	maxSitemaps  = 1000
	maxClicks    = 1000 // on the next-page button of one URL
	maxURLLength = 2000
)

// ScopeConfig selects the links that a crawl follows.
type ScopeConfig struct {
	Include     []string `json:"include,omitempty" value:"PATTERN" help:"follow only links that match, such as /docs/ or *.html$"`
	Exclude     []string `json:"exclude,omitempty" value:"PATTERN" help:"follow no link that matches"`
	ExtractFrom []string `json:"extract_from,omitempty" value:"PATTERN" help:"keep rows only from pages that match; others only supply links"`
	FollowHost  []string `json:"follow_host,omitempty" value:"HOST" help:"also follow links to this host, such as *.example.com"`
	Sitemap     []string `json:"sitemap,omitempty" value:"URL" help:"read this sitemap, or RSS or Atom feed"`
	NoSitemaps  bool     `json:"no_sitemaps,omitempty" help:"do not look for the site's sitemaps"`
}

// A Plan defines a crawl. It is stored with the queue, and is immutable.
type Plan struct {
	Spec       scrape.ExtractionSpec `json:"recipe"`
	Scope      ScopeConfig           `json:"reach"`
	Origins    []string              `json:"sites"` // of the seed URLs
	SeedDigest string                `json:"starts"`
	Policy     json.RawMessage       `json:"policy,omitempty"`

	seeds []request
}

// The default Limits.
const (
	DefaultDepth    = 100
	DefaultMaxPages = 10_000
)

// Limits end a crawl. A later run may raise them and resume.
type Limits struct {
	Depth    int // links from a seed
	MaxPages int
}

// NewPlan validates its arguments. If discoverSitemaps is set, the crawl also reads the sites' own sitemaps.
func NewPlan(seedURLs []string, spec scrape.ExtractionSpec, scopeConfig ScopeConfig, discoverSitemaps bool) (Plan, error) {
	p := Plan{Spec: spec, Scope: scopeConfig, SeedDigest: computeDigest(slices.Sorted(slices.Values(seedURLs)))}
	seenOrigins := map[string]bool{}
	for i, seedURL := range slices.Concat(seedURLs, scopeConfig.Sitemap) {
		u, err := hostguard.ParseURL(seedURL)
		if err != nil {
			return p, err
		}
		if !scrape.IsWeb(u) || len(seedURL) > maxURLLength {
			return p, fmt.Errorf("a crawl starts from http or https URLs of up to %d characters, and %.80s is not one", maxURLLength, seedURL)
		}
		seed := newRequest(u, kindStart, 0)
		if i >= len(seedURLs) || isSitemapName(u.Path) {
			seed.kind = kindSitemap
		}
		p.seeds = append(p.seeds, seed)
		if origin := hostguard.Origin(u); !seenOrigins[origin] {
			seenOrigins[origin], p.Origins = true, append(p.Origins, origin)
			if discoverSitemaps && !scopeConfig.NoSitemaps && scopeConfig.Sitemap == nil && seed.kind == kindStart {
				p.seeds = append(p.seeds, newRequest(u.ResolveReference(&url.URL{Path: "/robots.txt"}), kindRobots, 0))
			}
		}
	}
	slices.Sort(p.Origins)
	_, err := newScope(p)
	return p, err
}

// Name returns a digest that is equal for every run of one crawl.
func (p Plan) Name() string {
	p.Policy = nil
	return computeDigest(p)
}

func computeDigest[T Plan | []string](value T) string {
	encoded, _ := json.Marshal(value) // Both always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}
