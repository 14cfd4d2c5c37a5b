package input

import (
	"context"
	"errors"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// Press presses one key on the target, or on the focused element for the zero Target.
func (c *Controller) Press(ctx context.Context, target snapshot.Target, key string) error {
	k, err := parseKeystroke(key)
	if err != nil {
		return err
	}
	return c.tab.Do(ctx, func(ctx context.Context) error {
		if k.isPaste() {
			if err := enforce.RequirePaste(ctx, c.tab); err != nil {
				return err
			}
			ctx = enforce.WithCallerText(ctx, "(the content of the clipboard)")
		}
		if target.IsZero() {
			return c.runInput(ctx, nil, func(ctx context.Context) error { return c.sendKeys(ctx, []keystroke{k}) })
		}
		return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
			if control.Actionability == injected.Disabled {
				return control.ToActionabilityError(control.Actionability)
			}
			return c.runInput(ctx, control.Doc, func(ctx context.Context) error {
				return c.focusAndPress(ctx, control.Element, injected.CaretUnchanged, []keystroke{k})
			})
		})
	})
}

// focusAndPress verifies that the first key reaches e. The page may route the rest elsewhere.
func (c *Controller) focusAndPress(ctx context.Context, e snapshot.Element, caret injected.CaretMode, keys []keystroke) error {
	if err := c.focusAndSend(ctx, e, caret, func() error { return c.sendKeys(ctx, keys[:1]) }); err != nil {
		return err
	}
	return c.sendKeys(ctx, keys[1:])
}

// focusAndSend focuses e, and verifies that the key that send sends reaches it.
func (c *Controller) focusAndSend(ctx context.Context, e snapshot.Element, caret injected.CaretMode, send func() error) error {
	if err := focusElement(ctx, e, caret); err != nil {
		return err
	}
	if err := send(); err != nil {
		return err
	}
	return c.verifyHit(ctx, hitTarget{element: e})
}

// sendKeys types the caller's keys. The focus can move at any key, so each one is checked.
func (c *Controller) sendKeys(ctx context.Context, keys []keystroke) error {
	for _, k := range keys {
		if err := c.checkKey(ctx, k); err != nil {
			return err
		}
		if err := c.sendKey(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

func (c *Controller) sendKey(ctx context.Context, k keystroke) error {
	var replies []*cdpclient.Reply
	for _, event := range k.buildEvents() {
		replies = append(replies, c.tab.Session().Send(ctx, cdpinput.DispatchKeyEvent, event))
	}
	return cdpclient.WaitAll(ctx, replies...)
}

// checkKey protects a secret in the focused field, gates a character for a sensitive field, and records that field's text for redaction.
func (c *Controller) checkKey(ctx context.Context, k keystroke) error {
	isCharacter := k.Text != "" && k.Text != "\r"
	if !isCharacter {
		c.registerTypedText() // This key may submit the form.
		if !c.enforcer.HasSecrets() {
			return nil
		}
	}
	field, sensitive, err := c.findFocused(ctx)
	if err == nil && isCharacter {
		err = c.enforcer.RequireInput(ctx, c.tab, field.Doc, k.Text)
	}
	if err == nil {
		err = c.protectSecretFromKey(ctx, field, k)
	}
	if errors.Is(err, page.ErrContextDestroyed) {
		return errNavigatedWhileTyping
	}
	if err != nil || !sensitive || !isCharacter {
		return err
	}
	if err := c.enforcer.CheckSensitiveInput(); err != nil {
		return err
	}
	snapshot.TraceSensitiveInput(ctx, k.Text)
	if c.typedField != field {
		c.registerTypedText()
		c.typedField, c.typedText = field, ""
	}
	c.typedText += k.Text
	return nil
}

func (c *Controller) registerTypedText() { c.enforcer.AddSensitiveInput(c.typedField.Doc, c.typedText) }
