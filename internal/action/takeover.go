package action

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// preemptionDelay is how long a running call may continue once a person takes over.
const preemptionDelay = 2 * time.Second

var errPersonHasControl = remedy.NewError(remedy.PersonHasControl, "a person has taken over in `glass dashboard`; handoff waits until they hand back")

// A controlState decides whether the caller or a person has control of a runner's browser.
type controlState struct {
	transitionMu sync.Mutex // held by TakeOver and HandBack

	mu               sync.Mutex
	personHasControl bool
	takeover         *browser.Takeover // nil until the running call has yielded
	handoff          *Handoff
	runningCall      *runningCall
}

type runningCall struct {
	cancel  context.CancelCauseFunc
	yielded chan struct{} // closed when the call no longer uses the browser
}

// beginCall admits call, unless a person has control. Call finish when it has ended.
func (c *controlState) beginCall(ctx context.Context, call Call) (_ context.Context, finish func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.personHasControl && call.Action != "close" && (call.Action != "handoff" || call.URL != "") {
		return nil, nil, errPersonHasControl
	}
	ctx, cancel := context.WithCancelCause(ctx)
	running := &runningCall{cancel, make(chan struct{})}
	c.runningCall = running
	return ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.yieldLocked()
		cancel(nil)
	}, nil
}

func (c *controlState) yieldLocked() {
	if c.runningCall != nil {
		close(c.runningCall.yielded)
		c.runningCall = nil
	}
}

// takeCallerNotices is Notices, except while a person has control: their text may not be masked yet.
func (r *Runner) takeCallerNotices() []browser.Notice {
	if r.PersonHasControl() {
		return nil
	}
	return r.Notices()
}

// PersonHasControl reports whether a person has taken over.
func (r *Runner) PersonHasControl() bool {
	r.control.mu.Lock()
	defer r.control.mu.Unlock()
	return r.control.personHasControl
}

// TakeOver gives a person control of the browser. It cancels a call that does not end soon, and later calls fail until HandBack.
func (r *Runner) TakeOver(ctx context.Context) error {
	if r.OnPersonActivity == nil {
		return errors.New("a CDP client's browser cannot be taken over, since the client could read what you type")
	}
	r.OnPersonActivity()
	c := &r.control
	c.transitionMu.Lock()
	defer c.transitionMu.Unlock()
	if r.PersonHasControl() {
		return nil
	}
	c.mu.Lock()
	c.personHasControl = true
	running := c.runningCall
	c.mu.Unlock()
	if running != nil {
		timer := time.AfterFunc(preemptionDelay, func() { running.cancel(errPersonHasControl) })
		<-running.yielded
		timer.Stop()
	}
	b := r.RunningBrowser()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.personHasControl = b != nil; b == nil {
		return errors.New("the session has no browser to take over")
	}
	c.takeover = b.TakeOver()
	r.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPolicy, By: "person", Detail: "took over the browser"})
	return nil
}

// SendInput forwards a person's events to the tab named tabName.
func (r *Runner) SendInput(ctx context.Context, tabName string, events []browser.InputEvent) error {
	r.control.mu.Lock()
	takeover := r.control.takeover
	r.control.mu.Unlock()
	if takeover == nil {
		return errors.New("input requires control of the session; take over first")
	}
	r.OnPersonActivity()
	tab, err := r.FindVisibleTab(tabName)
	for _, event := range events {
		if err == nil {
			err = takeover.Send(ctx, tab, event)
		}
	}
	return err
}

// HandBack returns control to the caller, and ends a waiting handoff: with a failure if isDeclined.
func (r *Runner) HandBack(ctx context.Context, isDeclined bool) {
	c := &r.control
	c.transitionMu.Lock()
	defer c.transitionMu.Unlock()
	if c.takeover != nil { // Only a holder of transitionMu changes it.
		r.OnPersonActivity()
		c.takeover.End()
		r.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPolicy, By: "person", Detail: "handed the browser back"})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handoff != nil {
		c.handoff.isDeclined <- isDeclined
	} else if c.takeover != nil {
		r.addNotice(browser.NoticeInfo, "a person had control and has handed back; the page may have changed")
	}
	c.personHasControl, c.takeover, c.handoff = false, nil, nil
}
