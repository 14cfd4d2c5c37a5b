package policy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// A relaxation is a line of a file that can relax some policy.
type relaxation struct {
	source, description string
	// isEffective reports whether it would relax base. combined is base plus the file.
	isEffective func(base, combined *stack) bool
}

func (r relaxation) String() string { return r.source + ": " + r.description }

// listRelaxations lists every relaxation that a signature would enable.
func (c *section) listRelaxations() []relaxation {
	var found []relaxation
	add := func(present bool, key string, value any, isEffective func(base, combined *stack) bool) {
		if present {
			found = append(found, relaxation{c.locateKey(key), fmt.Sprint(key, " ", value), isEffective})
		}
	}
	always := func(_, _ *stack) bool { return true }
	is := func(setting *bool, value bool) bool { return setting != nil && *setting == value }

	add(c.Preset != "", "preset", c.Preset, relaxesPreset)
	add(len(c.allowedCapabilities) > 0, "allow", c.Allow, func(base, _ *stack) bool {
		return slices.ContainsFunc(c.allowedCapabilities, func(allowLayer capability.Capability) bool {
			return base.findStrictestVerdict(string(allowLayer)) == capability.Deny
		})
	})
	add(len(c.AllowHosts) > 0, "allow_hosts", c.AllowHosts, func(base, _ *stack) bool { return extendsAllowlist(base.hosts, c.hosts.Allow) })
	add(len(c.AllowResourceHosts) > 0, "allow_resource_hosts", c.AllowResourceHosts, func(base, _ *stack) bool { return extendsAllowlist(base.hosts, c.hosts.Resource) })
	add(len(c.AllowPrivate) > 0, "allow_private", c.AllowPrivate, func(base, _ *stack) bool {
		return !containsAll(base.hosts.Private, c.hosts.Private)
	})
	add(is(c.TrustProxy, true), "trust_proxy", true, func(base, _ *stack) bool { return !base.hosts.TrustProxy })
	add(is(c.ReadOnly, false), "read_only", false, func(base, combined *stack) bool { return base.readOnlySource != "" && combined.readOnlySource == "" })
	add(is(c.Zones, false), "zones", false, func(base, combined *stack) bool { return base.zones && !combined.zones })
	add(c.Force != "" && c.Force != "off", "force", c.Force, func(base, combined *stack) bool { return combined.forceLevel > base.forceLevel })
	add(c.Hook != nil, "hook", fmt.Sprintf("%q", c.Hook), always)
	add(!reflect.ValueOf(c.Limits).IsZero(), "limits", "table", func(base, combined *stack) bool {
		return !reflect.DeepEqual(intersectLimits(base.limits, combined.limits), intersectLimits(combined.limits, combined.limits))
	})
	for _, r := range c.rules {
		if r.verdict > capability.Deny {
			found = append(found, relaxation{r.source, r.String(), func(base, _ *stack) bool { return r.canRelax(base) }})
		}
	}
	return found
}

func relaxesPreset(base, combined *stack) bool {
	a, b := base.preset, combined.preset
	return a.Strict && !b.Strict || a.Polite && !b.Polite || slices.ContainsFunc(capability.All(), func(c capability.Capability) bool {
		r := capability.Request{Capability: c}
		return b.Decide(r).Verdict > a.Decide(r).Verdict
	})
}

func extendsAllowlist(base hostguard.Rules, hosts []hostguard.Pattern) bool {
	return (base.HasAllowList() || base.Strict) && !containsAll(slices.Concat(base.Allow, base.Resource), hosts)
}

func containsAll[T comparable](list, items []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !slices.Contains(list, item) })
}

// findStrictestVerdict returns the strictest verdict that subject can have on any origin, ignoring a rule's never.
func (s *stack) findStrictestVerdict(subject string) capability.Verdict {
	strictest := capability.Allow
	if c, ok := capability.Lookup(subject); ok {
		steps := s.decide(parseRequest(capability.Request{Capability: c})[0])
		strictest = trace(steps).decision().Verdict
	} else if s.zones {
		strictest = capability.Ask
	}
	for _, r := range s.rules() {
		if r.verdict != capability.Never && (r.matchesSubject(subject) || newGlob(normalizeName(subject)).matches(normalizeName(r.Match))) {
			strictest = min(strictest, r.verdict)
		}
	}
	return strictest
}

// canRelax reports whether the rule may be more permissive than s for some request. It may return a false positive.
func (r *rule) canRelax(s *stack) bool {
	if r.verdict <= capability.Deny {
		return false
	}
	subjects := append(slices.DeleteFunc(capability.Names(), func(name string) bool { return !r.matchesSubject(name) }), r.Match)
	return r.path != nil || r.grace > 0 || slices.ContainsFunc(subjects, func(subject string) bool { return s.findStrictestVerdict(subject) < r.verdict })
}

// formatIgnoredWarning lists the relaxations of an unsigned file, which have no effect.
func (p *Policy) formatIgnoredWarning(combined *stack, f *file) string {
	const maxCount = 5
	var ignored []string
	for _, section := range combined.sections() {
		if section.file != f {
			continue
		}
		for _, r := range section.listRelaxations() {
			if len(ignored) <= maxCount && r.isEffective(p.stacks[0], combined) {
				ignored = append(ignored, "line "+strings.TrimPrefix(r.String(), f.path+":"))
			}
		}
	}
	switch {
	case len(ignored) == 0:
		return ""
	case len(ignored) > maxCount:
		ignored[maxCount] = "and more"
	}
	return fmt.Sprintf("%s is not trusted, so it can only tighten; run `glass policy trust` to review it. Ignored: %s", f.path, strings.Join(ignored, "; "))
}
