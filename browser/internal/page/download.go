package page

import (
	"context"
	"fmt"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// maxDownloadSize is the largest download, in bytes.
const maxDownloadSize = 4 << 30

// A Download is a file that Chrome has written.
type Download struct {
	GUID          string // its name in the staging directory
	URL           string
	SuggestedName string
}

type downloadState struct {
	count   int
	pending *pendingDownload
}

type pendingDownload struct {
	Download
	tab           *Tab
	state         cdpbrowser.DownloadProgressState
	receivedBytes float64
	sizeErr       error
}

// denyDownloads sets the behavior that applies outside CaptureDownload.
func (m *Manager) denyDownloads(ctx context.Context) *cdpclient.Reply {
	behavior := cdpbrowser.SetDownloadBehaviorBehaviorDeny
	if m.sharesUserTabs() && m.config.Gate.Verdict(capability.Request{Capability: capability.Download}) == capability.Allow {
		behavior = cdpbrowser.SetDownloadBehaviorBehaviorDefault // The user's own downloads continue.
	}
	return m.setDownloadBehavior(ctx, behavior, "")
}

func (m *Manager) setDownloadBehavior(ctx context.Context, behavior cdpbrowser.SetDownloadBehaviorBehavior, directory string) *cdpclient.Reply {
	return m.conn.Browser().Send(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: behavior, DownloadPath: directory, BrowserContextID: m.config.ContextID, EventsEnabled: new(true),
	})
}

func (m *Manager) cancelDownload(guid string) {
	m.conn.Browser().Send(m.lifetimeCtx, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid, BrowserContextID: m.config.ContextID})
}

func (m *Manager) onDownloadBegin(_ cdpclient.Session, e *cdpbrowser.EventDownloadWillBegin) {
	f := m.frames[e.FrameID]
	if m.config.ExternalClient || m.config.Attached && (f == nil || !f.tab.initialized) {
		return
	}
	m.downloads.count++
	if pending := m.downloads.pending; pending != nil && pending.GUID == "" && (f == nil || f.tab.rootOpener() == pending.tab.rootOpener()) {
		pending.Download = Download{e.GUID, e.URL, e.SuggestedFilename}
		return
	}
	if m.sharesUserTabs() && f.tab.findCausingOperation() == nil {
		return
	}
	m.cancelDownload(e.GUID)
	m.notices.Add(Notice{Kind: NoticeDownload, URL: e.URL, Text: fmt.Sprintf("the file %q was offered and not saved; the `download` action saves it", e.SuggestedFilename)})
}

func (m *Manager) onDownloadProgress(_ cdpclient.Session, e *cdpbrowser.EventDownloadProgress) {
	if pending := m.downloads.pending; pending != nil && pending.GUID == e.GUID {
		pending.state, pending.receivedBytes, pending.sizeErr = e.State, e.ReceivedBytes, CheckDownloadSize(pending.URL, e)
	}
}

// CheckDownloadSize returns an error if the download of address is, or will be, too large.
func CheckDownloadSize(address string, progress *cdpbrowser.EventDownloadProgress) error {
	if max(progress.ReceivedBytes, progress.TotalBytes) <= maxDownloadSize {
		return nil
	}
	return remedy.NewError(remedy.LimitExceeded, fmt.Sprintf("%s is larger than the limit of %d GiB for a download, and nothing was saved", address, maxDownloadSize>>30))
}

// CaptureDownload runs trigger, and waits until Chrome has written the download that it starts to directory.
func (t *Tab) CaptureDownload(ctx context.Context, directory string, trigger func(context.Context) error) (Download, error) {
	m := t.manager
	m.downloadMu.Lock()
	defer m.downloadMu.Unlock()
	pending := &pendingDownload{tab: t}
	m.update(func() { m.downloads.pending = pending })
	defer func() {
		m.update(func() { m.downloads.pending = nil })
		if pending.GUID != "" {
			m.cancelDownload(pending.GUID)
		}
		m.denyDownloads(m.lifetimeCtx)
	}()
	if err := m.setDownloadBehavior(ctx, cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, directory).Wait(ctx); err != nil {
		return Download{}, err
	}
	if err := trigger(ctx); err != nil {
		return Download{}, err
	}
	return t.waitForDownload(ctx, pending)
}

// waitForDownload restarts the operation's timeout at each progress event.
func (t *Tab) waitForDownload(ctx context.Context, pending *pendingDownload) (Download, error) {
	m := t.manager
	if err := m.waitUntil(ctx, func() bool { return pending.GUID != "" }); err != nil {
		return Download{}, fmt.Errorf("%w: no download began; check that the target or URL gives a file", err)
	}
	var last pendingDownload
	for last.state != cdpbrowser.DownloadProgressStateCompleted {
		if last.state == cdpbrowser.DownloadProgressStateCanceled {
			return Download{}, fmt.Errorf("the download of %s was interrupted after %.0f bytes, and nothing was saved; try again", last.URL, last.receivedBytes)
		}
		t.Operation(ctx).PauseTimeout()()
		if err := m.waitUntil(ctx, func() bool {
			progressed := *pending != last
			last = *pending
			return progressed
		}); err != nil {
			return Download{}, fmt.Errorf("%w: the download of %s stalled", err, last.URL)
		}
		if last.sizeErr != nil {
			return Download{}, last.sizeErr
		}
	}
	return last.Download, nil
}
