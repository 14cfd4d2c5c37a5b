package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/glass/internal/job/scrape"
)

type scrapeInput struct {
	urlFlags
	specFlag
	scrape.ExtractionSpec
	MaxPages int `json:"max_pages,omitempty" value:"N" help:"the most pages that --next follows from one URL (default 1000)"`
	workerFlags
	resultFlags
}

func init() {
	register(command{
		name: "scrape", group: "jobs", summary: "Extract rows from a list of pages",
		example: "scrape --urls urls.txt --each .item --field name=.name --field link=a@href",
	}, runScrape)
}

func runScrape(ctx context.Context, inv *invocation, in scrapeInput) error {
	if err := inv.applySpecFile(in.specFlag, &in.ExtractionSpec, &in.Assertions, &in.urlFlags); err != nil {
		return err
	}
	checker, err := scrape.NewRowChecker(in.ExtractionSpec, in.Assertions)
	if err = cmp.Or(err, in.check(), checkNotNegative("max-pages", in.MaxPages), checkNotNegative("max-failures", in.MaxFailures)); err != nil {
		return err
	}
	reader, done, err := inv.openReader(runnerMode{}, scrape.Config{Spec: in.ExtractionSpec}, in.workerFlags, nil)
	if err != nil {
		return err
	}
	defer done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	runner := reader.Runner
	list, err := inv.readURLs(runner, in.urlFlags, true)
	if err != nil {
		return err
	}
	results, err := inv.openResults(runner, in.resultFlags, in.urlFlags, in.Before, in.SpecFile)
	if err != nil {
		return err
	}
	results.checker = checker
	results.setReader(reader, in.retries())
	total := len(list.URLs)
	err = scrape.Run(ctx, reader, list.URLs, scrape.Limits{Retries: in.retries(), MaxPages: cmp.Or(in.MaxPages, 1000)}, func(result scrape.Result) error {
		page := pageResult{url: runner.Redact(result.URL), lines: result.Lines, warnings: result.Warnings}
		if result.RequestedURL != result.URL {
			page.requestedURL = runner.Redact(result.RequestedURL)
		}
		if result.Err != nil {
			page.failure = runner.ClassifyError(result.Err)
		}
		if list.Kept != nil {
			page.kept = list.Kept[result.Index : result.Index+1]
		}
		if result.HasNext {
			total++
		}
		results.progress.PrintNotices(runner)
		err := results.add(ctx, page)
		results.progress.Set(results.counts.Pages, total)
		return err
	})
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("interrupted after %d of %d pages; `glass crawl --depth 0` reads a list so that it can resume", results.counts.Pages, total)
	}
	return results.finish(err)
}
