package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// MaxPageSize is the largest decoded document, in bytes, that Load accepts.
const MaxPageSize = 16 << 20

var (
	// ErrTooLarge is the result of loading a document that exceeds MaxPageSize.
	ErrTooLarge = remedy.NewError(remedy.LimitExceeded, fmt.Sprintf("the page is larger than the limit of %d MiB", MaxPageSize>>20))
	// ErrNotAPage is the result of loading a download, or a response with no content.
	ErrNotAPage = errors.New("it is not a web page")
)

// A Response describes the HTTP response of a page.
type Response struct {
	URL        string // after redirects
	Status     int
	RetryAfter time.Duration
	RobotsTag  string // the X-Robots-Tag headers, one to a line
	MediaType  string // such as text/html
	Validators Validators
}

// IsThrottled reports whether the status asks for fewer requests.
func (r Response) IsThrottled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
}

// Response returns the response of the current document.
func (t *Tab) Response() Response {
	return t.manager.withLock(func() Response {
		response := Response{URL: t.mainFrame.url}
		if r := t.navigation.documentRequest; r != nil {
			// A script can rewrite the URL, and give many pages the same one.
			if !strings.HasPrefix(response.URL, r.URL+"#") {
				response.URL = r.URL
			}
			response.Status = r.Status
			response.RetryAfter, response.RobotsTag = robots.RetryAfter(r.response.Headers.RetryAfter), r.response.Headers.RobotsTag
			headers := r.response.Headers
			response.MediaType, response.Validators = r.response.MimeType, NewValidators(headers.ETag, headers.LastModified, headers.Date, headers.CacheControl)
		}
		return response
	})
}

// Load navigates to u in a new document, and returns as soon as that is parsed.
func (t *Tab) Load(ctx context.Context, u *url.URL) (Response, error) {
	const maxHistoryLength = 6
	m := t.manager
	if err := t.recoverTab(ctx); err != nil {
		return Response{}, err
	}
	return t.Run(ctx, func(ctx context.Context) (Response, error) {
		if err := cmp.Or(m.waitUntil(ctx, func() bool { return t.ready }), t.unloadIfSameDocument(ctx, u)); err != nil {
			return Response{}, err
		}
		var commitCount int
		m.update(func() {
			t.Operation(ctx).causesActivity, t.navigatedByCaller, t.navigation.err, commitCount = true, true, nil, t.navigation.commitCount
		})
		// Chrome sends each new document its site's history entries, which costs more the more there are.
		if commitCount%maxHistoryLength == maxHistoryLength-1 {
			t.session.Send(ctx, cdppage.ResetNavigationHistory, cdp.Empty{})
		}
		defer t.markLeaving()()
		hasCommitted := func() bool { return t.navigation.commitCount != commitCount }
		started, sendErr := t.sendNavigate(ctx, u)
		if sendErr != nil && !HasError[*LoadError](sendErr) {
			return Response{}, sendErr
		}
		if !started.IsDownload && started.ErrorText != netErrorAborted {
			if err := m.waitUntil(ctx, func() bool { return hasCommitted() || t.navigation.err != nil }); err != nil {
				return Response{}, err
			}
		}
		if err := cmp.Or(t.waitForParsedDocument(ctx), sendErr); err != nil {
			return Response{}, err
		}
		if started.IsDownload || !m.withLock(hasCommitted) {
			return Response{}, ErrNotAPage
		}
		return t.Response(), nil
	})
}

// unloadIfSameDocument loads a blank page if u differs from the current URL only
// in its fragment. Chrome would keep the document, and with it the old rows.
func (t *Tab) unloadIfSameDocument(ctx context.Context, u *url.URL) error {
	current, err := url.Parse(t.URL())
	if !strings.Contains(u.String(), "#") || err == nil && (current.Host != u.Host || current.Path != u.Path) {
		return nil
	}
	return t.RunNavigation(ctx, func(ctx context.Context) error {
		return t.StartNavigation(ctx, &url.URL{Scheme: "about", Opaque: "blank"}, false)
	})
}

// waitForParsedDocument waits until the pending navigation, if any, has loaded a complete document.
func (t *Tab) waitForParsedDocument(ctx context.Context) error {
	var loadErr error
	err := t.manager.waitUntil(ctx, func() bool {
		if t.navigation.pendingURL != "" {
			return false
		}
		switch r := t.navigation.documentRequest; {
		case t.navigation.err != nil || r == nil:
			loadErr = t.navigation.err
		case r.receivedBytes > MaxPageSize:
			t.Send(cdppage.StopLoading, cdp.Empty{})
			loadErr = ErrTooLarge
		case isNetworkFailure(r.Error):
			loadErr = fmt.Errorf("the response body was truncated: %s: %w", r.Error, io.ErrUnexpectedEOF)
		}
		return loadErr != nil || t.navigation.domContentLoaded
	})
	return cmp.Or(err, loadErr)
}

// WaitForDOMContentLoaded blocks until the current document has been parsed.
func (t *Tab) WaitForDOMContentLoaded(ctx context.Context) error {
	return t.manager.waitUntil(ctx, func() bool { return t.navigation.domContentLoaded })
}
