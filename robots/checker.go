package robots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"example.com/glass/hostguard"
)

const (
	fetchTimeout = 15 * time.Second
	maxRedirects = 5
	responseTTL  = 24 * time.Hour // the RFC's limit
	failureTTL   = 5 * time.Second

	// The cache is emptied when it reaches maxCacheBytes, counting entryBytes for each origin besides its file.
	maxCacheBytes = 16 << 20
	entryBytes    = 512
)

// Config sets up a Checker.
type Config struct {
	// Transport fetches robots.txt: a host guard's Transport. Without one, every URL is refused.
	Transport http.RoundTripper
	// UserAgent is sent with the request, and its first word chooses the group: "Glass/1.0".
	UserAgent string
	// Pacer stores each host's rate limit state. If nil, the state is private to this Checker.
	Pacer Pacer
	// MinInterval is the minimum interval between requests to a host. Zero means DefaultMinInterval, and a negative value none.
	MinInterval time.Duration
	// PaceOnly makes AcquireSlot apply only MinInterval and Backoff, without reading robots.txt.
	PaceOnly bool
}

// A Checker applies each origin's robots.txt and rate limit. It is safe for concurrent use.
type Checker struct {
	config Config

	mu         sync.Mutex
	cache      map[string]*cacheEntry
	cacheBytes int
	queues     map[string]*waitQueue
}

type cacheEntry struct {
	ready        chan struct{}
	expires      time.Time // zero while it is being fetched; guarded by Checker.mu
	file         *File
	absentReason string // why there are no rules, if the site has none
	failure      *Refusal
}

// A Refusal is the error of a request that robots.txt or the rate limit forbids.
type Refusal struct {
	URL    string
	Reason string
	// Temporary is set if a retry may succeed: robots.txt was unreachable, or the site sent Retry-After.
	Temporary bool
	// RetryAfter is the minimum delay before that retry.
	RetryAfter time.Duration
	// Err is the cause if robots.txt could not be fetched, such as a *hostguard.Block.
	Err error
}

func (r *Refusal) Error() string { return r.URL + " is disallowed: " + r.Reason }
func (r *Refusal) Unwrap() error { return r.Err }

// NewChecker makes a Checker.
func NewChecker(config Config) *Checker {
	config.MinInterval = max(0, cmp.Or(config.MinInterval, DefaultMinInterval))
	if config.Pacer == nil {
		config.Pacer = NewMemoryPacer()
	}
	return &Checker{config: config, cache: map[string]*cacheEntry{}, queues: map[string]*waitQueue{}}
}

// Allowed returns nil if robots.txt lets u be fetched, and otherwise a *Refusal
// or the context's error. URLs other than http(s) have no robots.txt and pass.
func (c *Checker) Allowed(ctx context.Context, u *url.URL) error {
	decision, err := c.Decide(ctx, u)
	if err == nil && !decision.Allowed {
		return &Refusal{URL: u.Redacted(), Reason: "robots.txt has " + decision.Reason}
	}
	return err
}

// Decide returns the rule that applies to u. If robots.txt cannot be read, the error is a *Refusal.
func (c *Checker) Decide(ctx context.Context, u *url.URL) (Decision, error) {
	entry, err := c.lookup(ctx, u)
	if err != nil {
		return Decision{}, err
	}
	if entry.absentReason != "" {
		return Decision{true, entry.absentReason}, nil
	}
	return entry.file.Decide(u), nil
}

// Sitemaps lists the sitemaps that the robots.txt of u's origin names, as absolute URLs.
func (c *Checker) Sitemaps(ctx context.Context, u *url.URL) ([]string, error) {
	entry, err := c.lookup(ctx, u)
	if err != nil {
		return nil, err
	}
	var sitemaps []string
	root := &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"}
	for _, sitemap := range entry.file.Sitemaps {
		if absolute, err := root.Parse(sitemap); err == nil && isHTTP(absolute) {
			sitemaps = append(sitemaps, absolute.String())
		}
	}
	return sitemaps, nil
}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func (c *Checker) lookup(ctx context.Context, u *url.URL) (*cacheEntry, error) {
	if !isHTTP(u) {
		return &cacheEntry{file: &File{}, absentReason: "robots.txt governs only http and https"}, nil
	}
	origin := hostguard.Origin(u)
	c.mu.Lock()
	entry := c.cache[origin]
	if entry == nil || !entry.expires.IsZero() && time.Now().After(entry.expires) {
		if c.cacheBytes > maxCacheBytes {
			c.cache, c.cacheBytes = map[string]*cacheEntry{}, 0
		}
		entry = &cacheEntry{ready: make(chan struct{})}
		c.cache[origin] = entry
		// Others may be waiting for this fetch, so it outlives its first caller.
		go c.loadEntry(context.WithoutCancel(ctx), entry, origin)
	}
	c.mu.Unlock()

	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-entry.ready:
	}
	if entry.failure != nil {
		refusal := *entry.failure
		refusal.URL = u.Redacted()
		return nil, &refusal
	}
	return entry, nil
}

func (c *Checker) loadEntry(ctx context.Context, e *cacheEntry, origin string) {
	defer close(e.ready)
	ttl := failureTTL
	status, body, err := c.fetch(ctx, origin)
	statusText := fmt.Sprintf("robots.txt returned %d %s", status, http.StatusText(status))
	switch _, blocked := errors.AsType[*hostguard.Block](err); {
	case blocked:
		ttl = -1 // not cached: the guard sends no request, and the host may be allowed later
		e.failure = &Refusal{Reason: "robots.txt could not be read: " + err.Error(), Err: err}
	case err != nil:
		e.failure = &Refusal{Reason: "robots.txt could not be read: " + err.Error(), Err: err, Temporary: true, RetryAfter: ttl}
	case status/100 == 2:
		ttl, e.file = responseTTL, Parse(body, c.config.UserAgent)
	case status == http.StatusNotFound || status == http.StatusGone:
		ttl, e.file, e.absentReason = responseTTL, &File{}, statusText+", so there are no rules"
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		e.failure = &Refusal{Reason: statusText + ", so the site's rules are unknown; try later", Temporary: true, RetryAfter: ttl}
	default:
		ttl = time.Minute
		e.failure = &Refusal{Reason: statusText + ", so the site's rules are unknown"}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e.expires = time.Now().Add(ttl)
	c.cacheBytes += entryBytes + len(body)
}

func (c *Checker) fetch(ctx context.Context, origin string) (status int, body []byte, err error) {
	if c.config.Transport == nil {
		return 0, nil, errors.New("the checker has no transport")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("no response within %v", fetchTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/robots.txt", nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("User-Agent", c.config.UserAgent)
	client := http.Client{Transport: c.config.Transport, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 == 2 {
		body, err = io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	}
	return response.StatusCode, body, err
}
