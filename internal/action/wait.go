package action

import (
	"cmp"
	"context"
	"fmt"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type waitInput struct {
	Target      string `json:"target,omitempty" arg:"optional"`
	Text        string `json:"text,omitempty" help:"visible text"`
	Gone        bool   `json:"gone,omitempty" help:"the text or target is absent"`
	URLMatches  string `json:"url_matches,omitempty" value:"PATTERN" help:"part of the URL; * is a wildcard"`
	NetworkIdle bool   `json:"network_quiet,omitempty"`
}

func (in waitInput) condition() browser.Condition {
	return browser.Condition{Target: parseOptionalTarget(in.Target), Text: in.Text, Gone: in.Gone, URL: in.URLMatches, NetworkIdle: in.NetworkIdle}
}

func (in waitInput) validate() error {
	if isQuantity(in.Target) {
		return fmt.Errorf("wait takes what to wait for, not a time; for an element of that name, write name=%s", in.Target)
	}
	return cmp.Or(checkOptionalTarget(in.Target), in.condition().Validate())
}

func init() {
	registerAction(Spec{
		Name: "wait", Group: Go, Zone: capability.Green, RequiresPage: true,
		Summary: "Wait for a target, text, URL or quiet network", Example: "--session work wait --text Saved",
	}, func(ctx context.Context, e *callContext, in waitInput) (output, error) {
		out, err := e.runAndDiff(ctx, func(ctx context.Context) error { return e.waitForCondition(ctx, in.condition()) })
		return out.withSummary("ok"), err
	})
}

func (e *callContext) waitForCondition(ctx context.Context, condition browser.Condition) error {
	return e.tab.Wait(ctx, condition)
}
