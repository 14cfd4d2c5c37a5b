// Package policy layers rules from files and flags on a preset.
package policy

import (
	"slices"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/preset"
)

// A Policy is the effective policy of a session. It implements [capability.Policy].
type Policy struct {
	// Preset has the effective name and options. Verdicts come from Decide.
	Preset   preset.Preset
	Hosts    hostguard.Rules
	Limits   capability.Limits
	Warnings []string

	flags Flags
	files []*file
	// stacks starts with everything that is trusted. Each unsigned file adds one
	// stack that treats it as trusted, and the strictest stack decides.
	stacks     []*stack
	forceLevel int
}

// Decide implements [capability.Policy].
func (p *Policy) Decide(r capability.Request) capability.Decision {
	if c, ok := capability.Lookup(r.Action); ok && r.Capability == "" {
		return p.decideAsCapability(r, c)
	}
	d := findStrictestTrace(p.stacks, r).decision()
	switch d.Remedies = nil; {
	case d.Verdict == capability.Deny && r.Capability != "":
		d.Remedies = p.findRemedies(r)
	case d.Verdict.Asks() && p.flags.Force:
		d.Forced = forceLevels[p.forceLevel] == "on" || forceLevels[p.forceLevel] == d.Verdict.String()
	}
	return d
}

// decideAsCapability decides an action that has a capability's name, such as upload.
// Only the capability prompts, because its request includes the file.
func (p *Policy) decideAsCapability(r capability.Request, c capability.Capability) capability.Decision {
	r.Capability = c
	d := p.Decide(r)
	if d.Verdict.Asks() || d.Verdict == capability.Deny && p.AllowsSomewhere(r) {
		return capability.Decision{Verdict: capability.Allow, Source: "left to the capability"}
	}
	return d
}

// AllowsSomewhere reports whether a rule may allow the request's subject under
// some condition, such as an origin or a path, that the request leaves empty.
func (p *Policy) AllowsSomewhere(r capability.Request) bool {
	return slices.ContainsFunc(p.stacks[0].rules(), func(rule *rule) bool {
		isUnconstrained := rule.origin != nil && r.Origin == "" || rule.path != nil && r.Path == "" || (rule.urlPath != nil || rule.Method != "" || rule.hasContentConditions()) && r.URL == ""
		return isUnconstrained && rule.verdict > capability.Deny && rule.matchesSubject(r.Subject())
	})
}

type trace []Step

func (t trace) decision() capability.Decision { return t[len(t)-1].Decision }

func findStrictestTrace(stacks []*stack, r capability.Request) trace {
	var best trace
	for _, t := range parseRequest(r) {
		for _, s := range stacks {
			next := trace(s.decide(t))
			if best == nil {
				best = next
			}
			a, b := best.decision(), next.decision()
			if b.Verdict < a.Verdict {
				best = next
			}
			if a.Verdict.Asks() && b.Verdict.Asks() {
				best[len(best)-1].Grace = min(a.Grace, b.Grace)
			}
		}
	}
	return best
}

// findRemedies simulates allowing r.Capability, so that a refusal never suggests a remedy that would not help.
func (p *Policy) findRemedies(r capability.Request) []remedy.Remedy {
	allowLayer := layer{"flags", []*section{{allowedCapabilities: []capability.Capability{r.Capability}}}}
	var stacks []*stack
	for _, s := range p.stacks {
		overridden := *s
		overridden.layers = append(slices.Clip(s.layers), allowLayer)
		stacks = append(stacks, &overridden)
	}
	remedies := []remedy.Remedy{remedy.New(remedy.AllowCapability, string(r.Capability))}
	switch verdict := findStrictestTrace(stacks, r).decision().Verdict; {
	case verdict == capability.Allow:
		return remedies
	case verdict.Asks():
		return append(remedies, remedy.New(remedy.Confirm, r.Subject()))
	}
	return nil
}

func (p *Policy) hasRule(predicate func(*rule) bool) bool {
	return slices.ContainsFunc(p.stacks, func(s *stack) bool { return slices.ContainsFunc(s.rules(), predicate) })
}

// AlwaysAllows implements [capability.StaticPolicy].
func (p *Policy) AlwaysAllows(policy capability.Policy, r capability.Request) bool {
	return policy == capability.Policy(p) &&
		p.Decide(capability.Request{Capability: r.Capability, Action: r.Action, Zone: r.Zone}).Verdict == capability.Allow &&
		!p.hasRule(func(rule *rule) bool { return rule.verdict != capability.Allow && rule.matchesSubject(r.Subject()) })
}

// AllowsPath reports whether a trusted path rule allows a file outside the
// workspace. If subjects are given, the rule must name one of them, so that a
// rule for uploads makes no directory writable. The gate still decides the use.
func (p *Policy) AllowsPath(path string, subjects ...string) bool {
	return slices.ContainsFunc(p.stacks[0].rules(), func(r *rule) bool {
		return r.verdict > capability.Deny && r.path != nil && r.path.matches(path, exactMatch) &&
			(len(subjects) == 0 || slices.ContainsFunc(subjects, r.matchesSubject))
	})
}

// CheckPath returns a [*capability.Refusal] if a path rule denies a file for a
// purpose, such as "screenshot", whose request does not name the file.
func (p *Policy) CheckPath(path, purpose string) error {
	if !p.hasRule(func(r *rule) bool { return r.path != nil && r.verdict <= capability.Deny }) {
		return nil
	}
	r := capability.Request{Action: purpose, Zone: capability.Green, Path: realPath(path)}
	if c, ok := capability.Lookup(purpose); ok {
		r.Capability = c
	}
	d := p.Decide(r)
	if d.Verdict > capability.Deny || !p.hasRule(func(r *rule) bool { return r.path != nil && r.source == d.Source }) {
		return nil
	}
	return &capability.Refusal{Request: r, Verdict: d.Verdict, Reason: d.Reason, Source: d.Source}
}

// Files lists the policy files that were read.
func (p *Policy) Files() []string {
	var paths []string
	for _, f := range p.files {
		paths = append(paths, f.path)
	}
	return paths
}
