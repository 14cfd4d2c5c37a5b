package input

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// maxTypedLength is the most characters that Type sends, which takes some seconds.
const maxTypedLength = 10_000

// Type sends text key by key to the target, or to the focused element for the zero Target.
func (c *Controller) Type(ctx context.Context, target snapshot.Target, text string) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	controlIndex := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	switch {
	case text == "":
		return errors.New("there is no text to type; `fill` with an empty text clears a field")
	case utf8.RuneCountInString(text) > maxTypedLength:
		return fmt.Errorf("the text is longer than %d characters; `fill` enters any amount at once", maxTypedLength)
	case controlIndex >= 0:
		return fmt.Errorf("the text holds the control character %U; `press` sends keys such as Escape", []rune(text[controlIndex:])[0])
	case !target.IsZero():
		return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
			return c.typeIntoControl(ctx, control, text, true)
		})
	}
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		e, _, err := c.findFocused(ctx)
		if err != nil {
			return err
		}
		e.Role = "the focused field"
		control, err := e.InspectControl(ctx)
		if err != nil || control.ID != e.ID || control.Actionability == injected.Hidden || !takesText(control.Kind) {
			control = snapshot.Control{Element: e}
		}
		return c.typeIntoControl(ctx, control, text, false)
	})
}

func takesText(kind injected.ControlKind) bool {
	return kind == injected.TextControl || kind == injected.PickerControl || kind == injected.CodeEditorControl || kind == injected.TerminalControl
}

func (c *Controller) typeIntoControl(ctx context.Context, control snapshot.Control, text string, needsFocus bool) error {
	if err := checkTypable(ctx, control, text); err != nil {
		return err
	}
	if control.Kind == injected.PickerControl {
		// The keys of a date go to its sections in the order of the locale, so its standard format cannot be typed.
		violation, err := control.Doc.Call(ctx, injected.ValidateText, injected.FillRequest{ID: control.ID, Text: text})
		if err != nil {
			return err
		}
		if violation == "" {
			return c.fillText(ctx, control, text, false)
		}
	}
	var verifyLastRun func(context.Context) error
	if err := c.runInput(ctx, control.Doc, func(ctx context.Context) (err error) {
		if needsFocus {
			if err := c.focusForTyping(ctx, control); err != nil {
				return err
			}
		}
		verifyLastRun, err = c.typeRuns(ctx, control, splitRuns(text, control.Kind == injected.CodeEditorControl), needsFocus)
		return err
	}); err != nil || verifyLastRun == nil {
		return err
	}
	return verifyLastRun(ctx)
}

func checkTypable(ctx context.Context, control snapshot.Control, text string) error {
	if control.Kind == injected.NoControl {
		return nil // A canvas takes keys without being a field.
	}
	if err := checkEditable(control); err != nil {
		return err
	}
	if end := strings.IndexAny(text, "\n\t"); end >= 0 {
		text = text[:end] // The rest may be for another field.
	}
	maxLength, err := control.Doc.Call(ctx, injected.GetExceededMaxLength, newFillRequest(ctx, control.Element, text))
	if maxLength > 0 {
		return fmt.Errorf("%s takes at most %d characters, so the text would be cut; nothing was entered", control.Element, maxLength)
	}
	return err
}

// focusForTyping puts the caret after the content of a control that does not have the focus.
func (c *Controller) focusForTyping(ctx context.Context, control snapshot.Control) error {
	if control.Kind != injected.CodeEditorControl {
		return focusElement(ctx, control.Element, injected.CaretAtEnd)
	}
	hadFocus, err := control.Doc.Call(ctx, injected.HasFocus, control.ID)
	if err == nil && !hadFocus {
		err = c.focusAndPress(ctx, control.Element, injected.CaretUnchanged, []keystroke{getSelectAllKey(), getNamedKey("arrowright")})
	}
	if err != nil {
		return err
	}
	return focusElement(ctx, control.Element, injected.CaretUnchanged)
}

// splitRuns splits text into runs of characters, and single line breaks and tabs, which may move the focus.
// In a code editor only a sole, final line break is a key, since the editor would indent after it.
func splitRuns(text string, isCode bool) (runs []string) {
	if line, hasLineBreak := strings.CutSuffix(text, "\n"); isCode && line != "" {
		if hasLineBreak && !strings.Contains(line, "\n") {
			return []string{line, "\n"}
		}
		return []string{text}
	}
	for text != "" {
		length := strings.IndexAny(text, "\n\t")
		if length < 0 {
			length = len(text)
		}
		runs, text = append(runs, text[:max(length, 1)]), text[max(length, 1):]
	}
	return runs
}

// typeRuns verifies each run before the key that ends it, so that a wrong value is not submitted.
// It returns the verification of the last run, or nil, for the caller to make once the page has settled.
func (c *Controller) typeRuns(ctx context.Context, control snapshot.Control, runs []string, verifiesHit bool) (verify func(context.Context) error, err error) {
	for i, run := range runs {
		if verify != nil {
			if err := verify(ctx); err != nil {
				return nil, err
			}
		}
		verify = nil
		isKey := run == "\n" || run == "\t"
		if !isKey {
			if verify, err = c.beginRun(ctx, control, run, i > 0, i > 0 && runs[i-1] == "\n"); err != nil {
				return nil, toTypingError(err, i > 0)
			}
		}
		// A code editor completes brackets and quotes as they are typed, and indents lines.
		keys, isPasted := newKeystrokes(run), control.Kind == injected.CodeEditorControl && !isKey && strings.ContainsAny(run, "\n\t()[]{}<>\"'`:")
		if isPasted {
			if err = c.checkKey(ctx, keystroke{Text: run}); err == nil {
				err = c.pasteText(ctx, control.Element, run)
			}
		} else {
			err = c.sendKeys(ctx, keys[:1])
		}
		if err == nil && i == 0 && verifiesHit {
			if err := c.verifyHit(ctx, hitTarget{element: control.Element}); err != nil {
				return nil, err
			}
		}
		if err == nil && !isPasted {
			err = c.sendKeys(ctx, keys[1:])
		}
		if err != nil {
			return nil, toTypingError(err, true)
		}
	}
	return verify, nil
}

// beginRun records the field that run is about to be typed into, and returns the function that verifies it.
func (c *Controller) beginRun(ctx context.Context, control snapshot.Control, run string, mayHaveMoved, afterLineBreak bool) (verify func(context.Context) error, err error) {
	field := control.Element
	switch {
	case control.Kind == injected.TerminalControl:
		if !mayHaveMoved {
			c.reportUnverified(field, "it forwards keys, and has no value to read back")
		}
		return nil, nil
	case mayHaveMoved:
		if field, _, err = c.findFocused(ctx); err != nil {
			return nil, err
		}
		field.Role = "the focused field"
	case !takesText(control.Kind):
		return nil, nil
	}
	_, err = field.Doc.Call(ctx, injected.BeginTyping, injected.TypingRequest{ID: field.ID, AfterLineBreak: afterLineBreak})
	return func(ctx context.Context) error {
		return c.verifyValue(ctx, field, injected.CheckTypedText, newFillRequest(ctx, field, run), run, "`fill` replaces the whole value")
	}, err
}

var errNavigatedWhileTyping = errors.New("the page navigated while the text was being typed, so the rest was not sent")

func toTypingError(err error, hasSentKeys bool) error {
	switch {
	case !hasSentKeys:
		return err
	case errors.Is(err, page.ErrContextDestroyed):
		return errNavigatedWhileTyping
	}
	return preventRetry(err)
}
