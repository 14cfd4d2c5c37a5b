// Package page tracks Chrome's targets, frames, navigations and requests from
// CDP events, and runs operations on a tab. It makes no policy decisions.
package page

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// Config connects a Manager to its browser.
type Config struct {
	Gate  *capability.Gate
	Guard *hostguard.Guard
	// Timeout is the default limit of an operation.
	Timeout time.Duration
	// Attached is set for a Chrome that the user started. ContextID is then the
	// browser context of glass, or "" if glass shares the user's tabs.
	Attached  bool
	ContextID cdp.BrowserContextID
	// Interactive is set if a person may be using the window too.
	Interactive bool
	// ExternalClient is set if another program drives the browser, and handles its downloads.
	ExternalClient bool
	// GatesWrites makes input to one tab count as input to every tab.
	GatesWrites bool
	Observer    Observer
	// BeforeInput, if set, runs before input reaches a tab whose frames have origins. It may wait, and an error cancels the input.
	BeforeInput func(ctx context.Context, tab *Tab, origins []string) error
	// OnStall, if set, runs between the attempts of an operation that has been retrying for stallDuration. It may wait.
	OnStall func(ctx context.Context, tab *Tab)
	// TakeCrashCause, if set, returns the limit for which a renderer was just killed, or nil.
	TakeCrashCause func() error
}

// An Observer extends a Manager. Its methods run under the Manager's lock, so
// they may send commands, but must not wait or call the Manager.
type Observer interface {
	// OnTargetAttached runs before the first script of a tab, frame or worker.
	OnTargetAttached(session cdpclient.Session, kind TargetKind)
	// OnFirstInput runs before the caller's first input is sent.
	OnFirstInput()
	// OnRequest reports a request that a tab has sent.
	OnRequest(request RequestData, resourceType network.ResourceType, initiator Initiator)
}

// A Manager holds the state of all tabs of one browser.
type Manager struct {
	config      Config
	conn        *cdpclient.Conn
	lifetimeCtx context.Context
	notices     *NoticeLog
	downloadMu  sync.Mutex // serializes downloads

	// mu guards all that events change, here and in every Tab and Frame.
	mu         sync.Mutex
	changed    chan struct{} // closed at the next change, if anything waits for one
	tabs       []*Tab
	currentTab *Tab
	tabCount   int
	sessions   map[cdpclient.Session]*Tab // of pages, frames and workers; nil for a worker that has no tab
	frames     map[cdp.FrameID]*Frame
	workers    map[cdpclient.Session]target.ID
	inputCount int
	downloads  downloadState
}

// NewManager returns a Manager for conn that works until lifetimeCtx ends. Pass each event to HandleEvent.
func NewManager(lifetimeCtx context.Context, conn *cdpclient.Conn, notices *NoticeLog, config Config) *Manager {
	return &Manager{
		config: config, conn: conn, lifetimeCtx: lifetimeCtx, notices: notices,
		sessions: map[cdpclient.Session]*Tab{}, frames: map[cdp.FrameID]*Frame{}, workers: map[cdpclient.Session]target.ID{},
	}
}

// Start attaches to Chrome's targets, and waits for the first tab of a Chrome that glass launched.
func (m *Manager) Start(ctx context.Context) error {
	if err := cdpclient.WaitAll(ctx, m.denyDownloads(ctx), m.autoAttach(ctx, m.conn.Browser())); err != nil || m.config.Attached {
		return err
	}
	return m.waitUntil(ctx, func() bool { return len(m.tabs) > 0 })
}

func (m *Manager) sharesUserTabs() bool { return m.config.Attached && m.config.ContextID == "" }

// waitUntil blocks until predicate, which runs under the lock, reports true.
func (m *Manager) waitUntil(ctx context.Context, predicate func() bool) error {
	for {
		m.mu.Lock()
		if predicate() {
			m.mu.Unlock()
			return nil
		}
		changed := m.subscribeToChange()
		m.mu.Unlock()
		if err := m.waitForChange(ctx, changed, nil); err != nil {
			return err
		}
	}
}

// waitForChange blocks until changed is closed or timeout, which may be nil, fires.
func (m *Manager) waitForChange(ctx context.Context, changed <-chan struct{}, timeout <-chan time.Time) error {
	select {
	case <-changed:
	case <-timeout:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-m.conn.Closed():
		return cdpclient.ErrClosed
	}
	return nil
}

func (m *Manager) subscribeToChange() <-chan struct{} {
	if m.changed == nil {
		m.changed = make(chan struct{})
	}
	return m.changed
}

// update runs mutate under the lock, and wakes every waitUntil.
func (m *Manager) update(mutate func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mutate()
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// withLock returns the result of read, which runs under the lock.
func (m *Manager) withLock[T any](read func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return read()
}

// CurrentTab returns the current tab, or nil if there is none.
func (m *Manager) CurrentTab() *Tab {
	return m.withLock(func() *Tab {
		if m.currentTab == nil && len(m.tabs) > 0 {
			m.currentTab = m.tabs[0]
		}
		return m.currentTab
	})
}

// Tabs lists the open tabs, oldest first.
func (m *Manager) Tabs() []*Tab { return m.withLock(func() []*Tab { return slices.Clone(m.tabs) }) }

// NewTab opens a blank tab. A minimized tab is not rendered.
func (m *Manager) NewTab(ctx context.Context, minimized bool) (tab *Tab, err error) {
	ctx, cancel := context.WithTimeout(ctx, max(m.config.Timeout, DefaultTimeout))
	defer cancel()
	params := target.CreateTargetParams{URL: BlankURL, BrowserContextID: m.config.ContextID}
	if minimized {
		params.NewWindow, params.WindowState = new(true), target.WindowStateMinimized
	}
	created, err := cdp.Call(ctx, m.conn.Browser(), target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	err = m.waitUntil(ctx, func() bool {
		if tab = m.findTab(created.TargetID); tab != nil {
			tab.owned = true
			tab.initialize()
		}
		return tab != nil
	})
	return tab, err
}

// FindOrigin returns the origin of a tab's or an out-of-process frame's page, or "" if it is unknown or opaque.
func (m *Manager) FindOrigin(id target.ID) string {
	return m.withLock(func() string {
		if f := m.frames[cdp.FrameID(id)]; f != nil && f.origin() != "null" {
			return f.origin()
		}
		return ""
	})
}

func (m *Manager) findTab(id target.ID) *Tab {
	if i := slices.IndexFunc(m.tabs, func(t *Tab) bool { return t.targetID == id }); i >= 0 {
		return m.tabs[i]
	}
	return nil
}

// updateGuardPages tells the guard which pages are open, for its local-network rule.
func (m *Manager) updateGuardPages() {
	var pageURLs []*url.URL
	for _, tab := range m.tabs {
		if tab.mainFrame.url != "" && !strings.HasPrefix(tab.mainFrame.url, "about:") {
			tab.lastURL = tab.mainFrame.url
		}
		for _, address := range []string{tab.lastURL, tab.navigation.pendingURL} {
			if tab.initialized && address != "" && address != BlankURL {
				pageURL, err := url.Parse(address)
				if err != nil {
					pageURL = &url.URL{Scheme: "unknown"} // counts as public
				}
				pageURLs = append(pageURLs, pageURL)
			}
		}
	}
	m.config.Guard.SetPages(pageURLs)
}
