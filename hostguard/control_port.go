package hostguard

import (
	"net/netip"
	"net/url"
	"slices"

	"example.com/glass/internal/base/loopback"
	"example.com/glass/internal/base/remedy"
)

// checkNotControlPort blocks target if one of its addrs leads to a listener of any glass process, such as the dashboard.
func checkNotControlPort(target endpoint, addrs []netip.Addr) error {
	if slices.ContainsFunc(addrs, func(a netip.Addr) bool { return loopback.IsReserved(netip.AddrPortFrom(unwrapIPv4(a), target.port)) }) {
		return target.newBlock(remedy.PrivateAddress, "glass itself listens on that port, and no policy lets a page reach it")
	}
	return nil
}

// CheckNotControlPage returns a *Block if glass itself serves pageOrigin. An attached Chrome may have loaded such a page without the guard.
func CheckNotControlPage(pageOrigin string) error {
	u, _ := url.Parse(pageOrigin) // An origin that is not a URL has no port.
	if target, networked, err := parseEndpoint(u); networked && err == nil {
		return checkNotControlPort(target, target.staticAddrs())
	}
	return nil
}
