package snapshot

import (
	"context"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

// A Change is the effect of input actions on a tab.
type Change struct {
	// NewPage indicates that the tab shows another document, so there is nothing to compare.
	NewPage bool
	// Diff holds the lines of the outline that changed, as [outline.Diff] gives them.
	Diff string
	// Effects has a line for each other change: a move of the focus and, if Diff is empty, styles, the selection and scrolling.
	Effects []string
	// Target is the label of the element that received the last input event, or "".
	Target string
}

// Watch calls run, and compares the outline after it with the last one before it.
func (r *Reader) Watch(ctx context.Context, run func(context.Context) error) (Change, error) {
	_, documentBefore := r.tab.Identity()
	// A blocked page cannot be read, so the answer to a dialog keeps the baseline of the action that opened it.
	if r.tab.Dialog() == nil {
		if r.latest == nil || r.latestGeneration != r.tab.Generation() {
			if _, err := r.readForDiff(ctx); err != nil {
				return Change{}, err
			}
		}
		r.baseline = r.latest
	}
	err := run(ctx)
	if r.tab.Dialog() != nil {
		return Change{}, err
	}
	before := r.baseline
	if r.baseline = nil; err != nil || r.tab.IsClosed() {
		return Change{}, err
	}
	if _, documentAfter := r.tab.Identity(); documentAfter != documentBefore || before == nil {
		return Change{NewPage: true}, nil
	}
	after, err := r.readForDiff(ctx)
	if err != nil {
		return Change{}, page.IgnoreStale(err)
	}
	traceToggle(ctx, before, after)
	return r.describeChange(before, after, r.latestEffects), nil
}

// readForDiff reuses the ranges of a large page that are off screen and have no mutations.
func (r *Reader) readForDiff(ctx context.Context) (*outline.Outline, error) {
	return r.readComplete(ctx, injected.OutlineRequest{Reuse: injected.ReuseOffscreen, Listeners: true})
}
