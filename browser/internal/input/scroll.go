package input

import (
	"context"
	"errors"
	"slices"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/suggest"
)

// ScrollDirections lists the directions that Scroll takes.
func ScrollDirections() []string { return []string{"down", "up", "left", "right", "top", "bottom"} }

// A ScrollPosition is the scroll offset of a page or container, in pixels.
type ScrollPosition struct {
	Offset    float64 `json:"offset"`
	MaxOffset float64 `json:"most"`
}

// Scroll scrolls the page, or the container of target, in a direction. With no direction, it scrolls target into view.
func (c *Controller) Scroll(ctx context.Context, target snapshot.Target, direction string) (ScrollPosition, error) {
	var result injected.ScrollResult
	switch {
	case direction == "" && target.IsZero():
		return ScrollPosition{}, errors.New("scrolling needs a direction or a target")
	case direction != "" && !slices.Contains(ScrollDirections(), direction):
		return ScrollPosition{}, suggest.Unknown("direction", direction, ScrollDirections())
	}
	err := c.tab.Retry(ctx, func(ctx context.Context) (err error) {
		var e snapshot.Element
		if target.IsZero() {
			e.Doc, err = c.tab.MainDocument(ctx)
		} else {
			e, err = c.reader.Find(ctx, target)
		}
		if err != nil {
			return err
		}
		return c.runInput(ctx, e.Doc, func(ctx context.Context) (err error) {
			if result, err = e.Doc.Call(ctx, injected.ScrollContainer, injected.ScrollRequest{ID: e.ID, Direction: direction}); err != nil {
				return page.IgnoreStale(err)
			}
			return e.ToActionabilityError(result.Actionability)
		})
	})
	return ScrollPosition{result.Offset, result.MaxOffset}, err
}
