package preset

import (
	"testing"

	"example.com/glass/capability"
)

func TestAllowingOverridesOnlyDeny(t *testing.T) {
	for _, p := range All() {
		for _, c := range capability.All() {
			r := capability.Request{Capability: c}
			overridden, changed := p.Allowing(c)
			before, after := p.Decide(r).Verdict, overridden.Decide(r).Verdict
			if changed != (before == capability.Deny) || changed != (after != before) || after < before {
				t.Errorf("%s under %s went from %s to %s, and changed is %v", c, p.Name, before, after, changed)
			}
		}
	}
}

func TestZeroPresetAndUnknownCapabilityAreDenied(t *testing.T) {
	zero, _ := Preset{}.Allowing(capability.Evaluate)
	for _, d := range []capability.Decision{
		zero.Decide(capability.Request{Action: "navigate"}),
		zero.Decide(capability.Request{Capability: capability.Evaluate}),
		Dev.Decide(capability.Request{Capability: "teleport"}),
	} {
		if d.Verdict != capability.Never {
			t.Errorf("got %+v", d)
		}
	}
}

func TestLookup(t *testing.T) {
	for name, expected := range map[string]string{"development": "dev", "Untrusted_MCP": "untrusted-mcp", "strict": "", "": ""} {
		if p, ok := Lookup(name); p.Name != expected || ok != (expected != "") {
			t.Errorf("%q gave %q", name, p.Name)
		}
	}
}
