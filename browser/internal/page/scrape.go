package page

import (
	"cmp"
	"context"

	"example.com/glass/browser/internal/injected"
)

// A ScrapeState describes a page at the end of WaitForData.
type ScrapeState struct {
	injected.Activity
	// Unfinished describes the work that outlasted the wait.
	Unfinished []string
	// FailedRequests are the document's requests for data that did not succeed, oldest first.
	FailedRequests []*DataRequestError
}

// WaitForData waits for all pending work of the current document. Its last step is a
// call to probe, so what that call read is final. Call it in an operation.
// If runsTimersEarly is set, the page's next timer runs as soon as nothing else is pending.
func (t *Tab) WaitForData(ctx context.Context, runsTimersEarly bool, probe ProbeFunc) (state ScrapeState, _ error) {
	m := t.manager
	tracker := &activityTracker{tab: t, op: t.Operation(ctx), policy: scrapePolicy}
	tracker.policy.runsTimersEarly, tracker.policy.timeout = runsTimersEarly, min(scrapePolicy.timeout, tracker.op.timeout/2)
	m.update(func() {
		tracker.commitCount = t.navigation.commitCount
		if r := t.navigation.documentRequest; r != nil {
			tracker.requestCount = r.sequence // The same request from earlier documents is not polling.
		}
	})
	if err := tracker.waitForIdle(ctx, probe); err != nil {
		return state, err
	}
	for _, work := range tracker.listUnfinishedWork() {
		state.Unfinished = append(state.Unfinished, work.description)
	}
	state.Activity, state.FailedRequests = tracker.activity, m.withLock(t.listFailedDataRequests)
	return state, m.withLock(func() error { return cmp.Or(t.navigation.err, t.checkUsable()) })
}
