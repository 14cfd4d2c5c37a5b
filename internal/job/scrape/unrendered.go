package scrape

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
)

// readUnrendered fetches a page without Chrome, and follows its meta refresh as Chrome would.
func (r *Reader) readUnrendered(ctx context.Context, request Request) (Page, error) {
	u, body := request.URL, request.Body
	for range browser.MaxRedirects + 1 {
		var source browser.Source
		var response browser.Response
		var fetcher *browser.Fetcher
		failure, err := r.Fetch(ctx, u, func(ctx context.Context, f *browser.Fetcher) (_ browser.Response, err error) {
			fetcher = f
			source, response, err = request.configure(f).WithBody(body).Page(ctx, u)
			return response, err
		})
		if failure != nil || err != nil {
			return Page{URL: request.URL.String(), Err: failure, MediaType: response.MediaType}, err
		}
		if response.Status == http.StatusNotModified {
			return Page{URL: response.URL, IsNotModified: true}, nil
		}
		extraction, failure, err := r.extractSource(ctx, fetcher, source)
		if err != nil || !extraction.Refresh.IsRedirect(response.URL) {
			return r.newPage(request.URL.String(), response, extraction, failure), err
		}
		if u, err = hostguard.ParseURL(extraction.Refresh.URL); err != nil {
			return Page{URL: response.URL, Err: err}, nil
		}
		body = nil
	}
	return Page{URL: request.URL.String(), Err: browser.ErrTooManyRedirects}, nil
}

// extractSource starts Chrome only for a document that needs it. failure and err are as for Fetch.
func (r *Reader) extractSource(ctx context.Context, fetcher *browser.Fetcher, source browser.Source) (extraction browser.Extraction, failure, err error) {
	u, _ := url.Parse(source.URL) // It has been fetched.
	failure = r.Runner.DoStep(ctx, action.Step{Action: "extract", Origin: hostguard.Origin(u)}, func(ctx context.Context) (failure error) {
		r.parserSlots <- struct{}{}
		defer func() { <-r.parserSlots }()
		if extraction, failure = r.extractor.ExtractSource(ctx, fetcher, source); !errors.Is(failure, extract.ErrNeedsBrowser) {
			return failure
		}
		reason := failure
		err = r.pool.withTab(ctx, func(tab *browser.Tab) error {
			extraction, failure = r.extractor.ExtractSourceInTab(ctx, tab, source)
			return nil
		})
		if err != nil {
			err = fmt.Errorf("%s: %s: %w", source.URL, reason.Error(), err)
		}
		return failure
	})
	if extraction.Next.Click {
		extraction.Next.Click = false
		extraction.Warnings = append(extraction.Warnings, fmt.Sprintf("%q is not a link, and cannot be clicked without rendering", r.query.Next))
	}
	return extraction, failure, err
}

// Fetch calls get under the same checks as a page load. failure is specific
// to u, and err is as for Read.
func (r *Reader) Fetch(ctx context.Context, u *url.URL, get func(context.Context, *browser.Fetcher) (browser.Response, error)) (failure, err error) {
	fetcher, err := r.pool.getFetcher(ctx)
	if err != nil {
		return nil, err
	}
	_, failure = r.request(ctx, u, nil, func(ctx context.Context) (browser.Response, error) { return get(ctx, fetcher) })
	return failure, filterFatalError(ctx, failure)
}
