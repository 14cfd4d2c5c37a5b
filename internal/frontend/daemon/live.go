package daemon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/glass/browser"
	"example.com/glass/internal/action"
)

// frameInterval limits a screencast to about 15 frames a second.
const frameInterval = 65 * time.Millisecond

// A BrowserView is the live state of one of a process's browsers.
type BrowserView struct {
	ID string `json:"id"` // its key in Control.ListRunners
	action.LiveView
}

// A BrowserAddress names a browser of a session or server, and optionally one of its tabs.
type BrowserAddress struct {
	Process string `json:"process"`
	Browser string `json:"browser"`
	Tab     string `json:"tab,omitempty"`
}

// ListWithBrowsers is List with Status.Browsers set.
func ListWithBrowsers(ctx context.Context) ([]Status, error) {
	return listStatuses(ctx, request{Op: opStatus, WithBrowsers: true})
}

func (a BrowserAddress) sendRequest(ctx context.Context, r request) error {
	r.Address = &a
	_, err := Status{Name: a.Process}.sendRequest(ctx, r)
	return err
}

// TakeOver gives a person control of the browser.
func (a BrowserAddress) TakeOver(ctx context.Context) error {
	return a.sendRequest(ctx, request{Op: opTakeOver})
}

// HandBack returns control to the caller. With isDeclined, a waiting handoff fails.
func (a BrowserAddress) HandBack(ctx context.Context, isDeclined bool) error {
	return a.sendRequest(ctx, request{Op: opHandBack, IsDeclined: isDeclined})
}

// SendInput forwards a person's events to the tab.
func (a BrowserAddress) SendInput(ctx context.Context, events []browser.InputEvent) error {
	return a.sendRequest(ctx, request{Op: opInput, Events: events})
}

// StreamFrames passes each frame of the tab to onFrame, until ctx ends, the tab closes or onFrame fails.
func (a BrowserAddress) StreamFrames(ctx context.Context, onFrame func(browser.Frame) error) error {
	p, err := getBasePath(a.Process)
	if err != nil {
		return err
	}
	conn, err := p.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = (&clientConn{jsonConn: conn, name: a.Process, onFrame: onFrame}).roundTrip(ctx, request{Op: opScreencast, Address: &a}, nil)
	return err
}

func (s *Server) listBrowserViews(ctx context.Context) (views []BrowserView) {
	const titleTimeout = time.Second
	ctx, cancel := context.WithTimeout(ctx, titleTimeout)
	defer cancel()
	runners := s.control.ListRunners()
	for _, id := range slices.Sorted(maps.Keys(runners)) {
		views = append(views, BrowserView{id, runners[id].GetLiveView(ctx)})
	}
	return views
}

// handleBrowserRequest serves a request that has an Address.
func (s *Server) handleBrowserRequest(ctx context.Context, c *serverConn, r request) error {
	runner := s.control.ListRunners()[r.Address.Browser]
	if runner == nil {
		return errors.New("the session has ended")
	}
	switch r.Op {
	case opTakeOver:
		return runner.TakeOver(ctx)
	case opHandBack:
		runner.HandBack(ctx, r.IsDeclined)
		return nil
	case opInput:
		return runner.SendInput(ctx, r.Address.Tab, r.Events)
	case opScreencast:
		return sendFrames(ctx, c, runner, r.Address.Tab)
	}
	return fmt.Errorf("unknown request %q", r.Op)
}

func sendFrames(ctx context.Context, c *serverConn, runner *action.Runner, tabName string) error {
	tab, err := runner.FindVisibleTab(tabName)
	if err != nil {
		return err
	}
	for frame := range tab.Screencast(ctx) {
		if err := c.send(reply{Frame: &frame}); err != nil {
			return err
		}
		time.Sleep(frameInterval) // Only the newest frame of this interval is kept.
	}
	return nil
}
