package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/glass/capability"
)

type cdpInput struct {
	Method string `json:"method" arg:"required" help:"such as Page.getLayoutMetrics"`
	Params string `json:"params,omitempty" arg:"optional" help:"a JSON object"`
}

func (in cdpInput) getParams() json.RawMessage { return json.RawMessage(cmp.Or(in.Params, "{}")) }

func (in cdpInput) validate() error {
	if domain, command, _ := strings.Cut(in.Method, "."); domain == "" || command == "" {
		return fmt.Errorf("%q is not a CDP method name, such as Page.getLayoutMetrics", in.Method)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(in.getParams(), &object) != nil {
		return errors.New(`the parameters must be one JSON object, such as '{"depth": 1}'`)
	}
	return nil
}

func (in cdpInput) describe() capability.Request {
	return capability.Request{Detail: in.Method + " " + in.Params}
}

func init() {
	registerAction(Spec{
		Name: "cdp", Group: Other, Zone: capability.Red, RequiredCapability: capability.RawCDP, RequiresPage: true, PlainResult: true,
		Summary: "Send one raw Chrome DevTools Protocol command",
		Example: "cdp Page.getLayoutMetrics --url example.com",
	}, func(ctx context.Context, e *callContext, in cdpInput) (output, error) {
		params, err := e.confineCDPCommand(ctx, in.Method, in.getParams())
		if err != nil {
			return output{}, err
		}
		reply, err := e.tab.CDP(ctx, in.Method, params)
		return output{text: string(reply), data: reply}, err
	})
}
