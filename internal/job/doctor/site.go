package doctor

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
)

// prefetchTimeout is how long a loaded page gets to send its prefetch. No event
// reports a prefetch that is never sent.
const prefetchTimeout = 700 * time.Millisecond

// A testSite serves a page on an allowed port. The page requests an image from a
// port that is not allowed, and a prefetch from its own.
type testSite struct {
	allowed, unlisted          *http.Server
	rules                      hostguard.Rules
	hasLeaked, hasSeenPrefetch atomic.Bool
}

func startTestSite() (site *testSite, err error) {
	site = &testSite{}
	if site.unlisted, err = startServer(func(http.ResponseWriter, *http.Request) { site.hasLeaked.Store(true) }); err != nil {
		return nil, err
	}
	site.allowed, err = startServer(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/prefetch" {
			site.hasSeenPrefetch.Store(true)
		}
		fmt.Fprintf(w, `<!doctype html><title>glass doctor</title><img src="http://%s/">
			<script type="speculationrules">{"prefetch": [{"urls": ["/prefetch"]}]}</script>`, site.unlisted.Addr)
	})
	if err != nil {
		_ = site.unlisted.Close()
		return nil, err
	}
	host, err := hostguard.ParsePattern(site.allowed.Addr)
	site.rules = hostguard.Rules{Allow: []hostguard.Pattern{host}, Private: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, TrustProxy: true}
	return site, err
}

func startServer(handler http.HandlerFunc) (*http.Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{Addr: listener.Addr().String(), Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

func (s *testSite) close() { _, _ = s.allowed.Close(), s.unlisted.Close() }

func (s *testSite) loadPage(ctx context.Context, chrome *browser.Browser) error {
	tab, err := chrome.Tab(ctx)
	if err != nil {
		return err
	}
	return tab.Navigate(ctx, s.allowed.Addr)
}

func (s *testSite) checkGuard(chrome *browser.Browser) Finding {
	isBlocked := slices.ContainsFunc(chrome.Notices(), func(notice browser.Notice) bool {
		return notice.Kind == browser.NoticeBlocked && notice.Host == "127.0.0.1"
	})
	if s.hasLeaked.Load() || !isBlocked {
		return Finding{"guard", Failed, "Chrome's request for an unlisted host did not reach the guard; remove any managed proxy policy (see chrome://policy)"}
	}
	return Finding{"guard", OK, "an allowed page loaded, and its request to an unlisted host was blocked"}
}

func (s *testSite) checkPrefetch(ctx context.Context) Finding {
	select {
	case <-time.After(prefetchTimeout):
	case <-ctx.Done():
		return Finding{"prefetch", Failed, context.Cause(ctx).Error()}
	}
	if s.hasSeenPrefetch.Load() {
		return Finding{"prefetch", Failed, "this Chrome sends speculation-rule prefetches, which bypass robots.txt and the polite preset's rate limit; use full Chrome, or upgrade glass"}
	}
	return Finding{"prefetch", OK, "speculation-rule prefetches are disabled"}
}
