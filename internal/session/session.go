// Package session keeps one browser open between calls, for the CLI's daemon and the MCP server alike.
package session

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/glass/internal/action"
)

// DefaultIdleTimeout ends a session that its client has abandoned.
const DefaultIdleTimeout = 30 * time.Minute

// firstCallTimeout is the minimum time for a new session's first call to arrive.
const firstCallTimeout = 10 * time.Second

// A Session has one browser, one call queue and one idle timeout. It is safe for concurrent use.
type Session struct {
	Runner *action.Runner

	idleTimeout time.Duration
	ctx         context.Context // its cause is the reason that the session ended
	cancel      context.CancelCauseFunc
	done        chan struct{}

	mu        sync.Mutex
	last      *Slot // nil if the queue is empty
	idleTimer *time.Timer
}

// New starts a session that ends with ctx, or after idleTimeout without a call unless that is 0.
// When its last call has returned, it calls onEnd with the cause, and then closes runner.
func New(ctx context.Context, runner *action.Runner, idleTimeout time.Duration, onEnd func(cause error)) *Session {
	s := &Session{Runner: runner, idleTimeout: idleTimeout, done: make(chan struct{})}
	runner.OnPersonActivity = s.resetIdleTimer
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	if idleTimeout > 0 {
		s.idleTimer = time.AfterFunc(max(idleTimeout, firstCallTimeout), func() { s.End(fmt.Errorf("it was idle for %s", idleTimeout)) })
	}
	context.AfterFunc(s.ctx, func() {
		defer close(s.done)
		slot := s.Enqueue()
		<-slot.ready
		defer slot.release()
		onEnd(s.Err())
		runner.Close()
	})
	return s
}

// End cancels the running and queued calls with cause. It does not wait.
func (s *Session) End(cause error) { s.cancel(cause) }

// Err returns the cause of the session's end, or nil while it runs.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Done is closed when the session has ended and its browser has exited.
func (s *Session) Done() <-chan struct{} { return s.done }

func (s *Session) resetIdleTimer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resetIdleTimerLocked()
}

func (s *Session) resetIdleTimerLocked() {
	if s.last == nil && s.idleTimer != nil && s.Err() == nil {
		s.idleTimer.Reset(s.idleTimeout)
	}
}

// A Slot is a position in a session's call queue.
type Slot struct {
	session  *Session
	ready    <-chan struct{} // closed when the previous slot is released
	released chan struct{}
}

// Enqueue reserves the next position in the queue. The caller must call Run on it exactly once.
func (s *Session) Enqueue() *Slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := &Slot{session: s, released: make(chan struct{})}
	if s.last != nil {
		slot.ready = s.last.released
	} else {
		ready := make(chan struct{})
		close(ready)
		slot.ready = ready
	}
	if s.last = slot; s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	return slot
}

// Run waits for the earlier slots, and calls work with a context that also ends with the session.
// If ctx or the session ends first, it returns the cause and does not call work.
func (slot *Slot) Run[Result any](ctx context.Context, work func(context.Context) (Result, error)) (result Result, err error) {
	s := slot.session
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.ctx, func() { cancel(s.Err()) })()
	select {
	case <-slot.ready:
		defer slot.release()
	case <-ctx.Done():
		go slot.release()
	}
	if err := cmp.Or(s.Err(), context.Cause(ctx)); err != nil {
		return result, err
	}
	return work(ctx)
}

// IsLast reports whether no call is queued after slot.
func (slot *Slot) IsLast() bool {
	slot.session.mu.Lock()
	defer slot.session.mu.Unlock()
	return slot.session.last == slot
}

func (slot *Slot) release() {
	<-slot.ready
	s := slot.session
	s.mu.Lock()
	defer s.mu.Unlock()
	close(slot.released)
	if s.last == slot {
		s.last = nil
		s.resetIdleTimerLocked()
	}
}
