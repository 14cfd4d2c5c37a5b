package input

import (
	"cmp"
	"context"
	"fmt"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

// SetExpanded expands or collapses a disclosure, tree item or popup button, unless it already has the state.
func (c *Controller) SetExpanded(ctx context.Context, target snapshot.Target, expanded bool) error {
	return c.retryOnElement(ctx, target, func(ctx context.Context, e snapshot.Element) error {
		state, err := e.Doc.Call(ctx, injected.InspectDisclosure, e.ID)
		switch {
		case err != nil || state.Actionability != "":
			return cmp.Or(err, e.ToActionabilityError(state.Actionability))
		case state.ID == 0:
			return fmt.Errorf("%s has no expanded or collapsed state; click it", e)
		case state.Expanded == expanded:
			return nil
		}
		if err := c.toggleDisclosure(ctx, e, state); err != nil {
			return err
		}
		holds, err := waitForPostcondition(ctx, e.Doc, func() (bool, error) {
			current, err := e.Doc.Call(ctx, injected.InspectDisclosure, state.ID)
			return current.Actionability == injected.Detached || current.Expanded == expanded, err
		})
		if holds {
			return err
		}
		return newPostconditionError("%s did not change: expected expanded=%t, actual expanded=%t", e, expanded, !expanded)
	})
}

func (c *Controller) toggleDisclosure(ctx context.Context, e snapshot.Element, state injected.Disclosure) error {
	e.ID = state.ToggleID
	switch {
	case state.HasPopup && state.Expanded: // The popup may cover its button.
		return c.pressEscape(ctx, e)
	case !state.UsesArrowKeys:
		return c.clickElement(ctx, e)
	}
	key := getNamedKey("arrowright")
	if state.Expanded {
		key = getNamedKey("arrowleft")
	}
	return c.runInput(ctx, e.Doc, func(ctx context.Context) error {
		return c.focusAndPress(ctx, e, injected.CaretUnchanged, []keystroke{key})
	})
}

// pressEscape closes the popup of e, which may have moved the focus into it.
func (c *Controller) pressEscape(ctx context.Context, e snapshot.Element) error {
	return preventRetry(c.runInput(ctx, e.Doc, func(ctx context.Context) error { return c.sendKey(ctx, getNamedKey("escape")) }))
}
