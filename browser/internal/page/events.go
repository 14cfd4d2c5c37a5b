package page

import (
	"github.com/chromedp/cdproto"

	"example.com/glass/browser/internal/cdpclient"
)

// HandleEvent applies one CDP event. Handlers run on the read loop, under the
// lock: they change state and may send ungated commands, but never wait.
func (m *Manager) HandleEvent(e cdpclient.Event) {
	m.update(func() {
		switch e.Method {
		case cdproto.EventTargetAttachedToTarget:
			e.Dispatch(m.onTargetAttached)
		case cdproto.EventTargetDetachedFromTarget:
			e.Dispatch(m.onTargetDetached)
		case cdproto.EventBrowserDownloadWillBegin:
			e.Dispatch(m.onDownloadBegin)
		case cdproto.EventBrowserDownloadProgress:
			e.Dispatch(m.onDownloadProgress)
		default:
			if tab := m.sessions[e.Session]; tab != nil {
				tab.handleEvent(e)
			} else if e.Method == cdproto.EventNetworkLoadingFinished || e.Method == cdproto.EventNetworkLoadingFailed {
				// A tab requests a shared worker's script, and the worker reports the end of that request.
				for _, tab := range m.tabs {
					tab.handleEvent(e)
				}
			}
		}
	})
}

func (t *Tab) handleEvent(e cdpclient.Event) {
	switch e.Method {
	case cdproto.EventNetworkRequestWillBeSent:
		e.Dispatch(t.onRequest)
	case cdproto.EventNetworkResponseReceived:
		e.Dispatch(t.onResponse)
	case cdproto.EventNetworkDataReceived:
		e.Dispatch(t.onDataReceived)
	case cdproto.EventNetworkLoadingFinished, cdproto.EventNetworkLoadingFailed:
		e.Dispatch(t.onRequestFinished)
	case cdproto.EventNetworkWebSocketCreated, cdproto.EventNetworkWebSocketHandshakeResponseReceived,
		cdproto.EventNetworkWebSocketFrameSent, cdproto.EventNetworkWebSocketFrameReceived, cdproto.EventNetworkWebSocketClosed:
		t.handleSocketEvent(e)
	case cdproto.EventRuntimeExecutionContextCreated:
		e.Dispatch(t.onContextCreated)
	case cdproto.EventRuntimeExecutionContextDestroyed:
		e.Dispatch(t.onContextDestroyed)
	case cdproto.EventRuntimeExecutionContextsCleared:
		t.destroyDocuments(e.Session)
	case cdproto.EventRuntimeConsoleAPICalled, cdproto.EventRuntimeExceptionThrown:
		t.handleConsoleEvent(e)
	case cdproto.EventPageFrameAttached:
		e.Dispatch(t.onFrameAttached)
	case cdproto.EventPageFrameDetached:
		e.Dispatch(t.onFrameDetached)
	case cdproto.EventPageFrameRequestedNavigation:
		e.Dispatch(t.onNavigationRequested)
	case cdproto.EventPageFrameStartedNavigating:
		e.Dispatch(t.onNavigationStarted)
	case cdproto.EventPageFrameNavigated:
		e.Dispatch(t.onNavigationCommitted)
	case cdproto.EventPageNavigatedWithinDocument:
		e.Dispatch(t.onSameDocumentNavigation)
	case cdproto.EventPageFrameStoppedLoading:
		e.Dispatch(t.onStoppedLoading)
	case cdproto.EventPageDomContentEventFired:
		t.navigation.domContentLoaded = t.navigation.domContentLoaded || e.Session == t.session
	case cdproto.EventPageWindowOpen:
		t.onWindowOpen()
	case cdproto.EventPageJavascriptDialogOpening:
		e.Dispatch(t.onDialogOpening)
	case cdproto.EventPageJavascriptDialogClosed:
		t.dialog = nil
	case cdproto.EventPageFileChooserOpened:
		e.Dispatch(t.onFileChooser)
	case cdproto.EventInputDragIntercepted:
		e.Dispatch(t.onDragIntercepted)
	case cdproto.EventInspectorTargetCrashed:
		t.onCrash(e.Session)
	}
}
