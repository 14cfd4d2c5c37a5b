package hostguard

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"example.com/glass/internal/base/origin"
)

// A Pattern names hosts: example.com is that host alone on any port,
// example.com:8443 is one port, *.example.com is its subdomains at any depth,
// and * is every public host. The zero Pattern matches nothing.
type Pattern struct {
	host     string // canonical; empty for *
	port     uint16 // 0 for any
	wildcard bool
}

// ParsePattern parses a pattern. A URL with no path is equivalent to its host.
func ParsePattern(text string) (Pattern, error) {
	p, err := parsePattern(strings.TrimSpace(text))
	if err != nil {
		return Pattern{}, fmt.Errorf("bad host pattern %.200q: %w; write example.com, example.com:8443, *.example.com or *", text, err)
	}
	return p, nil
}

func parsePattern(text string) (p Pattern, err error) {
	if scheme, rest, found := strings.Cut(text, "://"); found && origin.DefaultPort(strings.ToLower(scheme)) != "" {
		text = rest
	}
	host := strings.TrimSuffix(text, "/")
	if strings.ContainsAny(host, "/?#") {
		return p, errors.New("a rule covers a whole host, not a path or a range")
	}
	if strings.ContainsAny(host, ",; ") {
		return p, errors.New("give one host at a time")
	}
	if name, port, err := net.SplitHostPort(host); err == nil {
		host = name
		if p.port, err = origin.ParsePort(port); err != nil {
			return p, err
		}
	} else if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	if host == "*" {
		p.wildcard = true
		return p, nil
	}
	host, p.wildcard = strings.CutPrefix(host, "*.")
	if p.host, err = origin.CanonicalHost(host); err != nil {
		return p, err
	}
	if _, err := netip.ParseAddr(p.host); strings.Contains(p.host, "*") || p.wildcard && err == nil {
		return p, errors.New("* can only stand alone or before a domain")
	}
	return p, nil
}

func (p Pattern) String() string {
	text := endpoint{host: p.host}.urlHost()
	if p.wildcard {
		text = strings.TrimSuffix("*."+text, ".")
	}
	if p.port != 0 {
		text += ":" + strconv.Itoa(int(p.port))
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePattern(string(text))
	return err
}

// Matches reports whether p matches u's host and port, regardless of any Rules.
func (p Pattern) Matches(u *url.URL) bool {
	target, networked, err := parseEndpoint(u)
	return networked && err == nil && target.matches(p)
}

func (p Pattern) matchesAnyHost() bool { return p.wildcard && p.host == "" }

func (e endpoint) matches(p Pattern) bool {
	return (p.port == 0 || p.port == e.port) && p.coversHost(Pattern{host: e.host})
}

func (p Pattern) coversHost(q Pattern) bool {
	if p.host == q.host {
		return p.wildcard == q.wildcard
	}
	return p.matchesAnyHost() || p.wildcard && strings.HasSuffix(q.host, "."+p.host)
}

// intersect returns the pattern for the hosts that match both p and q, if there are any.
func (p Pattern) intersect(q Pattern) (Pattern, bool) {
	if p.coversHost(q) {
		p, q = q, p
	}
	if !q.coversHost(p) || p.port != 0 && q.port != 0 && p.port != q.port {
		return Pattern{}, false
	}
	p.port = max(p.port, q.port)
	return p, true
}
