package action

import (
	"context"

	"example.com/glass/browser"
)

// NewFetcher returns a fetcher under the same policy as the browser. It starts no Chrome.
func (r *Runner) NewFetcher(ctx context.Context) (*browser.Fetcher, error) {
	return browser.NewFetcher(ctx, r.getBrowserOptions())
}
