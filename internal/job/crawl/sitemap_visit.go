package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/robots"
)

// findSitemaps follows the sitemaps in robots.txt, or else /sitemap.xml. Both are optional.
func (w *Worker) findSitemaps(ctx context.Context, u *url.URL, v *visit) error {
	var sitemapURLs []string
	failure, err := w.Reader.Fetch(ctx, u, func(ctx context.Context, f *browser.Fetcher) (_ browser.Response, err error) {
		sitemapURLs, err = f.Sitemaps(ctx, u)
		return browser.Response{}, err
	})
	if refusal, ok := errors.AsType[*robots.Refusal](failure); ok && refusal.Temporary {
		v.Warnings = []string{"its sitemaps are unknown: " + refusal.Reason}
	}
	for _, sitemap := range sitemapURLs {
		v.addLink(w.scope.filterLink(sitemap, kindListed, 0))
	}
	if v.links == nil {
		v.addLink(w.scope.filterLink(hostguard.Origin(u)+"/sitemap.xml", kindGuess, 0))
	}
	return err
}

func (w *Worker) readSitemap(ctx context.Context, u *url.URL, r request, v *visit) (err error) {
	var parsed sitemap
	v.err, err = w.Reader.Fetch(ctx, u, func(ctx context.Context, f *browser.Fetcher) (browser.Response, error) {
		return f.Get(ctx, u, func(body io.Reader, _ string) (err error) {
			parsed, err = parseSitemap(body)
			return err
		})
	})
	switch outcome := classifyOutcome(v.err, r.kind); {
	case v.err == nil, r.kind == kindGuess && parsed.entries == nil:
	case r.kind == kindListed && (outcome == Missing || errors.Is(v.err, errNoSitemap)):
		v.Warnings, v.err = []string{fmt.Sprint("the sitemap is missing: ", v.err)}, nil
	default:
		v.Outcome = outcome
	}
	kind := kindPage
	if parsed.isIndex {
		kind = kindListed
	}
	for _, entry := range parsed.entries {
		if absolute, err := u.Parse(entry.url); err == nil {
			link, inScope := w.scope.filterLink(absolute.String(), kind, 0)
			link.lastmod = entry.lastmod
			v.addLink(link, inScope)
		}
	}
	return err
}
