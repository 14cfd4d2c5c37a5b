package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"time"

	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/job/crawl"
	"example.com/glass/internal/job/scrape"
)

type workerInput struct {
	stateFlag
	workerFlags
}

func init() {
	register(command{
		name: "worker", group: "jobs", summary: "Read pages for a crawl that is stored in PostgreSQL, until it ends",
		example: "worker --state postgres://glass@db.example.com/shop",
	}, runWorker)
}

func runWorker(ctx context.Context, inv *invocation, in workerInput) error {
	inv.redactDatabaseURL(in.State)
	if !crawl.IsPostgres(in.State) {
		return action.UsageError(errors.New("a worker needs --state postgres://…; to resume a crawl in a file, run `glass crawl --state FILE`"))
	}
	if err := in.check(); err != nil {
		return err
	}
	localRunner, err := inv.newLocalRunner(runnerMode{})
	if err != nil {
		return err
	}
	store, err := crawl.Open(ctx, in.State)
	if err != nil {
		return err
	}
	defer store.Close()
	progress := scrape.NewProgress(inv.stderr, false)
	plan, err := waitForPlan(ctx, store, progress)
	if err != nil {
		return err
	}
	worker, done, err := inv.openWorker(localRunner, store, plan, in.workerFlags)
	if err != nil {
		return err
	}
	defer done()
	// The rows and the exit code are `glass crawl`'s; a worker reports only the pages that it read.
	var mu sync.Mutex
	workerResults, _ := inv.openResults(worker.Reader.Runner, resultFlags{}, urlFlags{}) // Only a file can fail to open.
	workerResults.output.Writer, workerResults.progress = io.Discard, progress
	worker.OnResult = func(page crawl.Result) {
		mu.Lock()
		defer mu.Unlock()
		_ = workerResults.addStored(ctx, page, nil)
	}
	_, err = worker.Run(ctx, func(status crawl.Status) error {
		progress.PrintNotices(worker.Reader.Runner)
		progress.Set(status.Started-status.Queued, status.Started)
		return nil
	})
	mu.Lock()
	defer mu.Unlock()
	if progress.PrintSummary(workerResults.counts); err != nil {
		return worker.Reader.Runner.ClassifyError(err)
	}
	return nil
}

// waitForPlan lets workers be started before their crawl.
func waitForPlan(ctx context.Context, store *crawl.Store, progress *scrape.Progress) (crawl.Plan, error) {
	for first := true; ; first = false {
		plan, err := store.LoadPlan(ctx)
		if !errors.Is(err, crawl.ErrNoCrawl) {
			return plan, err
		}
		if first {
			progress.Print("waiting for `glass crawl` to store a crawl in this database")
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return plan, context.Cause(ctx)
		}
	}
}

// openWorker prepares this process to read a crawl's pages, under both the crawl's policy and its own.
func (inv *invocation) openWorker(localRunner *action.Runner, store *crawl.Store, plan crawl.Plan, f workerFlags) (_ *crawl.Worker, done func(), err error) {
	mode := runnerMode{policy: localRunner.Policy, dir: localRunner.Dir}
	if string(plan.Policy) != string(localRunner.Policy.Export()) {
		if mode.policy, err = localRunner.Policy.Intersect(plan.Policy); err != nil {
			return nil, nil, action.UsageError(fmt.Errorf("the crawl's stored policy: %w", err))
		}
	}
	if err := checkOrigins(mode.policy.Hosts, plan.Origins); err != nil {
		return nil, nil, err
	}
	reader, done, err := inv.openReader(mode, scrape.Config{Spec: plan.Spec, Links: true}, f, store.Pacer())
	if err != nil {
		return nil, nil, err
	}
	worker, err := crawl.NewWorker(store, plan, reader, f.retries())
	if err != nil {
		done()
		return nil, nil, err
	}
	return worker, done, nil
}

// checkOrigins rejects a worker whose policy allows none of a crawl's origins, and which would fail every page that it took.
func checkOrigins(rules hostguard.Rules, origins []string) error {
	guard, err := hostguard.New(hostguard.Config{Rules: rules})
	for i := 0; guard != nil && i < len(origins) && (i == 0 || err != nil); i++ {
		var u *url.URL
		if u, err = url.Parse(origins[i]); err == nil {
			err = guard.CheckPage(u)
		}
	}
	return err
}

// redactDatabaseURL keeps a database's password out of hints, which end up in CI logs.
func (inv *invocation) redactDatabaseURL(state string) {
	for i, arg := range inv.args {
		if strings.Contains(state, "://") {
			inv.args[i] = strings.ReplaceAll(arg, state, "postgres://…")
		}
	}
}
