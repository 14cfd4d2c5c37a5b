package hostguard

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// An upstreamError identifies the proxy by host only, because its URL may contain a password.
type upstreamError struct {
	host string
	err  error
}

func (e *upstreamError) Error() string {
	return "the upstream proxy " + e.host + " failed: " + e.err.Error()
}
func (e *upstreamError) Unwrap() error { return e.err }

// ProxyVariables lists the environment variables that configure upstream proxies.
func ProxyVariables() []string {
	return []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"}
}

// readProxyEnvironment adds ALL_PROXY, which httpproxy ignores, as the default for both schemes.
func readProxyEnvironment() *httpproxy.Config {
	config, fallback := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPSProxy, config.HTTPProxy = cmp.Or(config.HTTPSProxy, fallback), cmp.Or(config.HTTPProxy, fallback)
	return config
}

// checkUpstreams reports whether any proxy is configured. httpproxy silently ignores
// a value that it cannot parse, which would result in direct connections.
func checkUpstreams(config *httpproxy.Config) (proxied bool, err error) {
	for _, setting := range [][2]string{{"HTTPS_PROXY", config.HTTPSProxy}, {"HTTP_PROXY", config.HTTPProxy}} {
		name, value := setting[0], setting[1]
		if value == "" || strings.TrimSpace(config.NoProxy) == "*" {
			continue
		}
		if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		if u, err := url.Parse(value); err != nil || u.Hostname() == "" || upstreamPort(u) == "" {
			return false, &ConfigError{Reason: name + " or ALL_PROXY is not a proxy URL; write http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT, " +
				"with any user:password@ percent-encoded"}
		}
		proxied = true
	}
	return proxied, nil
}

// upstreamPort returns the port of upstream, or "" for an unsupported scheme.
func upstreamPort(upstream *url.URL) string {
	port := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[upstream.Scheme]
	if port != "" && upstream.Port() != "" {
		return upstream.Port()
	}
	return port
}

// guessSchemes returns the likely URL schemes for target, most likely first. SOCKS does not transmit the scheme.
func (g *Guard) guessSchemes(target endpoint) []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch opened := g.opened[target].scheme; {
	case opened == "http" || opened == "https":
		return []string{opened}
	case target.port == 443:
		return []string{"https"}
	case target.port == 80:
		return []string{"http"}
	}
	return []string{"https", "http"}
}

func (g *Guard) selectUpstream(target endpoint) *url.URL {
	if isInDomain(target.host, "localhost") {
		return nil
	}
	for _, scheme := range g.guessSchemes(target) {
		if upstream, _ := g.proxyFor(&url.URL{Scheme: scheme, Host: target.String()}); upstream != nil {
			return upstream
		}
	}
	return nil
}

func (g *Guard) dialUpstream(ctx context.Context, upstream *url.URL, target endpoint) (conn net.Conn, err error) {
	defer func() {
		if err != nil {
			err = &upstreamError{upstream.Host, err}
		}
	}()
	raw, err := g.dialer(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), upstreamPort(upstream)))
	if err != nil {
		return nil, err
	}
	stopClose := context.AfterFunc(ctx, func() { _ = raw.Close() })
	conn, err = g.handshake(raw, upstream, target)
	if !stopClose() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = raw.Close()
	}
	return conn, err
}

func (g *Guard) handshake(conn net.Conn, upstream *url.URL, target endpoint) (net.Conn, error) {
	switch upstream.Scheme {
	case "socks5", "socks5h":
		dialer, err := proxy.FromURL(upstream, existingConnDialer{conn})
		if err != nil {
			return nil, err
		}
		return dialer.Dial("tcp", target.String())
	case "https":
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname(), RootCAs: g.rootCAs, MinVersion: tls.VersionTLS12})
	}
	if schemes := g.guessSchemes(target); schemes[len(schemes)-1] == "http" {
		return g.forward(conn, upstream, target), nil
	}
	return conn, openTunnel(conn, upstream, target)
}

// existingConnDialer is a proxy.Dialer that returns an established connection.
type existingConnDialer struct{ conn net.Conn }

func (c existingConnDialer) Dial(_, _ string) (net.Conn, error) { return c.conn, nil }

// openTunnel sends a CONNECT request. The client sends first in every protocol that
// browsers use, so no data can follow the response and be lost in the read buffer.
func openTunnel(conn net.Conn, upstream *url.URL, target endpoint) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: target.String()},
		Host:   target.String(),
		Header: http.Header{"User-Agent": nil},
	}
	setProxyAuthorization(request, upstream)
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusProxyAuthRequired:
		return errProxyCredentials
	case response.StatusCode/100 != 2:
		return fmt.Errorf("status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

var errProxyCredentials = errors.New("status 407, authentication required; put valid credentials in the proxy URL, as http://user:password@host:port")

func setProxyAuthorization(request *http.Request, upstream *url.URL) {
	if upstream.User != nil {
		password, _ := upstream.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
}
