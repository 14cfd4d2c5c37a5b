package action

import (
	"cmp"
	"context"

	"example.com/glass/browser"
)

type clickInput struct {
	Target    string   `json:"target,omitempty" arg:"optional" help:"a ref such as e3, or a name"`
	Button    string   `json:"button,omitempty" enum:"left|right|middle"`
	Count     int      `json:"count,omitempty" help:"2 to double-click"`
	Modifiers string   `json:"modifiers,omitempty" help:"such as Control+Shift"`
	X         *float64 `json:"x,omitempty" help:"with y: in the viewport, or the target"`
	Y         *float64 `json:"y,omitempty"`
}

func (in clickInput) options() browser.ClickOptions {
	return browser.ClickOptions{Button: in.Button, Count: in.Count, Modifiers: in.Modifiers}
}

func (in clickInput) validate() error {
	return cmp.Or(checkLocation(locationInputNames, in.Target, in.X, in.Y), in.options().Validate())
}

func init() {
	registerInputAction(Spec{
		Name: "click", Summary: "Click, and return what changed", Example: "--session work click e3",
	}, func(ctx context.Context, e *callContext, in clickInput) error {
		return e.tab.ClickLocation(ctx, newLocation(in.Target, in.X, in.Y), in.options())
	})
}
