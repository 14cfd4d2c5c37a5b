package action

import (
	"context"

	"example.com/glass/capability"
)

func init() {
	registerAction(Spec{
		Name: "close", Group: Other, Zone: capability.Yellow,
		Summary: "Close the browser and end the session",
		Example: "--session work close",
	}, func(_ context.Context, e *callContext, _ struct{}) (output, error) {
		e.Close()
		return output{text: "closed"}, nil
	})
}
