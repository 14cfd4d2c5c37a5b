package capture

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/browser/internal/injected"
)

// compositeFrames draws into a screenshot of clip the cross-origin frames that were off screen, which Chrome leaves blank.
func (c Capturer) compositeFrames(ctx context.Context, layout captureLayout, screenshot []byte, clip cdppage.Viewport) ([]byte, error) {
	region := toRectangle(dom.Rect{X: clip.X, Y: clip.Y, Width: clip.Width, Height: clip.Height})
	layout.frames = slices.DeleteFunc(slices.Clone(layout.frames), func(f crossOriginFrame) bool { return f.box.In(layout.viewport) || !f.box.Overlaps(region) })
	if len(layout.frames) == 0 {
		return screenshot, nil
	}
	decoded, format, err := image.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Rect, decoded, image.Point{}, draw.Src)
	toPixels := func(r image.Rectangle) image.Rectangle {
		scale := func(n int) int { return int(math.Round(float64(n) * clip.Scale * c.DeviceScale)) }
		r = r.Sub(region.Min)
		return image.Rect(scale(r.Min.X), scale(r.Min.Y), scale(r.Max.X), scale(r.Max.Y))
	}
	defer c.revert(ctx, injected.RestorePagePosition)
	for _, tile := range layout.listTiles(region) {
		tileImage, err := c.captureTile(ctx, layout, tile, clip.Scale)
		if err != nil {
			return nil, err
		}
		for _, f := range layout.frames {
			if overlap := f.box.Intersect(tile); !overlap.Empty() {
				draw.Draw(canvas, toPixels(overlap), tileImage, toPixels(overlap).Min.Sub(toPixels(tile).Min), draw.Src)
			}
		}
	}
	var encoded bytes.Buffer
	if format == "jpeg" {
		err = jpeg.Encode(&encoded, canvas, &jpeg.Options{Quality: 90})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas)
	}
	return encoded.Bytes(), err
}

// listTiles divides region into viewport-sized tiles, and returns those that overlap a frame.
func (l captureLayout) listTiles(region image.Rectangle) (tiles []image.Rectangle) {
	size := l.viewport.Size()
	for y := region.Min.Y; y < region.Max.Y && size.X*size.Y > 0; y += size.Y {
		for x := region.Min.X; x < region.Max.X; x += size.X {
			tile := image.Rect(x, y, x+size.X, y+size.Y)
			if slices.ContainsFunc(l.frames, func(f crossOriginFrame) bool { return f.box.Overlaps(tile) }) {
				tiles = append(tiles, tile)
			}
		}
	}
	return tiles
}

// captureTile translates the page so that tile is on screen, and captures it.
func (c Capturer) captureTile(ctx context.Context, layout captureLayout, tile image.Rectangle, scale float64) (image.Image, error) {
	doc, err := c.Tab.MainDocument(ctx)
	if err == nil {
		_, err = doc.Call(ctx, injected.TranslatePage, injected.Point{X: float64(tile.Min.X), Y: float64(tile.Min.Y)})
	}
	if err == nil {
		err = layout.waitForPaint(ctx, tile)
	}
	if err != nil {
		return nil, err
	}
	captured, err := cdp.Call(ctx, c.Tab.Session(), cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{
		Clip: &cdppage.Viewport{Width: float64(tile.Dx()), Height: float64(tile.Dy()), Scale: scale},
	})
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(captured.Data))
}
