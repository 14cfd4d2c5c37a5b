package origin

import (
	"net/url"

	"golang.org/x/net/publicsuffix"
)

// GetSite returns the registrable domain of an origin, such as example.co.uk. For an IP address or a
// single-label host, whose ports are unrelated applications, it returns host:port. An opaque origin is returned unchanged.
func GetSite(canonicalOrigin string) string {
	u, err := url.Parse(canonicalOrigin)
	if err != nil || u.Host == "" {
		return canonicalOrigin
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname()); err == nil {
		return site
	}
	return u.Host
}
