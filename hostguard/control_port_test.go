package hostguard_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"example.com/glass/hostguard"
	"example.com/glass/internal/base/loopback"
)

type loopbackResolver struct{}

func (loopbackResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func TestControlPortIsBlockedUnderEveryName(t *testing.T) {
	listener, err := loopback.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	errDialed := errors.New("the guard dialed")
	guard, err := hostguard.New(hostguard.Config{
		Rules:    hostguard.Rules{Private: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}},
		Resolver: loopbackResolver{}, Proxy: new(httpproxy.Config),
		Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errDialed },
	})
	if err != nil {
		t.Fatal(err)
	}
	dial := func(host string) error {
		_, err := guard.DialContext(t.Context(), "tcp", net.JoinHostPort(host, strconv.Itoa(int(listener.Port()))))
		return err
	}
	for _, host := range []string{"127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1", "localhost", "app.localhost", "alias.example"} {
		if block, ok := errors.AsType[*hostguard.Block](dial(host)); !ok || !strings.Contains(block.Reason, "glass itself listens") {
			t.Errorf("%s: expected the control port's block, got %v", host, dial(host))
		}
	}
	if err := dial("10.0.0.1"); !errors.Is(err, errDialed) {
		t.Errorf("the same port of another host: expected a dial, got %v", err)
	}
	if err := errors.Join(listener.Close(), dial("127.0.0.1")); !errors.Is(err, errDialed) {
		t.Errorf("after Close: expected a dial, got %v", err)
	}
}
