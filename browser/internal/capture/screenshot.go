package capture

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/remedy"
)

// The limits of a screenshot, in device pixels. Chrome needs four bytes for each, several times over.
const (
	maxSideLength = 65_000
	maxPixelCount = 100_000_000
)

// ScreenshotOptions select what a screenshot shows. The zero value is a PNG of the viewport.
type ScreenshotOptions struct {
	Target   snapshot.Target
	FullPage bool
	Refs     bool // draw each control's ref on it
	JPEG     bool
	MaxSize  int // scale down until neither side has more pixels than this
}

// Screenshot captures the viewport, the whole page or one element.
func (c Capturer) Screenshot(ctx context.Context, options ScreenshotOptions) ([]byte, error) {
	if options.FullPage && !options.Target.IsZero() {
		return nil, errors.New("a screenshot shows the whole page or one target, not both")
	}
	return c.runGated(ctx, func(ctx context.Context) ([]byte, error) {
		if options.FullPage {
			defer c.revert(ctx, injected.RestoreExpandedPage)
			if err := c.expandPage(ctx); err != nil {
				return nil, err
			}
		}
		params, viewport, err := c.computeClip(ctx, options)
		if err != nil {
			return nil, err
		}
		if options.Refs {
			defer c.revert(ctx, injected.RemoveBadges)
			if err := c.drawRefs(ctx); err != nil {
				return nil, err
			}
		}
		return c.maskSensitiveFields(ctx, func(masked bool) ([]byte, error) {
			return c.captureClip(ctx, params, viewport, masked || options.Refs || !options.Target.IsZero())
		})
	})
}

// captureClip first waits for cross-origin frames to repaint if glass has just modified or scrolled the page.
func (c Capturer) captureClip(ctx context.Context, params cdppage.CaptureScreenshotParams, viewport dom.Rect, modified bool) (_ []byte, err error) {
	beyondViewport := params.CaptureBeyondViewport != nil && *params.CaptureBeyondViewport
	var layout captureLayout
	if modified || beyondViewport {
		if layout, err = c.measureLayout(ctx, viewport); err != nil {
			return nil, err
		}
	}
	if err := layout.waitForPaint(ctx, layout.viewport); err != nil {
		return nil, err
	}
	captured, err := cdp.Call(ctx, c.Tab.Session(), cdppage.CaptureScreenshot, params)
	if err != nil || !beyondViewport {
		return captured.Data, err
	}
	return c.compositeFrames(ctx, layout, captured.Data, *params.Clip)
}

// computeClip returns the region and scale to capture, and the viewport's position on the page.
func (c Capturer) computeClip(ctx context.Context, options ScreenshotOptions) (params cdppage.CaptureScreenshotParams, viewport dom.Rect, err error) {
	var box dom.Rect
	if !options.Target.IsZero() {
		if box, err = c.measureTarget(ctx, options.Target); err != nil {
			return params, viewport, err
		}
	}
	metrics, err := cdp.Call(ctx, c.Tab.Session(), cdppage.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return params, viewport, err
	}
	visual := metrics.CSSVisualViewport
	viewport = dom.Rect{X: visual.PageX, Y: visual.PageY, Width: visual.ClientWidth, Height: visual.ClientHeight}
	switch {
	case options.FullPage:
		box = *metrics.CSSContentSize
		params.CaptureBeyondViewport = new(true)
	case options.Target.IsZero():
		box = viewport
	default:
		params.CaptureBeyondViewport = new(box.X < 0 || box.Y < 0 || box.X+box.Width > viewport.Width || box.Y+box.Height > viewport.Height)
		box.X, box.Y = box.X+viewport.X, box.Y+viewport.Y
	}
	width, height, scale := box.Width*c.DeviceScale, box.Height*c.DeviceScale, 1.0
	if limit := float64(options.MaxSize); limit > 0 && max(width, height) > limit {
		scale = limit / max(width, height)
	}
	if max(width, height)*scale > maxSideLength || width*height*scale*scale > maxPixelCount {
		err := fmt.Errorf("%.0f×%.0f pixels is too large for one screenshot (at most %d on a side, %d million in all); scale it down, or capture one target",
			width, height, maxSideLength, maxPixelCount/1_000_000)
		return params, viewport, remedy.Wrap(err, remedy.LimitExceeded, remedy.New(remedy.SetOption, "max_size"))
	}
	if scale < 1 || params.CaptureBeyondViewport != nil {
		params.Clip = &cdppage.Viewport{X: box.X, Y: box.Y, Width: box.Width, Height: box.Height, Scale: scale}
	}
	if options.JPEG {
		params.Format = cdppage.CaptureScreenshotFormatJpeg
	}
	return params, viewport, nil
}

// measureTarget scrolls a target into view, and returns its box in the tab's viewport.
func (c Capturer) measureTarget(ctx context.Context, target snapshot.Target) (box dom.Rect, err error) {
	e, err := c.Reader.FindBriefly(ctx, target)
	if err != nil {
		return box, err
	}
	err = e.Doc.WithElement(ctx, e.ID, func(object runtime.RemoteObjectID) error {
		e.Doc.Session().Send(ctx, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{ObjectID: object})
		model, err := cdp.Call(ctx, e.Doc.Session(), dom.GetBoxModel, dom.GetBoxModelParams{ObjectID: object})
		if err == nil {
			box = computeBounds(model.Model.Border)
		}
		return err
	})
	if cdpclient.IsProtocolError(err) || (err == nil && min(box.Width, box.Height) < 1) {
		return box, fmt.Errorf("%s is not visible, so there is nothing to take a screenshot of", e)
	}
	// Chrome measures from the outermost frame of the same process.
	for frame := e.Doc.Frame().Info(); err == nil && frame.Parent != nil; {
		parent := frame.Parent.Info()
		if parent.Session != frame.Session {
			var offset dom.Rect
			offset, err = measureFrame(ctx, parent.Session, frame.ID)
			box.X, box.Y = box.X+offset.X, box.Y+offset.Y
		}
		frame = parent
	}
	return box, err
}

// computeBounds returns the smallest rectangle of whole pixels that contains a quad.
func computeBounds(q dom.Quad) dom.Rect {
	x, y := math.Floor(min(q[0], q[2], q[4], q[6])), math.Floor(min(q[1], q[3], q[5], q[7]))
	return dom.Rect{X: x, Y: y, Width: math.Ceil(max(q[0], q[2], q[4], q[6])) - x, Height: math.Ceil(max(q[1], q[3], q[5], q[7])) - y}
}

// drawRefs has each document label its controls with their refs.
func (c Capturer) drawRefs(ctx context.Context) error {
	controls, err := c.Reader.ListControls(ctx)
	for doc, elements := range controls {
		var labels []injected.Badge
		for _, e := range elements {
			labels = append(labels, injected.Badge{ID: e.ID, Ref: e.Ref})
		}
		if _, err := doc.Call(ctx, injected.DrawBadges, labels); err != nil {
			return err
		}
	}
	return err
}
