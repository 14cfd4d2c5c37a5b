package hostguard

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const tlsHandshakeRecord = 0x16

// forward relays a connection that may be plain HTTP through an HTTP proxy.
// Most proxies refuse CONNECT to port 80, so plain requests are rewritten into
// proxy requests, and only TLS and WebSockets are tunnelled.
func (g *Guard) forward(server net.Conn, upstream *url.URL, target endpoint) net.Conn {
	clientEnd, proxyEnd := net.Pipe()
	fail := func(err error) { _ = g.recordResult(target, &upstreamError{upstream.Host, err}) }
	go func() {
		defer func() { _, _ = proxyEnd.Close(), server.Close() }()
		client := bufio.NewReader(proxyEnd)
		if _, err := client.Peek(1); err != nil {
			return
		}
		firstBytes, _ := client.Peek(client.Buffered())
		needsTunnel := firstBytes[0] == tlsHandshakeRecord || bytes.Contains(bytes.ToLower(firstBytes), []byte("\r\nupgrade: websocket\r\n"))
		if needsTunnel {
			if err := openTunnel(server, upstream, target); err != nil {
				fail(err)
				return
			}
		}
		go func() {
			responses := bufio.NewReader(server)
			if status, _ := responses.Peek(len("HTTP/1.1 407")); !needsTunnel && bytes.HasSuffix(status, []byte(" 407")) {
				fail(errProxyCredentials)
			} else {
				_, _ = io.Copy(proxyEnd, responses)
			}
			_ = proxyEnd.Close()
		}()
		if needsTunnel {
			_, _ = io.Copy(server, client)
		} else {
			rewriteRequests(server, client, upstream, target)
		}
	}()
	return forwardedConn{clientEnd, server}
}

func rewriteRequests(server io.Writer, client *bufio.Reader, upstream *url.URL, target endpoint) {
	for {
		request, err := http.ReadRequest(client)
		if err != nil {
			return
		}
		// The proxy connects to the host in the request line, so that must be the checked endpoint.
		request.Host = strings.TrimSuffix(target.String(), ":80")
		request.URL.Scheme, request.URL.Host, request.URL.Opaque = "http", request.Host, ""
		setProxyAuthorization(request, upstream)
		if request.WriteProxy(server) != nil {
			return
		}
	}
}

// forwardedConn also closes the upstream connection, which may be blocked in a read.
type forwardedConn struct {
	net.Conn
	server net.Conn
}

func (f forwardedConn) Close() error {
	_ = f.server.Close()
	return f.Conn.Close()
}
