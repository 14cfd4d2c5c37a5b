package page

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	cdpinput "github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
)

// BlankURL is the address of an empty tab.
const BlankURL = "about:blank"

// A Tab is one page target and its frames.
type Tab struct {
	manager        *Manager
	session        cdpclient.Session
	targetID       target.ID
	contextID      cdp.BrowserContextID
	name           string
	opener         *Tab
	mainFrame      *Frame
	preloadLibrary sync.Once

	// The Manager's lock guards the rest.
	owned                bool // glass opened the tab, and may close it
	focusedByCaller      bool
	navigatedByCaller    bool
	initialized          bool
	ready                bool // the renderer has processed the commands of initialize
	navigatesBeforeReady bool
	lastURL              string // the page whose scripts may still run in the tab, if it is blank now
	closed               bool
	rendererState        rendererState
	inputState           InputState
	lastInput            inputRecord
	getHeldError         func() error // see Initiator.BlockTab
	generation           int
	operation            *Operation // in progress
	navigation           navigationState
	network              networkState
	console              consoleState
	dialog               *Dialog         // open, and waiting for AnswerDialog
	nextDialogResponse   *dialogResponse // given before the dialog opened
	fileChooser          *FileChooser
	dragData             *cdpinput.DragData
}

// Name returns the tab's short name, which is never reused.
func (t *Tab) Name() string { return t.name }

// ContextID returns the id of the tab's browser context.
func (t *Tab) ContextID() cdp.BrowserContextID { return t.contextID }

// Session returns the session of the tab's main frame.
func (t *Tab) Session() cdpclient.Session { return t.session }

// Gate returns the gate that decides for the tab.
func (t *Tab) Gate() *capability.Gate { return t.manager.config.Gate }

// Send sends an ungated command, even if the current operation has been canceled.
func (t *Tab) Send[P, R any](command cdp.Command[P, R], params P) *cdpclient.Reply {
	return t.session.Send(t.manager.lifetimeCtx, command, params)
}

// URL returns the address of the main frame.
func (t *Tab) URL() string { return t.manager.withLock(func() string { return t.mainFrame.url }) }

// Identity returns the page's origin, and a document id that changes with each
// navigation. Both are "" for a blank tab.
func (t *Tab) Identity() (origin, documentID string) {
	t.manager.mu.Lock()
	defer t.manager.mu.Unlock()
	if t.isBlank() {
		return "", ""
	}
	return t.mainFrame.origin(), t.name + "/" + strconv.Itoa(t.navigation.commitCount)
}

// Generation changes with each input, script or navigation of the caller, and with each new document.
func (t *Tab) Generation() int { return t.manager.withLock(func() int { return t.generation }) }

// IsBlank reports whether the tab has no page to act on.
func (t *Tab) IsBlank() bool { return t.manager.withLock(t.isBlank) }

func (t *Tab) isBlank() bool {
	return t.opener == nil && !t.navigatedByCaller && !t.hasOfferedPDF() && slices.Contains([]string{"", BlankURL, "chrome://newtab/"}, t.mainFrame.url)
}

// IsOwned reports whether glass opened the tab.
func (t *Tab) IsOwned() bool { return t.manager.withLock(func() bool { return t.owned }) }

// IsUserOwned reports whether the tab shows a page of the user's that the caller has neither focused nor navigated.
func (t *Tab) IsUserOwned() bool { return t.manager.withLock(t.isUserOwned) }

func (t *Tab) isUserOwned() bool {
	return !t.owned && !t.focusedByCaller && !t.isBlank() && !t.navigatedByCaller
}

// IsClosed reports whether the tab has been closed.
func (t *Tab) IsClosed() bool { return t.manager.withLock(func() bool { return t.closed }) }

// Title returns the page's title, without a call to its renderer.
func (t *Tab) Title(ctx context.Context) (string, error) {
	targets, err := cdp.Call(ctx, t.manager.conn.Browser(), target.GetTargets, target.GetTargetsParams{})
	for _, info := range targets.TargetInfos {
		if info.TargetID == t.targetID {
			return info.Title, nil
		}
	}
	return "", err
}

// Focus makes the tab the current one.
func (t *Tab) Focus(ctx context.Context) error {
	t.manager.update(func() { t.manager.currentTab, t.focusedByCaller = t, true })
	return t.session.Send(ctx, cdppage.BringToFront, cdp.Empty{}).Wait(ctx)
}

// Close closes the tab without running its beforeunload handler.
func (t *Tab) Close(ctx context.Context) error {
	m := t.manager
	if !t.IsOwned() {
		return fmt.Errorf("tab %s belongs to the user; glass closes only the tabs that it opened", t.name)
	}
	// Full Chrome exits with its last tab.
	if !m.config.Attached && len(m.Tabs()) == 1 {
		if _, err := m.NewTab(ctx, false); err != nil {
			return err
		}
	}
	if _, err := cdp.Call(ctx, m.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: t.targetID}); err != nil {
		return err
	}
	return m.waitUntil(ctx, func() bool { return t.closed })
}

// rootOpener returns the first tab in the chain of openers.
func (t *Tab) rootOpener() *Tab {
	for t.opener != nil {
		t = t.opener
	}
	return t
}
