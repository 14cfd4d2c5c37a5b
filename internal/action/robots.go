package action

import (
	"context"
	"net/url"

	"example.com/glass/robots"
)

// RobotsDecider returns a function that checks a caller's URL against its site's
// robots.txt, under the runner's policy and without Chrome.
func (r *Runner) RobotsDecider(ctx context.Context, userAgent string) (func(context.Context, *url.URL) (robots.Decision, error), error) {
	checker, guard, err := r.getBrowserOptions().Robots(ctx, userAgent)
	return func(ctx context.Context, u *url.URL) (robots.Decision, error) {
		if err := guard.CheckPage(u); err != nil {
			return robots.Decision{}, err
		}
		if err := r.MarkCallerOpened(ctx, u); err != nil {
			return robots.Decision{}, err
		}
		guard.MarkCallerOpened(u)
		return checker.Decide(ctx, u)
	}, err
}
