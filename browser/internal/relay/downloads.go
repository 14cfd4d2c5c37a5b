package relay

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"os"
	"path/filepath"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// Chrome writes every download to the staging directory. The client is told
// that one has completed only once the gate has allowed it and it has been saved.

// downloadState is guarded by the Relay's lock.
type downloadState struct {
	destinations map[cdp.BrowserContextID]downloadDestination
	pending      map[string]*pendingDownload // by GUID
}

type downloadDestination struct {
	directory string
	usesGUID  bool // as the file's name
}

type pendingDownload struct {
	page.Download
	downloadDestination
	contextID cdp.BrowserContextID
	decided   chan struct{}
	refusal   error // valid once decided is closed
}

// redirectDownloads records the client's directory, and replaces it with the staging directory.
func (r *Relay) redirectDownloads(_ context.Context, command message, _ commandParams) (jsontext.Value, error) {
	var params cdpbrowser.SetDownloadBehaviorParams
	if err := jsonv2.Unmarshal(command.Params, &params); err != nil {
		return nil, err
	}
	destination := downloadDestination{params.DownloadPath, params.Behavior == cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.downloads.destinations == nil {
		r.downloads = downloadState{map[cdp.BrowserContextID]downloadDestination{}, map[string]*pendingDownload{}}
	}
	r.downloads.destinations[params.BrowserContextID] = destination
	params.EventsEnabled = new(true)
	if destination.usesGUID || params.Behavior == cdpbrowser.SetDownloadBehaviorBehaviorAllow {
		params.Behavior, params.DownloadPath = cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, r.DownloadDirectory
	} else {
		params.Behavior, params.DownloadPath = cdpbrowser.SetDownloadBehaviorBehaviorDeny, ""
	}
	return encode(params), nil
}

// setDefaultDownloadBehavior serves a client that sets none, if it may be served at all.
func (r *Relay) setDefaultDownloadBehavior(ctx context.Context) error {
	if r.requireEvaluate("") != nil {
		return nil // Each of the client's commands gets that refusal.
	}
	behavior := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: r.DefaultDirectory}
	params, err := r.redirectDownloads(ctx, message{Params: encode(behavior)}, commandParams{})
	if err != nil {
		return err
	}
	return r.Conn.Session(r.rootSession).Call(ctx, cdpbrowser.CommandSetDownloadBehavior, capability.ClientParams(params), nil)
}

func (r *Relay) onDownloadBegin(_ cdpclient.Session, e *cdpbrowser.EventDownloadWillBegin) {
	download := &pendingDownload{GUID: e.GUID, URL: e.URL, SuggestedName: e.SuggestedFilename, decided: make(chan struct{})}
	initiator, _ := r.Pages.FindInitiator(e.FrameID)
	if initiator.Tab != nil {
		download.contextID = initiator.Tab.ContextID()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	destination, isOwnContext := r.downloads.destinations[download.contextID]
	if !isOwnContext { // A target reports the default context's id, which a command omits.
		destination, download.contextID = r.downloads.destinations[""], ""
	}
	if r.downloads.pending == nil || r.downloads.pending[e.GUID] != nil {
		return
	}
	download.downloadDestination, r.downloads.pending[e.GUID] = destination, download
	go func() {
		defer close(download.decided)
		ctx, closeScope := r.Gate.OpenScope(r.ctx, capability.Call{Origin: initiator.Origin})
		download.refusal = r.Gate.Require(ctx, capability.Request{Capability: capability.Download, Path: destination.directory})
		if closeScope(download.refusal); download.refusal != nil {
			r.cancelDownload(download, download.refusal)
		}
	}()
}

func (r *Relay) cancelDownload(download *pendingDownload, cause error) {
	r.Conn.Browser().Send(r.ctx, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: download.GUID, BrowserContextID: download.contextID})
	r.Enforcer.ReportRefusal(download.URL, cause)
}

// deferDownloadProgress reports whether it will send the event itself, which it does for a completed download.
func (r *Relay) deferDownloadProgress(event message) bool {
	var progress cdpbrowser.EventDownloadProgress
	_ = jsonv2.Unmarshal(event.Params, &progress, chromedp.DefaultUnmarshalOptions) // An unknown GUID is forwarded.
	r.mu.Lock()
	defer r.mu.Unlock()
	download := r.downloads.pending[progress.GUID]
	if download == nil {
		return false
	}
	sizeErr := page.CheckDownloadSize(download.URL, &progress)
	if progress.State == cdpbrowser.DownloadProgressStateInProgress {
		if sizeErr != nil {
			r.cancelDownload(download, sizeErr)
		}
		return false
	}
	delete(r.downloads.pending, progress.GUID)
	go func() {
		<-download.decided
		if download.usesGUID {
			download.SuggestedName = download.GUID
		}
		saveErr := cmp.Or(download.refusal, sizeErr)
		if progress.FilePath = ""; saveErr == nil && progress.State == cdpbrowser.DownloadProgressStateCompleted {
			if progress.FilePath, saveErr = r.SaveDownload(download.Download, download.directory); saveErr != nil {
				r.Enforcer.ReportRefusal(download.URL, saveErr)
			}
		}
		if saveErr != nil {
			progress.State = cdpbrowser.DownloadProgressStateCanceled
			_ = os.Remove(filepath.Join(r.DownloadDirectory, filepath.Base(download.GUID))) // Chrome may have removed it.
		}
		event.Params = encode(progress)
		r.send(event)
	}()
	return true
}
