package hostguard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http/httpproxy"

	"example.com/glass/internal/base/remedy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustParseURL(input string) *url.URL { return must(ParseURL(input)) }

func mustParseAll[T any](parse func(string) (T, error), texts []string) (list []T) {
	for _, text := range texts {
		list = append(list, must(parse(text)))
	}
	return list
}

func parsePatterns(texts ...string) []Pattern      { return mustParseAll(ParsePattern, texts) }
func parsePrefixes(texts ...string) []netip.Prefix { return mustParseAll(ParsePrivate, texts) }

// A fakeNetwork is a guard with a fake resolver and dialer; it opens no socket.
type fakeNetwork struct {
	*Guard
	dns map[string]string

	dialMutex                            sync.Mutex
	lookups, dialled                     []string
	blocked                              []*Block
	unresponsiveAddress, refusingAddress string
}

func newFakeNetwork(rules Rules) *fakeNetwork {
	network := &fakeNetwork{dns: map[string]string{
		"example.com": "11.0.0.1", "www.example.com": "11.0.0.1", "cdn.test": "11.0.0.2",
		"wiki.corp": "10.0.0.1", "sso.corp": "10.0.0.2", "meta.test": "169.254.169.254", "both.test": "10.0.0.9 11.0.0.9",
	}}
	network.Guard = must(New(Config{Rules: rules, Resolver: network, Dial: network.connect, Proxy: &httpproxy.Config{},
		OnBlock: func(b *Block) { network.blocked = append(network.blocked, b) }}))
	return network
}

func (network *fakeNetwork) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	network.lookups = append(network.lookups, host)
	return mustParseAll(netip.ParseAddr, strings.Fields(network.dns[host])), nil
}

func (network *fakeNetwork) connect(ctx context.Context, _, address string) (net.Conn, error) {
	network.dialMutex.Lock()
	network.dialled = append(network.dialled, address)
	network.dialMutex.Unlock()
	switch address {
	case network.unresponsiveAddress:
		<-ctx.Done()
		return nil, ctx.Err()
	case network.refusingAddress:
		return nil, errors.New("connect: connection refused")
	}
	clientEnd, proxyEnd := net.Pipe()
	go io.Copy(io.Discard, proxyEnd) //nolint:errcheck // ends when the guard closes its side
	return clientEnd, nil
}

func (network *fakeNetwork) dialTCP(hostport string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(hostport)
	target, err := newEndpoint(host, port)
	if err != nil {
		return nil, err
	}
	return network.dial(context.Background(), target, fromBrowser)
}

func (network *fakeNetwork) assertReachable(t *testing.T, reachable bool, hostports ...string) {
	t.Helper()
	for _, hostport := range hostports {
		before := len(network.dialled)
		_, err := network.dialTCP(hostport)
		if _, blocked := errors.AsType[*Block](err); reachable && err != nil || !reachable && (!blocked || len(network.dialled) > before) {
			t.Errorf("%s: got %v after dialling %v; expected reachable=%v", hostport, err, network.dialled[before:], reachable)
		}
	}
}

func (network *fakeNetwork) setPages(pages ...string) {
	network.SetPages(mustParseAll(ParseURL, pages))
}

func TestListsDecideBeforeAnyLookup(t *testing.T) {
	network := newFakeNetwork(Rules{Strict: true, Allow: parsePatterns("example.com", "*.example.com:443"), Resource: parsePatterns("cdn.test"), Deny: parsePatterns("ads.example.com")})
	network.assertReachable(t, false, "example.com.evil.test:443", "notexample.com:443", "www.example.com:80", "ads.example.com:443", "11.0.0.1:443", "x.invalid:80")
	if len(network.lookups) > 0 {
		t.Errorf("looked up %v", network.lookups)
	}
	network.assertReachable(t, true, "EXAMPLE.com.:81", "www.example.com:443", "cdn.test:443")
	if expected := []string{"11.0.0.1:81", "11.0.0.1:443", "11.0.0.2:443"}; !slices.Equal(network.dialled, expected) || len(network.lookups) != 3 {
		t.Errorf("looked up %v and dialled %v", network.lookups, network.dialled)
	}
	for _, page := range []string{"cdn.test", "example.com@evil.test", "file://server/share"} {
		if network.CheckPage(mustParseURL(page)) == nil {
			t.Errorf("%s passed as a page", page)
		}
	}
	if err := errors.Join(network.CheckResource(mustParseURL("cdn.test")), network.CheckPage(mustParseURL("about:blank"))); err != nil {
		t.Error(err)
	}
}

func TestPrivateAddressesInEveryNotation(t *testing.T) {
	for _, rules := range []Rules{{}, {Allow: parsePatterns("*")}, {Strict: true, Allow: parsePatterns("*")}} {
		network := newFakeNetwork(rules)
		network.setPages("example.com")
		network.assertReachable(t, false, "0x7f.1:80", "2130706433:80", "[::ffff:127.0.0.1]:80", "0.0.0.0:80", "[::]:80", "[64:ff9b::7f00:1]:80",
			"[2002:7f00:1::]:80", "a.localhost:80", "LOCALHOST.:80", "wiki.corp:80", "meta.test:80", "[fe80::1%eth0]:80")
		network.assertReachable(t, true, "example.com:80", "[64:ff9b::b00:1]:80")
	}
}

func TestDenyCoversResolvedAddresses(t *testing.T) {
	newFakeNetwork(Rules{Deny: parsePatterns("11.0.0.1")}).assertReachable(t, false, "example.com:80", "[64:ff9b::b00:1]:80")
}

func TestMetadataMustBeNamed(t *testing.T) {
	network := newFakeNetwork(Rules{Allow: parsePatterns("meta.test", "169.254.169.254"), Private: parsePrefixes("0.0.0.0/0")})
	network.MarkCallerOpened(mustParseURL("http://meta.test"))
	network.assertReachable(t, false, "meta.test:80", "169.254.169.254:80")
	newFakeNetwork(Rules{Private: parsePrefixes("169.254.0.0/16")}).assertReachable(t, true, "meta.test:80")
}

func TestRebinding(t *testing.T) {
	network := newFakeNetwork(Rules{Allow: parsePatterns("example.com", "both.test"), Private: parsePrefixes("10.0.0.0/8")})
	network.MarkCallerOpened(mustParseURL("example.com"))
	network.assertReachable(t, true, "example.com:443", "both.test:80")
	network.dns["example.com"] = "10.0.0.1"
	network.assertReachable(t, false, "example.com:443", "example.com:81")
	if expected := []string{"11.0.0.1:443", "11.0.0.9:80"}; !slices.Equal(network.dialled, expected) {
		t.Errorf("dialled %v", network.dialled)
	}
	if network.CheckResolved(t.Context(), mustParseURL("both.test")) == nil {
		t.Error("an attached Chrome could pick the private address")
	}
}

func TestPrivatePages(t *testing.T) {
	network := newFakeNetwork(Rules{})
	network.assertReachable(t, false, "wiki.corp:80")
	network.MarkCallerOpened(mustParseURL("http://wiki.corp"))
	network.setPages("http://wiki.corp", "about:blank")
	opened := must(network.dialTCP("wiki.corp:80"))
	unopened := must(network.dialTCP("10.0.0.7:80"))

	network.setPages("http://wiki.corp", "example.com")
	if _, err := unopened.Write([]byte("x")); err == nil {
		t.Error("a connection outlived the rule that allowed it")
	}
	if _, err := opened.Write([]byte("x")); err != nil {
		t.Errorf("the connection to the opened host was closed: %v", err)
	}
	network.assertReachable(t, false, "10.0.0.7:80", "wiki.corp:81")

	t.Log("a public page redirects to a private one")
	network.setPages("example.com")
	network.setPages("10.0.0.7")
	network.assertReachable(t, false, "10.0.0.7:80")
	network.setPages("http://sso.corp")
	network.assertReachable(t, false, "sso.corp:80")

	t.Log("a private page redirects to other private ones")
	network.setPages("http://wiki.corp")
	network.dns["new.corp"] = "10.0.0.3"
	network.setPages("http://new.corp")
	network.assertReachable(t, true, "new.corp:80")
	network.setPages("10.0.0.7")
	network.assertReachable(t, true, "10.0.0.7:80", "sso.corp:80")
	network.assertReachable(t, false, "meta.test:80")

	network.setPages("10.0.0.7", "data:,x")
	network.assertReachable(t, false, "sso.corp:80")
}

func TestListingOpensPrivateHostsUnlessStrict(t *testing.T) {
	list := Rules{Allow: parsePatterns("*.corp")}
	newFakeNetwork(list).assertReachable(t, true, "wiki.corp:80")
	for _, narrowed := range []Rules{list.Intersect(Rules{}), list.Intersect(Rules{Allow: parsePatterns("*")}), {Strict: true, Allow: list.Allow}} {
		newFakeNetwork(narrowed).assertReachable(t, false, "wiki.corp:80")
	}
	empty := Rules{Strict: true, Allow: parsePatterns("cdn.test")}.Intersect(Rules{Allow: parsePatterns("example.com")})
	newFakeNetwork(empty).assertReachable(t, false, "cdn.test:80", "example.com:80", "both.test:80")
}

func formatRemedies(remedies []remedy.Remedy) string {
	var pairs []string
	for _, change := range remedies {
		pairs = append(pairs, change.Kind+"="+change.Value)
	}
	return strings.Join(pairs, " ")
}

func TestRemedyAllowsHost(t *testing.T) {
	for hostport, expected := range map[string]string{
		"cdn.test:80":   "allow_host=cdn.test",
		"127.0.0.1:80":  "allow_host=127.0.0.1 allow_private=127.0.0.1/32",
		"localhost:80":  "allow_host=localhost allow_private=127.0.0.1/32",
		"[::1]:80":      "allow_host=[::1] allow_private=::1/128",
		"wiki.corp:80":  "allow_private=10.0.0.1/32",
		"example.com:1": "",
	} {
		rules := Rules{Strict: true, Allow: parsePatterns("wiki.corp"), Deny: parsePatterns("example.com")}
		network := newFakeNetwork(rules)
		network.assertReachable(t, false, hostport)
		remedies := network.blocked[0].Remedies()
		if formatRemedies(remedies) != expected {
			t.Errorf("%s: got %v, expected %s", hostport, remedies, expected)
		}
		for _, change := range remedies {
			if change.Kind == remedy.AllowHost {
				rules.Allow = append(rules.Allow, parsePatterns(change.Value)...)
			} else {
				rules.Private = parsePrefixes(change.Value)
			}
		}
		newFakeNetwork(rules).assertReachable(t, expected != "", hostport)
	}
}

func TestOnPrivate(t *testing.T) {
	network := newFakeNetwork(Rules{Private: parsePrefixes("10.0.0.0/8")})
	var reported []string
	network.onPrivate = func(hostport string, addr netip.Addr) { reported = append(reported, hostport, addr.String()) }
	network.assertReachable(t, true, "example.com:80", "wiki.corp:80")
	if !slices.Equal(reported, []string{"wiki.corp:80", "10.0.0.1"}) {
		t.Errorf("OnPrivate reported %v", reported)
	}
}

func TestAllowHost(t *testing.T) {
	network := newFakeNetwork(Rules{Allow: parsePatterns("cdn.test"), Deny: parsePatterns("www.example.com")})
	for _, p := range parsePatterns("localhost", "10.0.0.1", "169.254.169.254", "www.example.com:80") {
		if network.AllowHost(p) == nil {
			t.Errorf("allowed %s", p)
		}
	}
	for _, p := range parsePatterns("example.com", "*.example.com", "wiki.corp") {
		if err := network.AllowHost(p); err != nil {
			t.Error(err)
		}
	}
	network.MarkCallerOpened(mustParseURL("http://wiki.corp"))
	network.assertReachable(t, true, "example.com:80")
	network.assertReachable(t, false, "www.example.com:80", "wiki.corp:80")
}

func TestSuspendAndCloseConnections(t *testing.T) {
	network := newFakeNetwork(Rules{})
	conn := must(network.dialTCP("example.com:80"))
	network.Suspend(true)
	network.CloseConnections()
	if _, err := conn.Write([]byte("x")); err == nil || len(network.conns) > 0 {
		t.Error("a connection survived")
	}
	network.assertReachable(t, false, "example.com:80")
	network.Suspend(false)
	network.assertReachable(t, true, "example.com:80")
}

func TestFailuresAreNamedAndBounded(t *testing.T) {
	network := newFakeNetwork(Rules{})
	network.refusingAddress = "11.0.0.1:81"
	for hostport, expected := range map[string]string{"nowhere.test:81": "DNS lookup failed", "example.com:81": "connection refused", "meta.test:81": "metadata"} {
		_, _ = network.dialTCP(hostport)
		if err := network.LastFailure(mustParseURL(hostport)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", hostport, err, expected)
		}
	}
	network.refusingAddress, network.blocked = "", nil
	network.assertReachable(t, true, "example.com:81")
	network.rules.Allow, network.lookups = parsePatterns("*.invalid:80"), nil
	network.assertReachable(t, false, "update.glass.invalid:443")
	if _, err := network.dialTCP("a.invalid:80"); err == nil || !strings.Contains(err.Error(), "DNS lookup failed") || len(network.lookups) > 0 {
		t.Errorf("got %v after looking up %v", err, network.lookups)
	}
	if err := network.LastFailure(mustParseURL("example.com:81")); err != nil || len(network.blocked) > 0 {
		t.Errorf("failure %v, blocks %v", err, network.blocked)
	}
	for i := range 5 * maxFailures {
		_, _ = network.dialTCP(fmt.Sprintf("h%d.invalid:80", i))
	}
	if kept := len(network.failures) + len(network.olderFailures); kept > 2*maxFailures {
		t.Errorf("%d failures kept", kept)
	}
}

func TestUnresponsiveAddressIsSkipped(t *testing.T) {
	network := newFakeNetwork(Rules{})
	network.dns["example.com"] = "2600::1 2600::2 11.0.0.1"
	network.unresponsiveAddress, network.refusingAddress = "[2600::1]:80", "11.0.0.1:80"
	must(network.dialTCP("example.com:80"))
	network.dialMutex.Lock()
	defer network.dialMutex.Unlock()
	if expected := []string{"[2600::1]:80", "11.0.0.1:80", "[2600::2]:80"}; !slices.Equal(network.dialled, expected) {
		t.Errorf("dialled %v", network.dialled)
	}
}

func TestConfigErrors(t *testing.T) {
	for expected, config := range map[string]Config{
		"allow_host=":              {Rules: Rules{Strict: true}, Proxy: &httpproxy.Config{}},
		"trust_proxy=":             {Rules: Rules{Strict: true, Allow: parsePatterns("*")}, Proxy: &httpproxy.Config{HTTPProxy: "p:1"}},
		"allow_host= trust_proxy=": {Rules: Rules{Strict: true}, Proxy: &httpproxy.Config{HTTPSProxy: "p:1"}},
		"":                         {Proxy: &httpproxy.Config{HTTPSProxy: "ftp://me:secret@p"}},
	} {
		_, err := New(config)
		if configErr, ok := errors.AsType[*ConfigError](err); !ok || formatRemedies(configErr.Remedies()) != expected || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %#v, expected remedies %q", err, expected)
		}
	}
	for host, expected := range map[string]bool{"11.0.0.1:443": true, "example.com": false, "127.0.0.1": false, "*": false} {
		if err := (Rules{Strict: true, Allow: parsePatterns(host)}).CheckAttach(); (err == nil) != expected {
			t.Errorf("attach with %s: %v", host, err)
		}
	}
}

func TestOpenedPrivateHostIsBlockedForLaterPublicPages(t *testing.T) {
	const app, appAddress = "http://wiki.corp", "wiki.corp:80"
	newNetwork := func(t *testing.T) *fakeNetwork {
		network := newFakeNetwork(Rules{})
		t.Cleanup(network.CloseConnections)
		network.MarkCallerOpened(mustParseURL(app))
		network.setPages(app)
		return network
	}
	open := func(network *fakeNetwork, page string) {
		network.MarkCallerOpened(mustParseURL(page))
		network.setPages(page)
	}
	synctest.Test(t, func(t *testing.T) {
		network := newNetwork(t)
		conn := must(network.dialTCP(appAddress))
		open(network, "example.com")
		if _, err := conn.Write([]byte("x")); err == nil {
			t.Error("a pooled connection to the private host stayed open")
		}
		network.assertReachable(t, false, appAddress)
		if _, err := network.DialContext(t.Context(), "tcp", appAddress); err != nil {
			t.Errorf("glass's own request was blocked: %v", err)
		}

		t.Log("the public page navigates to the private host")
		network.setPages("example.com", app)
		network.assertReachable(t, false, appAddress)
		network.setPages(app)
		network.assertReachable(t, false, appAddress)

		t.Log("the caller opens it again, and Chrome connects before it reports the navigation")
		network.setPages("example.com")
		network.MarkCallerOpened(mustParseURL(app))
		time.AfterFunc(pageUpdateTimeout/2, func() { network.setPages("example.com", app) })
		network.assertReachable(t, true, appAddress)

		t.Log("a single sign-on redirects through public pages and back")
		network = newNetwork(t)
		network.setPages("example.com")
		network.setPages("cdn.test")
		network.assertReachable(t, false, appAddress)
		network.setPages("cdn.test", app)
		network.assertReachable(t, true, appAddress)

		t.Log("the caller goes back in history")
		open(network, "data:,x")
		network.MarkCallerRevisited(mustParseURL("http://sso.corp"))
		network.MarkCallerRevisited(mustParseURL(app))
		network.setPages("data:,x", app, "http://sso.corp")
		network.assertReachable(t, true, appAddress)
		network.assertReachable(t, false, "sso.corp:80")
	})
}

func TestProxyEnvironment(t *testing.T) {
	for variables, expected := range map[string]string{
		"ALL_PROXY=socks5://11.0.0.7":                        "11.0.0.7:1080",
		"all_proxy=socks5h://11.0.0.7:9":                     "11.0.0.7:9",
		"ALL_PROXY=socks5://11.0.0.7 HTTPS_PROXY=11.0.0.8:9": "11.0.0.8:9",
		"ALL_PROXY=socks5://11.0.0.7 HTTP_PROXY=11.0.0.8:9":  "11.0.0.7:1080",
		"ALL_PROXY=socks5://11.0.0.7 NO_PROXY=example.com":   "11.0.0.1:443",
		"ALL_PROXY=socks4://11.0.0.7":                        "",
	} {
		for _, name := range ProxyVariables() {
			t.Setenv(name, "")
		}
		for variable := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
		}
		var dialled string
		guard, err := New(Config{Resolver: staticResolver("11.0.0.1"), Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = address
			return nil, net.ErrClosed
		}})
		if err == nil {
			_, err = guard.DialContext(t.Context(), "tcp", "example.com:443")
		}
		if dialled != expected || expected == "" && !strings.Contains(err.Error(), "ALL_PROXY") {
			t.Errorf("%s: dialled %q (%v), expected %q", variables, dialled, err, expected)
		}
	}
}
