package snapshot

import (
	"context"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/remedy"
)

// A Control is the form control that an element is, labels or contains.
type Control struct {
	Element
	injected.ControlState
}

// InspectControl returns the control of the element.
func (e Element) InspectControl(ctx context.Context) (Control, error) {
	state, err := e.Doc.Call(ctx, injected.InspectControl, e.ID)
	if err == nil && state.Actionability == injected.Detached {
		err = e.ToActionabilityError(state.Actionability)
	}
	e.ID = state.ControlID
	return Control{e, state}, err
}

// FindControl is FindField followed by InspectControl.
func (find FindFunc) FindControl(ctx context.Context, target Target) (Control, error) {
	e, err := find.FindField(ctx, target)
	if err != nil {
		return Control{}, err
	}
	return e.InspectControl(ctx)
}

// GetLabel returns the name or the text that t matches, or "".
func (t Target) GetLabel() string { return t.query.Name + t.text }

var actionabilityMessages = map[injected.Actionability]string{
	injected.Detached:         "keeps being replaced",
	injected.Hidden:           "is not visible",
	injected.Disabled:         "is disabled",
	injected.ReadOnly:         "is read-only",
	injected.Unstable:         "is still moving",
	injected.OutsideViewport:  "cannot be scrolled into view",
	injected.NoPointerEvents:  "takes no pointer input: it is inert, clipped or behind a modal",
	injected.NotFocusable:     "does not take the focus; a modal may be open",
	injected.Intercepted:      "moved or was covered each time that the input arrived",
	injected.MovedDuringClick: "moved away between press and release",
	injected.MovedAfterPress:  "moved away after the page had responded to the press, so it got no click; the press was not repeated",
	injected.NativeOption:     "is an option of a closed list; use `select`",
	injected.OffsetOutside:    "does not contain that offset from its top left corner",
	injected.NotReceived:      "did not get the input",
}

// ToActionabilityError returns code as a retryable error about e, or nil for success.
func (e Element) ToActionabilityError(code injected.Actionability) error {
	if code == "" || code == injected.Received {
		return nil
	}
	return remedy.Wrap(page.Retryablef("%s %s", e, actionabilityMessages[code]), remedy.TargetNotActionable)
}
