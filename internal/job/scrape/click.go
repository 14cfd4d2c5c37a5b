package scrape

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/internal/action"
)

// clickNext clicks the control that Spec.Next selects, and reads the rows that are
// new. There is no further page if the click changed nothing.
func (r *Reader) clickNext(ctx context.Context, tab *browser.Tab, previous Page) (page Page, hasPage bool) {
	err := r.Runner.DoStep(ctx, action.Step{Action: "click", Tab: tab}, func(ctx context.Context) error {
		if strings.HasPrefix(r.query.Next, "xpath=") {
			return errors.New("--next must be CSS to click a control that is not a link")
		}
		target, err := browser.ParseTarget("css=" + strings.TrimPrefix(r.query.Next, "css="))
		if err != nil {
			return err
		}
		return tab.Click(ctx, target, browser.ClickOptions{})
	})
	if err != nil {
		return Page{URL: previous.URL, Clicked: true, Err: fmt.Errorf("cannot go to its next page: %w", err)}, true
	}
	page = r.extractFrom(ctx, tab, previous.URL, previous.URL, r.extractor.ExtractAgain)
	page.Clicked = true
	if page.Loaded && len(page.rows)+len(previous.rows) == 0 {
		return page, !slices.Equal(page.Links, previous.Links) || page.Err.Error() != previous.Err.Error()
	}
	// A "load more" button keeps the earlier rows.
	if count := len(previous.rows); page.Err == nil && len(page.rows) >= count && slices.EqualFunc(previous.rows, page.rows[:count], extract.Row.Equal) {
		page.repeatedCount = count
		return page, len(page.rows) > count
	}
	return page, true
}
