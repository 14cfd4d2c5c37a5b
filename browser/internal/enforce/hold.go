package enforce

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// A Call is one invocation that can change a page. It owns the writes that it causes.
type Call struct {
	Key     string // equal for a repetition of the call
	IsInput bool   // false for a navigation or a script
	// IsRestartable is set if the call must be running when the response arrives, as for a download.
	// An approval then aborts the held request, and admits an equal one from a repetition of the call.
	IsRestartable bool

	writes []*gatedWrite // that were held, and whose outcome the caller has not requested; guarded by holdState.mu
}

type callKey struct{}

func getCall(ctx context.Context) *Call {
	call, _ := ctx.Value(callKey{}).(*Call)
	return call
}

// holdState tracks the writes of a browser that wait for an answer.
type holdState struct {
	mu               sync.Mutex
	writes           []*gatedWrite
	approved         *gatedWrite // for the repetition of a restartable call
	lastCalls        map[*page.Tab]*Call
	offeredOrigins   map[string]bool // whose background writes a prompt has shown
	offeredEndpoints map[string]bool
}

func newHoldState() *holdState {
	return &holdState{lastCalls: map[*page.Tab]*Call{}, offeredOrigins: map[string]bool{}, offeredEndpoints: map[string]bool{}}
}

func (s *holdState) add(w *gatedWrite) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writes = append(s.writes, w); w.call != nil {
		w.call.writes = append(w.call.writes, w)
	}
}

func (s *holdState) remove(w *gatedWrite) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes = slices.DeleteFunc(s.writes, func(other *gatedWrite) bool { return other == w })
}

func (s *holdState) list() []*gatedWrite {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// restartTimeout is how long the approval of a restartable call's write lasts.
const restartTimeout = 15 * time.Minute

func (s *holdState) clearApproval() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.approved = nil
}

// takeApproval reports, once, whether a write equal to w was approved for an earlier run of call.
func (s *holdState) takeApproval(call *Call, w *gatedWrite) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.approved
	if a == nil || call == nil || a.call.Key != call.Key || a.request.Method != w.request.Method || a.request.URL != w.request.URL ||
		a.request.Write.Digest != w.request.Write.Digest || w.request.Write.Incomplete {
		return false
	}
	s.approved = nil
	return true
}

// getPendingError returns the refusal of a held write until it is answered, and then nil.
func (w *gatedWrite) getPendingError() error {
	select {
	case <-w.held.Done():
		return nil
	default:
		return w.held.Err()
	}
}

var errAwaitsRestart = errors.New("it is approved, and is sent when the call is repeated")

// waitForAnswer returns nil once w is approved. It withdraws the question if the page abandons the request.
func (e *Enforcer) waitForAnswer(ctx context.Context, w *gatedWrite, paused page.HeldRequest) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		paused.WaitUntilAbandoned(ctx)
		w.held.Cancel("the page abandoned the request")
	}()
	<-w.held.Done()
	err := w.held.Err()
	if err == nil && w.call != nil && w.call.IsRestartable {
		e.holds.mu.Lock()
		e.holds.approved, err = w, errAwaitsRestart
		e.holds.mu.Unlock()
		time.AfterFunc(restartTimeout, e.holds.clearApproval)
	}
	if e.writeLog.set(w, err); err == nil {
		w.initiator.MarkReleased(w.networkID)
	}
	return err
}

// IsRepeatedCall reports whether key names the last call on tab, and that call returned with a write held.
func (e *Enforcer) IsRepeatedCall(tab *page.Tab, key string) bool {
	e.holds.mu.Lock()
	defer e.holds.mu.Unlock()
	last := e.holds.lastCalls[tab]
	return last != nil && last.Key == key && !last.IsRestartable && len(last.writes) > 0
}

// RunCall cancels the writes that earlier calls hold, and calls run. If call repeats
// the last one, it resumes that call instead, so that no input reaches the page twice.
func (e *Enforcer) RunCall(ctx context.Context, tab *page.Tab, call Call, run func(context.Context) error) error {
	if !e.gatesWrites || getCall(ctx) != nil {
		return run(ctx)
	}
	if e.IsRepeatedCall(tab, call.Key) {
		return e.resumeCall(ctx, tab)
	}
	ctx = context.WithValue(ctx, callKey{}, &call)
	e.beginCall(ctx, tab)
	if call.IsInput { // Any prompt then precedes the search for the target.
		if err := tab.MarkInput(ctx); err != nil {
			return err
		}
	}
	return run(ctx)
}

// beginCall makes the call in ctx, which may be nil, the last one on tab.
func (e *Enforcer) beginCall(ctx context.Context, tab *page.Tab) {
	call, openTabs := getCall(ctx), e.pages.Tabs()
	e.canPrompt.Store(e.config.Gate.CanPrompt(ctx))
	e.holds.mu.Lock()
	maps.DeleteFunc(e.holds.lastCalls, func(other *page.Tab, _ *Call) bool { return !slices.Contains(openTabs, other) })
	e.holds.lastCalls[tab] = call
	if a := e.holds.approved; a != nil && (call == nil || call.Key != a.call.Key) {
		e.holds.approved = nil
	}
	e.holds.mu.Unlock()
	for _, w := range e.holds.list() {
		isOwnedByEarlierCall := !w.request.Write.Background && (call == nil || w.call != call) && w.initiator.Operation.Tab() == tab
		blocksTab := w.isNavigation && w.initiator.Tab == tab && (call == nil || w.call != call)
		if (isOwnedByEarlierCall || blocksTab) && w.getPendingError() != nil {
			w.held.Cancel("other input to the tab canceled it")
			if e.writeLog.set(w, w.held.Err()); w.isNavigation {
				w.initiator.WaitForNavigationEnd(ctx)
			}
		}
	}
}

// resumeCall seeks an answer for each write that the last call holds, and waits for the effects of those that were sent.
func (e *Enforcer) resumeCall(ctx context.Context, tab *page.Tab) error {
	e.holds.mu.Lock()
	call := e.holds.lastCalls[tab]
	writes := slices.Clone(call.writes)
	e.holds.mu.Unlock()

	var firstErr error
	hasSent := false
	for _, w := range writes {
		err := w.held.Retry(ctx)
		if e.writeLog.set(w, err); firstErr == nil {
			firstErr = err
		}
		if hasSent = hasSent || err == nil; w.getPendingError() == nil {
			e.holds.mu.Lock()
			call.writes = slices.DeleteFunc(call.writes, func(other *gatedWrite) bool { return other == w })
			e.holds.mu.Unlock()
		}
	}
	if !hasSent || firstErr != nil {
		return firstErr
	}
	tab.Notify(page.NoticeInfo, "", "this call repeated one whose write was held, so it sent no input; check the page, and call once more to act again")
	return tab.ResumeActivity(context.WithValue(ctx, callKey{}, call), call.IsInput, func() {
		for _, w := range writes {
			w.initiator.MarkReleased(w.networkID)
		}
	})
}

// BeforeInput gates origins, cancels the writes that earlier calls hold, and closes each WebSocket that gets no approval.
func (e *Enforcer) BeforeInput(ctx context.Context, tab *page.Tab, origins []string) error {
	if e.origins.gate(origins...); e.gatesWrites {
		e.beginCall(ctx, tab)
	}
	defer tab.Operation(ctx).PauseTimeout()()
	sockets := e.requireOpenSockets(ctx)
	var unanswered []*gatedWrite
	for _, s := range sockets {
		if s.write.held != nil && s.write.getPendingError() != nil {
			unanswered = append(unanswered, s.write)
		}
	}
	e.offerBackgroundWrites(ctx, unanswered, false)
	return e.closeUnapprovedSockets(sockets)
}

// OnStall offers the held background writes while an operation waits in vain, since the page may depend on them.
func (e *Enforcer) OnStall(ctx context.Context, tab *page.Tab) {
	if writes := e.selectBackgroundWrites(ctx, true); len(writes) > 0 {
		defer tab.Operation(ctx).PauseTimeout()()
		e.offerBackgroundWrites(ctx, nil, true)
	}
}

// selectBackgroundWrites returns the held background writes, if one is worth a prompt. To bound the number of
// prompts, a beacon never is, an endpoint is only once, and unless isNeeded is set, an origin is only once.
func (e *Enforcer) selectBackgroundWrites(ctx context.Context, isNeeded bool) []*gatedWrite {
	writes := slices.DeleteFunc(e.holds.list(), func(w *gatedWrite) bool { return !w.request.Write.Background || w.getPendingError() == nil })
	if len(writes) == 0 || !e.config.Gate.CanPrompt(ctx) {
		return nil
	}
	e.holds.mu.Lock()
	defer e.holds.mu.Unlock()
	if slices.ContainsFunc(writes, func(w *gatedWrite) bool {
		return !w.isBeacon && !e.holds.offeredEndpoints[w.request.Write.Endpoint.String()] && (isNeeded || !e.holds.offeredOrigins[w.request.Origin])
	}) {
		return writes
	}
	return nil
}

// offerBackgroundWrites prompts once for required, together with the background writes that selectBackgroundWrites returns.
func (e *Enforcer) offerBackgroundWrites(ctx context.Context, required []*gatedWrite, isNeeded bool) {
	background := e.selectBackgroundWrites(ctx, isNeeded || len(required) > 0)
	var holds []*capability.HeldWrite
	e.holds.mu.Lock()
	for _, w := range background {
		e.holds.offeredOrigins[w.request.Origin], e.holds.offeredEndpoints[w.request.Write.Endpoint.String()] = true, true
	}
	e.holds.mu.Unlock()
	for _, w := range slices.Concat(background, required) {
		holds = append(holds, w.held)
	}
	e.config.Gate.AskHeld(ctx, holds)
}
