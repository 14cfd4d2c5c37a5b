package action

import (
	"cmp"
	"context"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type pressInput struct {
	Key    string `json:"key" arg:"required" help:"such as Enter or Control+a"`
	Target string `json:"target,omitempty" help:"default: the focus"`
}

func (in pressInput) validate() error {
	return cmp.Or(browser.ValidateKey(in.Key), checkOptionalTarget(in.Target))
}

func init() {
	registerInputAction(Spec{
		Name: "press", Zone: capability.Orange, Summary: "Press a key", Example: "--session work press Enter",
	}, func(ctx context.Context, e *callContext, in pressInput) error {
		return e.tab.Press(ctx, parseOptionalTarget(in.Target), in.Key)
	})
}
