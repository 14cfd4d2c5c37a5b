package hostguard

import (
	"context"
	"net/netip"
	"net/url"
	"time"
)

// A proxy disables Chrome's Local Network Access checks, and this file replaces
// them. Unless a rule allows it, Chrome can reach a private endpoint only while
// every tab shows a private page, or while a tab shows that endpoint with the
// caller's authorization.

// pageUpdateTimeout bounds the wait for SetPages: Chrome can connect before glass
// has handled the event for that navigation.
const pageUpdateTimeout = time.Second

// openedEndpoint records that the caller opened an endpoint.
type openedEndpoint struct {
	scheme       string
	sequence     int // orders the calls of MarkCallerOpened
	pendingCount int // navigations that SetPages has not reported yet
}

// pageState describes the tabs that show, or are navigating to, one endpoint.
type pageState struct {
	count int
	// isAuthorized is set if the caller or a private page started the navigation.
	// Otherwise a public page could authorize a router's address by redirecting to it.
	isAuthorized bool
}

// MarkCallerOpened records that the caller is opening u, so that its host and port
// may be private unless the rules are strict. It does not extend an allow list.
func (g *Guard) MarkCallerOpened(u *url.URL) {
	target, _, err := parseEndpoint(u)
	if err != nil || isBlankPage(u) {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.openCount++
	g.opened[target] = openedEndpoint{u.Scheme, g.openCount, g.opened[target].pendingCount + 1}
}

// MarkCallerRevisited is MarkCallerOpened for a history entry. A page may have
// created the entry, so it applies only to an endpoint that the caller opened before.
func (g *Guard) MarkCallerRevisited(u *url.URL) {
	target, _, _ := parseEndpoint(u)
	g.mu.Lock()
	_, wasOpened := g.opened[target]
	g.mu.Unlock()
	if wasOpened {
		g.MarkCallerOpened(u)
	}
}

// SetPages sets the URLs that the open tabs show or are navigating to, and closes
// the connections that they no longer permit. Blank pages are ignored, and any
// other URL that is not http(s) counts as public.
func (g *Guard) SetPages(urls []*url.URL) {
	g.mu.Lock()
	pages := make(map[endpoint]pageState, len(urls))
	for _, u := range urls {
		if !isBlankPage(u) {
			target, _, _ := parseEndpoint(u) // the zero endpoint is never private
			pages[target] = pageState{count: pages[target].count + 1}
		}
	}
	wasPrivateOnly := g.hasOnlyPrivatePages()
	for target, page := range pages {
		previous := g.pages[target]
		page.isAuthorized = wasPrivateOnly || previous.isAuthorized
		if opened, ok := g.opened[target]; ok {
			page.isAuthorized = page.isAuthorized || opened.pendingCount > 0 || !g.hasOpenedPublicPageAfter(opened.sequence)
			opened.pendingCount = max(0, opened.pendingCount-max(0, page.count-previous.count))
			g.opened[target] = opened
		}
		pages[target] = page
	}
	g.pages = pages
	close(g.pagesChanged)
	g.pagesChanged = make(chan struct{})
	g.mu.Unlock()
	g.closeMatching(func(c *trackedConn) bool { return g.checkPages(c.target, c.route) != nil })
}

// HasMixedPages reports whether a tab shows a private page that the caller opened, while a
// public one is open or has been opened since. The proxy cannot tell those tabs apart, so each
// request then needs [Guard.CheckInitiator].
func (g *Guard) HasMixedPages() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for target := range g.pages {
		if _, isOpened := g.findOpenedPrivateAddress(target); isOpened && (!g.hasOnlyPrivatePages() || g.hasOpenedPublicPageAfter(g.opened[target].sequence)) {
			return true
		}
	}
	return false
}

// CheckInitiator blocks a request from a public initiatorOrigin to u, if u is
// reachable only because the caller opened it.
func (g *Guard) CheckInitiator(initiatorOrigin string, u *url.URL) error {
	initiatorURL, _ := url.Parse(initiatorOrigin)
	initiator, _, _ := parseEndpoint(initiatorURL) // the zero endpoint is never private
	target, _, _ := parseEndpoint(u)
	g.mu.Lock()
	defer g.mu.Unlock()
	addr, isOpened := g.findOpenedPrivateAddress(target)
	if _, isPrivate := g.findPrivateAddress(initiator); !isOpened || isPrivate || g.hasOnlyPrivatePages() {
		return nil
	}
	return target.newPrivateBlock(addr, "the page that requested it is public")
}

// checkPages applies the rules that depend on the open tabs. The caller holds g.mu.
func (g *Guard) checkPages(target endpoint, planned route) *Block {
	switch {
	case planned.requiresPrivatePages && !g.hasOnlyPrivatePages():
		return target.newPrivateBlock(planned.addrs[0], reasonPublicPage)
	case planned.requiresOwnPage && len(g.pages) > 0 && !g.pages[target].isAuthorized && !g.hasOnlyPrivatePages():
		return target.newPrivateBlock(planned.addrs[0], "a public page was opened after it; navigate to it again")
	}
	return nil
}

// waitForPages returns nil once checkPages passes, or its result after pageUpdateTimeout.
func (g *Guard) waitForPages(ctx context.Context, target endpoint, planned route) error {
	ctx, cancel := context.WithTimeout(ctx, pageUpdateTimeout)
	defer cancel()
	for {
		g.mu.Lock()
		block, changed := g.checkPages(target, planned), g.pagesChanged
		g.mu.Unlock()
		if block == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return block
		}
	}
}

// hasOnlyPrivatePages reports whether there are pages, and each is private and
// either authorized or allowed by a rule.
func (g *Guard) hasOnlyPrivatePages() bool {
	for target, page := range g.pages {
		addr, isPrivate := g.findPrivateAddress(target)
		if !isPrivate || !page.isAuthorized && !g.isAllowedByRule(target, addr) {
			return false
		}
	}
	return len(g.pages) > 0
}

// hasOpenedPublicPageAfter distinguishes a public page that the caller opened from
// one that a private page led to, such as a single sign-on, which may redirect back.
func (g *Guard) hasOpenedPublicPageAfter(sequence int) bool {
	for target, opened := range g.opened {
		if opened.sequence > sequence {
			if _, isPrivate := g.findPrivateAddress(target); !isPrivate {
				return true
			}
		}
	}
	return false
}

// findOpenedPrivateAddress returns the address of target, if it is private, the
// caller opened it, and no rule allows it.
func (g *Guard) findOpenedPrivateAddress(target endpoint) (netip.Addr, bool) {
	addr, isPrivate := g.findPrivateAddress(target)
	return addr, isPrivate && g.opened[target].sequence > 0 && !g.isAllowedByRule(target, addr)
}

// findPrivateAddress returns the address of target, if it is known and not public.
func (g *Guard) findPrivateAddress(target endpoint) (netip.Addr, bool) {
	addr, isKnown := g.resolvedNames[target.host]
	if addrs := target.staticAddrs(); addrs != nil {
		addr, isKnown = addrs[0], true
	}
	return addr, isKnown && classify(addr) != public
}

func isBlankPage(u *url.URL) bool { return u != nil && (u.Scheme == "about" || *u == url.URL{}) }
