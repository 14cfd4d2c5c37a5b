package page

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/injected"
)

// A long poll cannot be distinguished from a slow response, so each kind of work
// has a timeout, counted from its last event.
const (
	responseTimeout        = 2500 * time.Millisecond // a request or message with no response yet
	dataTimeout            = 10 * time.Second        // a scraped page's request to its own site
	bodyTimeout            = 500 * time.Millisecond  // a stalled body, an image, or the next message of a WebSocket
	greetingTimeout        = time.Second             // the first message of a WebSocket on which the page has sent none
	navigationStartTimeout = 500 * time.Millisecond  // a navigation or popup that the page requested
	contentTimeout         = 2 * time.Second         // a placeholder, or a missing match, that no other work explains
	pollingThreshold       = 3                       // completed requests for one URL
)

// pendingWork is one thing that a page has started and not finished.
type pendingWork struct {
	description string // for the result, if the wait ends first; "" if that is normal
	url         string
	timeoutAt   time.Time
}

// findLatestTimeout returns when the last of work stops being waited for.
func findLatestTimeout(work []pendingWork) (latest time.Time) {
	for _, w := range work {
		if w.timeoutAt.After(latest) {
			latest = w.timeoutAt
		}
	}
	return latest
}

// listNetworkWork lists the work that Chrome reports. It runs under the lock.
func (a *activityTracker) listNetworkWork() []pendingWork {
	t := a.tab
	work := []pendingWork{{timeoutAt: t.navigation.requestedAt.Add(navigationStartTimeout)}}
	if a.op.pendingPopupCount > 0 {
		work = append(work, pendingWork{timeoutAt: a.deadline.Add(navigationStartTimeout - a.policy.timeout)})
	}
	for _, r := range t.network.inFlight {
		timeout, description := bodyTimeout, ""
		switch {
		case r.sequence <= a.requestCount || r.isStream:
			continue
		case !r.affectsContent():
			if r.Type != string(network.ResourceTypeImage) || !a.isAfterLoad() || t.navigation.stoppedLoading {
				continue
			}
		case a.isPolling(r):
			continue
		case a.policy.readsData && t.isDataRequest(r):
			timeout, description = dataTimeout, "has not been answered in full"
		case r.Status == 0:
			timeout, description = responseTimeout, "has not been answered yet"
		}
		if description != "" {
			description = r.Method + " " + r.URL + " " + description
		}
		work = append(work, pendingWork{description, r.URL, r.lastEventAt.Add(timeout)})
	}
	for _, socket := range t.network.sockets {
		if socket.sentAt.After(a.since) {
			work = append(work, socket.describePendingWork(a.policy.readsData))
		}
	}
	return work
}

// isPolling reports whether the same GET has completed pollingThreshold times since the baseline.
func (a *activityTracker) isPolling(r *trackedRequest) bool {
	completedCount := 0
	for _, earlier := range a.tab.network.log.items {
		if earlier.sequence > a.requestCount && earlier.Done && earlier.URL == r.URL && earlier.Method == r.Method {
			completedCount++
		}
	}
	return r.Method == http.MethodGet && completedCount >= pollingThreshold
}

// listScriptWork lists the reported work that may have a timeout of the page's own, so no timer runs early before it ends.
func (a *activityTracker) listScriptWork() (work []pendingWork) {
	add := func(isPending bool, description string, timeoutAt time.Time) {
		if isPending {
			work = append(work, pendingWork{description: description, timeoutAt: timeoutAt})
		}
	}
	add(a.isCaused(a.activity.UnansweredWorkerAt), "a worker has not answered a message", time.UnixMilli(a.activity.UnansweredWorkerAt).Add(responseTimeout))
	add(a.hasBusyWorker && a.isCaused(a.activity.WorkerMessageAt), "a worker is busy", time.UnixMilli(a.activity.WorkerMessageAt).Add(a.policy.timeout))
	add(a.activity.HasPendingScript, "", a.lastProgressAt.Add(contentTimeout))
	add(a.activity.IsBusy, "a script keeps the page busy", a.deadline)
	add(a.activity.IsAnimating, "a script animation is running", time.Time{})
	return work
}

// listContentWork lists the signs that the document is incomplete.
func (a *activityTracker) listContentWork() (work []pendingWork) {
	timeoutAt := a.lastProgressAt.Add(contentTimeout)
	if a.activity.Placeholder != "" {
		work = append(work, pendingWork{description: "the page shows " + a.activity.Placeholder, timeoutAt: timeoutAt})
	}
	if a.activity.HasNoMatch && !a.activity.IsStatic {
		work = append(work, pendingWork{timeoutAt: timeoutAt})
	}
	return work
}

// findNextTimer returns the first due of the timers that were caused since the baseline with a delay of at most horizon.
func (a *activityTracker) findNextTimer(horizon time.Duration) (_ injected.Timer, found bool) {
	timers := slices.DeleteFunc(slices.Clone(a.activity.Timers), func(timer injected.Timer) bool {
		return !a.isCaused(timer.CausedAt) || timer.Delay > float64(horizon.Milliseconds())
	})
	if len(timers) == 0 {
		return injected.Timer{}, false
	}
	return slices.MinFunc(timers, func(x, y injected.Timer) int { return cmp.Compare(x.DueIn, y.DueIn) }), true
}

// getDueIn bounds the value, which the page can forge.
func getDueIn(timer injected.Timer) time.Duration {
	return time.Duration(min(max(timer.DueIn, 0), float64(scrapePolicy.timerHorizon.Milliseconds()))) * time.Millisecond
}

// isCaused reports whether an instant that the page reported is not before the baseline.
func (a *activityTracker) isCaused(unixMilli int64) bool {
	return unixMilli > 0 && unixMilli >= a.since.UnixMilli()
}

// listUnfinishedWork lists the work that a result must name.
func (a *activityTracker) listUnfinishedWork() []pendingWork {
	work := slices.Concat(a.tab.manager.withLock(a.listNetworkWork), a.listScriptWork(), a.listContentWork())
	if timer, found := a.findNextTimer(scrapePolicy.timerHorizon); found {
		work = append(work, pendingWork{description: fmt.Sprintf("a timer is due in %.1fs", getDueIn(timer).Seconds())})
	}
	return slices.DeleteFunc(work, func(w pendingWork) bool { return w.description == "" })
}
