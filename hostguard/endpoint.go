package hostguard

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"example.com/glass/internal/base/origin"
)

// An endpoint is a canonical host and a port.
type endpoint struct {
	host string // lower-case ASCII with no final dot, or an IP address with no brackets
	port uint16
}

func newEndpoint(host, port string) (endpoint, error) {
	number, err := origin.ParsePort(port)
	if err != nil {
		return endpoint{}, &Block{Host: host, Reason: err.Error()}
	}
	canonical, err := origin.CanonicalHost(host)
	if err != nil {
		return endpoint{}, &Block{Host: host, Port: number, Reason: err.Error()}
	}
	return endpoint{canonical, number}, nil
}

// parseEndpoint returns the host and port of u. networked is false for a URL that needs no connection.
func parseEndpoint(u *url.URL) (target endpoint, networked bool, err error) {
	if u == nil {
		return endpoint{}, true, &Block{Reason: "there is no URL"}
	}
	if u.Scheme == "file" && u.Host != "" && u.Host != "localhost" {
		return endpoint{}, true, &Block{Host: u.Host, Reason: "files on other machines cannot be opened"}
	}
	port := origin.DefaultPort(u.Scheme)
	if port == "" {
		return endpoint{}, false, nil
	}
	if u.Port() != "" {
		port = u.Port()
	}
	target, err = newEndpoint(u.Hostname(), port)
	return target, true, err
}

// staticAddrs returns the addresses of an IP literal or a localhost name, and nil
// for a name that needs DNS.
func (e endpoint) staticAddrs() []netip.Addr {
	if isInDomain(e.host, "localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if addr, err := netip.ParseAddr(e.host); err == nil {
		return []netip.Addr{addr}
	}
	return nil
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

// urlHost returns the host in URL syntax, with brackets around an IPv6 address.
func (e endpoint) urlHost() string {
	if strings.Contains(e.host, ":") {
		return "[" + e.host + "]"
	}
	return e.host
}
