package hostguard

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"example.com/glass/internal/base/remedy"
)

// maxNames bounds resolvedNames. Entries are never evicted, since a page could
// evict its own name and then rebind it. Beyond the limit, a new name may resolve
// to public addresses only.
const maxNames = 200_000

// CheckPage checks the host name or IP literal of a page or frame URL. It does no
// I/O and does not call OnBlock: rules that depend on DNS or on the open tabs apply
// when connecting. URLs that need no connection, such as data: and about:, pass.
func (g *Guard) CheckPage(u *url.URL) error { return g.checkURL(u, asPage) }

// CheckResource is CheckPage for a subresource: Rules.Resource hosts pass too.
func (g *Guard) CheckResource(u *url.URL) error { return g.checkURL(u, asResource) }

func (g *Guard) checkURL(u *url.URL, kind requestKind) error {
	target, networked, err := parseEndpoint(u)
	if !networked || err != nil {
		return err
	}
	if block := g.checkName(target, kind); block != nil {
		return block
	}
	return nil
}

// CheckResolved runs the dial path's checks without dialling. It serves an
// attached Chrome, which makes its own connections and may pick any address.
func (g *Guard) CheckResolved(ctx context.Context, u *url.URL) error {
	target, networked, err := parseEndpoint(u)
	if !networked || err != nil {
		return err
	}
	planned, err := g.planRoute(ctx, target)
	if err == nil && planned.firstBlock != nil {
		err = planned.firstBlock
	}
	if err == nil && planned.requiresOwnPage {
		err = g.waitForPages(ctx, target, planned)
	}
	return g.recordResult(target, err)
}

// checkName applies the rules that need no DNS lookup, so that a blocked name is
// never sent to a DNS server.
func (g *Guard) checkName(target endpoint, kind requestKind) *Block {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.suspended {
		return target.newBlock(remedy.Stopped, reasonSuspended)
	}
	if block := g.rules.checkDenied(target, target); block != nil {
		return block
	}
	match := g.matchAllowlist(target, kind)
	if match == notListed {
		return g.newAllowlistBlock(target, kind)
	}
	var first *Block
	for _, addr := range target.staticAddrs() {
		block := g.rules.checkAddress(target, addr, match)
		if block == nil {
			return nil
		}
		if first == nil {
			first = block
		}
	}
	return first
}

func (g *Guard) matchAllowlist(target endpoint, kind requestKind) allowlistMatch {
	match := g.rules.matchAllowlist(target, kind)
	if match == notListed && slices.ContainsFunc(g.runtimeAllowlist, target.matches) {
		return publicOnly
	}
	return match
}

func (g *Guard) newAllowlistBlock(target endpoint, kind requestKind) *Block {
	block := target.newBlock(remedy.HostBlocked, "it is not on the list of allowed hosts", remedy.New(remedy.AllowHost, target.urlHost()))
	if kind == asPage && g.matchAllowlist(target, asResource) != notListed {
		block.Reason = "it is allowed for subresources only, not for pages or frames"
	}
	if addrs := target.staticAddrs(); addrs != nil {
		if next := g.rules.checkAddress(target, addrs[0], listed); next != nil {
			block.remedies = append(block.remedies, next.remedies...)
		}
	}
	return block
}

// checkAddresses filters one DNS response to the addresses that may be dialled.
func (g *Guard) checkAddresses(target endpoint, addrs []netip.Addr) (route, error) {
	if err := checkNotControlPort(target, addrs); err != nil {
		return route{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	wasPublic := g.recordResolution(target, addrs)
	match := g.matchAllowlist(target, asResource)

	var planned route
	for _, addr := range addrs {
		addr = addr.Unmap()
		if block := g.rules.checkDenied(target, endpoint{unwrapIPv4(addr).String(), target.port}); block != nil {
			return route{}, block
		}
		block := g.rules.checkAddress(target, addr, match)
		switch {
		case classify(addr) == public:
		case wasPublic:
			block = target.newBlock(remedy.PrivateAddress, "it has resolved to a public address, so it may not move to the private address "+addr.String())
		case block != nil || g.isAllowedByRule(target, addr):
		case g.opened[target].sequence > 0:
			planned.requiresOwnPage = true
		case g.hasOnlyPrivatePages():
			planned.requiresPrivatePages = true
		default:
			block = target.newPrivateBlock(addr, reasonPublicPage)
		}
		if block == nil {
			planned.addrs = append(planned.addrs, addr)
		} else if planned.firstBlock == nil {
			planned.firstBlock = block
		}
	}
	if len(planned.addrs) == 0 {
		return route{}, planned.firstBlock
	}
	if target.staticAddrs() != nil {
		planned.firstBlock = nil // both loopback addresses are the same machine
	}
	return planned, nil
}

// checkProxied checks IP literals only, because the upstream proxy resolves names.
func (g *Guard) checkProxied(target endpoint, upstream *url.URL) (route, error) {
	addrs := target.staticAddrs()
	if addrs == nil {
		return route{upstream: upstream}, nil
	}
	planned, err := g.checkAddresses(target, addrs)
	planned.upstream = upstream
	return planned, err
}

// recordResolution stores a DNS response and reports whether the name has ever
// resolved to a public address.
func (g *Guard) recordResolution(target endpoint, addrs []netip.Addr) bool {
	isPublic := slices.ContainsFunc(addrs, func(a netip.Addr) bool { return classify(a) == public })
	if target.staticAddrs() != nil {
		return isPublic
	}
	before, known := g.resolvedNames[target.host]
	switch {
	case known && classify(before) == public, !known && len(g.resolvedNames) >= maxNames:
		return true
	case isPublic:
		g.resolvedNames[target.host] = addrs[slices.IndexFunc(addrs, func(a netip.Addr) bool { return classify(a) == public })]
	default:
		g.resolvedNames[target.host] = addrs[0]
	}
	return isPublic
}

// isAllowedByRule reports whether an allow rule names target, or a private range contains addr.
func (g *Guard) isAllowedByRule(target endpoint, addr netip.Addr) bool {
	return g.matchAllowlist(target, asResource) == listed || g.rules.allowsPrivate(addr)
}

func isInDomain(host, domain string) bool {
	return host == domain || strings.HasSuffix(host, "."+domain)
}
