package input

import (
	"cmp"
	"context"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/injected"
)

// sendDrop drops data on the hit target.
func (c *Controller) sendDrop(ctx context.Context, hit hitTarget, data *cdpinput.DragData) error {
	if err := c.sendDragOver(ctx, hit, data); err != nil {
		return err
	}
	return c.finishDrop(ctx, hit, data)
}

func (c *Controller) sendDragOver(ctx context.Context, hit hitTarget, data *cdpinput.DragData) error {
	if _, err := hit.element.Doc.Call(ctx, injected.InterceptDrop, hit.element.ID); err != nil {
		return err
	}
	return c.sendDragEvents(ctx, hit.Point, data, cdpinput.DispatchDragEventTypeDragEnter, cdpinput.DispatchDragEventTypeDragOver, cdpinput.DispatchDragEventTypeDragOver)
}

// finishDrop drops data if the hit target has accepted it. Anywhere else Chrome would navigate to the data.
func (c *Controller) finishDrop(ctx context.Context, hit hitTarget, data *cdpinput.DragData) error {
	if accepted, err := hit.element.Doc.Call(ctx, injected.IsDragActive, injected.None{}); err != nil || !accepted {
		return cmp.Or(err, c.sendDragEvents(ctx, hit.Point, data, cdpinput.DispatchDragEventTypeDragCancel), newPostconditionError("%s does not take this drop", hit.element))
	}
	return c.sendDragEvents(ctx, hit.Point, data, cdpinput.DispatchDragEventTypeDrop)
}

func (c *Controller) sendDragEvents(ctx context.Context, point Point, data *cdpinput.DragData, eventTypes ...cdpinput.DispatchDragEventType) (err error) {
	for _, eventType := range eventTypes {
		event := cdpinput.DispatchDragEventParams{Type: eventType, X: point.X, Y: point.Y, Data: data}
		err = cmp.Or(err, c.tab.Session().Send(ctx, cdpinput.DispatchDragEvent, event).Wait(ctx))
	}
	return err
}
