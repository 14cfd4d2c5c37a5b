package page

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/network"
)

// networkEventTimeout bounds the wait for the Network domain to report a request that Fetch has paused.
const networkEventTimeout = 500 * time.Millisecond

// A HeldRequest is a paused request that waits for an approval.
type HeldRequest struct {
	initiator Initiator
	tracked   *trackedRequest // nil if Chrome has not reported it
}

// MarkHeld excludes a paused request from the activity that operations wait for, until MarkReleased.
func (i Initiator) MarkHeld(ctx context.Context, id network.RequestID, requestURL string) HeldRequest {
	held := HeldRequest{initiator: i}
	if i.Tab == nil || id == "" {
		return held
	}
	ctx, cancel := context.WithTimeout(ctx, networkEventTimeout)
	defer cancel()
	_ = i.manager.waitUntil(ctx, func() bool { // An unreported request is not waited for anyway.
		if r := i.Tab.network.inFlight[id]; r != nil && r.URL == requestURL {
			held.tracked, r.isStream = r, true
		}
		return held.tracked != nil
	})
	return held
}

// WaitUntilAbandoned blocks until the page has aborted the request or is unloaded, or ctx ends.
func (h HeldRequest) WaitUntilAbandoned(ctx context.Context) {
	_ = h.initiator.manager.waitUntil(ctx, func() bool { return h.tracked != nil && h.tracked.Done || h.initiator.isUnloaded() })
}

// MarkReleased makes a held request that has no response yet count as just sent.
func (i Initiator) MarkReleased(id network.RequestID) {
	i.manager.update(func() {
		if i.Tab == nil {
			return
		}
		if r := i.Tab.network.inFlight[id]; r != nil && r.Status == 0 {
			i.Tab.network.requestCount++
			r.isStream, r.sequence, r.lastEventAt = false, i.Tab.network.requestCount, time.Now()
		}
	})
}

// RefuseHeld is Refuse for a write that stays held. It cancels an operation that does not end by
// itself, because the page waits for the response in a synchronous request or an evaluated script.
func (op *Operation) RefuseHeld(err error) {
	const gracePeriod = 3 * time.Second
	op.Refuse(err)
	time.AfterFunc(gracePeriod, func() {
		if op.manager.withLock(func() bool { return op.pauseCount == 0 }) {
			op.cancel(err)
		}
	})
}

// BlockTab fails op, which may be nil, and every operation on the tab for as long as getError returns an
// error. Chrome answers no command for a page whose navigation is paused, so they would only time out.
func (i Initiator) BlockTab(op *Operation, getError func() error) {
	i.manager.update(func() {
		i.Tab.getHeldError = getError
		if err := getError(); err != nil {
			if i.Tab.cancelOperation(err); op != nil {
				op.cancel(err)
			}
		}
	})
}

// WaitForNavigationEnd waits until Chrome has reported the end of a navigation that glass has aborted.
func (i Initiator) WaitForNavigationEnd(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_ = i.manager.waitUntil(ctx, func() bool { return i.Tab.closed || i.Tab.navigation.pendingURL == "" }) // The next operation reports any failure.
}

// ResumeActivity calls release, and waits for the activity that follows as if the caller had just acted.
func (t *Tab) ResumeActivity(ctx context.Context, isInput bool, release func()) error {
	start := func(context.Context) error {
		release()
		return nil
	}
	if isInput {
		return t.RunInput(ctx, nil, start)
	}
	return t.Do(ctx, func(ctx context.Context) error { return t.RunAndWait(ctx, start) })
}
