// Package hostguard decides which hosts may be reached, and makes every
// connection: Chrome's through a loopback SOCKS5 proxy, glass's own through
// [Guard.Transport]. The whole path, from name to socket, is in dial.go.
package hostguard

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"example.com/glass/internal/base/remedy"
)

// A Resolver looks up a name's addresses; *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Config sets up a Guard. Every field is optional.
type Config struct {
	Rules    Rules
	Resolver Resolver
	// Dial connects to a checked IP address, or to the upstream proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy names upstream proxies. If nil, the environment does.
	Proxy *httpproxy.Config
	// RootCAs replaces the system's authorities for glass's own requests.
	RootCAs *x509.CertPool
	// OnBlock is called for each blocked connection, from any goroutine.
	OnBlock func(*Block)
	// OnPrivate is called for each direct connection to an address that is not public, from any goroutine.
	OnPrivate func(hostport string, addr netip.Addr)
}

// A Guard applies one set of Rules. It is safe for concurrent use.
type Guard struct {
	rules     Rules
	resolver  Resolver
	dialer    func(ctx context.Context, network, address string) (net.Conn, error)
	proxyFor  func(*url.URL) (*url.URL, error)
	rootCAs   *x509.CertPool
	transport *http.Transport
	onBlock   func(*Block)
	onPrivate func(hostport string, addr netip.Addr)

	mu               sync.Mutex
	suspended        bool
	runtimeAllowlist []Pattern
	opened           map[endpoint]openedEndpoint
	openCount        int
	resolvedNames    map[string]netip.Addr // a name's first public address, or else its last private one
	pages            map[endpoint]pageState
	pagesChanged     chan struct{} // closed and replaced by SetPages
	conns            map[*trackedConn]struct{}

	failures, olderFailures map[endpoint]error
}

// New creates a Guard. Its error is a *ConfigError.
func New(config Config) (*Guard, error) {
	if config.Proxy == nil {
		config.Proxy = readProxyEnvironment()
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	g := &Guard{
		rules:         config.Rules,
		resolver:      config.Resolver,
		dialer:        config.Dial,
		proxyFor:      config.Proxy.ProxyFunc(),
		rootCAs:       config.RootCAs,
		onBlock:       config.OnBlock,
		onPrivate:     config.OnPrivate,
		opened:        map[endpoint]openedEndpoint{},
		pagesChanged:  make(chan struct{}),
		resolvedNames: map[string]netip.Addr{},
		conns:         map[*trackedConn]struct{}{},
		failures:      map[endpoint]error{},
	}
	if g.resolver == nil {
		g.resolver = net.DefaultResolver
	}
	if g.dialer == nil {
		g.dialer = new(net.Dialer).DialContext
	}
	g.transport = &http.Transport{
		DialContext:         g.DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: config.RootCAs, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: dialTimeout,
		IdleConnTimeout:     time.Minute,
		MaxIdleConns:        256,
		MaxIdleConnsPerHost: 32,
	}
	return g, nil
}

func (c Config) check() error {
	proxied, err := checkUpstreams(c.Proxy)
	if err != nil || !c.Rules.Strict {
		return err
	}
	var configErr ConfigError
	if !c.Rules.HasAllowList() {
		configErr = ConfigError{"a strict preset needs a list of allowed hosts", []remedy.Remedy{remedy.New(remedy.AllowHost, "")}}
	}
	if proxied && !c.Rules.TrustProxy {
		if configErr.Reason != "" {
			configErr.Reason += "; also, "
		}
		configErr.Reason += "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is set, and a strict preset must be told to trust a proxy: " +
			"it resolves names itself, so glass cannot check their addresses"
		configErr.remedies = append(configErr.remedies, remedy.New(remedy.TrustProxy, ""))
	}
	if configErr.Reason != "" {
		return &configErr
	}
	return nil
}

// Transport sends glass's own requests through the guard. It allows resource
// hosts too, so a caller that fetches a page calls CheckPage on each hop.
func (g *Guard) Transport() *http.Transport { return g.transport }

// CanAllowHost reports whether a host is one that [Guard.AllowHost] accepts.
func CanAllowHost(host string) bool {
	pattern, err := ParsePattern(host)
	return err == nil && new(Guard).AllowHost(pattern) == nil
}

// AllowHost adds public hosts to the allow list of a running guard.
func (g *Guard) AllowHost(p Pattern) error {
	target := endpoint{p.host, p.port}
	if p == (Pattern{}) || slices.ContainsFunc(target.staticAddrs(), func(a netip.Addr) bool { return classify(a) != public }) {
		return remedy.NewError(remedy.PrivateAddress, fmt.Sprintf("%q is not a public host; a private one can be allowed only at start-up", p),
			remedy.New(remedy.SetOption, "policy_allow_private"))
	}
	for _, deny := range g.rules.Deny {
		if intersection, ok := deny.intersect(p); ok && intersection == p {
			return target.newBlock(remedy.HostBlocked, "the deny rule "+deny.String()+" covers it")
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.runtimeAllowlist = appendUnique(g.runtimeAllowlist, p)
	return nil
}
