package hostguard

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

// The subset of SOCKS5 (RFC 1928) that Chrome uses.
const (
	socksVersion = 5
	socksNoAuth  = 0
	socksConnect = 1

	socksIPv4 = 1
	socksName = 3
	socksIPv6 = 4

	socksSucceeded = 0
	socksFailed    = 1

	handshakeTimeout = 10 * time.Second
	drainTimeout     = 2 * time.Second
	acceptRetryDelay = 50 * time.Millisecond
)

var errNotSOCKS = errors.New("not a SOCKS5 CONNECT request")

// A Proxy is a loopback SOCKS5 server that dials through its Guard.
type Proxy struct {
	guard       *Guard
	address     string
	cancel      context.CancelFunc
	allowedUIDs []int
	checksPeer  bool
	authorize   Authorizer // may be nil

	pendingProbes sync.Map // host names; see VerifyClient
}

// Listen starts a proxy. Chrome has no SOCKS authentication, so where the system
// can identify a socket's owner, the proxy serves only this process's user and
// peerUID. Pass -1 for no second user.
func (g *Guard) Listen(peerUID int) (*Proxy, error) { return g.ListenWithAuthorizer(peerUID, nil) }

// An Authorizer decides whether a connection to hostport, which the guard has allowed, may carry any data.
// It may block, and may call closeConnection at any later time. ctx ends with the connection.
type Authorizer func(ctx context.Context, hostport string, closeConnection func()) error

// ListenWithAuthorizer is [Guard.Listen] for a proxy that relays nothing until authorize returns nil.
func (g *Guard) ListenWithAuthorizer(peerUID int, authorize Authorizer) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("the host guard cannot listen on loopback: %w", err)
	}
	_, err = lookupSocketUID(addrPort(listener.Addr()), netip.AddrPortFrom(netip.IPv4Unspecified(), 0))
	p := &Proxy{guard: g, address: listener.Addr().String(), allowedUIDs: []int{os.Geteuid(), peerUID}, checksPeer: err == nil, authorize: authorize}
	p.start(listener, p.checksPeer)
	return p, nil
}

// MoveToNamespace closes the proxy's listener and serves listener instead, which
// must have the same address inside a private network namespace. Only Chrome can
// connect there, so peers are not checked. It must not run concurrently with Close.
func (p *Proxy) MoveToNamespace(listener net.Listener) {
	p.cancel()
	p.start(listener, false)
}

// Addr returns the proxy's 127.0.0.1:PORT.
func (p *Proxy) Addr() string { return p.address }

// ChecksPeer reports whether the proxy rejects connections from other users.
func (p *Proxy) ChecksPeer() bool { return p.checksPeer }

// Close stops the proxy and closes its connections.
func (p *Proxy) Close() error {
	p.cancel()
	return nil
}

func (p *Proxy) start(listener net.Listener, checksPeer bool) {
	ctx, cancel := context.WithCancel(context.Background())
	p.cancel = func() {
		cancel()
		_ = listener.Close()
	}
	go func() {
		for ctx.Err() == nil {
			client, err := listener.Accept()
			if err == nil {
				go p.serve(ctx, client, checksPeer)
			} else if ctx.Err() == nil {
				time.Sleep(acceptRetryDelay) // out of file descriptors, until some connection closes
			}
		}
	}()
}

func (p *Proxy) serve(ctx context.Context, client net.Conn, checksPeer bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	if checksPeer {
		uid, err := lookupSocketUID(addrPort(client.RemoteAddr()), addrPort(client.LocalAddr()))
		if err != nil || !slices.Contains(p.allowedUIDs, uid) {
			return
		}
	}
	_ = client.SetDeadline(time.Now().Add(handshakeTimeout))
	target, err := readRequest(client)
	_ = client.SetDeadline(time.Time{})
	var server *trackedConn
	if err == nil {
		p.pendingProbes.Delete(target.host)
		server, err = p.guard.dial(ctx, target, fromBrowser)
	}
	if err != nil {
		_ = writeReply(client, socksFailed)
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if writeReply(client, socksSucceeded) != nil {
		return
	}
	closeConnection := func() { _, _ = server.Close(), client.Close() } // synchronously, unlike cancel
	if p.authorize != nil && p.authorize(ctx, target.String(), closeConnection) != nil {
		return
	}
	// Bare TCP connections let the kernel splice. Chrome never half-closes, so
	// EOF in either direction ends the connection.
	go func() {
		if _, err := io.Copy(server.Conn, client); err == nil {
			cancel()
		}
		// After a failed write, the server's last response may still be in transit.
		_ = server.SetReadDeadline(time.Now().Add(drainTimeout))
	}()
	_, _ = io.Copy(client, server.Conn)
}

// readRequest completes the method negotiation and returns the CONNECT request's endpoint.
func readRequest(client io.ReadWriter) (endpoint, error) {
	var err error
	read := func(n int) []byte {
		data := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(client, data)
		}
		return data
	}
	greeting := read(2)
	if greeting[0] != socksVersion || !slices.Contains(read(int(greeting[1])), socksNoAuth) || err != nil {
		return endpoint{}, errNotSOCKS
	}
	_, err = client.Write([]byte{socksVersion, socksNoAuth})

	header := read(4)
	var host string
	switch header[3] {
	case socksName:
		host = string(read(int(read(1)[0])))
	case socksIPv4:
		host = net.IP(read(net.IPv4len)).String()
	case socksIPv6:
		host = net.IP(read(net.IPv6len)).String()
	default:
		return endpoint{}, errNotSOCKS
	}
	port := binary.BigEndian.Uint16(read(2))
	if err != nil || header[0] != socksVersion || header[1] != socksConnect {
		return endpoint{}, errNotSOCKS
	}
	return newEndpoint(host, strconv.Itoa(int(port)))
}

func writeReply(client io.Writer, status byte) error {
	_, err := client.Write([]byte{socksVersion, status, 0, socksIPv4, 0, 0, 0, 0, 0, 0})
	return err
}

func addrPort(addr net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(addr.String())
	return parsed
}
