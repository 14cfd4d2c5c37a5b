package action

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

// registerInputAction adds an action that sends input to the page and returns the outline's diff.
func registerInputAction[In any](spec Spec, sendInput func(context.Context, *callContext, In) error) {
	spec.Group, spec.RequiresPage = Act, true
	spec.Zone = cmp.Or(spec.Zone, capability.Yellow)
	registerAction(spec, func(ctx context.Context, e *callContext, in In) (output, error) {
		return e.runAndDiff(ctx, func(ctx context.Context) error { return sendInput(ctx, e, in) })
	})
}

// diffData is the JSON result of an input action that did not navigate.
type diffData struct {
	URL     string          `json:"url"`
	Changes string          `json:"changes"`
	Target  string          `json:"target,omitempty"` // the element that received the input
	Dialog  *browser.Dialog `json:"dialog,omitempty"`
	Summary string          `json:"did,omitempty"`
}

// runAndDiff calls sendInput, and returns the outline's diff, or the outline of a new page.
func (e *callContext) runAndDiff(ctx context.Context, sendInput func(context.Context) error) (output, error) {
	if e.action.Group == Act && !e.call.Scripted && cmp.Or(e.call.Timeout, e.Settings.Timeout) == 0 {
		ctx = browser.WithFailFast(ctx)
	}
	address := e.tab.URL()
	change, err := e.tab.Watch(ctx, sendInput)
	switch {
	case err != nil:
		return output{}, err
	case change.NewPage:
		return e.observeNewPage(ctx, e.tab)
	}
	changes := strings.TrimPrefix(strings.Join(append([]string{change.Diff}, change.Effects...), "\n"), "\n")
	data := diffData{URL: e.tab.URL(), Changes: changes, Target: change.Target, Dialog: e.tab.Dialog()}
	var lines []string
	if data.URL != address {
		lines = append(lines, "now at "+data.URL)
	}
	if data.Dialog == nil && !e.tab.Closed() {
		switch isValueHidden := e.action.SetsValue && change.Diff == ""; { // An outline without values shows "filled" both before and after.
		case isValueHidden && changes == "":
			lines = append(lines, "entered, with no visible change")
		case isValueHidden:
			lines = append(lines, "entered", changes)
		default:
			lines = append(lines, cmp.Or(changes, "no visible change"))
		}
		if change.Diff == "" && change.Target != "" {
			lines = append(lines, "input: "+change.Target)
		}
	}
	return output{text: strings.Join(lines, "\n"), data: data}, nil
}

// withSummary prepends a description of the action's effect to the diff.
func (o output) withSummary(summary string) output {
	o.text = summary + "\n" + o.text
	if data, ok := o.data.(diffData); ok {
		data.Summary = summary
		o.data = data
	}
	return o
}

// checkTargets rejects a target that is empty or malformed.
func checkTargets(targets ...string) error {
	for _, target := range targets {
		if _, err := browser.ParseTarget(target); err != nil {
			return err
		}
	}
	return nil
}

// isQuantity reports whether target is a duration or a distance, which other tools take as that argument.
func isQuantity(target string) bool {
	unit := strings.TrimLeft(target, "-.0123456789")
	return strings.ContainsAny(target, "0123456789") && slices.Contains([]string{"", "ms", "s", "px"}, unit)
}

type targetInput struct {
	Target string `json:"target" arg:"required"`
}

func (in targetInput) validate() error { return checkTargets(in.Target) }

// registerTargetAction adds an input action whose only argument is a target.
func registerTargetAction(name, summary, exampleTarget string, zone capability.Zone, sendInput func(*browser.Tab, context.Context, browser.Target) error) {
	registerInputAction(Spec{Name: name, Zone: zone, Summary: summary, Example: "--session work " + name + " " + exampleTarget},
		func(ctx context.Context, e *callContext, in targetInput) error {
			return sendInput(e.tab, ctx, parseOptionalTarget(in.Target))
		})
}
