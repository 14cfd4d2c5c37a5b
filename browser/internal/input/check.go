package input

import (
	"context"
	"fmt"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// SetChecked clicks a checkbox, radio button or switch, unless it already has the state.
func (c *Controller) SetChecked(ctx context.Context, target snapshot.Target, checked bool) error {
	return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
		return c.setControlChecked(ctx, target, control, checked)
	})
}

func (c *Controller) setControlChecked(ctx context.Context, target snapshot.Target, control snapshot.Control, checked bool) error {
	switch {
	case control.Kind != injected.ToggleControl:
		return fmt.Errorf("%s is not a checkbox, radio button or switch; click it", control.Element)
	case control.Checked == checked:
		return nil
	case control.Radio && !checked:
		return fmt.Errorf("%s is a radio button, which only checking another one clears", control.Element)
	}
	if err := c.clickElement(ctx, control.Element); err != nil {
		return err
	}
	holds, err := waitForPostcondition(ctx, control.Doc, func() (bool, error) {
		current, err := control.InspectControl(ctx)
		if page.HasError[page.RetryableError](err) {
			// The page has rendered the control again, or has removed it, as a to-do list does.
			if current, err = snapshot.FindFunc(c.reader.Find).FindControl(ctx, target); err != nil || current.Name != control.Name || current.Kind != control.Kind {
				return true, nil
			}
		}
		return current.Checked == checked, err
	})
	if holds {
		return err
	}
	return newPostconditionError("%s was clicked, and did not change: expected checked=%t, actual checked=%t", control.Element, checked, !checked)
}
