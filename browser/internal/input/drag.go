package input

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/suggest"
)

// DragOptions configure a drag.
type DragOptions struct {
	From, To Location
	// Position is "before", "after" or "inside" the target of To. The default is its centre, wherever that puts the source.
	Position string
}

// Validate reports an invalid option.
func (o DragOptions) Validate() error {
	positions := []string{"before", "after", "inside"}
	switch {
	case o.From.isZero() || o.To.isZero():
		return errors.New("a drag needs a source and a destination, each a target or a point")
	case o.Position == "":
		return nil
	case !slices.Contains(positions, o.Position):
		return suggest.Unknown("position", o.Position, positions)
	case o.To.Point != nil:
		return errors.New("position needs a destination target with no coordinates")
	}
	return nil
}

func (o DragOptions) isReorder() bool { return o.Position == "before" || o.Position == "after" }

// A drag is one attempt of Drag.
type drag struct {
	DragOptions
	start       hitTarget
	destination snapshot.Element
	data        *cdpinput.DragData // of an HTML drag, once it has started
}

// Drag drags with mouse events or HTML drag and drop, and verifies that something moved or accepted the drop.
func (c *Controller) Drag(ctx context.Context, options DragOptions) error {
	if err := options.Validate(); err != nil {
		return err
	}
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		d := &drag{DragOptions: options}
		end, err := c.prepareDrag(ctx, d)
		if err != nil {
			return err
		}
		if err := c.runInput(ctx, d.start.element.Doc, func(ctx context.Context) error { return c.sendDrag(ctx, d, end) }); err != nil {
			return err
		}
		return c.verifyDrag(ctx, d)
	})
}

// prepareDrag resolves and checks both ends. It returns the drop point, which scrolling to the source may have outdated.
func (c *Controller) prepareDrag(ctx context.Context, d *drag) (end Point, err error) {
	if d.destination, err = c.findLocation(ctx, d.To); err != nil {
		return end, err
	}
	source, err := c.findLocation(ctx, d.From)
	if err != nil {
		return end, err
	}
	if err := c.checkDragHasNoSecret(ctx, source, d.destination); err != nil {
		return end, err
	}
	field, err := d.destination.InspectControl(ctx)
	if err == nil && field.Sensitive {
		err = c.enforcer.CheckSensitiveInput()
	}
	if err == nil {
		end, err = c.findDropPoint(ctx, d)
	}
	if err == nil {
		d.start, err = c.findLocationPoint(ctx, d.From, source, injected.PointerDragStart)
	}
	if err == nil {
		_, err = source.Doc.Call(ctx, injected.BeginDrag, injected.DragRequest{ID: source.ID, IsToPoint: d.To.Point != nil})
	}
	return end, err
}

func (c *Controller) findDropPoint(ctx context.Context, d *drag) (Point, error) {
	hit, err := c.findLocationPoint(ctx, d.To, d.destination, injected.PointerDrop)
	if err != nil || !d.isReorder() {
		return hit.Point, err
	}
	displacement, err := c.getDropDisplacement(ctx, d)
	return Point{X: hit.X + displacement.X, Y: hit.Y + displacement.Y}, err
}

func (c *Controller) getDropDisplacement(ctx context.Context, d *drag) (Point, error) {
	return d.destination.Doc.Call(ctx, injected.GetDropDisplacement, injected.DragRequest{ID: d.destination.ID, Position: d.Position})
}

func (c *Controller) sendDrag(ctx context.Context, d *drag, end Point) error {
	newRelease := func(p Point) mouseEvent { return newMouseUp(p, cdpinput.MouseButtonLeft, 1) }
	start := d.start
	defer c.tab.InterceptDrags()()
	if err := c.sendMouse(ctx, newMouseMove(start.Point), newMouseDown(start.Point, cdpinput.MouseButtonLeft, 1)); err != nil {
		return err
	}
	if code, err := start.element.Doc.Call(ctx, injected.GetInputOutcome, injected.None{}); err != nil || code != injected.Received {
		return cmp.Or(preventRetry(err), c.sendMouse(ctx, newRelease(start.Point)), c.verifyHit(ctx, start))
	}
	err := c.startDrag(ctx, d, end)
	if err == nil {
		err = c.verifyHit(ctx, start)
	}
	if err == nil {
		end, err = c.moveToDestination(ctx, d)
	}
	if err != nil {
		c.tab.Send(cdpinput.CancelDragging, cdp.Empty{})
		c.tab.Send(cdpinput.DispatchMouseEvent, newRelease(start.Point))
		if page.IsRetryable(err) {
			err = newPostconditionError("the drag was canceled: %s", err)
		}
		return err
	}
	if d.data != nil {
		err = c.finishDrop(ctx, hitTarget{Point: end, element: d.destination}, d.data)
	}
	return preventRetry(cmp.Or(err, c.sendMouse(ctx, newRelease(end))))
}

func newDragMove(p Point) mouseEvent {
	event := newMouseMove(p)
	event.Button, event.Buttons, event.Force = cdpinput.MouseButtonLeft, mouseButtonMasks[cdpinput.MouseButtonLeft], 0.5
	return event
}

func interpolatePoints(from, to Point, fraction float64) Point {
	return Point{X: from.X + (to.X-from.X)*fraction, Y: from.Y + (to.Y-from.Y)*fraction}
}

// startDrag moves towards end, past the drag threshold, and sets d.data if that starts an HTML drag.
func (c *Controller) startDrag(ctx context.Context, d *drag, end Point) error {
	const thresholdPixels = 8
	doc, distance := d.start.element.Doc, math.Hypot(end.X-d.start.X, end.Y-d.start.Y)
	next := interpolatePoints(d.start.Point, end, thresholdPixels/max(distance, thresholdPixels))
	if distance < thresholdPixels && d.To.Point == nil { // Scrolling has put the source where the destination was.
		next.X = d.start.X + thresholdPixels
	}
	if err := c.sendMouse(ctx, newDragMove(next)); err != nil {
		return err
	}
	isNative, err := doc.Call(ctx, injected.IsDragActive, injected.None{})
	if err == nil && isNative {
		d.data, err = c.tab.WaitForDragData(ctx)
	}
	if err == nil {
		_, err = doc.Call(ctx, injected.WaitForDragResponse, injected.None{})
	}
	return err
}

// moveToDestination returns the point at which to drop. A list that reorders
// during the drag can move the destination past the pointer, which then follows it.
func (c *Controller) moveToDestination(ctx context.Context, d *drag) (Point, error) {
	const maxMoveCount = 3
	pointer := d.start.Point
	for moveCount := range maxMoveCount {
		end, err := c.findDropPoint(ctx, d)
		if err != nil && moveCount == 0 {
			return pointer, err
		}
		if moveCount > 0 {
			displacement, displacementErr := c.getDropDisplacement(ctx, d)
			center := Point{X: end.X - displacement.X, Y: end.Y - displacement.Y}
			if err != nil || displacementErr != nil || (pointer.X-center.X)*displacement.X+(pointer.Y-center.Y)*displacement.Y >= 0 {
				break
			}
		}
		if err := c.moveDrag(ctx, d, pointer, end); err != nil || !d.isReorder() {
			return end, err
		}
		pointer = end
	}
	return pointer, nil
}

func (c *Controller) moveDrag(ctx context.Context, d *drag, from, to Point) (err error) {
	const stepCount = 5
	if d.data != nil {
		err = c.sendDragOver(ctx, hitTarget{Point: to, element: d.destination}, d.data)
	} else {
		// Libraries hit-test on the move after the one that arrives, hence the extra step.
		for step := 1.0; step <= stepCount+1 && err == nil; step++ {
			err = c.sendMouse(ctx, newDragMove(interpolatePoints(from, to, min(step/stepCount, 1))))
		}
	}
	if err == nil {
		_, err = d.destination.Doc.Call(ctx, injected.WaitForDragResponse, injected.None{})
	}
	return err
}

func (c *Controller) verifyDrag(ctx context.Context, d *drag) error {
	source := d.start.element
	request := injected.DragRequest{ID: source.ID, Position: d.Position}
	if d.isReorder() && d.destination.Doc == source.Doc {
		request.DestinationID = d.destination.ID
	}
	var effect injected.DragEffect
	holds, err := waitForPostcondition(ctx, source.Doc, func() (_ bool, err error) {
		effect, err = source.Doc.Call(ctx, injected.CheckDrag, request)
		return effect == injected.DragChanged || effect == injected.DragUnobservable || effect == injected.DragUnchanged && d.data != nil && !d.isReorder(), err
	})
	switch {
	case effect == injected.DragUnobservable && d.data == nil:
		c.reportUnverified(source, "a canvas shows its content only in a screenshot")
	case holds:
	case effect == injected.DragMisplaced:
		return newPostconditionError("%s was dropped, and is not directly %s %s", source, d.Position, d.destination)
	default:
		return newPostconditionError("%s was dragged to %s, and nothing moved or accepted the drop; in a list, set position to before or after", source, d.destination)
	}
	return err
}
