package input

import (
	"cmp"
	"context"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// focusElement also starts an interceptor that checks that the next key reaches e.
func focusElement(ctx context.Context, e snapshot.Element, caret injected.CaretMode) error {
	code, err := e.Doc.Call(ctx, injected.FocusElement, injected.FocusRequest{ID: e.ID, Caret: caret})
	return cmp.Or(err, toFocusError(ctx, e, code))
}

func toFocusError(ctx context.Context, e snapshot.Element, code injected.Actionability) error {
	if code != "" {
		stopInterceptors(ctx, e.Doc)
	}
	return e.ToActionabilityError(code)
}

// setFocused focuses or blurs e, and waits for the effects.
func (c *Controller) setFocused(ctx context.Context, e snapshot.Element, focused bool) error {
	return c.runInput(ctx, e.Doc, func(ctx context.Context) error {
		_, err := e.Doc.Call(ctx, injected.SetFocused, injected.FocusChange{ID: e.ID, Focused: focused})
		return err
	})
}

// findFocused returns the element that receives keys, in any frame.
func (c *Controller) findFocused(ctx context.Context) (e snapshot.Element, sensitive bool, err error) {
	e.Doc, err = c.tab.MainDocument(ctx)
	for depth := 0; err == nil && depth < page.MaxFrameDepth; depth++ {
		var state injected.FocusState
		if state, err = e.Doc.TraverseJSON(ctx, injected.DescribeFocus, injected.None{}); err != nil || !state.IsFrame {
			e.ID = state.ID
			return e, state.Sensitive, err
		}
		e.Doc, err = e.Doc.ContentDocument(ctx, state.ID)
	}
	return e, true, err
}
