package robots

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/glass/hostguard"
)

// A handlerTransport responds in memory, so that tests can run on synctest's clock.
type handlerTransport func(http.ResponseWriter, *http.Request)

func (s handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s(w, r)
	return w.Result(), r.Context().Err()
}

func serveRobots(robots string) handlerTransport {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, robots) }
}

func newTestChecker(s handlerTransport) *Checker {
	return NewChecker(Config{Transport: s, UserAgent: "Glass/1"})
}

var pageURL = mustParseURL("http://a.test/page")

func assertRefusal(t *testing.T, err error, expected string) Refusal {
	t.Helper()
	r, ok := errors.AsType[*Refusal](err)
	if !ok || !strings.Contains(r.Error(), expected) {
		t.Fatalf("got %v, expected a refusal with %q", err, expected)
	}
	return *r
}

func TestStatuses(t *testing.T) {
	for status, allowed := range map[int]bool{200: true, 204: true, 404: true, 410: true, 401: false, 403: false, 429: false, 500: false, 503: false} {
		err := newTestChecker(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }).Allowed(t.Context(), pageURL)
		if allowed && err != nil || !allowed && assertRefusal(t, err, http.StatusText(status)).Temporary != (status > 403) {
			t.Errorf("%d: %v", status, err)
		}
	}
}

func TestUnreachableFailsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unresponsive := newTestChecker(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		assertRefusal(t, unresponsive.Allowed(t.Context(), pageURL), "could not be read")
		loop := newTestChecker(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/robots.txt", http.StatusFound) })
		assertRefusal(t, loop.Allowed(t.Context(), pageURL), "redirects more than")
		assertRefusal(t, NewChecker(Config{}).Allowed(t.Context(), pageURL), "no transport")
	})
	guard, err := hostguard.New(hostguard.Config{})
	if err != nil {
		t.Fatal(err)
	}
	err = NewChecker(Config{Transport: guard.Transport()}).Allowed(t.Context(), mustParseURL("http://127.0.0.1:1/"))
	if _, ok := errors.AsType[*hostguard.Block](err); !ok {
		t.Errorf("got %v, expected a block", err)
	}
}

func TestFetchedOnceADayThroughFiveRedirects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetchCount := 0
		c := newTestChecker(func(w http.ResponseWriter, r *http.Request) {
			if r.UserAgent() != "Glass/1" {
				t.Errorf("agent %q", r.UserAgent())
			}
			if !strings.HasSuffix(r.URL.Path, "xxxxx") {
				http.Redirect(w, r, "http://b.test"+r.URL.Path+"x", http.StatusFound)
				return
			}
			time.Sleep(time.Second)
			fetchCount++
			serveRobots("User-agent: *\nDisallow: /page\nSitemap: /map.xml\nSitemap: file:///x")(w, r)
		})
		for day := 1; day <= 2; day++ {
			var group sync.WaitGroup
			for range 5 {
				group.Go(func() { assertRefusal(t, c.Allowed(t.Context(), pageURL), "Disallow: /page (line 2)") })
			}
			group.Wait()
			if sitemaps, _ := c.Sitemaps(t.Context(), pageURL); fetchCount != day || !slices.Equal(sitemaps, []string{"http://a.test/map.xml"}) {
				t.Errorf("day %d: %d fetches, sitemaps %v", day, fetchCount, sitemaps)
			}
			time.Sleep(responseTTL + time.Second)
		}
	})
}

func TestIntervalHoldsAtServer(t *testing.T) {
	dir, shared := t.TempDir(), NewMemoryPacer()
	for _, pacer := range []func() Pacer{func() Pacer { return shared }, func() Pacer { return NewFilePacer(dir) }} {
		synctest.Test(t, func(t *testing.T) {
			const delay, requests = 3 * time.Second, 12
			arrivals := make(chan time.Time, requests)
			var group sync.WaitGroup
			for range 3 {
				c := NewChecker(Config{Transport: serveRobots("User-agent: *\nCrawl-delay: 3"), Pacer: pacer()})
				for i := range requests / 3 {
					group.Go(func() {
						release, err := c.AcquireSlot(t.Context(), pageURL)
						if err != nil {
							t.Error(err)
							return
						}
						time.Sleep(time.Duration(i%2) * 2 * delay) // some requests are slow to arrive
						arrivals <- time.Now()
						release()
					})
				}
			}
			group.Wait()
			for last := <-arrivals; len(arrivals) > 0; {
				next := <-arrivals
				if interval := next.Sub(last); interval < delay || interval > 3*delay+time.Second {
					t.Errorf("an interval of %v", interval)
				}
				last = next
			}
		})
	}
}

// sendRequest acquires a slot for u, and releases it at once.
func sendRequest(ctx context.Context, c *Checker, u *url.URL) error {
	release, err := c.AcquireSlot(ctx, u)
	if err == nil {
		release()
	}
	return err
}

func TestWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestChecker(serveRobots(""))
		assertWait := func(expected time.Duration) {
			t.Helper()
			start := time.Now()
			if err := sendRequest(t.Context(), c, pageURL); err != nil || time.Since(start) != expected {
				t.Errorf("waited %v (%v), expected %v", time.Since(start), err, expected)
			}
		}
		assertWait(0)
		assertWait(DefaultMinInterval)
		_ = c.Backoff(pageURL, 20*time.Second)
		shortCtx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		assertRefusal(t, sendRequest(shortCtx, c, pageURL), "past the timeout")
		assertWait(20 * time.Second)

		if _, err := c.AcquireSlot(t.Context(), pageURL); err != nil {
			t.Fatal(err)
		}
		assertWait(leaseDuration + DefaultMinInterval) // that slot was never released

		_ = c.Backoff(pageURL, time.Hour)
		if r := assertRefusal(t, sendRequest(t.Context(), c, pageURL), "1h0m0s"); r.RetryAfter != time.Hour {
			t.Errorf("retry after %v", r.RetryAfter)
		}
		assertRefusal(t, sendRequest(t.Context(), newTestChecker(serveRobots("User-agent: *\nCrawl-delay: 86400")), pageURL), "Crawl-delay of 24h")
	})
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for header, expected := range map[string]time.Duration{
			"": 0, "-3": 0, "NaN": 0, "7": 7 * time.Second, "1e30": maxPause, time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			if got := RetryAfter(header); got != expected {
				t.Errorf("%q: got %v, expected %v", header, got, expected)
			}
		}
	})
}

func TestNewerPaceFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	update := func() error {
		return NewFilePacer(dir).Update(t.Context(), "a.test", func(p *Pace, now time.Time) { p.Next = now })
	}
	if err := update(); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	if err := os.WriteFile(files[0], []byte(`{"version":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := update(); err == nil || !strings.Contains(err.Error(), "newer glass") {
		t.Errorf("got %v", err)
	}
}
