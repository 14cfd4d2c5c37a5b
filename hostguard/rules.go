package hostguard

import (
	"net/netip"
	"net/url"
	"slices"

	"example.com/glass/internal/base/remedy"
)

// Rules define which hosts are reachable. The zero value allows every public
// host, and the private ones that the caller opens.
type Rules struct {
	Allow    []Pattern      // where pages and their loads may come from; empty means no limit
	Resource []Pattern      // further hosts, for subresources only
	Deny     []Pattern      // takes precedence
	Private  []netip.Prefix // private ranges that are allowed

	Strict     bool // needs an allow list, and reaches private addresses through Private alone
	TrustProxy bool // under Strict, accepts that an upstream proxy resolves names

	// Within holds rules whose lists must allow a host too. Intersect fills it,
	// which is why an empty intersection allows nothing.
	Within []Rules `json:",omitempty"`
}

type requestKind int

const (
	asPage requestKind = iota
	asResource
)

// allowlistMatch is the result of matching a host against the allow lists.
type allowlistMatch int

const (
	notListed   allowlistMatch = iota
	publicOnly                 // matched by * alone
	noAllowlist                // no allow list is in force
	listed                     // named by the caller, so it may be private unless Strict
)

// Limited reports whether any list of hosts is in force.
func (r Rules) Limited() bool {
	return r.HasAllowList() || len(r.Resource)+len(r.Deny) > 0
}

// HasAllowList reports whether hosts are limited to Allow, which after
// Intersect may be empty.
func (r Rules) HasAllowList() bool {
	return len(r.Allow) > 0 || slices.ContainsFunc(r.Within, Rules.HasAllowList)
}

// Lists reports whether an allow rule other than * names u's host.
func (r Rules) Lists(u *url.URL) bool {
	target, _, _ := parseEndpoint(u)
	return r.matchAllowlist(target, asPage) == listed
}

func (r Rules) matchAllowlist(target endpoint, kind requestKind) allowlistMatch {
	best := noAllowlist
	if len(r.Allow) > 0 {
		best = notListed
	}
	lists := [][]Pattern{r.Allow, r.Resource}
	if kind == asPage {
		lists = lists[:1]
	}
	for _, list := range lists {
		for _, p := range list {
			switch {
			case !target.matches(p):
			case p.matchesAnyHost():
				best = max(best, publicOnly)
			default:
				best = listed
			}
		}
	}
	for _, outer := range r.Within {
		best = min(best, outer.matchAllowlist(target, kind))
	}
	return best
}

// checkDenied matches the deny list against candidate, which is target or one of its addresses.
func (r Rules) checkDenied(target, candidate endpoint) *Block {
	if i := slices.IndexFunc(r.Deny, candidate.matches); i >= 0 {
		return target.newBlock(remedy.HostBlocked, "the deny rule "+r.Deny[i].String()+" covers it")
	}
	return nil
}

// checkAddress applies the rules for an address that do not depend on the open tabs.
func (r Rules) checkAddress(target endpoint, addr netip.Addr, match allowlistMatch) *Block {
	if block := r.checkDenied(target, endpoint{unwrapIPv4(addr).String(), target.port}); block != nil {
		return block
	}
	switch class := classify(addr); {
	case class == public, r.allowsPrivate(addr):
		return nil
	case class == restricted:
		return target.newPrivateBlock(addr, "link-local and cloud metadata addresses are closed")
	case r.Strict:
		return target.newPrivateBlock(addr, "this preset reaches public addresses only")
	case match == publicOnly:
		return target.newPrivateBlock(addr, "* allows public hosts only")
	}
	return nil
}

// allowsPrivate reports whether a range in Private contains addr. For a restricted
// address the range must start in restricted space, so 0.0.0.0/0 does not allow it.
func (r Rules) allowsPrivate(addr netip.Addr) bool {
	addr = unwrapIPv4(addr)
	return slices.ContainsFunc(r.Private, func(p netip.Prefix) bool {
		return p.Contains(addr) && (classify(addr) != restricted || classify(p.Masked().Addr()) == restricted)
	})
}

// CheckAttach reports whether the rules can govern an attached Chrome. Strict
// rules can only if they allow nothing but public IP literals, because glass
// does not control how that browser resolves names.
func (r Rules) CheckAttach() error {
	if !r.Strict {
		return nil
	}
	for _, p := range slices.Concat(r.Allow, r.Resource) {
		if addr, err := netip.ParseAddr(p.host); err != nil || classify(addr) != public {
			return &ConfigError{Reason: "with an attached Chrome, a strict preset accepts only allow rules that are public IP addresses, and " +
				p.String() + " is not one", remedies: []remedy.Remedy{remedy.New(remedy.UnsetOption, "attach")}}
		}
	}
	return nil
}

// Intersect returns rules that allow only what both r and other allow. A private
// range or TrustProxy is kept only if both have it.
func (r Rules) Intersect(other Rules) Rules {
	intersection := Rules{
		Deny:       appendUnique(slices.Clone(r.Deny), other.Deny...),
		Strict:     r.Strict || other.Strict,
		TrustProxy: r.TrustProxy && other.TrustProxy,
		Within:     []Rules{r, other},
	}
	switch {
	case r.HasAllowList() == other.HasAllowList():
		intersection.Allow = intersectPatterns(r.Allow, other.Allow)
		intersection.Resource = slices.DeleteFunc(
			intersectPatterns(slices.Concat(r.Allow, r.Resource), slices.Concat(other.Allow, other.Resource)),
			func(p Pattern) bool { return slices.Contains(intersection.Allow, p) })
	case r.HasAllowList():
		intersection.Allow, intersection.Resource = r.Allow, r.Resource
	default:
		intersection.Allow, intersection.Resource = other.Allow, other.Resource
	}
	for _, a := range r.Private {
		for _, b := range other.Private {
			narrower := a
			if b.Bits() > a.Bits() {
				narrower = b
			}
			if first := narrower.Masked().Addr(); r.allowsPrivate(first) && other.allowsPrivate(first) && a.Overlaps(b) {
				intersection.Private = appendUnique(intersection.Private, narrower)
			}
		}
	}
	return intersection
}

func intersectPatterns(left, right []Pattern) []Pattern {
	var common []Pattern
	for _, p := range left {
		for _, q := range right {
			if intersection, ok := p.intersect(q); ok {
				common = appendUnique(common, intersection)
			}
		}
	}
	return common
}

func appendUnique[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
