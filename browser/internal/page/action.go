package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
)

// probeTimeout bounds a probe of a document that may run no timers.
const probeTimeout = 3 * time.Second

// RunAndWait calls start, then waits for the work that it causes, and names in
// notices what is left. A refusal of a request, navigation or popup is its result.
func (t *Tab) RunAndWait(ctx context.Context, start func(context.Context) error) error {
	m, op := t.manager, t.Operation(ctx)
	tracker := t.startTracking(op)
	m.update(func() {
		op.causesActivity, op.popups, op.pendingPopupCount, t.navigation.err = true, nil, 0, nil
		t.generation++
	})
	defer m.update(func() { op.causesActivity = false })
	err := start(ctx)
	if err == nil {
		err = tracker.waitAndReport(ctx)
	}
	for _, popup := range m.withLock(func() []*Tab { return op.popups }) {
		popup.waitForPopup(ctx, op, tracker)
	}
	return m.withLock(func() error { return cmp.Or(op.refusal, err, t.navigation.err) })
}

// WaitForEffects calls change, which is not the caller's input, and waits for
// the work that it causes. change reports whether it may have caused any.
func (t *Tab) WaitForEffects(ctx context.Context, change func(context.Context) (bool, error)) error {
	tracker := t.startTracking(t.Operation(ctx))
	if hasChanged, err := change(ctx); err != nil || !hasChanged {
		return err
	}
	t.manager.update(func() { t.navigation.err, t.generation = nil, t.generation+1 })
	return tracker.waitAndReport(ctx)
}

// startTracking returns a tracker of the work that starts from now on.
func (t *Tab) startTracking(op *Operation) *activityTracker {
	return t.manager.withLock(func() *activityTracker {
		return &activityTracker{tab: t, op: op, policy: actionPolicy, since: time.Now(), requestCount: t.network.requestCount, commitCount: t.navigation.commitCount}
	})
}

// waitAndReport waits for the documents of an action, and adds a notice for each unfinished or failed piece of work.
func (a *activityTracker) waitAndReport(ctx context.Context) error {
	t, m := a.tab, a.tab.manager
	if err := a.waitForIdle(ctx, a.probeDocuments); err != nil || m.withLock(func() bool { return t.closed || t.navigation.err != nil }) {
		return err
	}
	for _, work := range a.listUnfinishedWork() {
		t.Notify(NoticeInfo, work.url, work.description+"; `wait` for the outcome")
	}
	m.update(func() {
		if a.isAfterLoad() {
			t.reportLoadFailures()
		}
	})
	return nil
}

// waitForPopup waits for the first page of a tab that op opened, and reports the tab.
func (t *Tab) waitForPopup(ctx context.Context, op *Operation, opener *activityTracker) {
	ctx, cancel := context.WithTimeout(ctx, actionPolicy.timeout)
	defer cancel()
	t.manager.update(func() {
		if n := &t.navigation; n.commitCount == 0 && n.pendingURL == "" && n.err == nil && !n.stoppedLoading {
			n.requestedAt = time.Now()
		}
	})
	tracker := &activityTracker{tab: t, op: op, policy: actionPolicy, since: opener.since}
	_ = tracker.waitAndReport(ctx) // A slow popup does not fail the click.
	t.manager.update(func() {
		switch err := t.navigation.err; {
		case !isRefusal(err):
		case opener.isAfterLoad():
			// The caller asked for the page, not for a popup that it opens while it loads.
			t.Notify(NoticeBlocked, "", "a popup of the page was blocked: "+err.Error())
			return
		default:
			op.refusal = cmp.Or(op.refusal, err)
		}
		if !t.closed {
			t.Notify(NoticeTab, t.mainFrame.url, fmt.Sprintf("opened tab %s at %s; turn to it with `tabs focus %[1]s`", t.name, t.mainFrame.url))
		}
	})
}

// probeDocuments is the ProbeFunc of an action. It covers the main document and the one that received input.
func (a *activityTracker) probeDocuments(ctx context.Context, request injected.SettleRequest) (merged injected.Activity, _ error) {
	t, m := a.tab, a.tab.manager
	probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	go func() {
		// Chrome blocks a call until a navigation commits, and that may wait for an approval.
		if m.waitUntil(probeCtx, func() bool { return t.navigation.pendingURL != "" }) == nil {
			cancel()
		}
	}()
	for _, doc := range m.withLock(func() []*Document { return slices.Compact([]*Document{a.op.inputDocument, t.mainFrame.document}) }) {
		if doc == nil || doc.IsDestroyed() {
			continue
		}
		activity, err := doc.Call(probeCtx, injected.WaitUntilSettled, request)
		if err != nil && (ctx.Err() != nil || errors.Is(err, cdpclient.ErrClosed)) {
			return merged, err
		}
		doc.large.Store(activity.Large)
		merged.Timers = append(merged.Timers, activity.Timers...)
		merged.WorkerMessageAt = max(merged.WorkerMessageAt, activity.WorkerMessageAt)
		merged.UnansweredWorkerAt = max(merged.UnansweredWorkerAt, activity.UnansweredWorkerAt)
		merged.HasPendingScript = merged.HasPendingScript || activity.HasPendingScript
		merged.IsAnimating = merged.IsAnimating || activity.IsAnimating
		merged.Placeholder = cmp.Or(merged.Placeholder, activity.Placeholder)
	}
	return merged, nil
}

// isIdle reports whether the tab has no pending work, whatever caused it.
func (t *Tab) isIdle(ctx context.Context) bool {
	tracker := &activityTracker{tab: t, op: t.Operation(ctx), policy: scrapePolicy}
	var err error
	tracker.activity, err = tracker.probeDocuments(ctx, injected.SettleRequest{})
	_, hasTimer := tracker.findNextTimer(scrapePolicy.timerHorizon)
	return err == nil && !hasTimer && tracker.activity.Placeholder == "" && t.manager.withLock(func() bool {
		work := append(tracker.listNetworkWork(), tracker.listScriptWork()...)
		return t.navigation.pendingURL == "" && t.navigation.domContentLoaded && !findLatestTimeout(work).After(time.Now())
	})
}
