package hostguard

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

func serveHello(network http.ResponseWriter, r *http.Request) {
	fmt.Fprint(network, "hello ", r.Header.Get("Proxy-Authorization"))
}

func fetchBody(transport http.RoundTripper, target string) (string, error) {
	response, err := (&http.Client{Transport: transport}).Get(target)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func startProxy(t testing.TB, g *Guard) (*Proxy, *http.Transport) {
	p := must(g.Listen(-1))
	t.Cleanup(func() { _ = p.Close() })
	return p, &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "socks5", Host: p.Addr()})}
}

func TestSOCKS(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(serveHello))
	defer site.Close()
	g := must(New(Config{Proxy: &httpproxy.Config{}}))
	p, client := startProxy(t, g)
	if _, err := fetchBody(client, site.URL); err == nil || g.LastFailure(mustParseURL(site.URL)) == nil {
		t.Errorf("an unopened private host gave %v and the failure %v", err, g.LastFailure(mustParseURL(site.URL)))
	}
	g.MarkCallerOpened(mustParseURL(site.URL))
	if body, err := fetchBody(client, site.URL); body != "hello " {
		t.Errorf("got %q, %v", body, err)
	}
	if runtime.GOOS == "linux" && !p.ChecksPeer() {
		t.Error("the peer's user is not checked")
	}
}

func TestSOCKSRejectsOtherUsers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("socket owner lookup needs Linux")
	}
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	defer listener.Close()
	for uid, expected := range map[int]bool{os.Geteuid(): true, os.Geteuid() + 1: false} {
		client := must(net.Dial("tcp", listener.Addr().String()))
		p := &Proxy{guard: newFakeNetwork(Rules{}).Guard, allowedUIDs: []int{uid}}
		go p.serve(t.Context(), must(listener.Accept()), true)
		_, _ = client.Write([]byte{socksVersion, 1, socksNoAuth})
		if _, err := client.Read(make([]byte, 2)); (err == nil) != expected {
			t.Errorf("serving only user %d: %v", uid, err)
		}
		_ = client.Close()
		if uid, err := lookupSocketUID(addrPort(client.LocalAddr()), addrPort(client.RemoteAddr())); err == nil {
			t.Errorf("a closed socket passes for user %d", uid)
		}
	}
}

func TestVerifyClient(t *testing.T) {
	proxy, proxiedClient := startProxy(t, newFakeNetwork(Rules{}).Guard)
	directClient := newFakeNetwork(Rules{}).Transport()
	for client, expected := range map[*http.Transport]bool{proxiedClient: true, directClient: false} {
		usesProxy, err := proxy.VerifyClient(func(probeURL string) error {
			_, _ = fetchBody(client, probeURL)
			return nil
		})
		if usesProxy != expected || err != nil {
			t.Errorf("got %v, %v; expected %v", usesProxy, err, expected)
		}
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x06a.test\x00\x50"))
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50"))
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x04a\r\nb\x00\x50"))
	f.Add([]byte("GET / HTTP/1.1\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		target, err := readRequest(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(data), io.Discard})
		if err == nil && (target.port == 0 || target.host == "" || strings.ContainsAny(target.host, "\x00\r\n /@")) {
			t.Errorf("accepted %q", target)
		}
	})
}

// newAuthenticatingProxy requires a password and, like most proxies, refuses CONNECT to port 80.
func newAuthenticatingProxy(secureSite string) http.HandlerFunc {
	return func(network http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic bWU6cEBzcw==":
			network.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			fmt.Fprint(network, "fetched ", r.RequestURI)
		case r.Host == "example.com:443" || r.Host == "example.com:8443":
			client, _, _ := http.NewResponseController(network).Hijack()
			defer client.Close()
			site := must(net.Dial("tcp", secureSite))
			defer site.Close()
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go io.Copy(client, site) //nolint:errcheck // ends with the connection
			_, _ = io.Copy(site, client)
		default:
			network.WriteHeader(http.StatusForbidden)
		}
	}
}

type staticResolver string

func (a staticResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return mustParseAll(netip.ParseAddr, strings.Fields(string(a))), nil
}

func TestUpstreamProxies(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(serveHello))
	defer site.Close()
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	guard := func(upstream, noProxy string) *Guard {
		g := must(New(Config{RootCAs: roots, Resolver: staticResolver(""),
			Rules: Rules{Strict: true, TrustProxy: true, Allow: parsePatterns("*"), Deny: parsePatterns("evil.test")},
			Proxy: &httpproxy.Config{HTTPProxy: upstream, HTTPSProxy: upstream, NoProxy: noProxy}}))
		t.Cleanup(g.CloseConnections)
		return g
	}
	check := func(g *Guard, target, expected string) {
		t.Helper()
		body, err := fetchBody(g.Transport(), target)
		if failure := g.LastFailure(mustParseURL(target)); failure != nil {
			body = failure.Error()
		}
		if !strings.HasSuffix(body, expected) || strings.Contains(body, "wrong") {
			t.Errorf("%s: got %q, %v; expected %q", target, body, err, expected)
		}
	}
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		upstream := start(newAuthenticatingProxy(site.Listener.Addr().String()))
		t.Cleanup(upstream.Close)
		g := guard(strings.Replace(upstream.URL, "://", "://me:p%40ss@", 1), "direct.test")
		check(g, "https://example.com/", "hello ")
		check(g, "https://example.com:8443/", "hello ")
		check(g, "http://example.com/a?b", "fetched http://example.com/a?b")
		check(g, "http://example.com/again", "fetched http://example.com/again")
		check(g, "http://example.com:8080/", "fetched http://example.com:8080/")
		check(g, "https://other.test/", "403 Forbidden")
		check(g, "http://direct.test/", "check the spelling")
		check(g, "http://evil.test/", "covers it")
		check(g, "http://10.0.0.1/", "public addresses only")

		g = guard(strings.Replace(upstream.URL, "://", "://me:wrong@", 1), "")
		check(g, "https://example.com/", errProxyCredentials.Error())
		check(g, "http://example.com/", errProxyCredentials.Error())
	}

	socks, _ := startProxy(t, must(New(Config{Rules: Rules{Private: parsePrefixes("127.0.0.1")}, Resolver: staticResolver("127.0.0.1"), Proxy: &httpproxy.Config{}})))
	check(guard("socks5://"+socks.Addr(), ""), "https://example.com:"+mustParseURL(site.URL).Port(), "hello ")
}

func BenchmarkConnection(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(serveHello))
	defer site.Close()
	_, guarded := startProxy(b, must(New(Config{Rules: Rules{Private: parsePrefixes("127.0.0.1")}})))
	for name, client := range map[string]*http.Transport{"guarded": guarded, "direct": {}} {
		client.DisableKeepAlives = true
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(fetchBody(client, site.URL))
			}
		})
	}
}
