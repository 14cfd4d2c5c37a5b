package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/job/admin"
	"example.com/glass/internal/security/killswitch"
	"example.com/glass/internal/security/policy"
)

func init() {
	show := func(ctx context.Context, inv *invocation, _ struct{}) error {
		p, err := inv.loadEffectivePolicy(ctx)
		if err != nil {
			return err
		}
		return inv.printPolicy(p)
	}
	register(command{name: "policy"}, show)
	register(command{name: "policy show", group: "control", summary: "Print the effective policy, by zone", example: "--policy ci policy show"}, show)
}

// loadEffectivePolicy loads the policy of the flags. Without policy flags, it returns that of the running session.
func (inv *invocation) loadEffectivePolicy(ctx context.Context) (*policy.Policy, error) {
	if reflect.ValueOf(inv.Flags).IsZero() {
		if exported, running := daemon.GetPolicy(ctx, inv.Session); running {
			return policy.Import(exported)
		}
	}
	p, _, err := inv.loadPolicy()
	if err == nil {
		err = action.UsageError(p.CheckNames(action.Names()))
	}
	return p, err
}

type policyView struct {
	Preset       string                    `json:"preset"`
	Strict       bool                      `json:"strict"`
	Stopped      bool                      `json:"stopped"`
	Files        []string                  `json:"files"`
	Hosts        hostsView                 `json:"hosts"`
	Actions      map[string]actionView     `json:"actions"`
	Capabilities map[string]admin.Decision `json:"capabilities"`
	Rules        []policy.ListedRule       `json:"rules"`
	Limits       capability.Limits         `json:"limits"`
	policy.Settings
}

type hostsView struct {
	Limited  bool                `json:"limited"`
	Allow    []hostguard.Pattern `json:"allow"`
	Resource []hostguard.Pattern `json:"resource"`
	Deny     []hostguard.Pattern `json:"deny"`
	Private  []netip.Prefix      `json:"private"`
}

type actionView struct {
	Zone    capability.Zone    `json:"zone"`
	Verdict capability.Verdict `json:"verdict"`
}

func newPolicyView(p *policy.Policy) policyView {
	h := p.Hosts
	view := policyView{
		Preset: p.Preset.Name, Strict: p.Preset.Strict, Stopped: killswitch.IsActive(), Files: p.Files(), Rules: p.Rules(), Limits: p.Limits, Settings: p.Settings(),
		Hosts:   hostsView{h.HasAllowList(), h.Allow, h.Resource, h.Deny, h.Private},
		Actions: map[string]actionView{}, Capabilities: map[string]admin.Decision{},
	}
	for _, a := range action.All() {
		view.Actions[a.Name] = actionView{a.Zone, admin.Decide(p, a.Name, capability.Request{}).Verdict}
	}
	for _, c := range capability.All() {
		view.Capabilities[string(c)] = admin.NewDecision(p.Decide(capability.Request{Capability: c}))
	}
	return view
}

func (inv *invocation) printPolicy(p *policy.Policy) error {
	if err := p.CheckNames(action.Names()); err != nil {
		return action.UsageError(err)
	}
	view := newPolicyView(p)
	if inv.JSON {
		return inv.printJSON(view)
	}
	t := inv.newTable()
	view.writeSettings(t)
	t.writeHeading("actions")
	for zone := capability.Green; zone > capability.Black; zone-- {
		for _, verdict := range []capability.Verdict{capability.Allow, capability.AskOnce, capability.Ask, capability.Deny, capability.Never} {
			names := slices.DeleteFunc(action.Names(), func(name string) bool { return view.Actions[name] != actionView{zone, verdict} })
			for line := range slices.Chunk(names, 8) {
				t.writeRow("  "+zone.String(), verdict.String(), strings.Join(line, " "))
			}
		}
	}
	t.writeHeading("capabilities")
	for _, name := range capability.Names() {
		d := view.Capabilities[name]
		t.writeRow("  "+name, d.Verdict.String(), describeDecision(p, d))
	}
	if len(view.Rules) > 0 {
		t.writeHeading("rules")
	}
	for _, r := range view.Rules {
		if r.Unsigned {
			r.Source += " (unsigned: only tightens)"
		}
		t.writeRow("  "+r.String(), r.Source, r.Reason)
	}
	return t.Flush()
}

// describeDecision returns the flags that override a denial, or else the source that overrode the preset.
func describeDecision(p *policy.Policy, d admin.Decision) string {
	switch {
	case len(d.Flags) > 2:
		return "asks after " + strings.Join(d.Flags[:2], " ")
	case len(d.Flags) > 0:
		return "allowed by " + strings.Join(d.Flags, " ")
	case d.Source != "preset "+p.Preset.Name:
		return d.Source
	}
	return ""
}

func (v policyView) writeSettings(t table) {
	writeSetting := func(present bool, name, value string) {
		if present {
			t.writeRow(name, value)
		}
	}
	writeSetting(true, "preset", v.Preset)
	writeSetting(v.Stopped, "STOPPED", "by `glass panic`: everything is denied until `glass resume`")
	writeSetting(len(v.Files) > 0, "files", joinWithSpaces(v.Files))
	writeSetting(v.Hosts.Limited, "hosts", cmp.Or(joinWithSpaces(v.Hosts.Allow), "none"))
	writeSetting(!v.Hosts.Limited && !v.Strict, "hosts", "any")
	writeSetting(!v.Hosts.Limited && v.Strict, "hosts", "none yet: this preset needs --policy-allow-host")
	writeSetting(len(v.Hosts.Resource) > 0, "resources", joinWithSpaces(v.Hosts.Resource))
	writeSetting(len(v.Hosts.Deny) > 0, "denied", joinWithSpaces(v.Hosts.Deny))
	writeSetting(len(v.Hosts.Private) > 0, "private", joinWithSpaces(v.Hosts.Private))
	writeSetting(v.ReadOnly, "read-only", "on")
	writeSetting(v.Zones, "zones", "on")
	writeSetting(v.Force != "on", "--force", v.Force)
	writeSetting(len(v.Hook) > 0, "hook", joinWithSpaces(v.Hook))
	writeSetting(v.Limits.String() != "", "limits", v.Limits.String())
}

func joinWithSpaces[T any](list []T) string {
	text := fmt.Sprint(list)
	return text[1 : len(text)-1]
}

// A table prints aligned rows of text that may come from a page or a file.
type table struct{ *tabwriter.Writer }

func (inv *invocation) newTable() table {
	return table{tabwriter.NewWriter(inv.stdout, 0, 0, 2, ' ', 0)}
}

func (t table) writeHeading(text string) { fmt.Fprintf(t, "\n%s\n", text) }

// writeRow keeps the indentation of its first cell.
func (t table) writeRow(cells ...string) {
	indent := strings.TrimSuffix(cells[0], strings.TrimLeft(cells[0], " "))
	for i, cell := range cells {
		cells[i] = sanitize.Line(cell)
	}
	fmt.Fprintln(t, indent+strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}
