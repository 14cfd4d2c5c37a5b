package input

import (
	"cmp"
	"context"
	"fmt"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

// ClickOptions configure a click. The zero value is one click of the left button.
type ClickOptions struct {
	Button    string // "left", "right" or "middle"
	Count     int    // 2 for a double click, and at most 3
	Modifiers string // keys to hold, such as "Control+Shift"
}

// Validate reports an invalid option.
func (o ClickOptions) Validate() error {
	_, err := o.buildEvents(Point{})
	return err
}

var mouseButtonMasks = map[cdpinput.MouseButton]int64{cdpinput.MouseButtonLeft: 1, cdpinput.MouseButtonRight: 2, cdpinput.MouseButtonMiddle: 4}

type mouseEvent = cdpinput.DispatchMouseEventParams

func (o ClickOptions) buildEvents(point Point) ([]mouseEvent, error) {
	button := cmp.Or(cdpinput.MouseButton(o.Button), cdpinput.MouseButtonLeft)
	modifiers, err := parseModifiers(o.Modifiers)
	switch {
	case err != nil:
		return nil, err
	case mouseButtonMasks[button] == 0:
		return nil, fmt.Errorf("there is no %q button; use left, right or middle", o.Button)
	case o.Count < 0 || o.Count > 3:
		return nil, fmt.Errorf("a click's count is 1, 2 or 3, not %d", o.Count)
	}
	events := []mouseEvent{newMouseMove(point)}
	for count := range int64(max(o.Count, 1)) {
		events = append(events, newMouseDown(point, button, count+1), newMouseUp(point, button, count+1))
	}
	for i := range events {
		events[i].Modifiers = modifiers
	}
	return events, nil
}

func newMouseMove(p Point) mouseEvent {
	return mouseEvent{Type: cdpinput.DispatchMouseEventTypeMouseMoved, X: p.X, Y: p.Y}
}

func newMouseDown(p Point, button cdpinput.MouseButton, clickCount int64) mouseEvent {
	return mouseEvent{Type: cdpinput.DispatchMouseEventTypeMousePressed, X: p.X, Y: p.Y, Button: button, Buttons: mouseButtonMasks[button], ClickCount: clickCount, Force: 0.5}
}

func newMouseUp(p Point, button cdpinput.MouseButton, clickCount int64) mouseEvent {
	return mouseEvent{Type: cdpinput.DispatchMouseEventTypeMouseReleased, X: p.X, Y: p.Y, Button: button, ClickCount: clickCount}
}

// sendMouse pipelines events, since a move by itself waits for an animation frame.
func (c *Controller) sendMouse(ctx context.Context, events ...mouseEvent) error {
	replies := make([]*cdpclient.Reply, len(events))
	for i, event := range events {
		replies[i] = c.tab.Session().Send(ctx, cdpinput.DispatchMouseEvent, event)
	}
	return cdpclient.WaitAll(ctx, replies...)
}

// Click clicks a location, once its target is actionable.
func (c *Controller) Click(ctx context.Context, location Location, options ClickOptions) error {
	if err := options.Validate(); err != nil {
		return err
	}
	if location.Target.IsZero() && location.Point != nil {
		events, _ := options.buildEvents(*location.Point) // Validate has reported any error.
		return c.sendMouseAt(ctx, *location.Point, events...)
	}
	find := c.reader.NewFinder()
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		e, err := find(ctx, location.Target)
		if err != nil {
			return c.addSelectHint(ctx, location.Target, err)
		}
		return c.clickOffset(ctx, e, location.Point, options)
	})
}

func (c *Controller) clickElement(ctx context.Context, e snapshot.Element) error {
	return c.clickOffset(ctx, e, nil, ClickOptions{})
}

// clickOnce waits until e is actionable, and clicks it. Its error is not retryable, for a caller that has already sent input.
func (c *Controller) clickOnce(ctx context.Context, e snapshot.Element) error {
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		if _, err := e.InspectControl(ctx); err != nil {
			return preventRetry(err)
		}
		return c.clickElement(ctx, e)
	})
}

func (c *Controller) clickOffset(ctx context.Context, e snapshot.Element, offset *Point, options ClickOptions) error {
	hit, err := c.findOffsetPoint(ctx, e, injected.PointerPress, offset)
	if err != nil {
		return err
	}
	events, err := options.buildEvents(hit.Point)
	if err != nil {
		return err
	}
	return c.sendMouseAndVerify(ctx, hit, events...)
}

func (c *Controller) sendMouseAndVerify(ctx context.Context, hit hitTarget, events ...mouseEvent) error {
	return c.runInput(ctx, hit.element.Doc, func(ctx context.Context) error {
		c.recordClick(hit.Box)
		if err := c.sendMouse(ctx, events...); err != nil {
			return err
		}
		return c.verifyHit(ctx, hit)
	})
}

// sendMouseAt sends events to whatever is at a point of the viewport.
func (c *Controller) sendMouseAt(ctx context.Context, point Point, events ...mouseEvent) error {
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		if _, err := c.prepareViewportPoint(ctx, point); err != nil {
			return err
		}
		// On Linux the middle button pastes, and without a target no interceptor stops that.
		if events[len(events)-1].Button == cdpinput.MouseButtonMiddle {
			if err := enforce.RequirePaste(ctx, c.tab); err != nil {
				return err
			}
		}
		return c.runInput(ctx, nil, func(ctx context.Context) error { return c.sendMouse(ctx, events...) })
	})
}

// Hover moves the pointer to a location.
func (c *Controller) Hover(ctx context.Context, location Location) error {
	if location.Target.IsZero() && location.Point != nil {
		return c.sendMouseAt(ctx, *location.Point, newMouseMove(*location.Point))
	}
	return c.retryOnElement(ctx, location.Target, func(ctx context.Context, e snapshot.Element) error {
		hit, err := c.findOffsetPoint(ctx, e, injected.PointerHover, location.Point)
		if err != nil {
			return err
		}
		return c.sendMouseAndVerify(ctx, hit, newMouseMove(hit.Point))
	})
}
