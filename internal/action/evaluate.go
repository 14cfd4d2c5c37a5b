package action

import (
	"context"
	"encoding/json"

	"example.com/glass/capability"
)

type evaluateInput struct {
	Code string `json:"code" arg:"required" help:"an expression, statements or a function"`
}

func (in evaluateInput) describe() capability.Request { return capability.Request{Detail: in.Code} }

func init() {
	registerAction(Spec{
		Name: "evaluate", Group: Other, Zone: capability.Red, RequiredCapability: capability.Evaluate, RequiresPage: true, PlainResult: true,
		Summary: "Run JavaScript in the page and return its value",
		Example: "evaluate document.title --url example.com",
	}, func(ctx context.Context, e *callContext, in evaluateInput) (output, error) {
		value, err := e.tab.Evaluate(ctx, in.Code)
		text := string(value)
		if value == nil {
			text = "undefined"
		} else if value[0] == '"' {
			_ = json.Unmarshal(value, &text) // A string is printed without quotes.
		}
		return output{text: text, data: struct {
			Value json.RawMessage `json:"value,omitempty"`
		}{value}}, err
	})
}
