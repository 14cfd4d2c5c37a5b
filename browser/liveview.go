package browser

import (
	"context"
	"iter"
	"time"

	"example.com/glass/browser/internal/capture"
	"example.com/glass/browser/internal/input"
)

type (
	// A Frame is one picture of [Tab.Screencast].
	Frame = capture.Frame
	// A ClickRecord is the result of [Tab.LastClick].
	ClickRecord = input.ClickRecord
)

// Screencast yields a picture of the viewport, and another after each repaint, until ctx ends or the tab closes.
// It is for the operator: it needs no capability and masks nothing. It may run beside other calls on the tab.
func (t *Tab) Screencast(ctx context.Context) iter.Seq[Frame] {
	const closeCheckInterval = time.Second
	return func(yield func(Frame) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		frames := t.browser.screencasts.Subscribe(ctx, t.page)
		for tick := time.Tick(closeCheckInterval); !t.Closed(); {
			select {
			case frame := <-frames:
				if !yield(frame) {
					return
				}
			case <-tick:
			case <-ctx.Done():
				return
			case <-t.browser.Closed():
				return
			}
		}
	}
}

// LastClick returns the caller's last click, or nil if other input or a navigation has followed it.
func (t *Tab) LastClick() *ClickRecord { return t.input.LastClick() }

// LastInputTarget describes the last element that received input, such as `button "Save" [e3]`, or is "".
func (t *Tab) LastInputTarget() string { return t.page.LastInputTarget() }
