package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"golang.org/x/sync/errgroup"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
)

// A crossOriginFrame is a child of the main frame that contains documents of other origins.
type crossOriginFrame struct {
	box  image.Rectangle // on the page, in CSS pixels
	docs []*page.Document
}

// A captureLayout holds the positions of the viewport and of the cross-origin frames on the page.
type captureLayout struct {
	viewport image.Rectangle
	frames   []crossOriginFrame
}

func toRectangle(r dom.Rect) image.Rectangle {
	return image.Rect(int(r.X), int(r.Y), int(r.X+r.Width), int(r.Y+r.Height))
}

func (c Capturer) measureLayout(ctx context.Context, viewport dom.Rect) (captureLayout, error) {
	const trackingPixelSize = 2
	layout := captureLayout{viewport: toRectangle(viewport)}
	for id, docs := range c.Tab.CrossOriginDocuments() {
		box, err := measureFrame(ctx, c.Tab.Session(), id)
		// A frame that is not displayed has no box. After any other error, its mask could not be verified.
		if isDisplayed := slices.ContainsFunc(docs, func(doc *page.Document) bool { return !doc.IsDestroyed() }); err != nil && isDisplayed && !strings.Contains(err.Error(), "Could not compute box model") {
			return layout, fmt.Errorf("cannot measure a cross-origin frame: %w", err)
		}
		if min(box.Width, box.Height) > trackingPixelSize {
			layout.frames = append(layout.frames, crossOriginFrame{toRectangle(box).Add(layout.viewport.Min), docs})
		}
	}
	return layout, nil
}

// measureFrame returns the content box of a frame's element, in the coordinates of parentSession.
func measureFrame(ctx context.Context, parentSession cdpclient.Session, id cdp.FrameID) (dom.Rect, error) {
	owner, err := cdp.Call(ctx, parentSession, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: id})
	if err != nil {
		return dom.Rect{}, err
	}
	model, err := cdp.Call(ctx, parentSession, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: owner.BackendNodeID})
	if err != nil {
		return dom.Rect{}, err
	}
	return computeBounds(model.Model.Content), nil
}

// waitForPaint waits until the frames that overlap region have been painted.
func (l captureLayout) waitForPaint(ctx context.Context, region image.Rectangle) error {
	var group errgroup.Group
	for _, f := range l.frames {
		if !f.box.Overlaps(region) {
			continue
		}
		for _, doc := range f.docs {
			group.Go(func() error {
				safe, err := doc.Call(ctx, injected.WaitForPaint, injected.None{})
				if err == nil && !safe {
					return errors.New("a frame with a password or card in it is hidden or busy, so its mask cannot be verified and no picture was taken; try again, or clear that field")
				}
				return page.IgnoreStale(err)
			})
		}
	}
	return group.Wait()
}
