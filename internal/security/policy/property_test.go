package policy

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	c "example.com/glass/capability"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/store"
	"example.com/glass/preset"
)

func checkProperty(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		requireNoError(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")))
	}
	rapid.Check(t, property)
}

func drawOneOf[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

var ruleGenerator = rapid.Custom(func(t *rapid.T) Rule {
	r := Rule{
		Match:   drawOneOf(t, "*", "click", "submit", "evaluate", "upload", "raw_cdp", "read_*", "*i*"),
		Origin:  drawOneOf(t, "", "", shopOrigin, "*.example.com", "b.test"),
		URL:     drawOneOf(t, "", "", "", shopOrigin+"/a/*", "*/a/b"),
		Path:    drawOneOf(t, "", "", "", "/files/**"),
		Verdict: drawOneOf(t, "allow", "allow", "ask-once", "ask", "deny", "never"),
	}
	if r.Verdict == "ask" && r.Match == "submit" {
		r.Grace = drawOneOf(t, "", "1m")
	}
	return r
})

var sectionGenerator = rapid.Custom(func(t *rapid.T) sectionConfig {
	return sectionConfig{
		Preset: drawOneOf(t, append(preset.Names(), "", "", "")...),
		Allow:  drawOneOf(t, nil, nil, c.Names()),
		Zones:  drawOneOf(t, nil, new(true), new(false)), ReadOnly: drawOneOf(t, nil, nil, nil, new(true), new(false)),
		Force: drawOneOf(t, "", "on", "off"),
		Rules: rapid.SliceOfN(ruleGenerator, 0, 6).Draw(t, "rules"),
	}
})

func drawDocument(t *rapid.T) document {
	return document{
		sectionConfig: sectionGenerator.Draw(t, "top"),
		Env:           map[string]sectionConfig{"e": sectionGenerator.Draw(t, "env")},
		Agent:         map[string]sectionConfig{"a": sectionGenerator.Draw(t, "agent")},
	}
}

func drawFlags(t *rapid.T) Flags {
	return Flags{
		Preset: drawOneOf(t, append(preset.Names(), "")...), Allow: drawOneOf(t, nil, c.Names()), Env: drawOneOf(t, "", "e"), Agent: drawOneOf(t, "", "a"),
		Zones: drawOneOf(t, false, true), Force: drawOneOf(t, false, true), ReadOnly: drawOneOf(t, false, false, false, true),
	}
}

func newTestFile(t *rapid.T, doc document, trusted bool) *file {
	f, err := parseFile("/p/glass.toml", encodeTOML(doc))
	if err != nil {
		t.Fatal(err)
	}
	f.isTrusted = trusted
	return f
}

func newTestPolicy(t *rapid.T, flags Flags, files ...*file) *Policy {
	p, err := buildPolicy(flags, files)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func listSampleRequests() []c.Request {
	var all []c.Request
	for _, origin := range []string{shopOrigin, "https://b.test"} {
		all = append(all,
			c.Request{Action: "click", Zone: c.Yellow, Origin: origin},
			c.Request{Action: "fill", Zone: c.Orange, Origin: origin},
			c.Request{Action: "evaluate", Zone: c.Red, Capability: c.Evaluate, Origin: origin},
			c.Request{Action: "upload", Zone: c.Red, Capability: c.Upload, Origin: origin, Path: "/files/a"},
			c.Request{Action: "click", Zone: c.Yellow, Capability: c.Submit, Origin: origin, Method: "POST", URL: shopOrigin + "/a/b"})
		for _, capability := range c.All() {
			all = append(all, c.Request{Capability: capability, Origin: origin})
		}
	}
	return all
}

func TestUnsignedFileNeverRelaxes(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		flags := drawFlags(t)
		other, unsigned := newTestFile(t, drawDocument(t), drawOneOf(t, true, false)), newTestFile(t, drawDocument(t), false)
		without := newTestPolicy(t, flags, other)
		combined := newTestPolicy(t, flags, drawOneOf(t, []*file{other, unsigned}, []*file{unsigned, other})...)
		for _, r := range listSampleRequests() {
			a, b := without.Decide(r), combined.Decide(r)
			if b.Verdict > a.Verdict || a.Verdict.Asks() && (b.Forced && !a.Forced || b.Verdict.Asks() && b.Grace > a.Grace) {
				t.Fatalf("%s went from %+v to %+v", r, a, b)
			}
		}
		if a, b := without.Preset, combined.Preset; a.Strict && !b.Strict || a.Polite && !b.Polite || b.Files && !a.Files {
			t.Fatalf("the preset went from %+v to %+v", a, b)
		}
	})
}

// newApprovingGate returns a gate whose hook and token both approve r.
func newApprovingGate(p *Policy, r c.Request) *c.Gate {
	gate := c.NewGate(c.Config{Policy: p, Hook: func(context.Context, c.Question) (c.Verdict, string) { return c.Allow, "" }})
	gate.Confirm(c.Confirmation{Capability: c.Capability(r.Subject())})
	return gate
}

func TestNeverCannotBeOverridden(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		lower, neverRule := drawDocument(t), ruleGenerator.Draw(t, "ban")
		neverRule.Verdict, neverRule.Grace = "never", ""
		lower.Rules = append(lower.Rules, neverRule)
		p := newTestPolicy(t, drawFlags(t), newTestFile(t, lower, drawOneOf(t, true, false)), newTestFile(t, drawDocument(t), true))
		compiled, _ := compileRule(neverRule, "/p")
		for _, r := range listSampleRequests() {
			isNever := compiled.matches(&parseRequest(r)[0]) || p.stacks[0].preset.Decide(r).Verdict == c.Never
			if isNever && (p.Decide(r).Verdict != c.Never || newApprovingGate(p, r).Require(t.Context(), r) == nil) {
				t.Fatalf("%s was overridden to %+v", r, p.Decide(r))
			}
		}
	})
}

func TestOrderOfRulesDoesNotMatter(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		flags, doc := drawFlags(t), drawDocument(t)
		before := newTestPolicy(t, flags, newTestFile(t, doc, true))
		doc.Rules = rapid.Permutation(doc.Rules).Draw(t, "shuffled")
		slices.Reverse(doc.Env["e"].Rules)
		after := newTestPolicy(t, flags, newTestFile(t, doc, true))
		for _, r := range listSampleRequests() {
			if a, b := before.Decide(r), after.Decide(r); a.Verdict != b.Verdict || a.Grace != b.Grace {
				t.Fatalf("%s went from %+v to %+v", r, a, b)
			}
		}
	})
}

// The gate is driven as the dispatcher drives it: first the action, then its capability.
func TestExplainAgreesWithTheGate(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		flags, doc := drawFlags(t), newTestFile(t, drawDocument(t), drawOneOf(t, true, false))
		p := newTestPolicy(t, flags, doc)
		flags.Allow = c.Names()
		overridden := newTestPolicy(t, flags, doc)
		for _, r := range listSampleRequests() {
			gate, e := c.NewGate(c.Config{Policy: p}), p.Explain(r)
			ctx, finish := gate.OpenScope(t.Context(), c.Call{Action: r.Action, Zone: r.Zone, Origin: r.Origin})
			var err error
			if r.Action == string(r.Capability) {
				err = gate.Require(ctx, c.Request{})
			}
			if err == nil {
				err = gate.Require(ctx, r)
			}
			finish(err)
			refusal, refused := errors.AsType[*c.Refusal](err)
			switch last := e.Steps[len(e.Steps)-1]; {
			case last.Verdict != e.Verdict || last.Source != e.Source, refused == (e.Verdict == c.Allow || e.Forced):
				t.Fatalf("%s: explained as %+v, and the gate returned %v", r, e, err)
			case refused && refusal.NeedsConfirmation != e.Verdict.Asks():
				t.Fatalf("%s: explained as %+v, and the gate returned %v", r, e, err)
			case e.Verdict == c.Deny && len(e.Remedies) > 0 != (overridden.Decide(r).Verdict > c.Deny):
				t.Fatalf("%s: the remedies %q are wrong", r, e.Remedies)
			}
		}
	})
}

// BenchmarkDecideAndRecord times one action, from its scope to its recorded
// result, under 1,000 rules that all name it.
func BenchmarkDecideAndRecord(b *testing.B) {
	var doc document
	for i := range 1000 {
		doc.Rules = append(doc.Rules, Rule{Match: []string{"click", "*"}[i%2], Origin: fmt.Sprintf("https://shop%d.example.com", i), Verdict: "allow"})
	}
	p := mustLoad(b, Flags{File: projectFileName}, createProject(b, encodeTOML(doc)))
	db := store.Open()
	defer db.Close()
	gate := c.NewGate(c.Config{Policy: p, Recorder: audit.NewLog(db), Grants: grants.NewStore(db), MustRecord: true})
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		ctx, finish := gate.OpenScope(b.Context(), c.Call{Action: "click", Zone: c.Yellow, Origin: "https://shop500.example.com", Input: []byte(`{"target":"e1"}`)})
		requireNoError(b, gate.Require(ctx, c.Request{}))
		finish(nil)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
