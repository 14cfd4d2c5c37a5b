package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/term"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/textfile"
	"example.com/glass/internal/job/scrape"
	"example.com/glass/internal/job/script"
	"example.com/glass/robots"
)

const (
	defaultConcurrency = 4
	// Without rendering, a page in progress costs a connection instead of a tab.
	defaultUnrenderedConcurrency = 64
	maxConcurrency               = 64
	maxUnrenderedConcurrency     = 1000
)

// urlFlags list the seed URLs of a scrape or a crawl.
type urlFlags struct {
	Arguments []string `json:"url,omitempty" arg:"optional" value:"URL" help:"a page to read"`
	URLs      string   `json:"urls,omitempty" value:"FILE" help:"a list of URLs, one to a line, or a column of a CSV or of JSON Lines; - is stdin"`
	Column    string   `json:"column,omitempty" value:"NAME" help:"the column of the list that holds the URLs"`
	Keep      []string `json:"keep,omitempty" value:"COLUMN" help:"add this column of the list, or requested_url, to every row"`
}

// workerFlags configure how this process reads pages.
type workerFlags struct {
	Concurrency        *int             `json:"concurrency,omitempty" value:"N" help:"pages read at once (default 4, or 64 with --no-render)"`
	ConcurrencyPerHost *int             `json:"concurrency_per_host,omitempty" value:"N" help:"pages of one host read at once (default --concurrency if it is set, or 4)"`
	Delay              cmdline.Duration `json:"delay,omitempty" value:"DURATION" help:"the minimum time between a response from a host and the next request to it"`
	Retries            *int             `json:"retries,omitempty" value:"N" help:"retries after a transient failure (default 2)"`
	Before             string           `json:"before,omitempty" value:"SCRIPT" help:"run this glass script first, such as a login"`
	Var                []string         `json:"var,omitempty" value:"NAME=VALUE" help:"the value of ${NAME} in that script"`
}

func (f workerFlags) retries() int { return *cmp.Or(f.Retries, new(2)) }

func (f workerFlags) check() error {
	for flag, value := range map[string]*int{"--concurrency": f.Concurrency, "--concurrency-per-host": f.ConcurrencyPerHost} {
		if value != nil && (*value < 1 || *value > maxUnrenderedConcurrency) {
			return action.UsageError(fmt.Errorf("%s takes a number from 1 to %d, or to %d with --no-render", flag, maxConcurrency, maxUnrenderedConcurrency))
		}
	}
	if time.Duration(f.Delay) > robots.MaxDelay {
		return action.UsageError(fmt.Errorf("--delay takes at most %v", robots.MaxDelay))
	}
	return checkNotNegative("retries", f.retries())
}

// buildSchedulerConfig applies the defaults, which depend on whether spec renders pages.
func (f workerFlags) buildSchedulerConfig(spec scrape.ExtractionSpec, isPolite bool) (scrape.SchedulerConfig, error) {
	perHost := *cmp.Or(f.ConcurrencyPerHost, f.Concurrency, new(defaultConcurrency))
	total, limit := min(max(perHost, defaultConcurrency), maxConcurrency), maxConcurrency
	if spec.NoRender {
		total, limit = max(perHost, defaultUnrenderedConcurrency), maxUnrenderedConcurrency
	}
	if total = *cmp.Or(f.Concurrency, &total); total > limit {
		return scrape.SchedulerConfig{}, action.UsageError(fmt.Errorf("--concurrency takes a number from 1 to %d, or to %d with --no-render", maxConcurrency, maxUnrenderedConcurrency))
	}
	return scrape.SchedulerConfig{Concurrency: total, ConcurrencyPerHost: min(perHost, total), Delay: time.Duration(f.Delay), IsPolite: isPolite}, nil
}

// openReader completes config, whose Spec and Links are set, and returns its reader. pacer is nil unless workers share one.
func (inv *invocation) openReader(mode runnerMode, config scrape.Config, f workerFlags, pacer robots.Pacer) (_ *scrape.Reader, done func(), err error) {
	mode.configureBrowser = func(o *browser.Options) {
		config.Spec.ConfigureBrowser(o)
		scrape.RevalidateCache(o)
		o.Pacer = pacer
	}
	runner, closeRunner, err := inv.openRunner(mode)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			closeRunner()
		}
	}()
	schedulerConfig, err := f.buildSchedulerConfig(config.Spec, runner.Policy.Preset.Polite)
	if err == nil && pacer == nil && schedulerConfig.IsPolite {
		pacer, err = action.OpenPolitePacer()
	}
	if err == nil {
		config.Before, err = inv.loadBeforeScript(runner, f)
	}
	if err != nil {
		return nil, nil, err
	}
	schedulerConfig.Pacer = pacer
	config.Runner, config.Retries, config.Scheduler = runner, f.retries(), scrape.NewScheduler(schedulerConfig)
	reader, err := scrape.NewReader(config)
	return reader, func() { config.Scheduler.Close(); closeRunner() }, err
}

func checkNotNegative(flag string, n int) error {
	if n < 0 {
		return action.UsageError(fmt.Errorf("--%s cannot be below 0", flag))
	}
	return nil
}

// readURLs gathers the arguments and the list. If needed and there is neither, the list is stdin.
func (inv *invocation) readURLs(runner *action.Runner, f urlFlags, isRequired bool) (list scrape.List, err error) {
	var urls []string
	keep := f.listKeptColumns()
	for _, input := range f.Arguments {
		if input == "-" {
			f.URLs = cmp.Or(f.URLs, "-")
			continue
		}
		u, err := hostguard.ParseURL(input)
		switch {
		case err != nil:
			return list, action.UsageError(err)
		case !slices.Contains([]string{"http", "https", "file"}, u.Scheme):
			return list, action.UsageError(fmt.Errorf("%q is not a web address", input))
		case u.Path == "/" && isListName(input):
			return list, action.UsageError(fmt.Errorf("%[1]s looks like a list; pass it as --urls %[1]s", input))
		}
		urls = append(urls, u.String())
	}
	if f.URLs == "" && (urls != nil || !isRequired) {
		if keep != nil {
			return list, action.UsageError(fmt.Errorf("--keep %s needs a list with that column; pass --urls FILE", keep[0]))
		}
		return scrape.List{URLs: urls}, nil
	}
	name, text := cmp.Or(f.URLs, "-"), ""
	if f.URLs == "" && term.IsTerminal(int(inv.stdin.Fd())) {
		err = errors.New("there is no URL to read; give some as arguments, in a file with --urls FILE, or on stdin")
	} else if name == "-" {
		name = "stdin"
		text, err = textfile.Read(inv.stdin, name, scrape.MaxListSize)
	} else if file, openErr := runner.OpenFile(name); openErr != nil {
		err = openErr
	} else {
		defer file.Close()
		text, err = textfile.Read(file, name, scrape.MaxListSize)
	}
	if err != nil {
		return list, action.UsageError(err)
	}
	list, err = scrape.ParseList(text, name, f.Column, keep...)
	for _, note := range list.Notes {
		inv.warn(note)
	}
	if list.URLs = append(urls, list.URLs...); keep != nil {
		list.Kept = append(slices.Repeat([][]extract.Cell{newNullMembers(keep)}, len(urls)), list.Kept...)
	}
	return list, action.UsageError(err)
}

// listKeptColumns returns the columns to take from the list, or nil.
func (f urlFlags) listKeptColumns() (names []string) {
	for _, name := range f.Keep {
		if name != requestedURLColumn && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func newNullMembers(names []string) (members []extract.Cell) {
	for _, name := range names {
		members = append(members, extract.NewNullCell(name))
	}
	return members
}

func isListName(input string) bool {
	return slices.Contains([]string{".txt", ".csv", ".tsv", ".jsonl"}, filepath.Ext(input))
}

// loadBeforeScript reads the script of --before, and returns a function that runs it, or nil.
func (inv *invocation) loadBeforeScript(runner *action.Runner, f workerFlags) (func(context.Context) error, error) {
	inv.redactVariableValues(f.Var)
	if f.Before == "" {
		return nil, nil
	}
	s, err := inv.readScript(runInput{File: f.Before, Var: f.Var})
	if err != nil {
		return nil, err
	}
	s.Steps = slices.DeleteFunc(s.Steps, func(step script.Step) bool { return step.Action.Name == "close" }) // Closing Chrome would discard the login.
	return func(ctx context.Context) error {
		return s.Run(ctx, runner, script.Options{Asker: inv.newAsker(), Timeout: inv.Timeout})
	}, nil
}
