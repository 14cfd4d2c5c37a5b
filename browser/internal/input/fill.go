package input

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

// Fill sets the value of a control, and verifies it.
func (c *Controller) Fill(ctx context.Context, target snapshot.Target, text string) error {
	return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
		if control.Kind != injected.ToggleControl {
			return c.fillControl(ctx, control, text)
		}
		checked, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s takes true or false", control.Element)
		}
		return c.setControlChecked(ctx, target, control, checked)
	})
}

func (c *Controller) fillControl(ctx context.Context, control snapshot.Control, text string) error {
	date, isDate := parseISODate(text)
	switch {
	case control.Kind == injected.SelectControl:
		return c.selectNativeOptions(ctx, control, []string{text})
	case control.Kind == injected.StepperControl, control.Kind == injected.SectionsControl:
		return c.fillSteppers(ctx, control, text)
	case control.Kind == injected.TextControl && isDate:
		return c.fillDate(ctx, control, date)
	case control.HasOptions && (control.Kind == injected.NoControl || control.Actionability == injected.ReadOnly):
		return c.selectCustomOptions(ctx, control, []string{text})
	}
	return c.fillText(ctx, control, text, false)
}

// FillSecret fills a text field with what getSecret returns for the origin of the field's document.
func (c *Controller) FillSecret(ctx context.Context, target snapshot.Target, getSecret func(origin string) (string, error)) error {
	return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
		text, err := getSecret(control.Doc.CurrentOrigin())
		if err != nil {
			return err
		}
		// The content of an editor with an input proxy cannot be read, so a secret there could not be kept whole.
		if control.IsProxy || !slices.Contains([]injected.ControlKind{injected.TextControl, injected.CodeEditorControl, injected.FileControl, injected.NoControl}, control.Kind) {
			return fmt.Errorf("%s is not a text field, and a secret goes only into one", control.Element)
		}
		if err := c.checkSecretDestination(ctx, control.Element); err != nil {
			return err
		}
		return c.fillText(ctx, control, text, true)
	})
}

func checkEditable(control snapshot.Control) error {
	switch control.Kind {
	case injected.FileControl:
		return fmt.Errorf("%s takes files, not text; use `upload`", control.Element)
	case injected.NoControl:
		return fmt.Errorf("%s is not a field; click it, or choose a textbox from the outline", control.Element)
	}
	return control.ToActionabilityError(control.Actionability)
}

// checkTextInput gates text for a sensitive control, and records it for redaction.
func (c *Controller) checkTextInput(ctx context.Context, control snapshot.Control, text string, isSecret bool) error {
	if text == "" || !control.Sensitive && !isSecret {
		return nil
	}
	if err := c.enforcer.CheckSensitiveInput(); err != nil {
		return err
	}
	if !isSecret {
		c.enforcer.AddSensitiveInput(control.Doc, text)
		snapshot.TraceSensitiveInput(ctx, text)
	}
	return nil
}

// A textFill is one fill of a text field or picker.
type textFill struct {
	snapshot.Control
	request  injected.FillRequest
	isSecret bool
}

func (c *Controller) fillText(ctx context.Context, control snapshot.Control, text string, isSecret bool) error {
	fill := textFill{control, newFillRequest(ctx, control.Element, text), isSecret}
	if control.Kind == injected.TerminalControl {
		return fmt.Errorf("%s forwards keys and has no value to replace; use `type`", control.Element)
	}
	if err := checkEditable(control); err != nil {
		return err
	}
	if control.Constrained || strings.ContainsAny(text, "\r\n") {
		if violation, err := control.Doc.Call(ctx, injected.ValidateText, fill.request); err != nil || violation != "" {
			return cmp.Or(err, fmt.Errorf("%s %s; nothing was entered", control.Element, violation))
		}
	}
	if err := c.checkTextInput(ctx, control, text, isSecret); err != nil {
		return err
	}
	if control.Kind == injected.CodeEditorControl && !isSecret {
		return c.fillCodeEditor(ctx, control.Element, fill.request)
	}
	// The query takes several round trips, so it overlaps the input.
	hasBlurListener := sync.OnceValue(func() bool {
		found, err := control.Doc.HasBlurListener(ctx, control.ID)
		return found || err != nil
	})
	go hasBlurListener()
	if err := c.sendFill(ctx, fill); err != nil {
		return err
	}
	return c.verifyFill(ctx, fill, hasBlurListener)
}

// sendFill replaces the content of the field. FinishFill returns whether the input reached it.
func (c *Controller) sendFill(ctx context.Context, fill textFill) error {
	return c.runInput(ctx, fill.Doc, func(ctx context.Context) error {
		plan, err := fill.Doc.Call(ctx, injected.BeginFill, fill.request)
		if err := cmp.Or(err, toFocusError(ctx, fill.Element, plan.Actionability)); err != nil {
			return err
		}
		return preventRetry(c.enterText(ctx, fill, plan))
	})
}

func (c *Controller) enterText(ctx context.Context, fill textFill, plan injected.FillPlan) (err error) {
	text := fill.request.Text
	if fill.Kind == injected.PickerControl {
		_, err = fill.Doc.Call(ctx, injected.SetPickerValue, fill.request)
		return err
	}
	sendsKeys := plan.Masked && !fill.isSecret
	if text == "" || plan.NeedsClearing || sendsKeys {
		if err = c.sendKey(ctx, getNamedKey("delete")); err == nil {
			_, err = fill.Doc.Call(ctx, injected.RecordClearing, fill.ID)
		}
	}
	switch {
	case err != nil || text == "":
		return err
	case plan.Segmented || sendsKeys:
		return c.enterCharacters(ctx, fill, plan)
	}
	return c.insertText(ctx, fill, text)
}

// insertText inserts text as a virtual keyboard does: between the events of an unidentified key,
// on which masks record the selection and autocompletes search.
func (c *Controller) insertText(ctx context.Context, fill textFill, text string) (err error) {
	session := c.tab.Session()
	sendKeyEvent := func(eventType cdpinput.DispatchKeyEventType) *cdpclient.Reply {
		return session.Send(ctx, cdpinput.DispatchKeyEvent, cdpinput.DispatchKeyEventParams{Type: eventType, Key: "Unidentified", WindowsVirtualKeyCode: imeKeyCode})
	}
	keyDown := sendKeyEvent(cdpinput.DispatchKeyEventTypeRawKeyDown)
	if !fill.isSecret {
		insertion := session.Send(ctx, cdpinput.InsertText, cdpinput.InsertTextParams{Text: text})
		return cdpclient.WaitAll(ctx, keyDown, insertion, sendKeyEvent(cdpinput.DispatchKeyEventTypeKeyUp))
	}
	if err = keyDown.Wait(ctx); err == nil {
		_, err = fill.Doc.Call(ctx, injected.InsertSecret, injected.FillRequest{ID: fill.ID, Text: text})
	}
	return cmp.Or(err, sendKeyEvent(cdpinput.DispatchKeyEventTypeKeyUp).Wait(ctx))
}

// enterCharacters enters text one character at a time, until the focus leaves the field or its segments.
func (c *Controller) enterCharacters(ctx context.Context, fill textFill, plan injected.FillPlan) error {
	checkFocus := injected.HasFocus
	if plan.Segmented {
		checkFocus = injected.AdvanceSegment
	}
	for _, r := range fill.request.Text {
		if plan.SkipsSeparators && (r == ' ' || r == '-') {
			continue
		}
		isFocused, err := fill.Doc.Call(ctx, checkFocus, fill.ID)
		switch {
		case err != nil || !isFocused:
			return err
		case fill.isSecret || unicode.IsControl(r):
			err = c.insertText(ctx, fill, string(r))
		default:
			err = c.sendKey(ctx, newKeystroke(r))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// verifyFill reads the field back, and again after a blur if the field commits its text then.
func (c *Controller) verifyFill(ctx context.Context, fill textFill, hasBlurListener func() bool) error {
	result, err := fill.Doc.Call(ctx, injected.FinishFill, fill.request)
	switch {
	case err != nil:
		return preventRetry(err)
	case result.Outcome == injected.Intercepted:
		return fill.ToActionabilityError(result.Outcome)
	}
	needsBlur := result.Blur == injected.BlurRequired || result.Blur == injected.BlurIfListening && hasBlurListener()
	if result.Matches && !needsBlur {
		return nil
	}
	if needsBlur {
		if err := c.setFocused(ctx, fill.Element, false); err != nil {
			return preventRetry(err)
		}
	}
	err = c.verifyValue(ctx, fill.Element, injected.CheckFilledValue, fill.request, fill.request.Text, "if the field needs key presses, use `type`")
	if needsBlur && result.RestoresFocus {
		return cmp.Or(err, preventRetry(c.setFocused(ctx, fill.Element, true)))
	}
	return err
}
