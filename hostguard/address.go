package hostguard

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
)

type addressClass int

const (
	restricted addressClass = iota // link-local or cloud metadata: needs a range, in every preset
	private                        // loopback, local networks and every other reserved range
	public
)

func classify(addr netip.Addr) addressClass {
	addr = unwrapIPv4(addr)
	contains := func(p netip.Prefix) bool { return p.Contains(addr) }
	switch {
	case !addr.IsValid(), addr.IsLinkLocalUnicast(), isMetadata(addr):
		return restricted
	case addr.Is4() && !slices.ContainsFunc(ssrf.IPv4DeniedPrefixes, contains):
		return public
	case contains(ssrf.IPv6GlobalUnicast) && !slices.ContainsFunc(ssrf.IPv6DeniedPrefixes, contains):
		return public
	}
	return private
}

// isMetadata reports whether addr is a cloud metadata service outside the link-local ranges.
func isMetadata(addr netip.Addr) bool {
	switch addr.String() {
	case "100.100.100.200", // Alibaba
		"168.63.129.16",                 // Azure
		"192.0.0.192",                   // Oracle
		"fd00:ec2::254", "fd00:ec2::23", // AWS
		"fd20:ce::254": // Google
		return true
	}
	return false
}

// unwrapIPv4 extracts the IPv4 address from a mapped, NAT64 or 6to4 IPv6 address.
func unwrapIPv4(addr netip.Addr) netip.Addr {
	addr = addr.WithZone("").Unmap()
	if !addr.Is6() {
		return addr
	}
	b := addr.As16()
	switch {
	case ssrf.IPv6NAT64Prefix.Contains(addr):
		return netip.AddrFrom4([4]byte(b[12:]))
	case b[0] == 0x20 && b[1] == 0x02:
		return netip.AddrFrom4([4]byte(b[2:6]))
	}
	return addr
}

// ParsePrivate parses a CIDR range or a single address for Rules.Private.
func ParsePrivate(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return newHostPrefix(addr), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("%q is not an address range; write one like 127.0.0.1 or 10.0.0.0/8", text)
	}
	if prefix.Addr().Is4In6() && prefix.Bits() >= 96 {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
	}
	return prefix.Masked(), nil
}

func newHostPrefix(addr netip.Addr) netip.Prefix {
	addr = unwrapIPv4(addr)
	return netip.PrefixFrom(addr, addr.BitLen())
}
