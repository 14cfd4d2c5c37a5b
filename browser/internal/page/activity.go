package page

import (
	"context"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
)

// An idlePolicy specifies which work an activityTracker waits for.
type idlePolicy struct {
	timerHorizon time.Duration // the longest delay of a timer
	timeout      time.Duration // of all waiting after the document is parsed
	// readsData also waits for slow responses from the page's site, and for lazy content.
	readsData       bool
	runsTimersEarly bool
}

var (
	actionPolicy = idlePolicy{timerHorizon: time.Second, timeout: 5 * time.Second}
	scrapePolicy = idlePolicy{timerHorizon: 5 * time.Second, timeout: dataTimeout, readsData: true}
)

const (
	// The bounds of the interval between probes, for work whose end has no event.
	minProbeInterval = 10 * time.Millisecond
	maxProbeInterval = 100 * time.Millisecond
	workerTimeout    = 100 * time.Millisecond // after which a worker counts as busy
)

// A ProbeFunc waits until a document is stable, and returns its pending work.
type ProbeFunc func(context.Context, injected.SettleRequest) (injected.Activity, error)

// An activityTracker waits for the work that a tab has started since a baseline.
// Chrome's events report requests and WebSockets, and a probe of the page reports the rest.
type activityTracker struct {
	tab    *Tab
	op     *Operation
	policy idlePolicy
	// The baseline. The zero values include all work.
	since                     time.Time
	requestCount, commitCount int

	deadline       time.Time
	lastProgressAt time.Time         // when the page last received a response or ran a timer
	activity       injected.Activity // from the last probe
	hasBusyWorker  bool
	workerRunCount int64
	skippedTime    time.Duration // by the timers that ran early
	hasRevealed    bool
}

func (a *activityTracker) isAfterLoad() bool { return a.tab.navigation.commitCount != a.commitCount }

// waitForIdle returns when nothing is pending, or at the deadline. Unless the
// navigation has failed, its last step is a call to probe.
func (a *activityTracker) waitForIdle(ctx context.Context, probe ProbeFunc) error {
	t, m := a.tab, a.tab.manager
	var request injected.SettleRequest
	for interval, probedCount := minProbeInterval, -1; ; {
		activityCount, isAborted, err := a.waitForNetwork(ctx)
		if err != nil || isAborted {
			return err
		}
		if activityCount != probedCount {
			a.lastProgressAt, interval, probedCount = time.Now(), minProbeInterval, activityCount
		}
		request.Since, request.AfterLoad = max(a.since.UnixMilli(), 0), m.withLock(a.isAfterLoad)
		a.activity, err = probe(ctx, request)
		request = injected.SettleRequest{}
		if errors.Is(err, ErrContextDestroyed) && ctx.Err() == nil {
			continue
		} else if err != nil {
			return err
		}
		workerHasRun := a.probeWorkers()
		m.mu.Lock()
		isNavigating, changed := t.navigation.pendingURL != "", m.subscribeToChange()
		isStale := workerHasRun || t.network.activityCount != activityCount || findLatestTimeout(a.listNetworkWork()).After(time.Now())
		m.mu.Unlock()

		delay := interval
		switch timer, hasTimer := a.findNextTimer(a.policy.timerHorizon); {
		case isNavigating:
			continue
		case time.Now().After(a.deadline), a.skippedTime > a.policy.timeout:
			return nil
		case isStale:
			continue
		case findLatestTimeout(a.listScriptWork()).After(time.Now()):
		case hasTimer && a.policy.runsTimersEarly && !timer.NeedsRealTime:
			request.TimerID, request.RunCount = timer.ID, a.activity.RunCount
			a.skippedTime, a.lastProgressAt = a.skippedTime+getDueIn(timer), time.Now()
			continue
		case hasTimer:
			delay, a.lastProgressAt = min(getDueIn(timer), maxProbeInterval), time.Now() // The page may clear it sooner.
		case a.activity.HasLazyContent && !a.hasRevealed:
			// Only once: each scroll of an endless list would bring more.
			request.RevealsLazyContent, a.hasRevealed, probedCount = true, true, -1
			continue
		case !findLatestTimeout(a.listContentWork()).After(time.Now()):
			return nil
		}
		interval = min(2*interval, maxProbeInterval)
		if err := m.waitForChange(ctx, changed, time.After(delay)); err != nil {
			return err
		}
	}
}

// waitForNetwork waits until the document is parsed, and its requests and messages have been answered or have timed out.
func (a *activityTracker) waitForNetwork(ctx context.Context) (activityCount int, isAborted bool, _ error) {
	t, m := a.tab, a.tab.manager
	for {
		if err := a.waitForDocument(ctx); err != nil {
			return 0, false, err
		}
		m.mu.Lock()
		if a.deadline.IsZero() || a.op.resumedAt.Add(a.policy.timeout).After(a.deadline) {
			a.deadline = time.Now().Add(a.policy.timeout)
		}
		remaining := min(time.Until(findLatestTimeout(a.listNetworkWork())), time.Until(a.deadline))
		activityCount, isAborted = t.network.activityCount, t.closed || t.navigation.err != nil
		changed := m.subscribeToChange()
		m.mu.Unlock()
		if isAborted || remaining <= 0 {
			return activityCount, isAborted, nil
		}
		if err := m.waitForChange(ctx, changed, time.After(remaining)); err != nil {
			return 0, false, err
		}
	}
}

// waitForDocument is limited only by the operation's timeout.
func (a *activityTracker) waitForDocument(ctx context.Context) error {
	t := a.tab
	if a.policy.readsData {
		return t.waitForParsedDocument(ctx)
	}
	return a.addPendingURLs(t.manager.waitUntil(ctx, func() bool {
		return t.closed || a.op.pauseCount == 0 && t.navigation.pendingURL == "" && (t.navigation.domContentLoaded || !a.isAfterLoad())
	}))
}

// probeWorkers waits until the workers have processed their queued tasks, and adds their
// timers to the activity. It reports whether one has run a task since the last call.
func (a *activityTracker) probeWorkers() (hasRun bool) {
	m := a.tab.manager
	var runCount int64
	a.hasBusyWorker = false
	for _, worker := range m.withLock(a.tab.listWorkers) {
		ctx, cancel := context.WithTimeout(m.lifetimeCtx, workerTimeout)
		var reply runtime.EvaluateResult
		err := worker.Call(ctx, runtime.CommandEvaluate, capability.ScriptLoad{Script: injected.QueryWorkerScript()}, &reply)
		a.hasBusyWorker = a.hasBusyWorker || ctx.Err() != nil
		cancel()
		var activity injected.Activity
		if err != nil || jsonv2.Unmarshal([]byte(formatObject(reply.Result)), &activity) != nil {
			continue
		}
		runCount += activity.RunCount
		for _, timer := range activity.Timers {
			timer.NeedsRealTime = true
			a.activity.Timers = append(a.activity.Timers, timer)
		}
	}
	hasRun, a.workerRunCount = runCount != a.workerRunCount, runCount
	return hasRun && a.isCaused(a.activity.WorkerMessageAt)
}

// listWorkers includes shared and service workers, which have no tab, if a write from one would need an approval.
func (t *Tab) listWorkers() (sessions []cdpclient.Session) {
	m := t.manager
	for session := range m.workers {
		if owner := m.sessions[session]; owner == t || owner == nil && m.config.GatesWrites && t.inputState == HasInput {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// addPendingURLs names up to three unfinished requests in a timeout error.
func (a *activityTracker) addPendingURLs(err error) error {
	if !errors.Is(err, ErrTimeout) {
		return err
	}
	var pendingURLs []string
	for _, r := range a.tab.Requests() {
		if !r.Done && len(pendingURLs) < 3 {
			pendingURLs = append(pendingURLs, r.URL)
		}
	}
	if pendingURLs == nil || a.tab.manager.withLock(func() bool { return a.tab.navigation.pendingURL != "" }) {
		return err
	}
	return fmt.Errorf("%w: the page is still loading %s", err, strings.Join(pendingURLs, ", "))
}
