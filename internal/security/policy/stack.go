package policy

import (
	"slices"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/preset"
)

// A layer is a group of sections with equal precedence.
type layer struct {
	name     string
	sections []*section
}

// A stack is a preset and the layers over it, lowest first, all treated as trusted.
type stack struct {
	layers []layer

	preset         preset.Preset
	hosts          hostguard.Rules
	limits         capability.Limits
	zones          bool
	readOnlySource string // where it was set; empty if it is off
	forceLevel     int    // an index into forceLevels
	hook           *section
}

func newStack(files []*file, flags *section, env, agent string) *stack {
	s := &stack{preset: preset.Dev, forceLevel: len(forceLevels) - 1}
	envLayer, agentLayer := layer{name: "env " + env}, layer{name: "agent " + agent}
	for _, f := range files {
		s.layers = append(s.layers, layer{"file", []*section{f.topLevel}})
		if section, ok := f.env[env]; ok {
			envLayer.sections = append(envLayer.sections, section)
		}
		if section, ok := f.agent[agent]; ok {
			agentLayer.sections = append(agentLayer.sections, section)
		}
	}
	s.layers = append(s.layers, envLayer, agentLayer, layer{"flags", []*section{flags}})
	for _, section := range s.sections() {
		s.applySection(section)
	}
	s.limits = defaultLimits(s.preset)
	for _, section := range s.sections() {
		s.limits = section.Limits.applyTo(s.limits)
	}
	if s.hosts.Strict = s.preset.Strict; s.preset.Strict {
		s.forceLevel = 0
	}
	return s
}

func (s *stack) sections() []*section {
	var all []*section
	for _, l := range s.layers {
		all = append(all, l.sections...)
	}
	return all
}

func (s *stack) rules() []*rule {
	var all []*rule
	for _, section := range s.sections() {
		all = append(all, section.rules...)
	}
	return all
}

// applySection overrides the settings of lower sections with those of c.
func (s *stack) applySection(c *section) {
	if c.Preset != "" {
		s.preset = c.preset
	}
	if c.Force != "" {
		s.forceLevel = slices.Index(forceLevels, c.Force)
	}
	if c.Hook != nil {
		s.hook = c
	}
	if c.ReadOnly != nil {
		if s.readOnlySource = ""; *c.ReadOnly {
			s.readOnlySource = c.locateKey("read_only")
		}
	}
	overrideIfSet(&s.zones, c.Zones)
	overrideIfSet(&s.hosts.TrustProxy, c.TrustProxy)
	s.hosts.Deny = slices.Concat(s.hosts.Deny, c.hosts.Deny)
	s.hosts.Private = slices.Concat(s.hosts.Private, c.hosts.Private)
	s.hosts.Allow = c.mergeHosts(s.hosts.Allow, c.hosts.Allow)
	s.hosts.Resource = c.mergeHosts(s.hosts.Resource, c.hosts.Resource)
}

// mergeHosts lets a file's list replace the one below it. Flags add to it, so
// that a refusal's corrected command works, but they do replace a bare *.
func (c *section) mergeHosts(inherited, ownEntries []hostguard.Pattern) []hostguard.Pattern {
	switch {
	case len(ownEntries) == 0:
		return inherited
	case c.file != nil:
		return ownEntries
	}
	return append(slices.DeleteFunc(slices.Clone(inherited), func(p hostguard.Pattern) bool { return p.String() == "*" }), ownEntries...)
}

// A Step is one layer's decision on a request.
type Step struct {
	Layer string
	capability.Decision
}

// decide returns the decision of each layer that matches, lowest first. The last is final.
func (s *stack) decide(t parsedRequest) []Step {
	steps := []Step{{"preset", s.decidePreset(s.preset, t)}}
	for _, l := range s.layers {
		inherited := steps[len(steps)-1].Verdict
		if inherited == capability.Never {
			return steps
		}
		if d, ok := s.decideLayer(l, t, inherited); ok {
			steps = append(steps, Step{l.name, d})
		}
	}
	if s.readOnlySource != "" && !isAllowedInReadOnlyMode(t.Request) && steps[len(steps)-1].Verdict != capability.Never {
		reason := "a read-only session may navigate, scroll and read, and nothing else"
		steps = append(steps, Step{"read-only", capability.Decision{Verdict: capability.Deny, Source: s.readOnlySource, Reason: reason}})
	}
	return steps
}

// decidePreset returns the preset's decision, tightened by the action's zone if zones apply.
func (s *stack) decidePreset(p preset.Preset, t parsedRequest) capability.Decision {
	d := p.Decide(t.Request)
	if s.zones && t.Subject() == t.Action && t.Zone.Verdict() < d.Verdict {
		return capability.Decision{Verdict: t.Zone.Verdict(), Source: t.Zone.String() + " zone"}
	}
	return d
}

func (s *stack) decideLayer(l layer, t parsedRequest, inherited capability.Verdict) (d capability.Decision, ok bool) {
	// The allow key applies first, so that the layer's rules can make exceptions to it.
	for _, section := range l.sections {
		if inherited == capability.Deny && slices.Contains(section.allowedCapabilities, t.Capability) {
			overridden, _ := s.preset.Allowing(t.Capability)
			d, ok = s.decidePreset(overridden, t), true
			d.Source = section.locateKey("allow")
		}
	}
	var matching []*rule
	for _, section := range l.sections {
		for _, r := range section.rules {
			switch {
			case !r.matches(&t):
			case r.verdict == capability.Never:
				return r.decision(), true
			case inherited == capability.Deny && r.verdict > capability.Deny && !r.name.isLiteral() && !ok:
				// Only a rule that names its subject overrides a denial.
			default:
				matching = append(matching, r)
			}
		}
	}
	if r := selectRule(matching); r != nil {
		return r.decision(), true
	}
	return d, ok
}

func isAllowedInReadOnlyMode(r capability.Request) bool {
	switch r.Capability {
	case "":
		navigationActions := []string{"navigate", "back", "forward", "reload", "scroll", "tabs", "close", "batch", "sessions", "confirm"}
		return r.Zone == capability.Green || r.Zone == capability.Yellow && slices.Contains(navigationActions, r.Action)
	case capability.Attach, capability.PersistentProfile, capability.DeclaredAgentIdentity, capability.Screenshot,
		capability.ReadFormValues, capability.ReadSensitiveFormValues, capability.ReadStorage, capability.CrossOriginData, capability.StorageState:
		return true
	}
	return false
}
