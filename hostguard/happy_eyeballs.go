package hostguard

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"
)

// attemptDelay is the Connection Attempt Delay of RFC 8305 (Happy Eyeballs).
const attemptDelay = 250 * time.Millisecond

// dialParallel returns the first connection to any of addrs, so that an unresponsive
// address does not delay a page. net.Dialer does this only for names that it resolves.
func (g *Guard) dialParallel(ctx context.Context, target endpoint, addrs []netip.Addr) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		addr netip.Addr
		conn net.Conn
		err  error
	}
	attempts, done := make(chan attempt), make(chan struct{})
	defer close(done)
	dialAddr := func(addr netip.Addr) {
		conn, err := g.dialer(ctx, "tcp", netip.AddrPortFrom(addr, target.port).String())
		select {
		case attempts <- attempt{addr, conn, err}:
		case <-done:
			if err == nil {
				_ = conn.Close()
			}
		}
	}

	var firstErr error
	pending := interleaveFamilies(addrs)
	for running := 0; running > 0 || len(pending) > 0; {
		var next <-chan time.Time
		if len(pending) > 0 {
			go dialAddr(pending[0])
			running, pending, next = running+1, pending[1:], time.After(attemptDelay)
		}
		select {
		case <-next:
		case result := <-attempts:
			if result.err == nil {
				if g.onPrivate != nil && classify(result.addr) != public {
					g.onPrivate(target.String(), unwrapIPv4(result.addr))
				}
				return result.conn, nil
			}
			if running--; firstErr == nil {
				firstErr = result.err
			}
		}
	}
	return nil, firstErr
}

func interleaveFamilies(addrs []netip.Addr) []netip.Addr {
	i := slices.IndexFunc(addrs, func(a netip.Addr) bool { return a.Is4() != addrs[0].Is4() })
	if i > 1 {
		addrs[1], addrs[i] = addrs[i], addrs[1]
	}
	return addrs
}
