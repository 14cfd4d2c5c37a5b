package page

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
)

// navigationState follows the navigations of a tab's main frame.
type navigationState struct {
	requestedAt    time.Time       // when the page requested a navigation that has not started
	pendingURL     string          // until the navigation commits or fails
	pendingRequest *trackedRequest // of that navigation, once it is sent
	err            error           // of the last navigation
	offeredPDF     offeredPDF

	commitCount      int
	documentRequest  *trackedRequest // that loaded the current document, if any
	domContentLoaded bool
	stoppedLoading   bool
}

func (t *Tab) onNavigationRequested(_ cdpclient.Session, e *cdppage.EventFrameRequestedNavigation) {
	if e.FrameID == t.mainFrame.id && e.Disposition == cdppage.ClientNavigationDispositionCurrentTab {
		t.navigation.requestedAt = time.Now()
	}
	if e.URL != "" && !isHandledByChrome(e.URL) {
		t.navigation.requestedAt = time.Time{}
		t.NotifyExternalURL(e.URL)
	}
}

// NotifyExternalURL reports a URL whose scheme needs an external application.
func (t *Tab) NotifyExternalURL(address string) {
	t.Notify(NoticeInfo, address, address+" is for another program, and was not opened")
}

func isHandledByChrome(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return slices.Contains([]string{"http", "https", "file", "about", "data", "blob", "javascript"}, scheme)
}

func (t *Tab) onNavigationStarted(_ cdpclient.Session, e *cdppage.EventFrameStartedNavigating) {
	if e.FrameID == t.mainFrame.id && isHandledByChrome(e.URL) {
		t.navigation.requestedAt, t.navigation.err, t.navigation.pendingRequest = time.Time{}, nil, nil
		t.setPendingURL(e.URL)
	}
}

func (t *Tab) setPendingURL(address string) {
	t.navigation.pendingURL = address
	t.network.activityCount++
	t.manager.updateGuardPages()
}

func (t *Tab) onNavigationCommitted(session cdpclient.Session, e *cdppage.EventFrameNavigated) {
	if e.Frame == nil {
		return
	}
	f := t.ensureFrame(e.Frame.ID)
	f.session, f.url, f.securityOrigin = session, e.Frame.URL+e.Frame.URLFragment, e.Frame.SecurityOrigin
	if e.Frame.UnreachableURL == "" {
		t.Gate().RecordEvent(t.manager.lifetimeCtx, capability.Event{Kind: capability.KindPage, Origin: f.origin(), URL: f.url})
	}
	if f != t.mainFrame {
		return
	}
	committed := t.navigation.pendingRequest
	t.navigation = navigationState{commitCount: t.navigation.commitCount + 1, err: t.navigation.err, documentRequest: committed}
	t.generation++
	f.url = cmp.Or(e.Frame.UnreachableURL, f.url)
	t.dropRequests(func(r *trackedRequest) bool { return r != committed })
	clear(t.network.sockets)
	t.inputState.transition(leavingAfterInput, replacedAfterInput)
	t.setPendingURL("")
}

func (t *Tab) onSameDocumentNavigation(_ cdpclient.Session, e *cdppage.EventNavigatedWithinDocument) {
	f := t.ensureFrame(e.FrameID)
	f.url = e.URL
	if f == t.mainFrame {
		t.navigation.requestedAt = time.Time{}
		if t.navigation.pendingRequest == nil {
			t.setPendingURL("")
		}
	}
}

func (t *Tab) onStoppedLoading(_ cdpclient.Session, e *cdppage.EventFrameStoppedLoading) {
	// A new tab's blank page can finish loading after its first navigation has started.
	if e.FrameID == t.mainFrame.id && !t.navigatesBeforeReady {
		t.navigation.domContentLoaded, t.navigation.stoppedLoading = true, true
		if t.navigation.pendingURL != "" {
			t.setPendingURL("")
		}
	}
}

// onDocumentRequestFailed ends a navigation whose request produced no document.
func (t *Tab) onDocumentRequestFailed(r *trackedRequest, cause error) {
	if r != t.navigation.pendingRequest {
		return
	}
	if r.Status == http.StatusNoContent || r.Status == http.StatusResetContent {
		t.Notify(NoticeInfo, r.URL, fmt.Sprintf("%s answered %d with no content, so the page stays as it was", r.URL, r.Status))
	} else {
		t.navigation.err = cmp.Or(t.navigation.err, cause)
	}
	t.navigation.pendingRequest = nil
	if r.Error == netErrorAborted {
		t.setPendingURL("") // No error page follows.
	}
}
