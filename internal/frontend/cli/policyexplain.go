package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/job/admin"
)

type testInput struct {
	Pattern string `json:"pattern" arg:"required" value:"PATTERN" help:"MATCH or MATCH@ORIGIN, where * is a wildcard"`
}

func init() {
	register(command{name: "policy explain", group: "control", summary: "Print a verdict, with the layer, line and reason that determine it", example: "policy explain submit shop.example.com/checkout"}, explainPolicy)
	register(command{name: "policy test", group: "control", summary: "List what a pattern matches, with the current verdicts", example: "policy test 'read_*'"}, testPattern)
}

func explainPolicy(ctx context.Context, inv *invocation, in admin.Query) error {
	p, err := inv.loadEffectivePolicy(ctx)
	if err != nil {
		return err
	}
	explanation, err := admin.Explain(p, in)
	if err != nil {
		return err
	}
	outcome, parts := explanation.Decision, explanation.Parts
	if inv.JSON {
		return inv.printJSON(explanation)
	}
	t := inv.newTable()
	t.writeRow(fmt.Sprintf("%s: %s", parts[0].Request, outcome.Verdict))
	for _, part := range parts {
		for _, step := range part.Steps {
			t.writeRow("  "+part.Request.Subject(), step.Layer, step.Verdict.String(), step.Source, step.Reason)
		}
	}
	switch {
	case len(outcome.Flags) > 0:
		t.writeRow("It needs " + strings.Join(outcome.Flags, " ") + ".")
	case outcome.Forced:
		t.writeRow("--force answers the question.")
	case outcome.Verdict == capability.AskOnce:
		t.writeRow("A grant can answer the question; `glass grants` lists them.")
	}
	return t.Flush()
}

func testPattern(ctx context.Context, inv *invocation, in testInput) error {
	p, err := inv.loadEffectivePolicy(ctx)
	if err != nil {
		return err
	}
	matches, err := admin.DecideMatches(p, in.Pattern)
	if err != nil {
		return err
	}
	if inv.JSON {
		return inv.printJSON(map[string]map[string]admin.Decision{"matches": matches})
	}
	t := inv.newTable()
	for _, name := range slices.Sorted(maps.Keys(matches)) {
		t.writeRow(name, matches[name].Verdict.String(), matches[name].Source, matches[name].Reason)
	}
	return t.Flush()
}
