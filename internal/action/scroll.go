package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type scrollInput struct {
	Target    string `json:"target,omitempty" arg:"optional" help:"to bring into view, or to scroll within"`
	Direction string `json:"direction,omitempty" arg:"optional" enum:"down|up|left|right|top|bottom"`
}

func (in scrollInput) validate() error {
	if isQuantity(in.Target) {
		return fmt.Errorf("scroll takes a direction or a target, not a distance; for an element of that name, write name=%s", in.Target)
	}
	return checkOptionalTarget(in.Target)
}

func init() {
	registerAction(Spec{
		Name: "scroll", Group: Act, Zone: capability.Yellow, RequiresPage: true,
		Summary: "Scroll the page or a panel", Example: "--session work scroll down",
	}, runScroll)
}

func runScroll(ctx context.Context, e *callContext, in scrollInput) (output, error) {
	switch direction := strings.ToLower(in.Target); {
	case in.Direction != "":
	case direction == "":
		in.Direction = "down"
	case slices.Contains(browser.ScrollDirections(), direction):
		in.Target, in.Direction = "", direction
	}
	var at browser.ScrollPosition
	out, err := e.runAndDiff(ctx, func(ctx context.Context) (err error) {
		at, err = e.tab.Scroll(ctx, parseOptionalTarget(in.Target), in.Direction)
		return err
	})
	return out.withSummary(fmt.Sprintf("scrolled to %.0f of %.0f px", at.Offset, at.MaxOffset)), err
}
