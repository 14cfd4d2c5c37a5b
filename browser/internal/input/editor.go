package input

import (
	"cmp"
	"context"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

// fillCodeEditor replaces the document of an editor. Only the editor can select
// and read all of it, so both go through its own shortcut and clipboard handlers.
func (c *Controller) fillCodeEditor(ctx context.Context, e snapshot.Element, request injected.FillRequest) error {
	if err := c.runInput(ctx, e.Doc, func(ctx context.Context) error {
		if err := c.focusAndSend(ctx, e, injected.CaretUnchanged, func() error { return c.sendKey(ctx, getSelectAllKey()) }); err != nil {
			return err
		}
		if request.Text == "" {
			return preventRetry(c.sendKey(ctx, getNamedKey("backspace")))
		}
		return preventRetry(c.pasteText(ctx, e, request.Text))
	}); err != nil {
		return err
	}
	return preventRetry(c.runInput(ctx, e.Doc, func(ctx context.Context) error {
		if err := c.focusAndSend(ctx, e, injected.CaretUnchanged, func() error { return c.sendKey(ctx, getSelectAllKey()) }); err != nil {
			return err
		}
		err := c.verifyValue(ctx, e, injected.CheckEditorSelection, request, request.Text, "")
		return cmp.Or(err, c.sendKey(ctx, getNamedKey("arrowright"))) // This leaves the caret at the end.
	}))
}

// pasteText replaces the selection of e, which has the focus.
func (c *Controller) pasteText(ctx context.Context, e snapshot.Element, text string) error {
	outcome, err := e.Doc.Call(ctx, injected.PasteText, injected.FillRequest{ID: e.ID, Text: text})
	switch {
	case err != nil || outcome == injected.PasteHandled:
		return err
	case outcome == injected.PasteUnhandled:
		return c.tab.Session().Send(ctx, cdpinput.InsertText, cdpinput.InsertTextParams{Text: text}).Wait(ctx)
	}
	return e.ToActionabilityError(injected.NotFocusable)
}
