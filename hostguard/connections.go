package hostguard

import (
	"net"

	"example.com/glass/internal/base/remedy"
)

// A trackedConn is an open connection that the guard can close.
type trackedConn struct {
	net.Conn
	guard  *Guard
	target endpoint
	route  route
}

func (c *trackedConn) Close() error {
	c.guard.mu.Lock()
	delete(c.guard.conns, c)
	c.guard.mu.Unlock()
	return c.Conn.Close()
}

// track registers a new connection, unless its permission was revoked during the dial.
func (g *Guard) track(raw net.Conn, target endpoint, planned route) (*trackedConn, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	block := g.checkPages(target, planned)
	if g.suspended {
		block = target.newBlock(remedy.Stopped, reasonSuspended)
	}
	if block == nil {
		conn := &trackedConn{Conn: raw, guard: g, target: target, route: planned}
		g.conns[conn] = struct{}{}
		return conn, nil
	}
	_ = raw.Close()
	return nil, block
}

// CloseConnections closes every open connection.
func (g *Guard) CloseConnections() { g.closeMatching(func(*trackedConn) bool { return true }) }

func (g *Guard) closeMatching(matches func(*trackedConn) bool) {
	var matched []*trackedConn
	g.mu.Lock()
	for conn := range g.conns {
		if matches(conn) {
			matched = append(matched, conn)
		}
	}
	g.mu.Unlock()
	for _, conn := range matched {
		_ = conn.Close()
	}
}

// Suspend blocks new connections until it is called with false. To stop all
// traffic, call Suspend and then CloseConnections.
func (g *Guard) Suspend(suspended bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.suspended = suspended
}
