package hostguard

import (
	"net/url"
	"slices"
	"strings"
)

// AllowsCookieDomain reports whether the lists allow a host that gets the cookies of domain,
// which is canonical. With a leading dot, domain includes its subdomains.
func (r Rules) AllowsCookieDomain(domain string) bool {
	host, includesSubdomains := strings.CutPrefix(strings.Trim(domain, "[]"), ".")
	scopes := []Pattern{{host: host}}
	if includesSubdomains {
		scopes = append(scopes, Pattern{host: host, wildcard: true})
	}
	allowed := slices.Concat(r.Allow, r.Resource)
	if !r.HasAllowList() {
		allowed = []Pattern{{wildcard: true}}
	}
	return slices.ContainsFunc(intersectPatterns(allowed, scopes), func(p Pattern) bool {
		return !slices.ContainsFunc(r.Deny, func(deny Pattern) bool {
			denied, ok := deny.intersect(p)
			return ok && denied == p
		})
	})
}

// NamesHost reports whether an allow rule without a wildcard matches u, so that the operator chose its host name.
func (r Rules) NamesHost(u *url.URL) bool {
	return slices.ContainsFunc(r.Allow, func(p Pattern) bool { return !p.wildcard && p.Matches(u) })
}

// CurrentRules returns the guard's rules, with the hosts that [Guard.AllowHost] has added to Allow.
func (g *Guard) CurrentRules() Rules {
	g.mu.Lock()
	defer g.mu.Unlock()
	rules := g.rules
	if rules.HasAllowList() {
		rules.Allow = slices.Concat(rules.Allow, g.runtimeAllowlist)
	}
	return rules
}
