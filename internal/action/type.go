package action

import (
	"context"

	"example.com/glass/capability"
)

type typeInput struct {
	Text   string `json:"text" arg:"required"`
	Target string `json:"target,omitempty" help:"default: the focus"`
}

func (in typeInput) validate() error { return checkOptionalTarget(in.Target) }

func init() {
	registerInputAction(Spec{
		Name: "type", Zone: capability.Orange, Summary: "Type text key by key", Example: "--session work type Lisbon --target e4",
	}, func(ctx context.Context, e *callContext, in typeInput) error {
		return e.tab.Type(ctx, parseOptionalTarget(in.Target), in.Text)
	})
}
