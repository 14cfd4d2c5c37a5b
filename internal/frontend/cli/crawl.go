package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/job/crawl"
	"example.com/glass/internal/job/scrape"
)

type crawlInput struct {
	urlFlags
	specFlag
	scrape.ExtractionSpec
	crawl.ScopeConfig
	Depth    *int `json:"depth,omitempty" value:"N" help:"the most links away from a starting page (default 100)"`
	MaxPages *int `json:"max_pages,omitempty" value:"N" help:"the most pages to read (default 10000)"`
	stateFlag
	Fresh     bool `json:"fresh,omitempty" help:"discard the stored crawl, and start over"`
	Print     bool `json:"print,omitempty" help:"print the stored rows, and read no page"`
	Changes   bool `json:"changes,omitempty" help:"print only the rows that are new, changed or removed since the stored crawl"`
	QueueOnly bool `json:"queue_only,omitempty" help:"store the crawl for workers, and read no page"`
	workerFlags
	resultFlags
}

type stateFlag struct {
	State string `json:"state,omitempty" value:"FILE|URL" env:"GLASS_STATE" help:"where the queue and the rows are kept: a file, or postgres://…"`
}

func init() {
	register(command{
		name: "crawl", group: "jobs", summary: "Follow a site's links and extract rows; resumes where it stopped",
		example: "--policy polite crawl example.com --each .item --field name=.name --state shop.db",
	}, runCrawl)
}

func (in crawlInput) check() error {
	_, err := in.Query()
	switch {
	case in.Print && (in.Fresh || in.QueueOnly):
		err = errors.New("--print changes nothing, so it goes with neither --fresh nor --queue-only")
	case in.MaxPages != nil && *in.MaxPages < 1:
		err = errors.New("--max-pages takes a number above 0")
	case strings.Contains(in.State, "://") && !crawl.IsPostgres(in.State):
		err = errors.New("--state takes a file, or a URL that starts with postgres://")
	}
	return action.UsageError(cmp.Or(err, in.CheckForCrawl(), in.workerFlags.check(), checkNotNegative("depth", *cmp.Or(in.Depth, new(0))), checkNotNegative("max-failures", in.MaxFailures)))
}

func runCrawl(ctx context.Context, inv *invocation, in crawlInput) error {
	inv.redactDatabaseURL(in.State)
	if err := inv.applySpecFile(in.specFlag, &in.ExtractionSpec, &in.Assertions, &in.urlFlags); err != nil {
		return err
	}
	if err := in.check(); err != nil {
		return err
	}
	localRunner, err := inv.newLocalRunner(runnerMode{})
	if err != nil {
		return err
	}
	requested, list, err := inv.buildRequestedPlan(localRunner, in)
	if err != nil {
		return err
	}
	results, err := inv.openResults(localRunner, in.resultFlags, in.urlFlags, in.Before, in.State, in.SpecFile)
	if err != nil {
		return err
	}
	store, err := in.openStore(ctx, localRunner, requested)
	if err != nil {
		return err
	}
	defer store.Close()
	plan, mode, err := in.choosePlan(ctx, store, requested)
	if err != nil {
		return err
	}
	if results.checker, err = scrape.NewRowChecker(plan.Spec, in.Assertions); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results.changesOnly = in.Changes
	printer := newCrawlPrinter(ctx, store, results, list, in.listKeptColumns())
	if in.Print && in.Download == nil {
		return printer.printStored()
	}
	worker, done, err := inv.openWorker(localRunner, store, plan, in.workerFlags)
	if err != nil {
		return err
	}
	defer func() { cancel(); done() }()
	if results.setReader(worker.Reader, in.retries()); in.Print {
		if err := worker.MarkOriginsOpened(ctx); err != nil {
			return err
		}
		return printer.printStored()
	}
	if err := in.start(ctx, worker, mode); err != nil {
		return err
	}
	if in.QueueOnly {
		results.progress.Print("the crawl is stored; run `glass worker` on it, then `glass crawl --print` for its rows")
		return nil
	}
	switch mode {
	case startResume:
		results.progress.Print("resuming the stored crawl, whose rows come first; --fresh starts over")
	case startRecrawl:
		results.progress.Print("the stored crawl has ended, so it is crawled again; --print replays its rows instead")
	}
	return printer.finish(worker.Run(ctx, printer.update))
}

// buildRequestedPlan returns the plan that the flags describe, or nil if they only name a state.
func (inv *invocation) buildRequestedPlan(localRunner *action.Runner, in crawlInput) (*crawl.Plan, scrape.List, error) {
	describesPlan := in.State == "" || !reflect.ValueOf(in.ExtractionSpec).IsZero() || !reflect.ValueOf(in.ScopeConfig).IsZero()
	list, err := inv.readURLs(localRunner, in.urlFlags, describesPlan && in.Sitemap == nil)
	if err != nil || list.URLs == nil && !describesPlan {
		return nil, list, err
	}
	plan, err := crawl.NewPlan(list.URLs, in.ExtractionSpec, in.ScopeConfig, in.Depth == nil)
	plan.Policy = localRunner.Policy.Export()
	return &plan, list, action.UsageError(err)
}

func (in crawlInput) openStore(ctx context.Context, localRunner *action.Runner, requested *crawl.Plan) (*crawl.Store, error) {
	if in.State == "" {
		dir, err := statedir.MakeSubdir("crawls")
		if err != nil {
			return nil, err
		}
		return crawl.Open(ctx, filepath.Join(dir, requested.Name()+".db"))
	}
	if !crawl.IsPostgres(in.State) {
		path, err := localRunner.AllowPath(in.State)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(path); err != nil && (requested == nil || in.Print) {
			return nil, action.UsageError(fmt.Errorf("there is no crawl at %s; give a URL to start one", in.State))
		}
		return crawl.Open(ctx, path)
	}
	return crawl.Open(ctx, in.State)
}

// A startMode selects how a command treats the stored crawl.
type startMode int

const (
	startNew startMode = iota
	startResume
	startRecrawl
)

// choosePlan returns the plan to run, and how to start it.
func (in crawlInput) choosePlan(ctx context.Context, store *crawl.Store, requested *crawl.Plan) (crawl.Plan, startMode, error) {
	stored, err := store.LoadPlan(ctx)
	isEmpty := errors.Is(err, crawl.ErrNoCrawl)
	switch {
	case err != nil && !isEmpty:
		return stored, 0, err
	case requested == nil && in.Fresh:
		return stored, 0, action.UsageError(errors.New("--fresh needs the URLs and the flags of the new crawl"))
	case isEmpty && (requested == nil || in.Print):
		return stored, 0, action.UsageError(errors.New("no such crawl is stored; give a URL, without --print, to start one"))
	case isEmpty || in.Fresh:
		return *requested, startNew, nil
	case requested != nil && requested.Name() != stored.Name():
		return stored, 0, action.UsageError(fmt.Errorf("--state holds another crawl, of %s, with other URLs or flags. "+
			"Leave those out to resume it, pass --fresh to discard it, or name another --state", stored.Origins[0]))
	case in.Print:
		return stored, startResume, nil
	}
	status, err := store.LoadStatus(ctx)
	raisesLimit := in.Depth != nil && *in.Depth > status.Depth || in.MaxPages != nil && *in.MaxPages > status.MaxPages
	switch {
	// Without --state, only an interrupted crawl and --changes use the stored rows.
	case in.State == "" && (status.Queued == 0 && !in.Changes || string(stored.Policy) != string(requested.Policy)):
		return *requested, startNew, err
	case status.Queued > 0 || status.Waiting > 0 && raisesLimit:
		return stored, startResume, err
	}
	return stored, startRecrawl, err
}

// start prepares the store. Nothing is discarded until the selectors have been validated.
func (in crawlInput) start(ctx context.Context, worker *crawl.Worker, mode startMode) error {
	switch {
	case mode == startResume:
		return worker.Store.Resume(ctx, in.Depth, in.MaxPages)
	case mode == startRecrawl:
		return worker.Store.Recrawl(ctx, in.Depth, in.MaxPages)
	case !in.QueueOnly:
		if err := worker.Reader.CheckSelectors(ctx); err != nil {
			return err
		}
	}
	return worker.Store.Begin(ctx, worker.Plan, in.Depth, in.MaxPages)
}
