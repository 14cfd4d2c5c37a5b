// Package preset defines glass's five built-in policies.
package preset

import (
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// A Preset is a [capability.Policy] that allows every action and decides each
// capability by the table. The zero Preset denies everything.
type Preset struct {
	Name   string
	Strict bool // needs a host list, reaches public addresses only, confines files and masks tokens
	Polite bool // obeys robots.txt, paces requests and identifies itself
	Files  bool // allows file: URLs

	column    int
	overrides []capability.Capability
}

// The presets.
var (
	Dev          = Preset{Name: "dev", column: dev, Files: true}
	CI           = Preset{Name: "ci", column: ci, Files: true}
	Polite       = Preset{Name: "polite", column: polite, Polite: true}
	Hardened     = Preset{Name: "hardened", column: hardened, Strict: true}
	UntrustedMCP = Preset{Name: "untrusted-mcp", column: untrustedMCP, Strict: true}
)

// All lists the presets.
func All() []Preset { return []Preset{Dev, CI, Polite, Hardened, UntrustedMCP} }

// Names lists the names of the presets.
func Names() []string {
	var names []string
	for _, p := range All() {
		names = append(names, p.Name)
	}
	return names
}

// Lookup finds a preset by name, in any case and with _ for -.
func Lookup(name string) (Preset, bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
	if name == "development" {
		return Dev, true
	}
	if i := slices.Index(Names(), name); i >= 0 {
		return All()[i], true
	}
	return Preset{}, false
}

// Allowing returns the preset with the Deny verdict of c overridden, as
// --policy-allow does. Any other verdict is unchanged.
func (p Preset) Allowing(c capability.Capability) (_ Preset, changed bool) {
	if p.lookupCell(c).verdict != capability.Deny {
		return p, false
	}
	p.overrides = append(slices.Clip(p.overrides), c)
	return p, true
}

// Decide implements [capability.Policy].
func (p Preset) Decide(r capability.Request) capability.Decision {
	if p.column == 0 {
		return capability.Decision{Reason: "no preset is selected"}
	}
	d := capability.Decision{Verdict: capability.Allow, Source: "preset " + p.Name}
	if r.Capability == "" {
		return d
	}
	cell := p.lookupCell(r.Capability)
	if d.Verdict = cell.verdict; d.Verdict == capability.Deny {
		d.Remedies = []remedy.Remedy{remedy.New(remedy.AllowCapability, string(r.Capability))}
		if cell.overridden.Asks() {
			d.Remedies = append(d.Remedies, remedy.New(remedy.Confirm, string(r.Capability)))
		}
	}
	return d
}

// AlwaysAllows implements [capability.StaticPolicy].
func (Preset) AlwaysAllows(policy capability.Policy, r capability.Request) bool {
	p, ok := policy.(Preset)
	return ok && p.Decide(r).Verdict == capability.Allow
}

func (p Preset) lookupCell(c capability.Capability) cell {
	if p.column == 0 {
		return never
	}
	found := table()[c][p.column-1]
	if slices.Contains(p.overrides, c) {
		found.verdict = found.overridden
	}
	return found
}
