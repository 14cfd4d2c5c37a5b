// Package httplistener serves HTTP to local programs, and refuses the requests that a web page could send.
package httplistener

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"example.com/glass/internal/base/loopback"
)

// A Listener is a TCP listener that knows the host name under which it was opened.
type Listener struct {
	net.Listener
	host string
}

// Listen opens PORT, :PORT or HOST:PORT. Without a host it is on loopback, where the host guard refuses its port.
func Listen(address string) (*Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	portNumber, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not PORT or HOST:PORT, such as 8931 or 127.0.0.1:8931", address)
	}
	if host == "" || host == "127.0.0.1" {
		listener, err := loopback.Listen(uint16(portNumber))
		return &Listener{listener, host}, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address, or port 0 for any free port", err)
	}
	return &Listener{listener, host}, nil
}

// IsLoopback reports whether only this machine can connect.
func (l *Listener) IsLoopback() bool {
	address, ok := l.Addr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

// Serve passes to handler each request whose Host and Origin are the listener's own, until ctx ends.
func (l *Listener) Serve(ctx context.Context, handler http.HandlerFunc) error {
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requestOrigin := r.Header.Get("Origin"); {
		case !l.acceptsHost(r.Host):
			http.Error(w, "the Host header is not allowed; use the server's IP address, or the name that it listens on", http.StatusForbidden)
		case requestOrigin != "" && requestOrigin != "http://"+r.Host:
			http.Error(w, "cross-origin requests are not allowed", http.StatusForbidden)
		default:
			handler(w, r)
		}
	})}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// acceptsHost rejects the host names that DNS rebinding could use.
func (l *Listener) acceptsHost(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	_, err = netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, l.host)
}
