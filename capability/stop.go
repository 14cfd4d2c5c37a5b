package capability

import (
	"context"

	"example.com/glass/internal/base/remedy"
)

var stopDecision = Decision{
	Verdict: Deny, Code: remedy.Stopped, Source: "panic stop",
	Reason: "`glass panic` has stopped everything; a person can run `glass resume`",
}

// Stop invalidates every token, pending question, held write and grace period, and cancels
// the running calls. Until [Gate.Resume], the gate denies everything.
func (g *Gate) Stop() {
	defer func() {
		for _, h := range g.held.list() {
			h.resolve(h.refuseAsStopped) // Config.Stopped may be the caller, so this must not call it.
		}
	}()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.approvals.clear()
	g.answers.clearApprovals()
	for s := range g.openScopes {
		s.abort(newRefusal(Request{Action: s.call.Action}, stopDecision, stopDecision.Reason))
	}
	g.setStoppedLocked(true)
}

// Resume ends a stop, and resets the counters of the limits.
func (g *Gate) Resume() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.limiter.reset()
	g.setStoppedLocked(false)
}

// OnStop calls listener at each stop and resume until ctx ends, and immediately
// if the gate is stopped. listener must not call the gate.
func (g *Gate) OnStop(ctx context.Context, listener func(isStopped bool)) {
	if g.hasNoPolicy() {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stopListeners[&listener] = struct{}{}; g.isStopped {
		listener(true)
	}
	context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.stopListeners, &listener)
	})
}

func (g *Gate) setStoppedLocked(isStopped bool) {
	g.isStopped = isStopped
	g.tokens.setDisabled(isStopped)
	for listener := range g.stopListeners {
		(*listener)(isStopped)
	}
}

func (g *Gate) checkStopped() bool {
	if g.config.Stopped != nil && g.config.Stopped() {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.isStopped
}
