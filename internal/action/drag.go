package action

import (
	"cmp"
	"context"

	"example.com/glass/browser"
)

type dragInput struct {
	Target   string   `json:"target,omitempty" arg:"optional"`
	To       string   `json:"to,omitempty" arg:"optional"`
	Position string   `json:"position,omitempty" enum:"before|after|inside"`
	X        *float64 `json:"x,omitempty"`
	Y        *float64 `json:"y,omitempty"`
	ToX      *float64 `json:"to_x,omitempty"`
	ToY      *float64 `json:"to_y,omitempty"`
}

func (in dragInput) options() browser.DragOptions {
	return browser.DragOptions{From: newLocation(in.Target, in.X, in.Y), To: newLocation(in.To, in.ToX, in.ToY), Position: in.Position}
}

func (in dragInput) validate() error {
	if err := cmp.Or(checkLocation(locationInputNames, in.Target, in.X, in.Y), checkLocation("a destination, or both to_x and to_y", in.To, in.ToX, in.ToY)); err != nil {
		return err
	}
	return in.options().Validate()
}

func init() {
	registerInputAction(Spec{
		Name: "drag", Summary: "Drag a target or point to another", Example: "--session work drag Milk Sugar --position after",
	}, func(ctx context.Context, e *callContext, in dragInput) error {
		return e.tab.DragWithOptions(ctx, in.options())
	})
}
