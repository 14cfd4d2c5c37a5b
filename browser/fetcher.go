package browser

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/robots"
)

const (
	// MaxRedirects is the limit of a Fetcher, as it is of Chrome.
	MaxRedirects = 20
	maxIdleConns = 1000 // a job's maximum concurrency
)

// ErrTooManyRedirects is the result of a fetch whose redirects do not end.
var ErrTooManyRedirects = fmt.Errorf("it redirects more than %d times", MaxRedirects)

// A Fetcher gets pages without Chrome, under the rules that its navigations
// follow: the guard, the gate, added headers, and if polite, robots.txt and the pace.
type Fetcher struct {
	browser     *Browser
	ownsBrowser bool // which has no Chrome
	pool        *http.Transport
	transport   http.RoundTripper // pool, with Options.Headers
	cookies     *cookieJar
	body        *RequestBody

	conditionalURL string
	validators     Validators
}

// Validators identify one version of a response. See [Fetcher.WithValidators].
type Validators = page.Validators

// WithValidators returns a copy of f whose requests for rawURL are conditional, also after a
// redirect. If that URL still has the version that validators identify, the status is 304.
func (f *Fetcher) WithValidators(rawURL string, validators Validators) *Fetcher {
	conditional := *f
	conditional.conditionalURL, conditional.validators = rawURL, validators
	return &conditional
}

// A RequestBody is the content of a POST.
type RequestBody struct {
	ContentType string `json:"content_type"`
	Data        string `json:"data"`
}

// WithBody returns a copy of f whose requests are POSTs, which need the submit capability.
func (f *Fetcher) WithBody(body *RequestBody) *Fetcher {
	posting := *f
	posting.body = body
	return &posting
}

// NewFetcher returns a Fetcher that starts no Chrome. Close it when done.
func NewFetcher(ctx context.Context, options Options) (*Fetcher, error) {
	b, err := newBrowser(options)
	if err != nil {
		return nil, err
	}
	f := b.NewFetcher(nil)
	if f.ownsBrowser = true; options.StorageState != nil {
		_, finish, err := b.options.requireStorageState(ctx, "load cookies")
		if finish(err); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

// NewFetcher returns a Fetcher that shares the guard of b, and starts with the cookies of
// Options.StorageState and with others, such as those of [Browser.AllCookies].
func (b *Browser) NewFetcher(cookies []*http.Cookie) *Fetcher {
	transport := b.guard.Transport().Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost, transport.DisableCompression = maxIdleConns, maxIdleConns, true
	return &Fetcher{browser: b, pool: transport, transport: b.options.withHeaders(transport), cookies: newCookieJar(append(b.options.listImportedCookies(), cookies...))}
}

// Guard returns the host guard that the requests pass.
func (f *Fetcher) Guard() *hostguard.Guard { return f.browser.guard }

// Close closes the Fetcher's connections.
func (f *Fetcher) Close() {
	if f.pool.CloseIdleConnections(); f.ownsBrowser {
		f.browser.Close()
	}
}

// Page fetches a document that an [Extractor] can read. An error status is no error, and has no source.
func (f *Fetcher) Page(ctx context.Context, u *url.URL) (source Source, response Response, err error) {
	response, err = f.fetch(ctx, u, func(body io.Reader, httpResponse *http.Response) (err error) {
		source, err = readSource(body, httpResponse.Header.Get("Content-Type"), httpResponse.ContentLength)
		return err
	})
	source.URL = response.URL
	return source, response, err
}

// Get follows redirects, and calls read with the decoded body of a successful response.
func (f *Fetcher) Get(ctx context.Context, u *url.URL, read func(body io.Reader, contentType string) error) (Response, error) {
	return f.fetch(ctx, u, func(body io.Reader, response *http.Response) error {
		return read(body, response.Header.Get("Content-Type"))
	})
}

type bodyReader func(body io.Reader, response *http.Response) error

func (f *Fetcher) fetch(ctx context.Context, u *url.URL, read bodyReader) (Response, error) {
	for range MaxRedirects + 1 {
		response, location, err := f.fetchOnce(ctx, u, read)
		if err != nil || location == "" {
			return response, err
		}
		fragment := u.Fragment
		if u, err = hostguard.ParseURL(location); err != nil {
			return response, err
		}
		if !strings.Contains(location, "#") && response.Status/100 == 3 {
			u.Fragment = fragment
		}
		if response.Status != http.StatusTemporaryRedirect && response.Status != http.StatusPermanentRedirect {
			f = f.WithBody(nil)
		}
		if err := f.browser.enforcer.RequireNavigation(ctx, u, nil); err != nil {
			return response, err
		}
	}
	return Response{}, ErrTooManyRedirects
}

func (f *Fetcher) fetchOnce(ctx context.Context, u *url.URL, read bodyReader) (_ Response, location string, err error) {
	b := f.browser
	request, err := f.newRequest(ctx, u)
	if err == nil {
		err = f.checkRequest(ctx, request)
	}
	if err != nil {
		return Response{}, "", &LoadError{URL: u.String(), Cause: err}
	}
	release, err := f.acquireSlot(ctx, u)
	if err != nil {
		return Response{}, "", &LoadError{URL: u.String(), Cause: err}
	}
	defer release()
	ctx, cancel := context.WithTimeoutCause(ctx, b.options.Timeout, fmt.Errorf("%w after %s", ErrTimeout, b.options.Timeout))
	defer cancel()
	httpResponse, err := f.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return Response{}, "", &LoadError{URL: u.String(), Cause: cmp.Or(context.Cause(ctx), err)}
	}
	defer httpResponse.Body.Close()
	f.cookies.store(u, httpResponse.Header["Set-Cookie"])
	response := describeResponse(u, httpResponse)
	if b.robots != nil && response.IsThrottled() {
		err = b.robots.Backoff(u, response.RetryAfter)
	}
	release()
	b.options.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPage, Origin: hostguard.Origin(u), URL: response.URL})
	switch location = findLocation(response, httpResponse.Header); {
	case location != "", response.Status >= http.StatusBadRequest:
	case response.Status == http.StatusNotModified && f.isConditional(u):
	case response.Status == http.StatusNoContent, response.Status == http.StatusResetContent:
		err = ErrNotAPage
	case response.Status/100 != 2:
		err = fmt.Errorf("%w, but HTTP status %d without a redirect", ErrNotAPage, response.Status)
	default:
		var body io.Reader
		if body, err = decodeContent(httpResponse.Body, httpResponse.Header["Content-Encoding"]); err == nil {
			err = read(body, httpResponse)
		}
	}
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return response, location, err
}

func (f *Fetcher) isConditional(u *url.URL) bool {
	return f.validators != Validators{} && f.conditionalURL == u.String()
}

func (f *Fetcher) newRequest(ctx context.Context, u *url.URL) (*http.Request, error) {
	method, body := http.MethodGet, io.Reader(nil)
	if f.body != nil {
		method, body = http.MethodPost, strings.NewReader(f.body.Data)
	}
	request, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return nil, err
	}
	setHeader := func(name, value string) {
		if value != "" {
			request.Header[name] = []string{value}
		}
	}
	setHeader("User-Agent", cmp.Or(f.browser.userAgent(), PoliteUserAgent()))
	setHeader("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8")
	setHeader("Accept-Encoding", acceptedEncodings)
	setHeader("Accept-Language", f.browser.options.Locale)
	setHeader("Cookie", f.cookies.formatHeader(u))
	if f.isConditional(u) {
		setHeader("If-None-Match", f.validators.ETag)
		setHeader("If-Modified-Since", f.validators.LastModified)
	}
	if f.body != nil {
		setHeader("Content-Type", f.body.ContentType)
	}
	if password, _ := u.User.Password(); u.User != nil {
		request.SetBasicAuth(u.User.Username(), password)
	}
	return request, nil
}

func describeResponse(u *url.URL, httpResponse *http.Response) Response {
	header := httpResponse.Header
	return Response{
		URL: u.String(), Status: httpResponse.StatusCode, MediaType: parseMediaType(header.Get("Content-Type")),
		RetryAfter: robots.RetryAfter(header.Get("Retry-After")), RobotsTag: strings.Join(header.Values("X-Robots-Tag"), "\n"),
		Validators: page.NewValidators(header.Get("ETag"), header.Get("Last-Modified"), header.Get("Date"), header.Get("Cache-Control")),
	}
}

// findLocation returns the URL to which Chrome would go on from a response, or "".
func findLocation(response Response, header http.Header) string {
	switch response.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if location := header.Get("Location"); location != "" {
			return extract.ResolveURL(response.URL, location)
		}
	case http.StatusOK:
		if value := header.Get("Refresh"); value != "" {
			if refresh := extract.ParseRefresh(value, response.URL); refresh.IsRedirect(response.URL) {
				return refresh.URL
			}
		}
	}
	return ""
}

// checkRequest applies the rules for URLs, secrets and writes.
func (f *Fetcher) checkRequest(ctx context.Context, request *http.Request) error {
	b, u, body := f.browser, request.URL, []byte(cmp.Or(f.body, &RequestBody{}).Data)
	if !isHTTP(u) {
		return fmt.Errorf("%s needs rendering: only http and https can be fetched", u.Redacted())
	}
	if err := b.enforcer.CheckPageURL(u); err != nil {
		return err
	}
	if b.options.CheckSecrets != nil {
		if err := b.options.CheckSecrets(hostguard.Origin(u), []byte(u.String()), body); err != nil {
			return err
		}
	}
	return b.enforcer.CheckFetch(ctx, request, body)
}

// acquireSlot applies robots.txt, and waits for the host's slot. Call release when the response begins.
func (f *Fetcher) acquireSlot(ctx context.Context, u *url.URL) (release func(), err error) {
	checker := f.browser.robots
	if checker == nil {
		return func() {}, nil
	}
	if err := checker.Allowed(ctx, u); err != nil {
		return nil, err
	}
	return checker.AcquireSlot(ctx, u)
}

// Sitemaps lists the sitemaps that the robots.txt of a page's origin names.
func (f *Fetcher) Sitemaps(ctx context.Context, u *url.URL) ([]string, error) {
	if f.browser.robots != nil {
		return f.browser.robots.Sitemaps(ctx, u)
	}
	return robots.NewChecker(robots.Config{Transport: f.transport, UserAgent: PoliteUserAgent()}).Sitemaps(ctx, u)
}
