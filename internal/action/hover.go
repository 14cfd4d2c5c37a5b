package action

import "context"

type hoverInput struct {
	Target string   `json:"target,omitempty" arg:"optional"`
	X      *float64 `json:"x,omitempty"`
	Y      *float64 `json:"y,omitempty"`
}

func (in hoverInput) validate() error {
	return checkLocation(locationInputNames, in.Target, in.X, in.Y)
}

func init() {
	registerInputAction(Spec{
		Name: "hover", Summary: "Move the pointer to a target or point", Example: "--session work hover e3",
	}, func(ctx context.Context, e *callContext, in hoverInput) error {
		return e.tab.HoverLocation(ctx, newLocation(in.Target, in.X, in.Y))
	})
}
