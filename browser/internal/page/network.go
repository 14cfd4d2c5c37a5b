package page

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
)

// A Request is one entry of a tab's network log. It has no bodies or headers.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Type   string `json:"type"`
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	Done   bool   `json:"done"`
}

// Requests returns the tab's latest requests, oldest first.
func (t *Tab) Requests() []Request {
	return t.manager.withLock(func() (requests []Request) {
		for _, r := range t.network.log.toSlice() {
			requests = append(requests, r.Request)
		}
		return requests
	})
}

// NetworkStatus returns how many requests the tab has sent, and one that is in flight, or nil. Event streams do not count.
func (t *Tab) NetworkStatus() (requestCount int, inFlight *Request) {
	t.manager.mu.Lock()
	defer t.manager.mu.Unlock()
	for _, r := range t.network.inFlight {
		if !r.isStream {
			inFlight = new(r.Request)
		}
	}
	return t.network.requestCount, inFlight
}

type networkState struct {
	log           ringBuffer[*trackedRequest]
	inFlight      map[network.RequestID]*trackedRequest
	sockets       map[network.RequestID]*trackedSocket
	capture       *responseCapture // nil unless bodies are kept
	requestCount  int
	activityCount int // incremented whenever the page may have received something to render
}

type trackedRequest struct {
	Request
	sequence      int
	session       cdpclient.Session
	frameID       cdp.FrameID
	lastEventAt   time.Time
	response      networkResponse
	receivedBytes int64
	isPrefetch    bool // for a later page
	isBlocked     bool // by the guard
	isStream      bool // an event stream or a held write, which no operation waits for
}

// networkEvent is the subset of the Network domain's large events that glass decodes.
type networkEvent struct {
	RequestID        network.RequestID    `json:"requestId"`
	FrameID          cdp.FrameID          `json:"frameId"`
	Type             network.ResourceType `json:"type"`
	ErrorText        string               `json:"errorText"`
	DataLength       int64                `json:"dataLength"`
	Request          RequestData          `json:"request"`
	Response         networkResponse      `json:"response"`
	RedirectResponse networkResponse      `json:"redirectResponse"`
}

type networkResponse struct {
	Status   int    `json:"status"`
	MimeType string `json:"mimeType"`
	Headers  struct {
		RetryAfter   string `json:"retry-after,case:ignore"`
		RobotsTag    string `json:"x-robots-tag,case:ignore"`
		ETag         string `json:"etag,case:ignore"`
		LastModified string `json:"last-modified,case:ignore"`
		Date         string `json:"date,case:ignore"`
		CacheControl string `json:"cache-control,case:ignore"`
	} `json:"headers"`
}

func (t *Tab) onRequest(session cdpclient.Session, e *networkEvent) {
	if strings.HasPrefix(e.Request.URL, "data:") && e.Type != network.ResourceTypeDocument {
		return
	}
	t.network.requestCount++
	r := &trackedRequest{
		Method: e.Request.Method, URL: e.Request.URL, Type: string(e.Type),
		sequence: t.network.requestCount, session: session, frameID: e.FrameID, lastEventAt: time.Now(),
	}
	r.isPrefetch = e.Request.GetHeader("Purpose") == "prefetch" || e.Request.GetHeader("Next-Router-Prefetch") != ""
	isNavigation := e.Type == network.ResourceTypeDocument && e.FrameID == t.mainFrame.id
	if redirected := t.network.inFlight[e.RequestID]; redirected != nil && e.RedirectResponse.Status != 0 {
		redirected.Status, redirected.Done = e.RedirectResponse.Status, true
		if isNavigation {
			t.Notify(NoticeRedirect, redirected.URL, fmt.Sprintf("%s answered %d and led to %s", redirected.URL, redirected.Status, r.URL))
		}
	}
	if t.network.inFlight == nil {
		t.network.inFlight = map[network.RequestID]*trackedRequest{}
	}
	t.network.inFlight[e.RequestID] = r
	t.network.log.add(r)
	t.network.capture.add(e.RequestID, r)
	t.manager.config.Observer.OnRequest(e.Request, e.Type, t.manager.newInitiator(t, cmp.Or(t.manager.frames[e.FrameID], t.mainFrame)))
	if isNavigation {
		t.navigation.pendingRequest = r
		t.setPendingURL(r.URL)
	}
}

func (t *Tab) onResponse(session cdpclient.Session, e *networkEvent) {
	if r := t.network.inFlight[e.RequestID]; r != nil {
		r.Status, r.response, r.lastEventAt, r.session = e.Response.Status, e.Response, time.Now(), session
		r.isStream = e.Response.MimeType == "text/event-stream" || e.Response.MimeType == "multipart/x-mixed-replace"
	}
}

func (t *Tab) onDataReceived(_ cdpclient.Session, e *networkEvent) {
	if r := t.network.inFlight[e.RequestID]; r != nil {
		r.lastEventAt = time.Now()
		r.receivedBytes += e.DataLength
	}
}

func (t *Tab) onRequestFinished(_ cdpclient.Session, e *networkEvent) {
	r := t.network.inFlight[e.RequestID]
	if r == nil {
		return
	}
	delete(t.network.inFlight, e.RequestID)
	r.Done, r.Error = true, e.ErrorText
	if r.affectsContent() {
		t.network.activityCount++
	}
	if isNetworkFailure(e.ErrorText) {
		loadErr := t.manager.newLoadError(r.URL, e.ErrorText)
		r.Error, r.isBlocked = loadErr.describeCause(), isRefusal(loadErr)
		t.onDocumentRequestFailed(r, loadErr)
	} else if e.ErrorText == netErrorAborted {
		t.onDocumentRequestFailed(r, nil)
	}
}

// dropRequests stops tracking requests whose end Chrome will never report.
func (t *Tab) dropRequests(matches func(*trackedRequest) bool) {
	maps.DeleteFunc(t.network.inFlight, func(_ network.RequestID, r *trackedRequest) bool { return matches(r) })
}

// affectsContent reports whether the response can change the page's text.
func (r *trackedRequest) affectsContent() bool {
	switch network.ResourceType(r.Type) {
	case network.ResourceTypeDocument, network.ResourceTypeFetch, network.ResourceTypeXHR, network.ResourceTypeScript, network.ResourceTypeStylesheet:
		return !r.isPrefetch
	}
	return false
}
