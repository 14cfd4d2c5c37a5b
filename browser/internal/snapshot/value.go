package snapshot

import (
	"context"
	"fmt"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
)

// ReadValue reads a form field. The page reports the field's kind, and returns the value only once the gate allows that kind.
func (e Element) ReadValue(ctx context.Context) (string, error) {
	var access injected.ValueAccess
	for {
		result, err := e.Doc.Call(ctx, injected.ReadValue, injected.ValueRequest{ID: e.ID, Access: access})
		switch {
		case err != nil || result.Status == "read":
			return result.Value, err
		case result.Status == "detached":
			return "", newStaleRefError(e.Ref)
		case result.Status == "notField":
			return "", fmt.Errorf("%s is not a form field, so it has no value; `text` reads its text", e)
		}
		sensitive := result.Status == "sensitive"
		if err := e.Doc.Tab().Require(ctx, enforce.NewValueRequest(e.Doc, sensitive)); err != nil {
			return "", err
		}
		access = access.With(sensitive)
	}
}
