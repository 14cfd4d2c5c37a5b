package enforce

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// A gatedWrite is a request or a WebSocket that needs submit.
type gatedWrite struct {
	request      capability.Request
	initiator    page.Initiator
	networkID    network.RequestID // "" for a WebSocket
	isNavigation bool
	isBeacon     bool

	// These are set if it is held.
	held *capability.HeldWrite
	call *Call // that caused it, or nil
}

func newGatedWrite(initiator page.Initiator, method, rawURL string, write capability.Write) *gatedWrite {
	w := &gatedWrite{initiator: initiator}
	w.request = capability.Request{Capability: capability.Submit, Origin: initiator.Origin, Method: method, URL: rawURL, Write: &write}
	if initiator.Tab != nil {
		w.request.Tab = initiator.Tab.Name()
	}
	return w
}

type noWriteApprovalsKey struct{}

// WithoutWriteApprovals returns a context whose operations treat every write as a background write.
func WithoutWriteApprovals(ctx context.Context) context.Context {
	return context.WithValue(ctx, noWriteApprovalsKey{}, true)
}

func isWriteMethod(method string) bool { return !classify.IsSafeMethod(method) }

func isBeacon(resourceType network.ResourceType) bool {
	return resourceType == network.ResourceTypePing || resourceType == network.ResourceTypeCSPViolationReport
}

func (e *Enforcer) classifyRequest(data page.RequestData, u *url.URL, isNavigation bool, hasCredentials func(http.Header) bool) *classify.Result {
	request := classify.Request{Method: data.Method, URL: u, Header: http.Header{}, IsNavigation: isNavigation}
	request.Body, request.IsBodyIncomplete = data.ReadBody()
	for name, value := range data.Headers {
		request.Header.Add(name, value)
	}
	request.HasCredentials = func() bool { return hasCredentials(request.Header) }
	return e.classifier.Classify(request)
}

// checkWrite requires submit for a request that can change state on a server, once its origin is gated.
func (e *Enforcer) checkWrite(ctx context.Context, r *pausedRequest) error {
	if !e.gatesWrites {
		return nil
	}
	result := e.classifyRequest(r.Request, r.url, r.Type == network.ResourceTypeDocument, func(header http.Header) bool {
		return r.url.User != nil || hasCredentialHeader(header) || e.addsCredentials(ctx, r.url)
	})
	if result == nil {
		return nil
	}
	// The caller composes a navigation's URL, so it needs no earlier input.
	isGated := result.IsSafeMethod && r.isNavigation() || e.isOriginGated(r.initiator.Origin, r.url) ||
		e.addsCredentials(ctx, r.url) || r.initiator.InputState(ctx, r.NetworkID) != page.NoInput
	if _, isIncomplete := r.Request.ReadBody(); !isIncomplete && !r.isNavigation() && e.origins.isBaseline(result, r.Request.URL, !isGated) || !isGated {
		return nil
	}
	if e.requestQueryDocuments(r, result) {
		return errFulfilled
	}
	w := newGatedWrite(r.initiator, result.Method, r.Request.URL, result.Write)
	if r.initiator.Operation != nil && e.holds.takeApproval(getCall(ctx), w) {
		e.writeLog.set(w, nil)
		return nil
	}
	w.networkID, w.isNavigation, w.isBeacon = r.NetworkID, r.isNavigation(), isBeacon(r.Type)
	isPeriodic := e.origins.countUncaused(r.initiator.DocumentID(), result.Write.Endpoint, !r.initiator.FollowsInput) >= minPeriodicCount
	isCaused := w.isNavigation || r.initiator.FollowsInput && !w.isBeacon && !isPeriodic
	if e.decideWrite(ctx, w, isCaused) != nil {
		return errDropped
	}
	return nil
}

// hasCredentialHeader recognizes cookies, and the headers in which scripts conventionally send a token.
func hasCredentialHeader(header http.Header) bool {
	for name := range header {
		name = strings.ToLower(name)
		if slices.ContainsFunc([]string{"cookie", "auth", "token", "key", "session", "nonce"}, func(word string) bool { return strings.Contains(name, word) }) {
			return true
		}
	}
	return false
}

// addsCredentials reports whether the operator's headers identify a user to u.
func (e *Enforcer) addsCredentials(ctx context.Context, u *url.URL) bool {
	if e.config.Headers == nil {
		return false
	}
	header, err := e.config.Headers(ctx, http.MethodGet, u)
	return err != nil || hasCredentialHeader(header)
}

// decideWrite passes w through the gate, and blocks for as long as it is held. It returns nil if w may be sent.
func (e *Enforcer) decideWrite(ctx context.Context, w *gatedWrite, isCaused bool) error {
	gateCtx, op := e.lifetimeCtx, w.initiator.Operation
	if isCaused && op != nil && op.Context().Err() == nil && op.Context().Value(noWriteApprovalsKey{}) == nil {
		gateCtx, w.call = op.Context(), getCall(op.Context())
	} else {
		op, w.request.Write.Background = nil, true
		if w.initiator.LoadID != "" && !w.isNavigation {
			w.request.Write.LoadID = e.id + "/" + w.initiator.LoadID
		}
	}
	resumeTimeout := op.PauseTimeout()
	err := e.requireSubmit(gateCtx, w)
	// With no approval queue, only a later prompt could release it.
	if w.held != nil && w.held.ID() == "" && (!e.canPrompt.Load() || w.isNavigation) {
		w.held.Cancel("no one has confirmed a submit")
		w.held, err = nil, w.held.Err()
		e.writeLog.set(w, err)
	}
	if w.held == nil {
		if err != nil && !errors.Is(err, errDryRun) {
			if op != nil {
				op.Refuse(err)
			} else if w.isNavigation {
				w.initiator.FailNavigation(err)
			}
		}
		resumeTimeout()
		return err
	}
	e.holds.add(w)
	defer e.holds.remove(w)
	paused := w.initiator.MarkHeld(ctx, w.networkID, w.request.URL)
	if op != nil {
		op.RefuseHeld(err)
	}
	if w.isNavigation {
		w.initiator.BlockTab(op, w.getPendingError)
	}
	resumeTimeout()
	return e.waitForAnswer(ctx, w, paused)
}

var errDryRun = errors.New("this is a dry run")

// requireSubmit asks the gate about w and lists the outcome. It sets w.held if an answer can still arrive.
func (e *Enforcer) requireSubmit(ctx context.Context, w *gatedWrite) (err error) {
	gate, write := e.config.Gate, w.request.Write
	switch {
	case e.config.DryRun:
		err = errDryRun
		gate.RecordWrite(ctx, w.request, capability.WriteBlocked, err.Error())
	case !e.gatesWrites:
		gate.RecordWrite(ctx, w.request, capability.WriteSent, "")
	default:
		if tab := w.initiator.Tab; tab != nil && gate.Verdict(w.request).Asks() {
			write.Title, _ = tab.Title(ctx) // The question has the URL in any case.
		}
		write.Target = w.initiator.InputTarget
		w.held, err = gate.RequireWrite(ctx, w.request)
	}
	e.writeLog.set(w, err)
	return err
}

// OnRequest records the hosts of a session, and its writes where they are not intercepted.
func (e *Enforcer) OnRequest(r page.RequestData, resourceType network.ResourceType, initiator page.Initiator) {
	if resourceType == network.ResourceTypeDocument { // A link or a script may open the public page.
		e.interceptMixedPages(e.lifetimeCtx)
	}
	u, err := url.Parse(r.URL)
	if err != nil || u.Host == "" {
		return
	}
	isDocument := resourceType == network.ResourceTypeDocument
	if e.recordHost(u, !isDocument); initiator.HasInput && isDocument {
		e.origins.gate(hostguard.Origin(u)) // Input can reach it in the URL, or in a message from the embedding page.
	}
	isGated := initiator.HasInput || e.isOriginGated(initiator.Origin, u)
	if e.gatesWrites || isBeacon(resourceType) || !isGated && !isDocument {
		return
	}
	// This event lacks the cookies. A stricter policy that is learned from the record must allow the request either way.
	result := e.classifyRequest(r, u, isDocument, func(http.Header) bool { return true })
	if result == nil || !isGated && !result.IsSafeMethod {
		return
	}
	w := newGatedWrite(initiator, result.Method, r.URL, result.Write)
	if e.config.Gate.RecordWrite(e.lifetimeCtx, w.request, capability.WriteSent, ""); initiator.Operation != nil && !result.IsSafeMethod {
		e.writeLog.set(w, nil)
	}
}
