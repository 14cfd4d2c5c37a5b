package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/glass/extract"
	"example.com/glass/internal/job/crawl"
	"example.com/glass/internal/job/scrape"
)

// A crawlPrinter prints each stored result once, in commit order.
type crawlPrinter struct {
	ctx     context.Context
	store   *crawl.Store
	results *results
	cursor  int64

	keptByKey map[string][][]extract.Cell // for the seed pages
	keptNulls [][]extract.Cell            // for the other pages; nil without kept columns
}

func newCrawlPrinter(ctx context.Context, store *crawl.Store, results *results, list scrape.List, keptNames []string) *crawlPrinter {
	p := &crawlPrinter{ctx: ctx, store: store, results: results, keptByKey: map[string][][]extract.Cell{}}
	for i, members := range list.Kept {
		key := crawl.GetKey(list.URLs[i])
		p.keptByKey[key] = append(p.keptByKey[key], members)
	}
	if keptNames != nil {
		p.keptNulls = [][]extract.Cell{newNullMembers(keptNames)}
	}
	return p
}

func (p *crawlPrinter) getKept(page crawl.Result) [][]extract.Cell {
	if kept := p.keptByKey[page.RequestKey]; kept != nil {
		return kept
	}
	return p.keptNulls
}

// printRemoved prints the rows of the pages that the previous crawl had, and this one has not.
func (p *crawlPrinter) printRemoved() error {
	isComplete, err := p.store.StreamRemoved(p.ctx, func(page crawl.Result) error {
		return p.results.write(p.ctx, pageResult{url: page.URL, requestedURL: page.RequestedURL, previousLines: page.PreviousLines, kept: p.getKept(page)})
	})
	if err == nil && !isComplete {
		p.results.progress.Print("note: a limit or a failed sitemap cut the crawl short, so the pages that it did not reach are not listed as removed")
	}
	return err
}

// printStored prints the results so far, and returns the job's error.
func (p *crawlPrinter) printStored() error {
	status, err := p.store.LoadStatus(p.ctx)
	if err == nil {
		err = p.update(status)
	}
	return p.finish(status, err)
}

func (p *crawlPrinter) update(status crawl.Status) (err error) {
	p.results.progress.PrintNotices(p.results.runner)
	p.cursor, err = p.store.StreamResults(p.ctx, p.cursor, p.results.changesOnly, func(page crawl.Result) error {
		return p.results.addStored(p.ctx, page, p.getKept(page))
	})
	p.results.progress.Set(p.results.counts.Pages, status.Started)
	return err
}

func (p *crawlPrinter) finish(status crawl.Status, err error) error {
	if err == nil && status.Queued == 0 && p.results.changesOnly {
		err = p.printRemoved()
	}
	switch printLine := p.results.progress.Print; {
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted; run the same command to resume")
	case err != nil:
	case status.Queued > 0:
		err = cmp.Or(p.results.flush(0), errors.New("the crawl has not ended, so these are not all of its rows; leave out --print to resume it"))
	case status.Waiting > 0 && status.Started >= status.MaxPages:
		printLine("note: stopped at the limit of %d pages, with %d more known; raise --max-pages for those", status.MaxPages, status.Waiting)
	case status.Waiting > 0:
		printLine("note: stopped at depth %d, with %d more pages known; raise --depth for those", status.Depth, status.Waiting)
	}
	return p.results.finish(err)
}

// addStored is add for a page of a crawl.
func (r *results) addStored(ctx context.Context, page crawl.Result, kept [][]extract.Cell) error {
	const maxListedPages = 20
	countAndPrint := func(count *int, label string) {
		r.counts.Pages++
		if *count++; *count <= maxListedPages {
			r.progress.Print("%s: %s: %s", label, page.URL, strings.TrimPrefix(page.Reason.Message, "cannot open "+page.URL+": "))
		}
	}
	result := pageResult{url: page.URL, requestedURL: page.RequestedURL, lines: page.Lines, previousLines: page.PreviousLines, kept: kept, warnings: page.Warnings}
	switch {
	case page.Outcome == crawl.Empty:
		countAndPrint(&r.counts.Empty, "no match")
		return r.write(ctx, result)
	case page.Outcome == crawl.Skipped:
		countAndPrint(&r.counts.Skipped, "skipped")
	case page.IsPage():
		result.failure = page.Reason
		return r.add(ctx, result)
	}
	r.warn(page.URL, page.Warnings)
	return nil
}
