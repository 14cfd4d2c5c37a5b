package action

import (
	"cmp"
	"context"
	"fmt"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type expectInput struct {
	waitInput
	Value *string `json:"value,omitempty" help:"the target's exact value"`
	Count *int    `json:"count,omitempty" help:"how many match the target"`
}

func (in expectInput) condition() browser.Condition {
	c := in.waitInput.condition()
	c.Value, c.Count = in.Value, in.Count
	return c
}

func (in expectInput) validate() error {
	return cmp.Or(checkOptionalTarget(in.Target), in.condition().Validate())
}

func init() {
	registerAction(Spec{
		Name: "expect", Group: Other, Zone: capability.Green, RequiresPage: true,
		Summary: "Assert as wait does, or on a value or count", Example: "--session work expect Email --value ada@example.com",
	}, func(ctx context.Context, e *callContext, in expectInput) (output, error) {
		if err := e.waitForCondition(ctx, in.condition()); err != nil {
			return output{}, fmt.Errorf("expectation failed: %w", err)
		}
		return output{text: "ok"}, nil
	})
}
