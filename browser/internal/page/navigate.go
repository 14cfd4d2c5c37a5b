package page

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/hostguard"
)

// RunNavigation recovers the tab, calls start, and waits for the page that it loads.
func (t *Tab) RunNavigation(ctx context.Context, start func(context.Context) error) error {
	if err := t.recoverTab(ctx); err != nil {
		return err
	}
	return t.Do(ctx, func(ctx context.Context) error { return t.RunAndWait(ctx, start) })
}

// StartNavigation navigates to u, and waits for the commit. Call it from RunNavigation.
// If responsePaused is set, the response is intercepted, so the first request of
// a new browser can be sent while its tab is still being initialized.
func (t *Tab) StartNavigation(ctx context.Context, u *url.URL, responsePaused bool) error {
	m := t.manager
	t.ensureLibraryPreloaded()
	var downloadCount int
	if err := m.waitUntil(ctx, func() bool {
		t.navigatesBeforeReady, downloadCount = !t.ready && responsePaused && m.tabCount == 1, m.downloads.count
		return t.ready || t.navigatesBeforeReady
	}); err != nil {
		return err
	}
	defer t.markLeaving()()
	started, err := t.sendNavigate(ctx, u)
	if loadErr, ok := errors.AsType[*LoadError](err); ok {
		m.update(func() { t.navigation.err = cmp.Or[error](t.navigation.err, loadErr) })
	} else if err != nil {
		return err
	}
	if started.IsDownload {
		waitCtx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = m.waitUntil(waitCtx, func() bool { return m.downloads.count > downloadCount }) // The event only adds a notice.
		m.update(func() { t.recordOfferedPDF(u) })
	}
	return m.waitUntil(ctx, func() bool {
		t.navigatedByCaller = t.navigatedByCaller || u.Scheme == "about" || t.mainFrame.url != BlankURL && t.navigation.commitCount > 0
		return t.navigation.pendingURL == ""
	})
}

// markLeaving records that the caller is navigating away from a page that may have had input.
func (t *Tab) markLeaving() (finish func()) {
	t.manager.update(func() { t.inputState.transition(HasInput, leavingAfterInput) })
	return func() { t.manager.update(func() { t.inputState.transition(leavingAfterInput, HasInput) }) }
}

// sendNavigate returns a *LoadError if the request failed in the network.
func (t *Tab) sendNavigate(ctx context.Context, u *url.URL) (cdppage.NavigateResult, error) {
	onReply := t.watchUnload(ctx, u)
	started, err := cdp.Call(ctx, t.session, cdppage.Navigate, cdppage.NavigateParams{URL: u.String(), TransitionType: cdppage.TransitionTypeTyped})
	onReply()
	if err == nil && !started.IsDownload && isNetworkFailure(started.ErrorText) {
		err = t.manager.newLoadError(u.String(), started.ErrorText)
	}
	return started, err
}

// TraverseHistory loads the history entry at offset from the current one, if checkURL accepts it. Offset 0 reloads.
func (t *Tab) TraverseHistory(ctx context.Context, offset int64, checkURL func(*url.URL) error) error {
	m := t.manager
	return t.RunNavigation(ctx, func(ctx context.Context) error {
		history, err := cdp.Call(ctx, t.session, cdppage.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		index := history.CurrentIndex + offset
		if index >= int64(len(history.Entries)) {
			return errors.New("there is no later page in this tab's history")
		}
		if index < 0 || index == 0 && history.Entries[0].URL == BlankURL {
			return errors.New("there is no earlier page in this tab's history")
		}
		entry := history.Entries[index]
		u, err := hostguard.ParseURL(entry.URL)
		if err == nil {
			err = checkURL(u)
		}
		if err != nil {
			return err
		}
		m.config.Guard.MarkCallerRevisited(u)
		activityCount := m.withLock(func() int { return t.network.activityCount })
		if offset == 0 {
			_, err = cdp.Call(ctx, t.session, cdppage.Reload, cdppage.ReloadParams{})
		} else {
			_, err = cdp.Call(ctx, t.session, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: entry.ID})
		}
		if err != nil {
			return err
		}
		return m.waitUntil(ctx, func() bool { return t.network.activityCount != activityCount })
	})
}
