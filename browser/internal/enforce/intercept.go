package enforce

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/page"
	"example.com/glass/hostguard"
)

// pausedRequest is a request that Chrome has paused for a decision.
type pausedRequest struct {
	ID        fetch.RequestID      `json:"requestId"`
	NetworkID network.RequestID    `json:"networkId"`
	FrameID   cdp.FrameID          `json:"frameId"`
	Type      network.ResourceType `json:"resourceType"`
	Request   page.RequestData     `json:"request"`
	// These are set when the request is paused again, at its response.
	Status          int                 `json:"responseStatusCode"`
	ErrorReason     string              `json:"responseErrorReason"`
	ResponseHeaders []fetch.HeaderEntry `json:"responseHeaders"`

	url       *url.URL
	initiator page.Initiator
	holdsSlot bool
}

// isNavigation reports whether the request would replace its tab's page.
func (r *pausedRequest) isNavigation() bool {
	return r.initiator.MainFrame && r.Type == network.ResourceTypeDocument
}

// enableInterception pauses only the requests that policy must see, since each
// costs about a millisecond. It uses the browser's session, which alone sees
// workers and pages that are closing.
func (e *Enforcer) enableInterception(ctx context.Context) []*cdpclient.Reply {
	c := e.config
	var patterns []*fetch.RequestPattern
	if e.PausesDocuments() || c.CheckFile != nil {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "file:*"})
	}
	if e.PausesDocuments() {
		patterns = append(patterns, &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument})
	}
	if e.gatesWrites { // for the writes that a page sends before any input
		patterns = append(patterns, &fetch.RequestPattern{ResourceType: network.ResourceTypeXHR}, &fetch.RequestPattern{ResourceType: network.ResourceTypeFetch})
	}
	if c.SkipsMedia {
		patterns = append(patterns, &fetch.RequestPattern{ResourceType: network.ResourceTypeFont}, &fetch.RequestPattern{ResourceType: network.ResourceTypeMedia})
	}
	if e.hasMixedPages.Load() || c.SharesUserTabs || c.Headers != nil || c.CheckSecrets != nil || c.Robots != nil || e.mayGateWrites() || e.crossOrigin.isGated && e.hasInput.Load() {
		patterns = []*fetch.RequestPattern{{URLPattern: "*"}}
	}
	if patterns == nil {
		return nil
	}
	return []*cdpclient.Reply{e.session.Send(ctx, fetch.Enable, fetch.EnableParams{Patterns: patterns})}
}

// HandleRequestPaused handles Fetch.requestPaused. It runs on the read loop, so it decides in a goroutine.
func (e *Enforcer) HandleRequestPaused(event cdpclient.Event) {
	event.Dispatch(func(session cdpclient.Session, r *pausedRequest) {
		var isTracked bool
		switch r.initiator, isTracked = e.pages.FindInitiator(r.FrameID); {
		case r.Status != 0 || r.ErrorReason != "":
			go e.resumeResponse(session, r)
		case isTracked:
			go e.decideRequest(session, r)
		default:
			session.Send(e.lifetimeCtx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID})
		}
	})
}

func (e *Enforcer) resumeResponse(session cdpclient.Session, r *pausedRequest) {
	if e.config.Robots != nil {
		e.finishPacedRequest(r)
	}
	if r.initiator.WaitForInitialization(e.lifetimeCtx) == nil {
		session.Send(e.lifetimeCtx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID})
	}
}

// errFulfilled means that glass has answered the request itself.
var errFulfilled = errors.New("request fulfilled")

// errDropped aborts a request without a further report.
var errDropped = errors.New("request dropped")

func (e *Enforcer) decideRequest(session cdpclient.Session, r *pausedRequest) {
	ctx := e.lifetimeCtx
	if op := r.initiator.Operation; op != nil {
		// The request keeps its operation's gate scope, and may outlive the operation.
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(context.WithoutCancel(op.Context()))
		defer cancel()
		defer context.AfterFunc(e.lifetimeCtx, cancel)()
	}
	headers, err := e.checkRequest(ctx, r)
	if errors.Is(err, errFulfilled) {
		return
	} else if err != nil {
		e.reportRefusal(r, err)
		// Any other reason would replace the page, and its filled form, with an error page.
		session.Send(e.lifetimeCtx, fetch.FailRequest, fetch.FailRequestParams{RequestID: r.ID, ErrorReason: network.ErrorReasonAborted})
		return
	}
	r.initiator.MarkResumed(r.NetworkID)
	pausesResponse := r.holdsSlot || r.isNavigation() && r.initiator.IsInitializing()
	session.Send(e.lifetimeCtx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: r.ID, Headers: headers, InterceptResponse: &pausesResponse})
}

// checkRequest runs every check on a request, and returns its headers if they change.
func (e *Enforcer) checkRequest(ctx context.Context, r *pausedRequest) (_ []*fetch.HeaderEntry, err error) {
	if r.url, err = hostguard.ParseURL(r.Request.URL); err != nil {
		return nil, err
	}
	if e.config.SkipsMedia && (r.Type == network.ResourceTypeFont || r.Type == network.ResourceTypeMedia) {
		return nil, errDropped
	}
	if err := e.checkDestination(ctx, r); err != nil || r.url.Scheme == "file" {
		return nil, err
	}
	for _, check := range []func(context.Context, *pausedRequest) error{e.checkSecretOrigins, e.checkSensitiveInputOrigins, e.checkDocument, e.checkForwardedText, e.checkWrite, e.checkRobots} {
		if err := check(ctx, r); err != nil {
			return nil, err
		}
	}
	e.observeSentRequest(r)
	return e.mergeHeaders(ctx, r)
}

func (e *Enforcer) checkDestination(ctx context.Context, r *pausedRequest) error {
	// A navigation may be the caller's, or the return from a single sign-on. A service worker has no origin, and counts as public.
	if e.hasMixedPages.Load() && !r.isNavigation() {
		if err := e.config.Guard.CheckInitiator(r.initiator.Origin, r.url); err != nil {
			return err
		}
	}
	check := e.config.Guard.CheckResource
	if r.Type == network.ResourceTypeDocument || r.url.Scheme == "file" {
		check = e.CheckPageURL
	}
	if err := check(r.url); err != nil || r.url.Scheme == "file" || !e.config.SharesUserTabs {
		return err
	}
	return e.config.Guard.CheckResolved(ctx, r.url)
}

func (e *Enforcer) checkDocument(ctx context.Context, r *pausedRequest) error {
	if r.Type != network.ResourceTypeDocument {
		return nil
	}
	return e.RequireNavigation(ctx, r.url, r.initiator.Operation)
}

func (e *Enforcer) mergeHeaders(ctx context.Context, r *pausedRequest) (entries []*fetch.HeaderEntry, err error) {
	if e.config.Headers == nil {
		return nil, nil
	}
	added, err := e.config.Headers(ctx, r.Request.Method, r.url)
	if err != nil || len(added) == 0 {
		return nil, err
	}
	e.MarkCredentialSent(hostguard.Origin(r.url))
	for name, value := range r.Request.Headers {
		if added.Get(name) == "" {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		for _, value := range added[name] {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return entries, nil
}

// reportRefusal makes a refused navigation the result of its operation, and any other refusal a notice.
func (e *Enforcer) reportRefusal(r *pausedRequest, err error) {
	if errors.Is(err, errDropped) {
		return
	}
	if block, ok := errors.AsType[*hostguard.Block](err); ok {
		e.ReportBlock(block)
	} else if !r.isNavigation() || r.initiator.Operation == nil {
		e.config.Notices.Add(page.Notice{Kind: page.NoticeBlocked, URL: r.Request.URL, Text: err.Error()})
	}
	if r.isNavigation() {
		r.initiator.FailNavigation(&page.LoadError{URL: r.Request.URL, Cause: err})
	}
}
