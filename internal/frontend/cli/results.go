package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"example.com/glass/extract"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/job/crawl"
	"example.com/glass/internal/job/scrape"
)

const (
	requestedURLColumn = "requested_url"
	// maxPendingPages is the number of pages whose downloads may be in progress at once.
	maxPendingPages = 256
)

// resultFlags configure the output and the exit code of a scrape or a crawl.
type resultFlags struct {
	Format      string   `json:"format,omitempty" enum:"jsonl|csv" help:"the form of the rows (default: by the name of --output, or jsonl)"`
	Output      string   `json:"output,omitempty" alias:"o" value:"FILE" help:"write the rows here, not to stdout"`
	OutputDir   string   `json:"output_dir,omitempty" value:"DIRECTORY" help:"save each page's Markdown, and the files of --download, here"`
	Download    []string `json:"download,omitempty" value:"FIELD" help:"save the files that this field links to; needs --output-dir"`
	Failures    string   `json:"failures,omitempty" value:"FILE" help:"list the failed URLs here, in a form that --urls reads"`
	MaxFailures int      `json:"max_failures,omitempty" value:"N" help:"exit with 0 although up to this many pages fail"`
	scrape.Assertions
}

// results writes a job's rows, and reports on its pages.
type results struct {
	resultFlags
	output       scrape.Output
	outputFile   *lazyFile         // nil for stdout
	failuresFile *lazyFile         // nil without --failures
	directory    *scrape.Directory // nil without --output-dir
	progress     *scrape.Progress
	runner       *action.Runner
	counts       scrape.Counts
	checker      *scrape.RowChecker
	reader       *scrape.Reader // nil if the rows are only replayed

	keepsRequestedURL bool // on every row, not only after a redirect
	changesOnly       bool
	changeCount       int
	pending           []pendingPage
}

type pageResult struct {
	url, requestedURL    string // requestedURL is "" unless it differs
	lines, previousLines []byte
	kept                 [][]extract.Cell // for each line of the URL list that names this page
	warnings             []string
	failure              *action.Failure
}

// A pendingPage has rows that wait for their downloads.
type pendingPage struct {
	pageResult
	records []scrape.Record
	wait    func() error
}

// openResults refuses an output that is one of the job's inputs.
func (inv *invocation) openResults(runner *action.Runner, f resultFlags, list urlFlags, inputs ...string) (_ *results, err error) {
	if inv.Session != "" {
		inv.warn("a job starts a Chrome of its own, and has none of the session's cookies; log in with --before SCRIPT, or use --profile")
	}
	r := &results{
		resultFlags: f, output: scrape.Output{Writer: inv.stdout, CSV: f.Format == "csv"}, runner: runner, checker: new(scrape.RowChecker),
		keepsRequestedURL: slices.Contains(list.Keep, requestedURLColumn),
	}
	inputs = append(inputs, list.URLs)
	if f.Output != "" && f.Output != "-" {
		if r.outputFile, err = newLazyFile(runner, "--output", f.Output, inputs); err != nil {
			return nil, err
		}
		r.output.Writer, r.output.CSV = r.outputFile, r.output.CSV || f.Format == "" && strings.EqualFold(filepath.Ext(f.Output), ".csv")
	}
	if f.Failures != "" {
		if r.failuresFile, err = newLazyFile(runner, "--failures", f.Failures, append(inputs, f.Output)); err != nil {
			return nil, err
		}
	}
	if f.OutputDir != "" {
		r.directory = &scrape.Directory{Path: f.OutputDir, DownloadFields: slices.Compact(slices.Sorted(slices.Values(f.Download)))}
		if r.directory.Root, err = runner.CreateDirectory(f.OutputDir); err != nil {
			return nil, err
		}
	} else if f.Download != nil {
		return nil, action.UsageError(errors.New("--download needs --output-dir DIRECTORY"))
	}
	r.progress = scrape.NewProgress(inv.stderr, r.outputFile == nil && term.IsTerminal(int(os.Stdout.Fd())))
	return r, nil
}

// setReader supplies the reader for downloads, whose runner also has the job's notices.
func (r *results) setReader(reader *scrape.Reader, retries int) {
	if r.reader, r.runner = reader, reader.Runner; r.directory != nil {
		r.directory.Reader, r.directory.Retries = reader, retries
	}
}

// add counts a page, and writes its rows.
func (r *results) add(ctx context.Context, page pageResult) error {
	r.counts.Pages++
	r.counts.Rows += bytes.Count(page.lines, []byte("\n"))
	return cmp.Or(r.checker.Add(page.lines), r.write(ctx, page))
}

func (r *results) write(ctx context.Context, page pageResult) error {
	// A CSV's first page fixes its columns, so it cannot have one that only some rows need.
	addsRequestedURL := r.keepsRequestedURL || page.requestedURL != "" && !r.output.CSV
	if !addsRequestedURL && !r.changesOnly && page.kept == nil && r.directory == nil {
		return r.writeLines(page, page.lines)
	}
	records, err := r.selectRecords(page)
	if err != nil {
		return err
	}
	isRemoved := func(scrape.Record) bool { return false }
	if r.changesOnly {
		isRemoved = crawl.IsRemovedRow
	}
	pending := pendingPage{pageResult: page, wait: func() error { return nil }}
	for _, record := range records {
		if addsRequestedURL && record.Index(requestedURLColumn) < 0 {
			record = slices.Insert(record, 1, extract.NewCell(requestedURLColumn, cmp.Or(page.requestedURL, page.url)))
		}
		pending.records = append(pending.records, record)
	}
	if r.directory != nil {
		if pending.wait, err = r.directory.Save(ctx, pending.records, isRemoved); err != nil {
			return err
		}
	}
	r.pending = append(r.pending, pending)
	if r.Download == nil {
		return r.flush(0)
	}
	return r.flush(maxPendingPages)
}

func (r *results) selectRecords(page pageResult) (records []scrape.Record, err error) {
	switch {
	case !r.changesOnly:
		return scrape.ParseRecords(page.lines)
	case page.failure != nil:
		return nil, nil // Its rows are unknown, not removed.
	}
	records, err = crawl.DiffRows(page.previousLines, page.lines)
	r.changeCount += len(records)
	return records, err
}

// flush writes pending pages, in order, until at most maxCount remain.
func (r *results) flush(maxCount int) error {
	for len(r.pending) > maxCount {
		page := r.pending[0]
		r.pending[0], r.pending = pendingPage{}, r.pending[1:]
		if err := page.wait(); errors.Is(err, context.Canceled) {
			return err
		} else if err != nil && page.failure == nil {
			page.failure = r.runner.ClassifyError(err)
		}
		lines, err := r.encodeWithKept(page.records, page.kept)
		if err = cmp.Or(err, r.writeLines(page.pageResult, lines)); err != nil {
			return err
		}
	}
	return nil
}

// encodeWithKept returns records as JSON Lines, once for each set of kept columns.
func (r *results) encodeWithKept(records []scrape.Record, kept [][]extract.Cell) (lines []byte, err error) {
	if kept == nil {
		kept = [][]extract.Cell{nil}
	}
	for _, members := range kept {
		members = slices.Clone(members)
		for i := range members {
			if members[i].Value, err = r.runner.EncodeJSON(members[i].Value); err != nil {
				return nil, err
			}
		}
		for _, record := range records {
			lines = record.With("input_", members...).AppendLine(lines)
		}
	}
	return lines, nil
}

func (r *results) writeLines(page pageResult, lines []byte) error {
	if err := r.output.Write(lines); errors.Is(err, scrape.ErrColumns) {
		page.failure = action.ClassifyError(err)
		r.counts.Rows -= bytes.Count(page.lines, []byte("\n"))
	} else if err != nil {
		return fmt.Errorf("cannot write the rows: %w", err)
	}
	if page.failure == nil {
		r.warn(page.url, page.warnings)
		return nil
	}
	r.progress.ReportFailure(&r.counts, page.url, page.failure)
	if r.failuresFile == nil {
		return nil
	}
	lines, err := r.encodeWithKept([]scrape.Record{{
		extract.NewCell("url", cmp.Or(page.requestedURL, page.url)),
		extract.NewCell("error_reason", page.failure.Reason), extract.NewCell("error", sanitize.Line(page.failure.Message)),
	}}, page.kept)
	if err == nil {
		_, err = r.failuresFile.Write(lines)
	}
	return err
}

func (r *results) warn(pageURL string, warnings []string) {
	for _, warning := range warnings {
		r.progress.Print("warning: %s may have more rows: %s", pageURL, r.runner.Redact(warning))
	}
}

// finish prints the summary, and returns the job's error.
func (r *results) finish(err error) error {
	if err == nil {
		err = r.flush(0)
	}
	// An earlier job's changes or failures must not be mistaken for this one's.
	err = cmp.Or(err, r.outputFile.close(err == nil && r.changesOnly), r.failuresFile.close(err == nil))
	r.progress.PrintNotices(r.runner)
	if err == nil || r.counts.Pages > 0 {
		r.progress.PrintSummary(r.counts)
	}
	if summary := r.checker.Summary(); summary != "" {
		r.progress.Print("%s", summary)
	}
	if err == nil && r.changesOnly {
		r.progress.Print("rows that are new, changed or removed: %d", r.changeCount)
	}
	switch {
	case err != nil:
		return r.runner.ClassifyError(err)
	case r.counts.Failed > r.MaxFailures:
		failure := r.counts.NewFailure()
		failure.Message += fmt.Sprintf("; --max-failures %d would tolerate that", r.counts.Failed)
		return failure
	case r.counts.Rows == 0:
		return errors.New("no page gave any rows; try the selectors on one page with `glass extract --url URL`")
	case r.reader != nil:
		err = r.reader.CheckNextMatched(r.counts.Pages - r.counts.Failed - r.counts.Skipped)
	}
	return cmp.Or(r.checker.Check(), err)
}
