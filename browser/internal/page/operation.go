package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// DefaultTimeout is the limit of an operation unless another is set.
const DefaultTimeout = 30 * time.Second

var (
	// ErrTimeout is wrapped by the error of an operation that timed out.
	ErrTimeout = remedy.NewError(remedy.Timeout, "timed out")
	// ErrCrashed is the result of operations on a tab whose renderer has died.
	ErrCrashed = remedy.NewError(remedy.PageCrashed, "the page crashed; reload it, or navigate elsewhere")
)

// An Operation is one call on a tab. Its context is canceled, with the cause,
// when it times out, the page crashes or closes, or a dialog opens.
type Operation struct {
	manager *Manager
	tab     *Tab
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration

	// The Manager's lock guards the rest.
	pauseCount        int
	resumedAt         time.Time
	causesActivity    bool // requests and popups that start now are attributed to it
	isInput           bool // a confirm or prompt dialog stays open for the caller
	inputSent         bool // since the last retry
	inputDocument     *Document
	target            string // the last element that it has resolved
	dialogCount       int    // that glass has answered by itself
	popups            []*Tab
	pendingPopupCount int
	refusal           error // of a request that it caused
}

type operationKey struct{ tab *Tab }

type timeoutKey struct{}

// WithTimeout returns a context whose operations have another timeout than Config.Timeout.
func WithTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, timeout)
}

// Run calls work in a new operation on the tab, or in the one that ctx already has.
func (t *Tab) Run[T any](ctx context.Context, work func(context.Context) (T, error)) (result T, err error) {
	if t.Operation(ctx) != nil {
		return work(ctx)
	}
	m := t.manager
	if m.config.Attached { // The user's own Chrome can show the dashboard.
		pageOrigin, _ := t.Identity()
		if err := hostguard.CheckNotControlPage(pageOrigin); err != nil {
			return result, err
		}
	}
	ctx, closeScope := m.config.Gate.EnsureScope(ctx, capability.Call{Page: t.Identity})
	defer func() { closeScope(err) }()

	op := &Operation{manager: m, tab: t, timeout: m.config.Timeout}
	if timeout, ok := ctx.Value(timeoutKey{}).(time.Duration); ok {
		op.timeout = timeout
	}
	op.ctx, op.cancel = context.WithCancelCause(context.WithValue(ctx, operationKey{t}, op))
	op.timer = time.AfterFunc(op.timeout, func() { op.cancel(fmt.Errorf("%w after %s", ErrTimeout, op.timeout)) })
	m.update(func() {
		t.initialize()
		if err = t.checkUsable(); err == nil {
			t.operation = op
		}
	})
	if err == nil {
		result, err = work(op.ctx)
	}
	op.timer.Stop()
	m.update(func() {
		if t.operation == op {
			t.operation = nil
		}
	})
	if cause := context.Cause(op.ctx); err != nil && (errors.Is(cause, ErrTimeout) || ctx.Err() != nil) {
		err = t.abortPendingWork(err)
	}
	op.cancel(nil)
	return result, err
}

// Do is Run for work that has no result.
func (t *Tab) Do(ctx context.Context, work func(context.Context) error) error {
	_, err := t.Run(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return err
}

// Operation returns the tab's operation in ctx, or nil.
func (t *Tab) Operation(ctx context.Context) *Operation {
	op, _ := ctx.Value(operationKey{t}).(*Operation)
	return op
}

func (t *Tab) checkUsable() error {
	switch {
	case t.closed:
		return cdpclient.ErrDetached
	case t.rendererState == rendererCrashed:
		return ErrCrashed
	case t.dialog != nil:
		return t.dialog
	case t.getHeldError != nil:
		return t.getHeldError()
	}
	return nil
}

func (t *Tab) cancelOperation(cause error) {
	if t.operation != nil {
		t.operation.cancel(cause)
	}
}

// findCausingOperation returns the operation to which new activity in this tab, or one related by openers, is attributed.
func (t *Tab) findCausingOperation() *Operation {
	for _, tab := range t.manager.tabs {
		if tab.operation != nil && tab.operation.causesActivity && tab.rootOpener() == t.rootOpener() {
			return tab.operation
		}
	}
	return nil
}

// Require asks the gate for an effect in this tab. The timeout is paused while a person decides.
func (t *Tab) Require(ctx context.Context, request capability.Request) error {
	request.Tab = t.name
	if request.Origin == "" {
		request.Origin, _ = t.Identity()
	}
	if t.Gate().Verdict(request) != capability.Allow {
		defer t.Operation(ctx).PauseTimeout()()
	}
	return t.Gate().Require(ctx, request)
}

// Context returns the operation's context, which has its gate scope.
func (op *Operation) Context() context.Context { return op.ctx }

// Tab returns the tab of op, or nil if op is nil.
func (op *Operation) Tab() *Tab {
	if op == nil {
		return nil
	}
	return op.tab
}

// Timeout returns the operation's time limit.
func (op *Operation) Timeout() time.Duration { return op.timeout }

// PauseTimeout stops the timer of op, which may be nil. Resuming restarts it with the whole timeout.
func (op *Operation) PauseTimeout() (resume func()) {
	if op == nil {
		return func() {}
	}
	op.manager.update(func() { op.pauseCount++; op.timer.Stop() })
	return func() {
		op.manager.update(func() {
			if op.pauseCount--; op.pauseCount == 0 && op.ctx.Err() == nil {
				op.resumedAt = time.Now()
				op.timer.Reset(op.timeout)
			}
		})
	}
}

// Refuse makes err the operation's result, unless an earlier refusal already is.
func (op *Operation) Refuse(err error) {
	op.manager.update(func() { op.refusal = cmp.Or(op.refusal, err) })
}

// isRefusal reports whether err is a policy decision rather than a failure.
func isRefusal(err error) bool {
	return HasError[*capability.Refusal](err) || HasError[*hostguard.Block](err) || HasError[*robots.Refusal](err)
}
