package hostguard

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"
)

// dialTimeout is shorter than Chrome's proxy timeout, so that the guard can report the cause.
const dialTimeout = 20 * time.Second

// A route describes how to connect to an endpoint that has passed every check.
type route struct {
	addrs                []netip.Addr // the only addresses that may be dialled
	upstream             *url.URL     // if set, the proxy that resolves the name
	requiresPrivatePages bool         // allowed only because every open tab shows a private page
	requiresOwnPage      bool         // allowed only because the caller opened it
	firstBlock           *Block       // why some other address of the name was excluded
}

// An initiator is the source of a connection.
type initiator int

const (
	fromBrowser initiator = iota // any page may have caused it
	fromGlass
)

// planRoute checks the name, resolves it once and checks every address.
func (g *Guard) planRoute(ctx context.Context, target endpoint) (route, error) {
	if block := g.checkName(target, asResource); block != nil {
		return route{}, block
	}
	if isInDomain(target.host, "invalid") { // reserved, so no DNS query is needed
		return route{}, newNoSuchHostError(target)
	}
	if upstream := g.selectUpstream(target); upstream != nil {
		return g.checkProxied(target, upstream)
	}
	addrs, err := g.resolve(ctx, target)
	if err != nil {
		return route{}, err
	}
	return g.checkAddresses(target, addrs)
}

// dial opens every outbound connection. The dialer gets addresses and never the
// name, so a second DNS response cannot change the destination.
func (g *Guard) dial(ctx context.Context, target endpoint, source initiator) (conn *trackedConn, err error) {
	defer func() { err = g.recordResult(target, err) }()
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()

	planned, err := g.planRoute(ctx, target)
	if err != nil {
		return nil, err
	}
	if planned.requiresOwnPage = planned.requiresOwnPage && source == fromBrowser; planned.requiresOwnPage {
		if err := g.waitForPages(ctx, target, planned); err != nil {
			return nil, err
		}
	}
	var raw net.Conn
	if planned.upstream != nil {
		raw, err = g.dialUpstream(ctx, planned.upstream, target)
	} else {
		raw, err = g.dialParallel(ctx, target, planned.addrs)
	}
	if err != nil {
		return nil, err
	}
	return g.track(raw, target, planned)
}

func (g *Guard) resolve(ctx context.Context, target endpoint) ([]netip.Addr, error) {
	if addrs := target.staticAddrs(); addrs != nil {
		return addrs, nil
	}
	addrs, err := g.resolver.LookupNetIP(ctx, "ip", target.host)
	if err == nil && len(addrs) == 0 {
		err = newNoSuchHostError(target)
	}
	return addrs, err
}

// DialContext opens a TCP connection for one of glass's own requests. Its
// error is a *Block or a *DialError.
func (g *Guard) DialContext(ctx context.Context, network, hostport string) (net.Conn, error) {
	if network != "tcp" && network != "tcp4" && network != "tcp6" {
		return nil, fmt.Errorf("the host guard carries TCP only, not %s", network)
	}
	host, port, err := net.SplitHostPort(hostport)
	if err != nil {
		return nil, err
	}
	target, err := newEndpoint(host, port)
	if err != nil {
		return nil, err
	}
	conn, err := g.dial(ctx, target, fromGlass)
	if err != nil {
		return nil, err
	}
	return conn, nil
}
