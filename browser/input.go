package browser

import (
	"context"
	"fmt"
	"strings"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/input"
)

type (
	// A Location is a target, a point of the viewport, or a point measured from the top left corner of a target.
	Location = input.Location
	// DragOptions configure [Tab.DragWithOptions].
	DragOptions = input.DragOptions
)

// Click waits until the target is visible, enabled, stable and not obscured,
// clicks it once, and waits for the effects. Like every input action, it returns
// early, with no error, if the page opens a confirm or prompt: see [Tab.Dialog].
func (t *Tab) Click(ctx context.Context, target Target, options ClickOptions) error {
	return t.ClickLocation(ctx, Location{Target: target}, options)
}

// ClickAt clicks whatever is at a point of the viewport.
func (t *Tab) ClickAt(ctx context.Context, point Point, options ClickOptions) error {
	return t.ClickLocation(ctx, Location{Point: &point}, options)
}

// ClickLocation is Click for a target, a point, or an offset in a target.
func (t *Tab) ClickLocation(ctx context.Context, location Location, options ClickOptions) error {
	return t.runInputCall(ctx, fmt.Sprintln("click", location.Target, location.Point, options), func(ctx context.Context) error { return t.input.Click(ctx, location, options) })
}

// Hover moves the pointer onto the target, and leaves it there.
func (t *Tab) Hover(ctx context.Context, target Target) error {
	return t.HoverLocation(ctx, Location{Target: target})
}

// HoverLocation is Hover for a target, a point, or an offset in a target.
func (t *Tab) HoverLocation(ctx context.Context, location Location) error {
	return t.runInputCall(ctx, fmt.Sprintln("hover", location.Target, location.Point), func(ctx context.Context) error { return t.input.Hover(ctx, location) })
}

// Drag presses on one element, moves to another and releases. It works for pages that track
// mouse events and for HTML drag and drop, and fails if nothing moves or accepts the drop.
func (t *Tab) Drag(ctx context.Context, from, to Target) error {
	return t.DragWithOptions(ctx, DragOptions{From: Location{Target: from}, To: Location{Target: to}})
}

// DragWithOptions is Drag between points or offsets, or to a position in a list.
func (t *Tab) DragWithOptions(ctx context.Context, options DragOptions) error {
	return t.runInputCall(ctx, fmt.Sprintln("drag", options.From.Target, options.From.Point, options.To.Target, options.To.Point), func(ctx context.Context) error { return t.input.Drag(ctx, options) })
}

// Fill replaces the value of a field, editor, date picker or slider with text, and
// reads it back. It also selects an option, and takes "true" or "false" for a checkbox.
func (t *Tab) Fill(ctx context.Context, target Target, text string) error {
	return t.runInputCall(ctx, fmt.Sprintln("fill", target, text), func(ctx context.Context) error { return t.input.Fill(enforce.WithCallerText(ctx, text), target, text) })
}

// FillSecret is Fill for text that only some origins may have. It calls getSecret
// with the origin of the field's own frame, and the text can reach no other.
// From then on the field counts as a password field.
func (t *Tab) FillSecret(ctx context.Context, target Target, getSecret func(origin string) (string, error)) error {
	return t.input.FillSecret(enforce.WithOperatorText(ctx), target, func(origin string) (string, error) {
		t.browser.enforcer.MarkCredentialSent(origin)
		return getSecret(origin)
	})
}

// Type sends text key by key, after the target's current content. With the zero
// Target, the keys go to the focused element. A line break is Enter.
func (t *Tab) Type(ctx context.Context, target Target, text string) error {
	return t.runInputCall(ctx, fmt.Sprintln("type", target, text), func(ctx context.Context) error { return t.input.Type(enforce.WithCallerText(ctx, text), target, text) })
}

// Press presses one key, such as "Enter", "a" or "Control+Shift+ArrowLeft", on
// the target, or on the focused element for the zero Target.
func (t *Tab) Press(ctx context.Context, target Target, key string) error {
	return t.runInputCall(ctx, fmt.Sprintln("press", target, key), func(ctx context.Context) error { return t.input.Press(ctx, target, key) })
}

// Select chooses options by their whole label or, in a <select>, by their value, and reads
// the selection back. A custom combobox is opened, filtered or scrolled, and its option is clicked.
func (t *Tab) Select(ctx context.Context, target Target, options ...string) error {
	ctx = enforce.WithCallerText(ctx, strings.Join(options, "\n"))
	return t.runInputCall(ctx, fmt.Sprintln("select", target, options), func(ctx context.Context) error { return t.input.Select(ctx, target, options) })
}

// Check checks a checkbox, radio button or switch, unless it is checked already.
func (t *Tab) Check(ctx context.Context, target Target) error {
	return t.runInputCall(ctx, fmt.Sprintln("check", target), func(ctx context.Context) error { return t.input.SetChecked(ctx, target, true) })
}

// Uncheck clears a checkbox or switch, unless it is clear already.
func (t *Tab) Uncheck(ctx context.Context, target Target) error {
	return t.runInputCall(ctx, fmt.Sprintln("uncheck", target), func(ctx context.Context) error { return t.input.SetChecked(ctx, target, false) })
}

// Expand opens a disclosure, tree item or menu button, unless it is expanded already.
func (t *Tab) Expand(ctx context.Context, target Target) error {
	return t.runInputCall(ctx, fmt.Sprintln("expand", target), func(ctx context.Context) error { return t.input.SetExpanded(ctx, target, true) })
}

// Collapse closes a disclosure, tree item or menu button, unless it is collapsed already.
func (t *Tab) Collapse(ctx context.Context, target Target) error {
	return t.runInputCall(ctx, fmt.Sprintln("collapse", target), func(ctx context.Context) error { return t.input.SetExpanded(ctx, target, false) })
}

// Scroll moves the page, or the container of the target, by most of a screen or
// to one end. With no direction, it scrolls the target into view.
func (t *Tab) Scroll(ctx context.Context, target Target, direction string) (ScrollPosition, error) {
	return t.input.Scroll(ctx, target, direction)
}

// DismissConsent clicks a visible control of a OneTrust or Cookiebot banner,
// one that rejects if there is any. It returns nil if no banner is visible. It
// needs the consent_dismissal capability, and treats each write as a background write.
func (t *Tab) DismissConsent(ctx context.Context) (*Consent, error) {
	return t.input.DismissConsent(ctx)
}

// AnswerDialog accepts or dismisses the open dialog, with text for a prompt, and
// waits for the effects. With none open, it answers the page's next one.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, text string) error {
	if err := t.browser.enforcer.RequireInput(ctx, t.page, nil, text); err != nil {
		return err
	}
	return t.runInputCall(ctx, fmt.Sprintln("dialog", accept, text), func(ctx context.Context) error { return t.page.AnswerDialog(ctx, accept, text) })
}
