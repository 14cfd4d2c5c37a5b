package scrape

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"example.com/glass/browser"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

const (
	lineInterval = 10 * time.Second
	maxNotices   = 100
)

// Progress reports a job's progress: with a bar on a terminal, and
// elsewhere with plain lines. It is safe for concurrent use.
type Progress struct {
	file      *os.File
	startedAt time.Time

	mu             sync.Mutex
	bar            *progressbar.ProgressBar // nil unless on a terminal
	lastLineAt     time.Time
	printedNotices map[string]bool
}

// NewProgress starts the clock. It draws no bar if rowsOnTerminal is set, because the rows would overwrite it.
func NewProgress(file *os.File, rowsOnTerminal bool) *Progress {
	p := &Progress{file: file, startedAt: time.Now(), lastLineAt: time.Now(), printedNotices: map[string]bool{}}
	if term.IsTerminal(int(file.Fd())) && !rowsOnTerminal && os.Getenv("CI") == "" {
		p.bar = progressbar.NewOptions(1, progressbar.OptionSetWriter(file), progressbar.OptionShowCount(), progressbar.OptionShowIts(),
			progressbar.OptionSetItsString("pages"), progressbar.OptionThrottle(100*time.Millisecond))
	}
	return p
}

// Set shows how many pages are done, of those known so far.
func (p *Progress) Set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && done < total { // A full bar would draw no more.
		if p.bar.GetMax() != total {
			p.bar.ChangeMax(total)
		}
		_ = p.bar.Set(done) // A bar that cannot be drawn is no failure of the job.
	} else if p.bar == nil && time.Since(p.lastLineAt) >= lineInterval {
		p.lastLineAt = time.Now()
		fmt.Fprintf(p.file, "%d of %d pages\n", done, total)
	}
}

// Print prints a line above the bar.
func (p *Progress) Print(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	fmt.Fprintln(p.file, sanitize.Line(fmt.Sprintf(format, args...)))
}

// PrintNotices prints, once each, the browser's notices that may explain a result.
func (p *Progress) PrintNotices(runner *action.Runner) {
	for _, notice := range runner.Notices() {
		p.mu.Lock()
		isNew := (notice.Kind == browser.NoticeBlocked || notice.Kind == browser.NoticeWarning) && !p.printedNotices[notice.Text] && len(p.printedNotices) < maxNotices
		if isNew {
			p.printedNotices[notice.Text] = true
		}
		p.mu.Unlock()
		if isNew {
			p.Print("%s", notice)
		}
	}
}

// Counts summarizes the outcomes of a job's pages.
type Counts struct {
	Pages, Rows, Failed int
	Empty, Skipped      int // in a crawl, where those are no failures

	code  exitcode.Code // that all failures share
	flags []string      // that would fix the first failure
}

// ReportFailure reports and counts a page that failed.
func (p *Progress) ReportFailure(counts *Counts, rawURL string, failure *action.Failure) {
	if counts.Failed++; counts.Failed == 1 {
		counts.code, counts.flags = failure.Code, failure.Flags
	} else if counts.code != failure.Code {
		counts.code = exitcode.Failed
	}
	reason, _ := strings.CutPrefix(failure.Message, "cannot open "+rawURL+": ")
	if hint := cmdline.RemedyHint([]remedy.Remedy{{Kind: remedy.RaiseTimeout}}); failure.Reason == remedy.Timeout {
		reason = strings.TrimSuffix(reason, hint) + hint
	}
	p.Print("failed: %s: %s", rawURL, reason)
}

// PrintSummary prints a job's last line.
func (p *Progress) PrintSummary(counts Counts) {
	parts := []string{fmt.Sprintf("%s from %s in %s", formatCount(counts.Rows, "row"), formatCount(counts.Pages, "page"), time.Since(p.startedAt).Round(10*time.Millisecond))}
	for _, kind := range []struct {
		n    int
		name string
	}{{counts.Failed, "failed"}, {counts.Empty, "had no match"}, {counts.Skipped, "skipped"}} {
		if kind.n > 0 {
			parts = append(parts, fmt.Sprint(kind.n, " ", kind.name))
		}
	}
	p.Print("%s", strings.Join(parts, "; "))
}

// NewFailure returns the error of a job in which too many pages failed.
func (counts Counts) NewFailure() *action.Failure {
	return &action.Failure{Code: counts.code, Flags: counts.flags, Message: fmt.Sprintf("%d of %s failed", counts.Failed, formatCount(counts.Pages, "page"))}
}

func formatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
