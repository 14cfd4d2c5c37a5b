package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/job/scrape"
	"example.com/glass/robots"
)

// A visit is one attempt at a request.
type visit struct {
	Result
	err          error
	isDisallowed bool    // by robots.txt, so no request was sent
	final        request // after redirects
	next         request
	links        []request
	seen         map[string]bool // the keys of links
	cache        cacheEntry
}

func (v *visit) addLink(a request, inScope bool) {
	if v.seen == nil {
		v.seen = map[string]bool{}
	}
	if inScope && !v.seen[a.key] {
		v.seen[a.key], v.links = true, append(v.links, a)
	}
}

// visit returns an error only if this worker must stop.
func (w *Worker) visit(ctx context.Context, r request) (v visit, err error) {
	u, err := url.Parse(r.url)
	if err != nil {
		return v, err
	}
	v.Outcome, v.URL = unreported, r.url
	switch r.kind {
	case kindRobots:
		err = w.findSitemaps(ctx, u, &v)
	case kindSitemap, kindListed, kindGuess:
		err = w.readSitemap(ctx, u, r, &v)
	default:
		err = w.readPage(ctx, u, r, &v)
	}
	runner := w.Reader.Runner
	if v.RequestedURL = ""; scrape.IsRedirect(r.url, v.URL) {
		v.RequestedURL = runner.Redact(r.url)
	}
	if v.URL = runner.Redact(v.URL); v.err != nil {
		v.Reason = runner.ClassifyError(v.err)
	}
	for i, warning := range v.Warnings {
		v.Warnings[i] = runner.Redact(warning)
	}
	return v, err
}

func (w *Worker) readPage(ctx context.Context, u *url.URL, r request, v *visit) error {
	var isNotModified bool
	var clickCount int
	v.cache = cacheEntry{Lastmod: r.lastmod, CheckedAt: time.Now()}
	err := w.Reader.Read(ctx, scrape.Request{URL: u, Validators: r.cache.Validators, ValidatedURL: r.cache.URL}, func(page scrape.Page) bool {
		if isNotModified = page.IsNotModified; isNotModified {
			return false
		}
		w.addPage(page, r, v)
		if clickCount++; clickCount == maxClicks && page.Next.Click {
			v.Warnings = append(v.Warnings, fmt.Sprintf("pagination exceeds the limit of %d clicks", maxClicks))
		}
		return clickCount < maxClicks && (v.Outcome == Read || v.Outcome == Followed)
	})
	switch {
	case err != nil || r.previousKey == "":
	case isNotModified:
		r.cache.Lastmod, r.cache.CheckedAt = v.cache.Lastmod, v.cache.CheckedAt
		*v, err = w.reusePrevious(ctx, r)
		v.URL = r.cache.URL
	case v.Outcome == Failed:
		// Otherwise one transient failure would hide every page that is reached through this one.
		var links string
		_, links, err = w.Store.loadPrevious(ctx, r.previousKey)
		w.addEncodedLinks(links, r, v)
	}
	return err
}

// reusePrevious returns the visit of a page that has not changed since the previous crawl.
func (w *Worker) reusePrevious(ctx context.Context, r request) (v visit, err error) {
	var links string
	v.Result, links, err = w.Store.loadPrevious(ctx, r.previousKey)
	v.cache, v.final, v.RequestedURL = r.cache, request{key: r.previousKey, url: r.cache.URL, kind: kindPage, depth: r.depth}, ""
	w.addEncodedLinks(links, r, &v)
	return v, err
}

// addEncodedLinks adds the links that visit.encodeLinks returned.
func (w *Worker) addEncodedLinks(encoded string, r request, v *visit) {
	nextURL, links, _ := strings.Cut(encoded, "\n")
	w.addNextLink(nextURL, r, v)
	for link := range strings.SplitSeq(links, "\n") {
		v.addLink(w.scope.filterPageLink(link, r.depth+1))
	}
}

// addNextLink gives the next page the depth of r, so that the depth limit does not cut a list.
func (w *Worker) addNextLink(nextURL string, r request, v *visit) {
	if next, inScope := w.scope.filterPageLink(nextURL, r.depth); inScope {
		v.next = next
		v.addLink(next, true)
	}
}

// addPage merges page into v.
func (w *Worker) addPage(page scrape.Page, r request, v *visit) {
	if r.kind != kindStart && isAssetType(page.MediaType) {
		page = scrape.Page{URL: page.URL, Err: fmt.Errorf("%w, but %s", browser.ErrNotAPage, page.MediaType)}
	}
	isFollowed := page.Loaded && !w.scope.yieldsRows(page.URL)
	if isFollowed {
		page.Lines, page.Err, page.Warnings = nil, nil, nil
	}
	if page.Clicked && page.Err != nil {
		v.Outcome, v.err = Failed, fmt.Errorf("a later page of its list failed: %w", page.Err)
		// Rows under a redirect's target would be duplicated, or block the next attempt.
		if v.final.key != r.key {
			v.final, v.Lines = request{}, nil
		}
		return
	}
	if !page.Clicked {
		v.URL, v.err = page.URL, page.Err
		if v.Outcome = classifyOutcome(page.Err, r.kind); !page.Loaded {
			_, isRefusal := errors.AsType[*robots.Refusal](page.Err)
			v.isDisallowed = isRefusal && v.Outcome == Skipped
			if r.kind != kindStart && w.failedOffSite(page.Err) {
				v.Outcome = Skipped
			}
			return
		}
		if err := w.setFinalURL(page, r, v); err != nil {
			v.err = err
			return
		}
		if v.cache.URL, v.cache.Validators = page.URL, page.Validators; isFollowed {
			v.Outcome = Followed
		}
	} else if page.Lines != nil {
		v.Outcome = Read
	}
	v.Lines, v.Warnings = append(v.Lines, page.Lines...), append(v.Warnings, page.Warnings...)
	polite := w.Reader.Runner.Policy.Preset.Polite
	if polite && page.HasDirective("nofollow") {
		return
	}
	w.addNextLink(page.Next.URL, r, v)
	for _, link := range stripHeadingAnchors(page.URL, page.Links) {
		if !polite || !link.Nofollow {
			v.addLink(w.scope.filterPageLink(link.URL, r.depth+1))
		}
	}
}

// isAssetType reports whether a media type is that of a script or a style sheet, which Chrome
// shows as a page. The extension of a link cannot tell: /wiki/Node.js is a page.
func isAssetType(mediaType string) bool {
	return mediaType == "text/css" || strings.HasSuffix(mediaType, "javascript") || strings.HasSuffix(mediaType, "ecmascript")
}

// setFinalURL records the redirect target of page, and fails if it is out of scope.
func (w *Worker) setFinalURL(page scrape.Page, r request, v *visit) error {
	u, err := hostguard.ParseURL(page.URL)
	if err != nil {
		v.Outcome = Failed
		return err
	}
	final := newRequest(u, kindPage, r.depth)
	switch {
	case !w.scope.containsSite(u) && r.kind == kindStart:
		v.Outcome, v.URL = Failed, r.url
		return remedy.Wrap(fmt.Errorf("redirected to another site, %s; start the crawl there, or follow the host %s", page.URL, u.Host), "", remedy.New(remedy.SetOption, "follow_host"))
	case !w.scope.containsSite(u), r.kind != kindStart && matchesAny(w.scope.exclude, final.url):
		v.Outcome, v.URL = Skipped, r.url
		return fmt.Errorf("redirected out of scope, to %s", page.URL)
	case len(final.key) <= maxURLLength:
		v.final = final
	}
	return nil
}

// failedOffSite reports whether a redirect had left the site before a failure.
func (w *Worker) failedOffSite(err error) bool {
	load, ok := errors.AsType[*browser.LoadError](err)
	if !ok {
		return false
	}
	u, err := url.Parse(load.URL)
	return err == nil && !w.scope.containsSite(u)
}

func classifyOutcome(err error, kind requestKind) Outcome {
	refusal, isRefusal := errors.AsType[*robots.Refusal](err)
	_, isEmpty := errors.AsType[scrape.NoMatchError](err)
	status, _ := errors.AsType[*scrape.StatusError](err)
	switch {
	case err == nil:
		return Read
	case status != nil && (status.Status == http.StatusNotFound || status.Status == http.StatusGone):
		return Missing
	case isEmpty:
		return Empty
	case kind != kindStart && (errors.Is(err, browser.ErrNotAPage) || isRefusal && !refusal.Temporary && refusal.Err == nil):
		return Skipped
	}
	return Failed
}
