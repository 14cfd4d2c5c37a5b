package capture

import (
	"cmp"
	"context"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/page"
)

// A Frame is one picture of a tab's viewport.
type Frame struct {
	JPEG []byte `json:"jpeg"`
	// Width and Height are the size of the viewport in CSS pixels.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Screencasts shares each tab's screencast among its viewers. A tab with no viewer has none. The zero value is ready.
type Screencasts struct {
	mu        sync.Mutex
	bySession map[cdpclient.Session]*screencast
}

type screencast struct {
	tab       *page.Tab
	viewers   map[chan Frame]bool
	lastFrame *Frame // for a new viewer, since Chrome sends a frame only when the page repaints
}

// Subscribe returns a channel that holds the newest unread frame of tab, until ctx ends.
func (s *Screencasts) Subscribe(ctx context.Context, tab *page.Tab) <-chan Frame {
	const maxSideLength, jpegQuality = 1600, 80
	s.mu.Lock()
	defer s.mu.Unlock()
	cast := s.bySession[tab.Session()]
	if cast == nil {
		if s.bySession == nil {
			s.bySession = map[cdpclient.Session]*screencast{}
		}
		cast = &screencast{tab: tab, viewers: map[chan Frame]bool{}}
		s.bySession[tab.Session()] = cast
		// Chrome delays the reply while a navigation is held, but not the frames.
		tab.Send(cdppage.StartScreencast, cdppage.StartScreencastParams{
			Format: cdppage.StartScreencastFormatJpeg, Quality: new(int64(jpegQuality)), MaxWidth: maxSideLength, MaxHeight: maxSideLength, SendLastFrame: new(true),
		})
	}
	frames := make(chan Frame, 1)
	if cast.viewers[frames] = true; cast.lastFrame != nil {
		frames <- *cast.lastFrame
	}
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(cast.viewers, frames); len(cast.viewers) == 0 {
			delete(s.bySession, tab.Session())
			tab.Send(cdppage.StopScreencast, cdp.Empty{})
		}
	})
	return frames
}

// HandleFrame handles Page.screencastFrame. It runs on the read loop, so it never blocks.
func (s *Screencasts) HandleFrame(session cdpclient.Session, e *cdppage.EventScreencastFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cast := s.bySession[session]
	if cast == nil || e.Metadata == nil {
		return
	}
	cast.tab.Send(cdppage.ScreencastFrameAck, cdppage.ScreencastFrameAckParams{SessionID: e.SessionID})
	scale := cmp.Or(e.Metadata.PageScaleFactor, 1)
	cast.lastFrame = &Frame{JPEG: e.Data, Width: e.Metadata.DeviceWidth / scale, Height: e.Metadata.DeviceHeight / scale}
	for frames := range cast.viewers {
		select {
		case <-frames: // The viewer is slower than the page.
		default:
		}
		frames <- *cast.lastFrame
	}
}
