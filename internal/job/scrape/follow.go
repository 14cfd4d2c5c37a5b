package scrape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/glass/extract"
	"example.com/glass/hostguard"
)

// A DetailError is the error of a page that lacks the rows whose detail pages failed. Its other rows are complete.
type DetailError struct {
	FailedCount int
	First       error // not unwrapped, since the detail page has been retried already
}

func (e *DetailError) Error() string {
	return fmt.Sprintf("omitted %s whose detail page failed: %v", formatCount(e.FailedCount, "row"), e.First)
}

// A detailPage is one distinct link of a listing page.
type detailPage struct {
	link      string
	isClaimed atomic.Bool
	cells     extract.Row
	warnings  []string
	err       error
}

// joinDetails appends the fields of each row's detail page to it, and omits the rows for which that fails.
func (r *Reader) joinDetails(ctx context.Context, rows []extract.Row) (joined []extract.Row, warnings []string, _ error) {
	rows = slices.Clone(rows)
	details := make([]*detailPage, len(rows))
	byLink := map[string]*detailPage{}
	var pending sync.WaitGroup
	read := func(detail *detailPage) {
		if detail.isClaimed.CompareAndSwap(false, true) {
			defer pending.Done()
			r.detailReader.readDetail(ctx, detail)
		}
	}
	for i, row := range rows {
		cell := row[row.Index(r.follow.LinkField)]
		if cell.IsNull() {
			continue
		}
		link, _ := cell.Text()
		if link = cmp.Or(link, string(cell.Value)); byLink[link] == nil {
			detail := &detailPage{link: link}
			byLink[link] = detail
			pending.Add(1)
			if u, err := url.Parse(link); err == nil && IsWeb(u) {
				r.Scheduler.Submit(ctx, u, -1, func() { read(detail) })
			}
		}
		details[i] = byLink[link]
	}
	// This goroutine holds a slot of the scheduler, which may have no other, so it reads what no other slot has started.
	for _, detail := range details {
		if detail != nil {
			read(detail)
		}
	}
	pending.Wait()

	var failure DetailError
	for i, detail := range details {
		switch rows[i] = slices.Clip(rows[i]); {
		case detail == nil:
			for _, field := range r.follow.listFields() {
				rows[i] = append(rows[i], extract.NewNullCell(field.Name))
			}
			joined = append(joined, rows[i])
		case detail.err == nil:
			joined, warnings = append(joined, append(rows[i], detail.cells...)), append(warnings, detail.warnings...)
		case filterFatalError(ctx, detail.err) != nil:
			return nil, nil, detail.err
		default:
			failure.FailedCount, failure.First = failure.FailedCount+1, cmp.Or(failure.First, fmt.Errorf("%s: %w", detail.link, detail.err))
		}
	}
	if failure.FailedCount > 0 {
		return joined, warnings, &failure
	}
	return joined, warnings, nil
}

func (r *Reader) readDetail(ctx context.Context, detail *detailPage) {
	u, err := url.Parse(detail.link)
	if err == nil && IsWeb(u) {
		u, err = hostguard.ParseURL(detail.link)
	}
	if err != nil || !IsWeb(u) {
		detail.err = errors.New("it is not an http or https URL; follow a field such as a@href")
		return
	}
	for attempt := 1; ; attempt++ {
		var page Page
		err := r.Read(ctx, Request{URL: u}, func(read Page) bool { page = read; return false })
		if detail.err, detail.warnings = cmp.Or(err, page.Err), page.Warnings; detail.err == nil {
			detail.cells = page.joinedRows[0]
			return
		}
		delay, isTransient := GetRetryDelay(detail.err, attempt)
		if err != nil || !isTransient || attempt > r.Retries {
			return
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return
		}
	}
}
