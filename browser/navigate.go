package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// Navigate opens an address, written as in an address bar, and waits until the
// page is idle. An error status is no error: see [Tab.Status]. Redirects,
// dialogs and blocked hosts are reported by [Browser.Notices].
func (t *Tab) Navigate(ctx context.Context, address string) error {
	return t.RunCall(ctx, Call{Key: "navigate " + address}, func(ctx context.Context) error { return t.navigate(ctx, address) })
}

func (t *Tab) navigate(ctx context.Context, address string) (err error) {
	u, err := hostguard.ParseURL(address)
	if err != nil {
		return err
	}
	b := t.browser
	switch u.Scheme {
	case "mailto", "tel", "sms":
		t.page.NotifyExternalURL(u.String())
		return nil
	case "javascript":
		code, _ := url.PathUnescape(strings.TrimPrefix(u.String(), "javascript:"))
		_, err := t.Evaluate(ctx, code)
		return err
	}
	if err := b.enforcer.CheckPageURL(u); err != nil {
		if block, ok := errors.AsType[*hostguard.Block](err); ok {
			b.options.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindBlock, Host: block.Host, Detail: block.Reason})
		}
		return err
	}
	ctx, finish, err := t.requireCallerURL(ctx, u)
	defer func() { finish(err) }()
	if err != nil {
		return err
	}
	b.guard.MarkCallerOpened(u)
	if err := b.enforcer.OnCallerNavigation(ctx); err != nil {
		return err
	}
	return t.page.RunNavigation(ctx, func(ctx context.Context) error {
		if u.Scheme == "data" {
			if err := b.enforcer.RequireEvaluate(ctx, t.page, u.String()); err != nil {
				return err
			}
		}
		// Only in a new profile can no service worker answer in place of the paused response.
		responsePaused := b.enforcer.PausesDocuments() && b.chrome != nil && b.options.Profile == "" && isHTTP(u)
		return t.page.StartNavigation(ctx, u, responsePaused)
	})
}

// requireCallerURL checks u for cross_origin_data, in a scope in which the approval also covers the request.
func (t *Tab) requireCallerURL(ctx context.Context, u *url.URL) (_ context.Context, finish func(error), err error) {
	ctx, finish = t.page.Gate().EnsureScope(ctx, capability.Call{Page: t.page.Identity})
	ctx, err = t.browser.enforcer.RequireCallerURL(ctx, t.page, u)
	return ctx, finish, err
}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// Reload loads the page again.
func (t *Tab) Reload(ctx context.Context) error { return t.traverseHistory(ctx, 0) }

// Back goes to the previous page of the tab's history.
func (t *Tab) Back(ctx context.Context) error { return t.traverseHistory(ctx, -1) }

// Forward goes to the next page of the tab's history.
func (t *Tab) Forward(ctx context.Context) error { return t.traverseHistory(ctx, +1) }

func (t *Tab) traverseHistory(ctx context.Context, offset int64) error {
	return t.RunCall(ctx, Call{Key: fmt.Sprint("history ", offset)}, func(ctx context.Context) error {
		return t.page.TraverseHistory(ctx, offset, t.browser.enforcer.CheckPageURL)
	})
}

// Load is [Tab.Navigate] for a program that reads many pages with an
// [Extractor]: it returns as soon as the document is parsed. u may come from a
// page, so it does not count as opened by the caller; see [hostguard.Guard.MarkCallerOpened].
func (t *Tab) Load(ctx context.Context, u *url.URL) (Response, error) {
	if !isHTTP(u) && u.Scheme != "file" {
		return Response{}, ErrNotAPage
	}
	if err := t.browser.enforcer.CheckPageURL(u); err != nil {
		return Response{}, err
	}
	return t.page.Load(ctx, u)
}
