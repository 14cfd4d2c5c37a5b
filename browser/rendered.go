package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/remedy"
)

// A DataRequestError fails a page whose rows may depend on a request that did not succeed.
type DataRequestError = page.DataRequestError

// A readTrigger specifies what a read follows.
type readTrigger int

const (
	afterLoad readTrigger = iota
	afterIdle             // as by Navigate
	afterInput
	afterScroll // which the read makes itself
)

// A pageRead is what matched in a rendered page, once its rows were final.
type pageRead struct {
	page     injected.SelectedPage
	scroll   injected.ScrollOutcome
	warnings []string
}

func (x *Extractor) readRendered(ctx context.Context, t *Tab, trigger readTrigger) (pageRead, error) {
	return t.page.Run(ctx, func(ctx context.Context) (read pageRead, err error) {
		if trigger == afterScroll {
			result, err := x.selectNodes(ctx, t, matchRequest{Scroll: true})
			if read.scroll = result.Scroll; err != nil {
				return read, err
			}
		}
		read.warnings, err = x.waitForRows(ctx, t, trigger, func(ctx context.Context, readiness injected.SettleRequest) (injected.Activity, error) {
			result, err := x.selectNodes(ctx, t, matchRequest{Readiness: &readiness})
			read.page = result.Content
			return result.Activity, err
		})
		return read, err
	})
}

func (x *Extractor) buildRendered(ctx context.Context, t *Tab, read pageRead) (Extraction, error) {
	matches := decodePage(read.page)
	if x.query.SelectsWholePage() {
		markup, err := t.reader.ContentHTML(ctx, t.getCollapsedSelector())
		if err != nil {
			return Extraction{}, err
		}
		matches.SetMarkup(markup)
	}
	if x.program.Capture != nil {
		var err error
		if matches.JSON, err = t.page.CapturedBodies(ctx); err != nil {
			return Extraction{}, err
		}
	}
	result, err := x.build(t.browser, matches, read.page.IsStatic)
	result.Warnings = append(result.Warnings, read.warnings...)
	return result, err
}

// waitForRows calls read until the page has no pending work, so that the last call reads final rows.
func (x *Extractor) waitForRows(ctx context.Context, t *Tab, trigger readTrigger, read page.ProbeFunc) (warnings []string, _ error) {
	isRendered := false
	defer func() {
		if isRendered {
			x.setVisible(t, false)
		}
	}()
	probe := func(ctx context.Context, request injected.SettleRequest) (injected.Activity, error) {
		request.IsRendered = isRendered
		activity, err := read(ctx, request)
		if err != nil || isRendered || !activity.NeedsRendering {
			return activity, err
		}
		isRendered = x.setVisible(t, true)
		return read(ctx, injected.SettleRequest{IsRendered: isRendered})
	}
	for isSelectorMissing := false; ; isSelectorMissing = true {
		// The caller of Tab.Extract keeps using the page, so its timers keep their schedule.
		state, err := t.page.WaitForData(ctx, trigger != afterIdle, probe)
		switch {
		case isSelectorMissing && errors.Is(err, ErrTimeout):
			return nil, fmt.Errorf("%q %w: %w", x.query.WaitFor, ErrSelectorTimeout, err)
		case err != nil:
			return nil, err
		case !x.isMissingSelector(!state.HasNoMatch):
			return x.checkFinalState(state)
		case state.IsStatic:
			return nil, fmt.Errorf("%q %w, and the page has no script to add it", x.query.WaitFor, ErrSelectorTimeout)
		}
	}
}

// checkFinalState fails a page whose rows may be wrong. Query.WaitFor is the caller's own
// test of completeness, so with it only a placeholder after a failed request does that.
func (x *Extractor) checkFinalState(state page.ScrapeState) (warnings []string, _ error) {
	const maxWarnings = 5
	setWaitFor := remedy.New(remedy.SetOption, "wait_for")
	hasRows, isVouched := !state.HasNoMatch, x.query.WaitFor != ""
	for _, failure := range state.FailedRequests {
		// Pages request optional files, and third parties fail without an effect on the content.
		isRequired := failure.IsSameSite && failure.Status != http.StatusNotFound && failure.Status != http.StatusGone
		switch {
		case state.Placeholder != "" && (hasRows || isRequired):
			return nil, fmt.Errorf("the page shows %s, and %w", state.Placeholder, failure)
		case isRequired && !isVouched:
			return nil, remedy.Wrap(fmt.Errorf("%w; if the rows do not depend on it, name an element of the complete page", failure), "", setWaitFor)
		case isRequired, failure.IsSameSite && !hasRows:
			warnings = append(warnings, failure.Error())
		}
	}
	if state.IsPlaceholderValue && hasRows && !isVouched {
		return nil, remedy.Wrap(fmt.Errorf("a field still has %s; name an element of the complete page", state.Placeholder), "", setWaitFor)
	}
	warnings = slices.Concat(warnings, state.Unfinished)
	return warnings[:min(len(warnings), maxWarnings)], nil
}
