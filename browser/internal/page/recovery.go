package page

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

type rendererState int

const (
	rendererHealthy rendererState = iota
	rendererHung                  // a script had to be terminated, and may start again
	rendererCrashed
)

// isResponsive reports whether a session's thread runs a script within timeout.
func (m *Manager) isResponsive(session cdpclient.Session, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(m.lifetimeCtx, timeout)
	defer cancel()
	_ = session.Call(ctx, runtime.CommandEvaluate, capability.ScriptLoad{Script: injected.PingScript()}, nil) // An error is a reply too.
	return ctx.Err() == nil
}

// abortPendingWork stops the navigation or script that outlasted an operation, and adds it to err.
func (t *Tab) abortPendingWork(err error) error {
	m := t.manager
	raiseTimeout := remedy.New(remedy.RaiseTimeout, "")
	if pendingURL := m.withLock(func() string { return t.navigation.pendingURL }); pendingURL != "" {
		t.Send(cdppage.StopLoading, cdp.Empty{})
		// The old page may be what blocks the navigation. If so, recoverTab ends it before the next one.
		m.update(func() { t.rendererState = max(t.rendererState, rendererHung) })
		return remedy.Wrap(fmt.Errorf("%w: %s did not answer", err, pendingURL), "", raiseTimeout)
	}
	if m.isResponsive(t.session, 500*time.Millisecond) {
		return err
	}
	t.Send(runtime.TerminateExecution, cdp.Empty{})
	m.update(func() { t.rendererState = max(t.rendererState, rendererHung) })
	return remedy.Wrap(fmt.Errorf("%w: a script kept the page busy, so glass stopped it", err), "", raiseTimeout)
}

// watchUnload terminates the current page's script whenever it blocks the navigation to u for
// unloadTimeout. Call onReply when Page.navigate has replied, after which only the commit is left.
func (t *Tab) watchUnload(ctx context.Context, u *url.URL) (onReply func()) {
	const unloadTimeout = 2 * time.Second
	m := t.manager
	commitCount := m.withLock(func() int { return t.navigation.commitCount })
	hasReplied, isSameSite := false, getSite(t.URL()) == getSite(u.String())
	var timer *time.Timer
	check := func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		n := &t.navigation
		if ctx.Err() != nil || commitCount == 0 || n.commitCount != commitCount || hasReplied && n.pendingURL == "" {
			return
		}
		// beforeunload runs before the request. pagehide and unload delay only a commit in the same process.
		if !hasReplied && n.pendingRequest == nil && t.dialog == nil || hasReplied && isSameSite {
			t.Send(runtime.TerminateExecution, cdp.Empty{})
			t.Notify(NoticeInfo, "", "a script kept the previous page from unloading, so glass stopped it")
		}
		timer.Reset(unloadTimeout)
	}
	m.update(func() { timer = time.AfterFunc(unloadTimeout, check) })
	return func() {
		m.update(func() {
			hasReplied = true
			timer.Reset(unloadTimeout)
		})
	}
}

// recoverTab dismisses an open dialog and kills a hung renderer, so that the tab can navigate.
func (t *Tab) recoverTab(ctx context.Context) error {
	m := t.manager
	if dialog := t.takeDialog(); dialog != nil {
		if err := t.respondToDialog(ctx, dialog, dialogResponse{}).Wait(ctx); err != nil {
			return err
		}
	}
	if m.withLock(func() bool { return t.rendererState == rendererHung }) && !m.isResponsive(t.session, 200*time.Millisecond) {
		ctx, cancel := context.WithTimeout(ctx, m.config.Timeout)
		defer cancel()
		t.session.Send(ctx, cdppage.Crash, cdp.Empty{})
		if err := m.waitUntil(ctx, func() bool { return t.rendererState == rendererCrashed }); err != nil {
			return err
		}
	}
	m.update(func() { t.rendererState = rendererHealthy })
	return nil
}

func (t *Tab) onCrash(session cdpclient.Session) {
	t.destroyDocuments(session)
	err := ErrCrashed
	if takeCause := t.manager.config.TakeCrashCause; takeCause != nil {
		if cause := takeCause(); cause != nil {
			err = remedy.Wrap(fmt.Errorf("%w: %w", cause, ErrCrashed), remedy.LimitExceeded)
			t.manager.notices.Add(Notice{Kind: NoticeWarning, Tab: t.name, Text: cause.Error()})
		}
	}
	if session == t.session {
		t.rendererState, t.dialog = rendererCrashed, nil
		t.cancelOperation(err)
	}
	session.FailPending(err)
}
