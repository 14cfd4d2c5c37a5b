package crawl

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	queueName = "glass"

	// The requests of one site that are in jobs at once. The others wait in glass_pages.
	defaultQueuedPerSite     = 512
	rateLimitedQueuedPerSite = 4
	// A job carries many requests, because the cost of a job exceeds that of a small page.
	// With several workers, requests are split into enough jobs to occupy all of them.
	maxJobSize         = 256
	jobsPerSharedBatch = 64
)

// A queue delivers each job at least once. Jobs are added in a transaction, by driverTx.enqueue.
type queue interface {
	migrate(ctx context.Context) error
	// consume calls handle for up to maxJobs jobs at once, until stop is called.
	consume(ctx context.Context, workerID string, maxJobs int, handle jobHandler) (stop func(), err error)
}

// A jobHandler returns nil if the job is complete, and otherwise the delay before its redelivery.
type jobHandler func(visitJob) (retryDelay *time.Duration)

// A visitJob names rows of glass_pages to read, all of one site.
type visitJob struct {
	RunID   string  `json:"run"`
	PageIDs []int64 `json:"pages"`
}

func (visitJob) Kind() string { return "glass_visit" }

// InsertOpts keeps River from discarding a job. River counts killed workers; glass_pages counts failed requests.
func (visitJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueName, MaxAttempts: math.MaxInt16}
}

// A riverQueue is a queue on a River driver whose transaction type is Tx.
type riverQueue[Tx any] struct {
	driver     riverdriver.Driver[Tx]
	schema     string
	isPollOnly bool
	inserter   *river.Client[Tx]
}

func newRiverQueue[Tx any](driver riverdriver.Driver[Tx], schema string, isPollOnly bool) (riverQueue[Tx], error) {
	inserter, err := river.NewClient(driver, &river.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	return riverQueue[Tx]{driver, schema, isPollOnly, inserter}, err
}

func (q riverQueue[Tx]) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(q.driver, &rivermigrate.Config{Schema: q.schema, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func (q riverQueue[Tx]) consume(ctx context.Context, workerID string, maxJobs int, handle jobHandler) (stop func(), err error) {
	ctx = context.WithoutCancel(ctx)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[visitJob]) error {
		if retryDelay := handle(job.Args); retryDelay != nil {
			return river.JobSnooze(*retryDelay)
		}
		return nil
	}))
	client, err := river.NewClient(q.driver, &river.Config{
		ID: workerID, Schema: q.schema, Workers: workers, Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: maxJobs}},
		FetchCooldown: time.Millisecond, FetchPollInterval: 100 * time.Millisecond, PollOnly: q.isPollOnly,
		JobTimeout: -1, CompletedJobRetentionPeriod: time.Minute, ReindexerSchedule: river.NeverSchedule(),
		Logger: slog.New(slog.DiscardHandler),
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the queue: %w", err)
	}
	return func() {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		_ = client.Stop(ctx) // A job that is left running is requeued, as after a kill.
	}, nil
}
