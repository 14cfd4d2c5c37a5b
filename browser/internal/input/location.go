package input

import (
	"cmp"
	"context"
	"fmt"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/sanitize"
)

// A Location is a target, a point of the viewport, or a point measured from the top left corner of a target.
type Location struct {
	Target snapshot.Target
	Point  *Point
}

func (l Location) isZero() bool { return l.Target.IsZero() && l.Point == nil }

// findLocation makes one attempt to find the target, or the innermost element at the point in any frame.
func (c *Controller) findLocation(ctx context.Context, location Location) (e snapshot.Element, err error) {
	if !location.Target.IsZero() {
		return c.reader.Find(ctx, location.Target)
	}
	point := *location.Point
	e.Doc, err = c.prepareViewportPoint(ctx, point)
	for depth := 0; err == nil && depth < page.MaxFrameDepth; depth++ {
		var found injected.PointDescription
		if found, err = e.Doc.Call(ctx, injected.DescribePoint, point); err != nil || found.FramePoint == nil {
			e.ID, e.Role = found.ID, fmt.Sprintf("the %s at %g,%g", sanitize.Truncate(found.Tag, 40), location.Point.X, location.Point.Y)
			break
		}
		point = *found.FramePoint
		e.Doc, err = e.Doc.ContentDocument(ctx, found.ID)
	}
	return e, err
}

// findLocationPoint returns the viewport point of a location, for which findLocation has returned e.
func (c *Controller) findLocationPoint(ctx context.Context, location Location, e snapshot.Element, action injected.PointerAction) (hitTarget, error) {
	if location.Target.IsZero() {
		return hitTarget{Point: *location.Point, element: e}, nil
	}
	return c.findOffsetPoint(ctx, e, action, location.Point)
}

// prepareViewportPoint returns the main document, or an error if point is outside its viewport.
func (c *Controller) prepareViewportPoint(ctx context.Context, point Point) (*page.Document, error) {
	doc, err := c.tab.MainDocument(ctx)
	if err != nil {
		return nil, err
	}
	if inViewport, err := doc.Call(ctx, injected.PrepareCoordinateClick, point); err != nil || !inViewport {
		return nil, cmp.Or(err, fmt.Errorf("%g,%g is outside the viewport; scroll first, or give a target", point.X, point.Y))
	}
	return doc, nil
}
