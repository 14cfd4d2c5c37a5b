package page

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
)

// TargetKind is the type of a CDP target.
type TargetKind int

// The kinds of target.
const (
	TabTarget TargetKind = iota
	FrameTarget
	WorkerTarget
)

// autoAttach has Chrome pause each new tab, frame and worker under session
// until onTargetAttached has initialized it.
func (m *Manager) autoAttach(ctx context.Context, session cdpclient.Session) *cdpclient.Reply {
	filter := target.Filter{{Type: "iframe"}, {Type: "worker"}}
	if session == m.conn.Browser() {
		filter = target.Filter{{Type: "page"}, {Type: "service_worker"}, {Type: "shared_worker"}}
	}
	return session.Send(ctx, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter,
	})
}

func (m *Manager) onTargetAttached(parent cdpclient.Session, e *target.EventAttachedToTarget) {
	session, info := m.conn.Session(e.SessionID), e.TargetInfo
	tab := m.sessions[parent]
	switch {
	case info == nil:
	case m.config.ContextID != "" && info.BrowserContextID != m.config.ContextID, strings.HasPrefix(info.URL, "devtools:"), strings.HasPrefix(info.URL, "chrome-extension:"):
		// The target belongs to the user.
		defer parent.Send(m.lifetimeCtx, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: e.SessionID})
	case info.Type == "page":
		m.addTab(session, info)
	case info.Type == "iframe" && tab != nil:
		m.sessions[session] = tab
		tab.ensureFrame(cdp.FrameID(info.TargetID)).session = session
		m.initializeSession(session, FrameTarget)
	default:
		m.sessions[session], m.workers[session] = tab, info.TargetID
		m.initializeSession(session, WorkerTarget)
		if tab != nil {
			session.SendRaw(m.lifetimeCtx, runtime.CommandEvaluate, capability.ScriptLoad{Script: injected.HookScript()})
		}
	}
	session.Send(m.lifetimeCtx, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (m *Manager) onTargetDetached(_ cdpclient.Session, e *target.EventDetachedFromTarget) {
	session := m.conn.Session(e.SessionID)
	tab := m.sessions[session]
	delete(m.sessions, session)
	delete(m.workers, session)
	if tab != nil {
		tab.destroyDocuments(session)
		tab.dropRequests(func(r *trackedRequest) bool { return r.session == session })
		if tab.session == session {
			m.removeTab(tab)
		}
	}
	session.FailPending(cdpclient.ErrDetached)
}

func (m *Manager) addTab(session cdpclient.Session, info *target.Info) {
	m.tabCount++
	tab := &Tab{manager: m, session: session, targetID: info.TargetID, contextID: info.BrowserContextID, name: "t" + strconv.Itoa(m.tabCount), owned: !m.sharesUserTabs()}
	tab.mainFrame = tab.ensureFrame(cdp.FrameID(info.TargetID))
	tab.mainFrame.url = info.URL
	tab.navigation.domContentLoaded = true
	m.sessions[session] = tab
	m.tabs = append(m.tabs, tab)
	if opener := m.findTab(info.OpenerID); opener != nil && opener.initialized {
		tab.setOpener(opener)
	}
	// The user's other tabs are initialized only when the caller first uses them.
	if tab.owned || tab.opener != nil {
		tab.initialize()
	}
}

// setOpener gives a popup its opener's input state, and has the opener's operation wait for it.
func (t *Tab) setOpener(opener *Tab) {
	t.opener, t.inputState, t.lastURL = opener, opener.inputState, opener.lastURL
	t.mainFrame.url = BlankURL
	if op := t.findCausingOperation(); op != nil {
		t.owned = true
		op.popups = append(op.popups, t)
		op.pendingPopupCount--
	} else {
		t.Notify(NoticeTab, "", "the page opened tab "+t.name)
	}
}

func (t *Tab) onWindowOpen() {
	if op := t.findCausingOperation(); op != nil {
		op.pendingPopupCount++
	}
}

func (m *Manager) removeTab(tab *Tab) {
	tab.closed = true
	tab.cancelOperation(cdpclient.ErrDetached)
	m.tabs = slices.DeleteFunc(m.tabs, func(t *Tab) bool { return t == tab })
	maps.DeleteFunc(m.frames, func(_ cdp.FrameID, f *Frame) bool { return f.tab == tab })
	if m.currentTab == tab {
		m.currentTab = nil
		if tab.opener != nil && !tab.opener.closed {
			m.currentTab = tab.opener
		}
	}
	m.updateGuardPages()
}

// initialize puts a tab under policy. Chrome runs these commands before the page's first script.
func (t *Tab) initialize() {
	if t.initialized {
		return
	}
	t.initialized = true
	t.manager.initializeSession(t.session, TabTarget)
	t.manager.updateGuardPages()
	go t.finishInitialization(t.Send(cdppage.GetFrameTree, cdp.Empty{}))
}

// finishInitialization marks the tab ready once its renderer has replied. A
// popup that moved to another process before then has not reported its commit.
func (t *Tab) finishInitialization(reply *cdpclient.Reply) {
	var tree cdppage.GetFrameTreeResult
	err := reply.Decode(t.manager.lifetimeCtx, &tree)
	t.manager.update(func() {
		t.ready, t.navigatesBeforeReady = true, false
		if err == nil && t.opener != nil && t.navigation.commitCount == 0 && strings.Contains(tree.FrameTree.Frame.URL, "://") {
			t.onNavigationCommitted(t.session, &cdppage.EventFrameNavigated{Frame: tree.FrameTree.Frame})
			t.navigation.domContentLoaded = true
		}
	})
}

func (m *Manager) initializeSession(session cdpclient.Session, kind TargetKind) {
	ctx := m.lifetimeCtx
	oneByte := new(int64(1)) // glass reads no response body, so Chrome need not buffer any.
	session.Send(ctx, network.Enable, network.EnableParams{MaxTotalBufferSize: oneByte, MaxResourceBufferSize: oneByte, MaxPostDataSize: new(int64(maxReportedBodySize))})
	if kind != WorkerTarget {
		session.Send(ctx, cdppage.Enable, cdppage.EnableParams{})
		session.Send(ctx, runtime.Enable, cdp.Empty{})
		session.SendRaw(ctx, cdppage.CommandAddScriptToEvaluateOnNewDocument, capability.ScriptOnStart{Script: injected.StartupScript(), WorldName: worldName, RunImmediately: true})
		session.SendRaw(ctx, cdppage.CommandAddScriptToEvaluateOnNewDocument, capability.ScriptOnStart{Script: injected.HookScript(), RunImmediately: true})
		if !m.config.Interactive {
			session.Send(ctx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
		}
	}
	m.config.Observer.OnTargetAttached(session, kind)
	m.autoAttach(ctx, session)
}
