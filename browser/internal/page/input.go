package page

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpinput "github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/browser/internal/cdpclient"
)

// InputState indicates whether a write from a tab may result from the caller's input.
type InputState int

// The input states.
const (
	NoInput InputState = iota
	HasInput
	leavingAfterInput  // the caller's navigation is in progress
	replacedAfterInput // that navigation has committed, and the old page may still send requests
)

func (s *InputState) transition(from, to InputState) {
	if *s == from {
		*s = to
	}
}

// inputRecord describes the latest input to a tab.
type inputRecord struct {
	operation   *Operation
	commitCount int
	target      string // the last element of this document that received input
}

// SetTarget records the element that op, which may be nil, has resolved. An approval shows it.
func (op *Operation) SetTarget(description string) {
	if op != nil {
		op.manager.update(func() { op.target = description })
	}
}

// MarkInput records that the caller is about to influence the page. After an error, no input may be sent.
func (t *Tab) MarkInput(ctx context.Context) error {
	m := t.manager
	var origins []string
	m.update(func() {
		t.markInput()
		if t.lastInput.commitCount != t.navigation.commitCount {
			t.lastInput = inputRecord{commitCount: t.navigation.commitCount}
		}
		if t.lastInput.operation = t.Operation(ctx); t.lastInput.operation != nil {
			t.lastInput.target = cmp.Or(t.lastInput.operation.target, t.lastInput.target)
		}
		for _, f := range m.frames {
			if f.tab == t && f.origin() != "null" {
				origins = append(origins, f.origin())
			}
		}
	})
	if m.config.BeforeInput == nil {
		return nil
	}
	return m.config.BeforeInput(ctx, t, origins)
}

// markInput also marks the other tabs where writes are gated, since a page can
// have any of them write for it through a channel, storage or a cookie.
func (t *Tab) markInput() {
	m := t.manager
	for _, tab := range m.tabs {
		if tab.rootOpener() == t.rootOpener() || m.config.GatesWrites && !tab.isUserOwned() {
			tab.inputState = HasInput
		}
	}
	if m.inputCount++; m.inputCount == 1 {
		m.config.Observer.OnFirstInput()
	}
}

// RunInput calls send, which sends input to doc (nil for the main document), and
// waits for the activity that it causes. If a dialog stays open or the tab
// closes, it returns nil at once, and ctx is canceled.
func (t *Tab) RunInput(ctx context.Context, doc *Document, send func(context.Context) error) error {
	return t.Do(ctx, func(ctx context.Context) error {
		op := t.Operation(ctx)
		if err := t.MarkInput(ctx); err != nil {
			return err
		}
		t.manager.update(func() {
			op.isInput, op.inputSent, op.inputDocument, t.fileChooser = true, true, doc, nil
		})
		err := t.RunAndWait(ctx, send)
		t.manager.update(func() {
			op.inputDocument = nil
			if HasError[*Dialog](err) {
				err = nil
			}
			if t.fileChooser != nil && ctx.Value(expectsFileChooserKey{}) == nil {
				t.Notify(NoticeInfo, "", "the page asked for a file; `upload` with the same target gives it one")
			}
			if t.closed && !isRefusal(err) {
				t.Notify(NoticeTab, "", fmt.Sprintf("tab %s closed itself", t.name))
				err = nil
			}
		})
		return err
	})
}

// A FileChooser is a file input that has asked for files.
type FileChooser struct {
	Document *Document // nil if it has been replaced
	Node     cdp.BackendNodeID
	Multiple bool
}

type expectsFileChooserKey struct{}

func (t *Tab) onFileChooser(_ cdpclient.Session, e *cdppage.EventFileChooserOpened) {
	t.fileChooser = &FileChooser{t.ensureFrame(e.FrameID).document, e.BackendNodeID, e.Mode == cdppage.FileChooserOpenedModeSelectMultiple}
}

// CaptureFileChooser runs trigger, and returns the file chooser that doc opens within timeout, or nil.
func (t *Tab) CaptureFileChooser(ctx context.Context, doc *Document, timeout time.Duration, trigger func(context.Context) error) (chooser *FileChooser, err error) {
	m := t.manager
	if m.config.Interactive { // At other times the chooser is for the person.
		doc.session.Send(ctx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
		defer doc.session.Send(m.lifetimeCtx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{})
	}
	if err := trigger(context.WithValue(ctx, expectsFileChooserKey{}, true)); err != nil {
		return nil, err
	}
	waitCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_ = m.waitUntil(waitCtx, func() bool { // A timeout leaves chooser nil.
		chooser, t.fileChooser = t.fileChooser, nil
		return chooser != nil
	})
	return chooser, context.Cause(ctx)
}

func (t *Tab) onDragIntercepted(_ cdpclient.Session, e *cdpinput.EventDragIntercepted) {
	t.dragData = e.Data
}

// InterceptDrags has Chrome report an HTML drag to WaitForDragData instead of running it.
func (t *Tab) InterceptDrags() (stop func()) {
	t.manager.update(func() { t.dragData = nil })
	t.Send(cdpinput.SetInterceptDrags, cdpinput.SetInterceptDragsParams{Enabled: true})
	return func() { t.Send(cdpinput.SetInterceptDrags, cdpinput.SetInterceptDragsParams{}) }
}

// WaitForDragData returns the data of the intercepted drag.
func (t *Tab) WaitForDragData(ctx context.Context) (data *cdpinput.DragData, err error) {
	err = t.manager.waitUntil(ctx, func() bool {
		data, t.dragData = t.dragData, nil
		return data != nil
	})
	return data, err
}
