package crawl

import (
	"context"
	"crypto/rand"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"example.com/glass/internal/job/scrape"
)

const (
	requeueInterval = time.Second
	// maxJobWait is the time for which a job may wait for its host while job slots are scarce.
	maxJobWait = 250 * time.Millisecond
)

// A Worker reads the pages of a store's crawl.
type Worker struct {
	Store  *Store
	Plan   Plan
	Reader *scrape.Reader
	// OnResult is called for each page that this worker has read, from any goroutine. It may be nil.
	OnResult func(Result)

	retries  int
	scope    *scope
	maxJobs  int
	jobCount atomic.Int64
}

// NewWorker returns a worker, and adapts the size of store's queue to reader's scheduler.
func NewWorker(store *Store, plan Plan, reader *scrape.Reader, retries int) (_ *Worker, err error) {
	limits := reader.Scheduler.Config()
	store.maxQueuedPerSite = max(defaultQueuedPerSite, 2*limits.ConcurrencyPerHost)
	if reader.Scheduler.IsRateLimited() {
		store.maxQueuedPerSite = rateLimitedQueuedPerSite
	}
	// A job that waits for its host holds no slot of the scheduler, so one process can take every job.
	// Where there are others, it takes only the jobs that it can run.
	w := &Worker{Store: store, Plan: plan, Reader: reader, retries: retries, maxJobs: river.QueueNumWorkersMax}
	if store.shared != nil {
		if w.maxJobs = limits.Concurrency + 1; plan.Scope.FollowHost == nil {
			w.maxJobs = min(w.maxJobs, limits.ConcurrencyPerHost*len(plan.Origins)+1)
		}
	}
	w.scope, err = newScope(plan)
	return w, err
}

// Run reads pages until the crawl has ended, and calls onStatus as [Store.Watch] does.
func (w *Worker) Run(ctx context.Context, onStatus func(Status) error) (status Status, err error) {
	store, workerID := w.Store, "glass-"+rand.Text()
	defer func() { err = store.wrapOutage(err) }()
	if err := w.MarkOriginsOpened(ctx); err != nil {
		return status, err
	}
	if store.shared != nil {
		unlock, err := store.shared.lock(ctx, workerID)
		if err != nil {
			return status, err
		}
		defer unlock()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop, err := store.queue.consume(ctx, workerID, w.maxJobs, func(job visitJob) *time.Duration {
		retryDelay, err := w.handleJob(ctx, job)
		if err != nil {
			cancel(err)
			return new(time.Duration(0)) // The worker failed, not the page.
		}
		return retryDelay
	})
	if err != nil {
		return status, err
	}
	var requeuedAt time.Time
	status, err = store.Watch(ctx, func(status Status) error {
		if store.shared != nil && time.Since(requeuedAt) > requeueInterval {
			requeuedAt = time.Now()
			if err := store.requeueAbandonedJobs(ctx); err != nil {
				return err
			}
		}
		return onStatus(status)
	})
	cancel(nil)
	stop()
	return status, err
}

// MarkOriginsOpened records that the caller named the origins of the crawl's seeds.
func (w *Worker) MarkOriginsOpened(ctx context.Context) error {
	for _, origin := range w.Plan.Origins {
		u, _ := url.Parse(origin) // newScope has parsed it.
		if err := w.Reader.MarkCallerOpened(ctx, u); err != nil {
			return err
		}
	}
	return nil
}

// An attemptResult is the result of one request of a job. retryDelay is nil unless the request is still queued.
type attemptResult struct {
	retryDelay *time.Duration
	err        error
}

// handleJob is a jobHandler that also returns the error that stops the worker.
func (w *Worker) handleJob(ctx context.Context, job visitJob) (retryDelay *time.Duration, _ error) {
	jobCount := w.jobCount.Add(1)
	defer w.jobCount.Add(-1)
	requests, err := w.Store.loadRequests(ctx, job)
	if err != nil {
		return nil, err
	}
	results := make(chan attemptResult, len(requests))
	for i, r := range requests {
		u, err := url.Parse(r.url)
		if err != nil {
			return nil, err
		}
		if r.previousKey == r.key && r.cache.matchesLastmod(r.lastmod, time.Now()) {
			results <- w.attempt(ctx, r, w.reusePrevious) // It sends no request, so it needs no slot.
			continue
		}
		if i == 0 && int(jobCount) > w.maxJobs/2 {
			if delay := w.Reader.Scheduler.GetDelay(u); delay > maxJobWait {
				return &delay, nil
			}
		}
		w.Reader.Scheduler.Submit(ctx, u, r.id, func() { results <- w.attempt(ctx, r, w.visit) })
	}
	for range requests {
		select {
		case result := <-results:
			if result.err != nil {
				return nil, result.err
			}
			if result.retryDelay != nil && (retryDelay == nil || *result.retryDelay > *retryDelay) {
				retryDelay = result.retryDelay
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return retryDelay, nil
}

// attempt commits before it returns its slot, so a kill repeats only the requests in progress.
func (w *Worker) attempt(ctx context.Context, r request, read func(context.Context, request) (visit, error)) attemptResult {
	v, err := read(ctx, r)
	if err != nil {
		return attemptResult{err: err}
	}
	if v.err != nil && r.retryCount < w.retries {
		if delay, isTransient := scrape.GetRetryDelay(v.err, r.retryCount+1); isTransient {
			return attemptResult{&delay, w.Store.countRetry(ctx, r)}
		}
	}
	if err = w.Store.saveVisit(ctx, r, v); err == nil && w.OnResult != nil {
		w.OnResult(v.Result)
	}
	return attemptResult{err: err}
}
