// Package origin canonicalizes hosts and origins as Chrome does, so that
// equal origins compare equal as strings.
package origin

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// Of returns the canonical scheme://host[:port] of u, without a default port.
// A blob: URL has the origin of its inner URL. Any other URL that needs no
// connection yields its scheme and a colon, and a malformed one yields "".
func Of(u *url.URL) string {
	if u == nil || u.Scheme == "" || u.Scheme == "file" && u.Host != "" && u.Host != "localhost" {
		return ""
	}
	if u.Scheme == "blob" {
		if inner, err := url.Parse(u.Opaque); err == nil && DefaultPort(inner.Scheme) != "" {
			return Of(inner)
		}
	}
	defaultPort := DefaultPort(u.Scheme)
	if defaultPort == "" {
		return u.Scheme + ":"
	}
	host, hostErr := CanonicalHost(u.Hostname())
	port, portErr := ParsePort(cmp.Or(u.Port(), defaultPort))
	if hostErr != nil || portErr != nil {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(int(port))), ":"+defaultPort)
}

// Parse returns the canonical origin of an http or https URL without userinfo.
func Parse(rawURL string) (string, error) {
	if u, err := url.Parse(rawURL); err == nil && u.User == nil && (u.Scheme == "http" || u.Scheme == "https") {
		if canonical := Of(u); canonical != "" {
			return canonical, nil
		}
	}
	return "", fmt.Errorf("%q is not an origin; write it like https://example.com", rawURL)
}

// CanonicalHost returns host as lower-case ASCII without a trailing dot, or as
// an IP address without brackets: 0x7f.1 is 127.0.0.1.
func CanonicalHost(host string) (string, error) {
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	const maxNameLength = 253
	if len(host) <= 4*maxNameLength && !strings.ContainsAny(host, "/\\?#@:[]\t\r\n") {
		if parsed, err := whatwg.Parse("http://" + host + "/"); err == nil {
			name := strings.TrimSuffix(parsed.Hostname(), ".")
			if len(name) <= maxNameLength && !strings.Contains("."+name+".", "..") {
				return name, nil
			}
		}
	}
	return "", fmt.Errorf("%.80q is not a valid host", host)
}

// DefaultPort returns the default port of an HTTP or WebSocket scheme, or "" for any other.
func DefaultPort(scheme string) string {
	switch scheme {
	case "http", "ws":
		return "80"
	case "https", "wss":
		return "443"
	}
	return ""
}

// ParsePort parses a decimal port from 1 to 65535.
func ParsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%q is not a port from 1 to 65535", text)
	}
	return uint16(port), nil
}
