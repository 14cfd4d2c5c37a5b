package action

import (
	"context"
	"errors"

	"example.com/glass/capability"
)

type selectInput struct {
	Target  string   `json:"target" arg:"required"`
	Options []string `json:"options" arg:"required" value:"OPTION" help:"by visible text"`
}

func (in selectInput) validate() error {
	if len(in.Options) == 0 {
		return errors.New("no option was given")
	}
	return checkTargets(in.Target)
}

func init() {
	registerInputAction(Spec{
		Name: "select", Zone: capability.Orange, SetsValue: true, Summary: "Choose options of a list", Example: "--session work select Country Portugal",
	}, func(ctx context.Context, e *callContext, in selectInput) error {
		return e.tab.Select(ctx, parseOptionalTarget(in.Target), in.Options...)
	})
}
