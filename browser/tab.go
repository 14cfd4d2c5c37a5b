package browser

import (
	"context"
	"maps"

	"example.com/glass/browser/internal/input"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// A Tab is one page and its frames. Use it from one goroutine at a time.
type Tab struct {
	browser *Browser
	page    *page.Tab
	reader  *snapshot.Reader
	input   *input.Controller
}

// wrapTab returns the one Tab for a page.Tab, or nil for nil.
func (b *Browser) wrapTab(tab *page.Tab) *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if tab != nil && b.tabs[tab] == nil {
		maps.DeleteFunc(b.tabs, func(old *page.Tab, _ *Tab) bool { return old.IsClosed() })
		reader := snapshot.NewReader(tab, &b.refs, b.enforcer)
		b.tabs[tab] = &Tab{b, tab, reader, input.NewController(tab, reader, b.enforcer)}
	}
	return b.tabs[tab]
}

// Tab returns the current tab, and opens one if there is none.
func (b *Browser) Tab(ctx context.Context) (*Tab, error) {
	if tab := b.CurrentTab(); tab != nil {
		return tab, nil
	}
	return b.NewTab(ctx)
}

// CurrentTab returns the current tab, or nil if there is none.
func (b *Browser) CurrentTab() *Tab { return b.wrapTab(b.pages.CurrentTab()) }

// Tabs lists the open tabs, oldest first.
func (b *Browser) Tabs() (tabs []*Tab) {
	for _, tab := range b.pages.Tabs() {
		tabs = append(tabs, b.wrapTab(tab))
	}
	return tabs
}

// NewTab opens a blank tab. The current tab does not change.
func (b *Browser) NewTab(ctx context.Context) (*Tab, error) {
	tab, err := b.pages.NewTab(ctx, false)
	return b.wrapTab(tab), err
}

// Focus makes the tab the current one.
func (t *Tab) Focus(ctx context.Context) error { return t.page.Focus(ctx) }

// Close closes the tab without running its beforeunload handler.
func (t *Tab) Close(ctx context.Context) error { return t.page.Close(ctx) }

// Closed reports whether the tab has been closed.
func (t *Tab) Closed() bool { return t.page.IsClosed() }

// Name returns the tab's short name, such as "t1". It is never reused.
func (t *Tab) Name() string { return t.page.Name() }

// URL returns the address that the tab shows.
func (t *Tab) URL() string { return t.page.URL() }

// Title returns the page's title, without a call to its renderer.
func (t *Tab) Title(ctx context.Context) (string, error) { return t.page.Title(ctx) }

// Response returns the HTTP response of the current page.
func (t *Tab) Response() Response { return t.page.Response() }

// Status returns the HTTP status of the page, or 0 if it has none.
func (t *Tab) Status() int { return t.Response().Status }

// Origin returns the origin of the page, or "" if the tab is blank.
func (t *Tab) Origin() string {
	pageOrigin, _ := t.PageIdentity()
	return pageOrigin
}

// PageIdentity returns the page's origin, and a document id that changes with
// each navigation. It suits [capability.Call].Page.
func (t *Tab) PageIdentity() (origin, documentID string) { return t.page.Identity() }

// Blank reports whether the tab has no page to act on.
func (t *Tab) Blank() bool { return t.page.IsBlank() }

// IsUserOwned reports whether the tab, in an attached Chrome, shows a page of
// the user's that the caller has neither focused nor navigated.
func (t *Tab) IsUserOwned() bool { return t.page.IsUserOwned() }

// Requests returns the tab's latest requests, oldest first.
func (t *Tab) Requests() []Request { return t.page.Requests() }

// Console returns the tab's latest console messages, oldest first.
func (t *Tab) Console() []ConsoleMessage { return t.page.Console() }

// Dialog returns the dialog that is open, or nil.
func (t *Tab) Dialog() *Dialog { return t.page.Dialog() }
