package scrape

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"example.com/glass/browser"
)

// A Request names a page to read.
type Request struct {
	URL  *url.URL
	Body *browser.RequestBody // makes it a POST
	// Validators make the request for ValidatedURL conditional. That is URL, or the target of its redirects.
	Validators   browser.Validators
	ValidatedURL string
}

func (r Request) configure(fetcher *browser.Fetcher) *browser.Fetcher {
	return fetcher.WithValidators(r.ValidatedURL, r.Validators)
}

// revalidate sends the conditional request for a rendered page, which Chrome cannot send without a cached copy.
// Any response but 304 leaves the page to Chrome.
func (r *Reader) revalidate(ctx context.Context, request Request) (Page, error) {
	// The fetcher would lack Chrome's cookies, and so could validate another user's version of the page.
	if request.Validators == (browser.Validators{}) || r.pool.lacksCookies() {
		return Page{}, nil
	}
	var response browser.Response
	_, err := r.Fetch(ctx, request.URL, func(ctx context.Context, fetcher *browser.Fetcher) (_ browser.Response, err error) {
		response, err = request.configure(fetcher).Get(ctx, request.URL, func(io.Reader, string) error { return nil })
		return response, err
	})
	return Page{URL: response.URL, IsNotModified: response.Status == http.StatusNotModified}, err
}

// RevalidateCache makes Chrome revalidate every response that it has cached, if that cache is older than the job.
func RevalidateCache(o *browser.Options) {
	if o.Profile == "" && o.Attach == "" {
		return
	}
	getHeaders := o.Headers
	o.Headers = func(ctx context.Context, method string, u *url.URL) (header http.Header, err error) {
		if getHeaders != nil {
			header, err = getHeaders(ctx, method, u)
		}
		if header = header.Clone(); header == nil {
			header = http.Header{}
		}
		if header.Get("Cache-Control") == "" {
			header.Set("Cache-Control", "max-age=0")
		}
		return header, err
	}
}
