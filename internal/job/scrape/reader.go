// Package scrape reads many pages with one query, in a pool of tabs, and
// reports on each. It needs no queue; package crawl adds one.
package scrape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"sync/atomic"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/extract"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/remedy"
)

// Config sets up a Reader.
type Config struct {
	Runner  *action.Runner
	Spec    ExtractionSpec
	Retries int  // of a detail page
	Links   bool // also list each page's links
	// Before runs in each new Chrome, ahead of its first page.
	Before func(context.Context) error
	// Scheduler applies the rate limits to every request.
	Scheduler *Scheduler
}

// A Reader reads pages. It is safe for concurrent use, and keeps a tab for each call in progress.
type Reader struct {
	Config
	*readerState
	query        extract.Query
	extractor    *browser.Extractor
	follow       *Follow
	detailReader *Reader // for follow
	isDetail     bool
}

// readerState is shared by the readers of one job.
type readerState struct {
	pool tabPool
	// parserSlots is a semaphore. Parsing is CPU-bound, so more documents than cores would only use more memory.
	parserSlots  chan struct{}
	loadedCount  atomic.Int64 // of pages, except detail pages
	hasNextMatch atomic.Bool
}

// NewReader validates config.Spec. It starts nothing.
func NewReader(config Config) (*Reader, error) {
	query, err := config.Spec.Query()
	if err != nil {
		return nil, err
	}
	query.Links = config.Links
	extractor, err := browser.NewExtractor(query)
	if err != nil {
		return nil, err
	}
	state := &readerState{pool: tabPool{config: config, extractor: extractor}, parserSlots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	r := &Reader{Config: config, readerState: state, query: query, extractor: extractor, follow: config.Spec.Follow}
	for parent := r; err == nil && parent.follow != nil; parent = parent.detailReader {
		detail := &Reader{Config: config, readerState: state, query: parent.follow.toQuery(), follow: parent.follow.Follow, isDetail: true}
		detail.extractor, err = extractor.WithQuery(detail.query)
		parent.detailReader = detail
	}
	return r, err
}

// withoutRendering returns a copy of r that reads pages as they are served.
func (r *Reader) withoutRendering() *Reader {
	unrendered := *r
	if unrendered.Spec.NoRender = true; r.detailReader != nil {
		unrendered.detailReader = r.detailReader.withoutRendering()
	}
	return &unrendered
}

// CheckNextMatched fails if Spec.Next matched on no page. pageCount is the number of pages that the job has loaded:
// if other workers or an earlier run loaded some of them, nothing is known.
func (r *Reader) CheckNextMatched(pageCount int) error {
	if r.Spec.Next == "" || r.hasNextMatch.Load() || r.loadedCount.Load() < int64(max(pageCount, 1)) {
		return nil
	}
	return remedy.NewError(remedy.AssertionFailed, fmt.Sprintf("--next %q matched on no page; correct it, or leave it out if the list has one page", r.Spec.Next))
}

// MarkCallerOpened records that u came from the caller, not from a page. Only
// such origins may be private, and receive the operator's headers.
func (r *Reader) MarkCallerOpened(ctx context.Context, u *url.URL) error {
	return r.pool.markCallerOpened(ctx, u)
}

// CheckSelectors has Chrome run the selectors on an empty page, if they are not known to be valid.
func (r *Reader) CheckSelectors(ctx context.Context) error {
	if r.Spec.NoRender && !r.extractor.NeedsChrome() {
		return nil
	}
	return r.pool.withTab(ctx, func(tab *browser.Tab) error {
		_, err := r.extractor.ExtractSourceInTab(ctx, tab, browser.Source{URL: "about:blank"})
		if errors.Is(err, browser.ErrSelector) {
			return action.UsageError(err)
		}
		return nil
	})
}

// Read makes one attempt at a page. It then clicks through to the following
// pages while onPage returns true. It returns only errors that would fail every page.
func (r *Reader) Read(ctx context.Context, request Request, onPage func(Page) bool) error {
	if r.Spec.NoRender {
		page, err := r.readUnrendered(ctx, request)
		page = r.finishPage(ctx, page)
		if err = cmp.Or(err, filterFatalError(ctx, page.Err)); err == nil {
			onPage(page)
		}
		return err
	}
	if page, err := r.revalidate(ctx, request); err != nil {
		return err
	} else if page.IsNotModified {
		onPage(page)
		return nil
	}
	return r.pool.withTab(ctx, func(tab *browser.Tab) error {
		page, err := r.load(ctx, tab, request.URL)
		if err != nil {
			return err
		}
		for ok := true; ok; page, ok = r.clickNext(ctx, tab, page) {
			page = r.finishPage(ctx, page)
			if err := filterFatalError(ctx, page.Err); err != nil {
				return err
			}
			if !onPage(page) || !page.Loaded || !page.Next.Click {
				break
			}
		}
		return context.Cause(ctx)
	})
}

func (r *Reader) load(ctx context.Context, tab *browser.Tab, u *url.URL) (Page, error) {
	response, err := r.request(ctx, u, tab, func(ctx context.Context) (browser.Response, error) { return tab.Load(ctx, u) })
	// Chrome downloads a PDF, and replaces an XML document with a viewer.
	isPDF := errors.Is(err, browser.ErrNotAPage) && r.query.SelectsWholePage() && !r.Links
	if format := browser.FormatOf(response.MediaType); IsWeb(u) && (isPDF || err == nil && (format == browser.FormatXML || format == browser.FormatPDF)) {
		if r.pool.lacksCookies() {
			return Page{URL: u.String(), Err: remedy.Wrap(browser.ErrNotAPage, "", remedy.New(remedy.SetOption, "no_render"))}, nil
		}
		return r.readUnrendered(ctx, Request{URL: u})
	}
	if err != nil {
		return Page{URL: u.String(), Err: err}, nil
	}
	return r.extractFrom(ctx, tab, u.String(), response.URL, r.extractor.Extract), nil
}

// request runs a navigation under its host's rate limit, and converts an error status to an error.
func (r *Reader) request(ctx context.Context, u *url.URL, tab *browser.Tab, send func(context.Context) (browser.Response, error)) (response browser.Response, err error) {
	rateLimitErr := r.Scheduler.sendRequest(ctx, u, func() responseInfo {
		err = r.Runner.DoStep(ctx, action.Step{Action: "navigate", URL: u.String(), Tab: tab}, func(ctx context.Context) (err error) {
			response, err = send(ctx)
			return cmp.Or(err, checkStatus(response))
		})
		return responseInfo{hasResponse: response.Status != 0, isThrottled: response.IsThrottled(), retryAfter: response.RetryAfter}
	})
	return response, cmp.Or(rateLimitErr, err)
}

// extractFrom reads the page in tab, which a request for requestedURL loaded from loadedURL.
func (r *Reader) extractFrom(ctx context.Context, tab *browser.Tab, requestedURL, loadedURL string, read func(context.Context, *browser.Tab) (browser.Extraction, error)) Page {
	var extraction browser.Extraction
	err := r.Runner.DoStep(ctx, action.Step{Action: "extract", Tab: tab}, func(ctx context.Context) error {
		run := func(context.Context) (err error) {
			extraction, err = read(ctx, tab)
			return err
		}
		if r.query.Scrolls > 0 {
			return r.Runner.DoStep(ctx, action.Step{Action: "scroll", Tab: tab}, run)
		}
		return run(ctx)
	})
	// A script may have navigated meanwhile.
	response := tab.Response()
	if err != nil && !errors.Is(err, extract.ErrValue) {
		response.URL = loadedURL
	}
	return r.newPage(requestedURL, response, extraction, cmp.Or(checkStatus(response), err))
}

// filterFatalError returns failure if it would also fail every other page.
func filterFatalError(ctx context.Context, failure error) error {
	if errors.Is(failure, browser.ErrSelector) {
		return action.UsageError(failure)
	}
	if refusal, ok := errors.AsType[*capability.Refusal](failure); ok && refusal.IsSessionWide() {
		return failure
	}
	return context.Cause(ctx)
}
