package scrape

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/robots"
)

// GetRetryDelay returns the delay after a failed attempt, counted from 1, and
// reports whether a retry may succeed.
func GetRetryDelay(err error, attempt int) (delay time.Duration, transient bool) {
	retryAfter, transient := isTransient(err)
	backoff := min(250*time.Millisecond<<min(2*(attempt-1), 8), 30*time.Second)
	return max(retryAfter, backoff+rand.N(backoff/2)), transient && retryAfter <= robots.MaxDelay
}

// transientCodePattern matches Chrome's names for transient network failures.
var transientCodePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`CONNECTION_|EMPTY_RESPONSE|TIMED_OUT|NETWORK_|HTTP2_|INCOMPLETE_CHUNKED|CONTENT_LENGTH_MISMATCH`)
})

func isTransientStatus(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	}
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func isTransient(err error) (retryAfter time.Duration, _ bool) {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.RetryAfter, isTransientStatus(status.Status)
	}
	if dataRequest, ok := errors.AsType[*browser.DataRequestError](err); ok {
		return 0, dataRequest.Status == 0 || isTransientStatus(dataRequest.Status)
	}
	if refusal, ok := errors.AsType[*robots.Refusal](err); ok {
		return refusal.RetryAfter, refusal.Temporary
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return 0, !lookup.IsNotFound
	}
	if action.ClassifyError(err).Code != exitcode.Failed || errors.Is(err, browser.ErrSelectorTimeout) {
		return 0, false
	}
	for _, transientError := range []error{browser.ErrTimeout, browser.ErrCrashed, browser.ErrClosed, io.EOF, io.ErrUnexpectedEOF} {
		if errors.Is(err, transientError) {
			return 0, true
		}
	}
	load, _ := errors.AsType[*browser.LoadError](err)
	_, isDialError := errors.AsType[*hostguard.DialError](err)
	_, isSocketError := errors.AsType[*net.OpError](err)
	return 0, isDialError || isSocketError || load != nil && load.Cause == nil && transientCodePattern().MatchString(load.Code)
}
