// Package relay connects another program's CDP client to a browser under policy.
//
// The client gets a browser session of its own, and can address only the sessions
// that descend from it. So it cannot change the interception and auto-attach of
// glass, whose handlers see each request after the client's have.
package relay

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// A Transport carries the client's CDP messages. Write must be safe for concurrent use.
type Transport interface {
	Read(ctx context.Context) ([]byte, error)
	Write(ctx context.Context, message []byte) error
}

// Options are the caller's part of a Config. All are required.
type Options struct {
	// ResolveUpload returns the real path of a file that the client names, or an error to refuse it.
	ResolveUpload func(path string) (string, error)
	// DefaultDirectory receives downloads until the client names a directory.
	DefaultDirectory string
	// FormatError returns the text that the client gets for a refused command.
	FormatError func(error) string
}

// Config connects a Relay to its browser.
type Config struct {
	Options
	Conn     *cdpclient.Conn
	Gate     *capability.Gate
	Pages    *page.Manager
	Enforcer *enforce.Enforcer
	// BeforeNavigation checks a URL that the client opens.
	BeforeNavigation func(*url.URL) error
	// UserAgentPrefix, if set, must start every User-Agent that the client sets.
	UserAgentPrefix string
	// StageUpload returns a path at which Chrome can read a resolved file.
	StageUpload func(path string) (string, error)
	// DownloadDirectory is where Chrome writes downloads.
	DownloadDirectory string
	// SaveDownload moves a file of DownloadDirectory to the client's directory, and returns its path.
	SaveDownload func(download page.Download, directory string) (string, error)
}

// message is a CDP message to or from the client.
type message struct {
	ID        *int64           `json:"id,omitempty"`
	SessionID target.SessionID `json:"sessionId,omitempty"`
	Method    string           `json:"method,omitempty"`
	Params    jsontext.Value   `json:"params,omitzero"`
	Result    jsontext.Value   `json:"result,omitzero"`
	Error     *cdproto.Error   `json:"error,omitempty"`
}

// A Relay serves one client.
type Relay struct {
	Config
	transport   Transport
	ctx         context.Context // its gate scope holds the approval of evaluate
	cancel      context.CancelCauseFunc
	rootSession target.SessionID

	mu        sync.Mutex
	sessions  map[target.SessionID]*target.Info // all that the client may address
	downloads downloadState
}

// Serve relays messages until the client disconnects, Chrome exits, the kill switch is engaged or ctx ends.
func Serve(ctx context.Context, transport Transport, config Config) error {
	ctx, closeScope := config.Gate.EnsureScope(ctx, capability.Call{})
	defer closeScope(nil)
	r := &Relay{Config: config, transport: transport, sessions: map[target.SessionID]*target.Info{}}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)

	root, err := cdp.Call(ctx, config.Conn.Browser(), target.AttachToBrowserTarget, cdp.Empty{})
	if err != nil {
		return err
	}
	r.rootSession, r.sessions[root.SessionID] = root.SessionID, &target.Info{Type: "browser"}
	config.Conn.DivertEvents(r.handleEvent)
	if err := r.setDefaultDownloadBehavior(ctx); err != nil {
		return err
	}
	go func() {
		select {
		case <-config.Conn.Closed():
			r.cancel(cdpclient.ErrClosed)
		case <-r.ctx.Done():
		}
	}()
	for {
		data, err := transport.Read(r.ctx)
		if err != nil {
			return cmp.Or(context.Cause(r.ctx), err)
		}
		var command message
		if err := jsonv2.Unmarshal(data, &command, chromedp.DefaultUnmarshalOptions); err != nil || command.ID == nil {
			return errors.New("the client sent a message that is not a CDP command")
		}
		if err := r.forwardCommand(command); err != nil {
			const serverErrorCode = -32000
			r.send(message{ID: command.ID, SessionID: command.SessionID, Error: &cdproto.Error{Code: serverErrorCode, Message: "glass: " + command.Method + ": " + r.FormatError(err)}})
		}
	}
}

func (r *Relay) forwardCommand(command message) (err error) {
	sessionID := cmp.Or(command.SessionID, r.rootSession)
	info := r.findSession(sessionID)
	if info == nil {
		// Clients expect Chrome's own error for a session that has just been detached.
		const sessionNotFoundCode = -32001
		r.send(message{ID: command.ID, SessionID: command.SessionID, Error: &cdproto.Error{Code: sessionNotFoundCode, Message: "Session with given id not found."}})
		return nil
	}
	pageOrigin := r.Pages.FindOrigin(info.TargetID)
	if err := r.requireEvaluate(pageOrigin); err != nil {
		return err
	}
	ctx := r.ctx
	// Any other capability is decided for each command, so that one approval admits one use.
	if capability.ClientParams(command.Params).Capability(command.Method) != capability.Evaluate {
		var closeScope func(error)
		ctx, closeScope = r.Gate.OpenScope(ctx, capability.Call{Origin: pageOrigin})
		defer func() { closeScope(err) }()
	}
	params, err := r.checkCommand(ctx, info, command)
	if err != nil {
		return err
	}
	return r.Conn.Session(sessionID).Forward(ctx, command.Method, capability.ClientParams(params), func(result jsontext.Value, err *cdproto.Error) {
		r.send(message{ID: command.ID, SessionID: command.SessionID, Result: result, Error: err})
	})
}

// requireEvaluate needs one approval for the scope of Serve, and still applies a rule that denies an origin.
func (r *Relay) requireEvaluate(pageOrigin string) error {
	request := capability.Request{Capability: capability.Evaluate, Detail: "let a CDP client run its own JavaScript in every page of its browser"}
	if err := r.Gate.Require(r.ctx, request); err != nil {
		return err
	}
	if request.Origin = pageOrigin; pageOrigin != "" && r.Gate.Verdict(request) <= capability.Deny {
		return r.Gate.Require(r.ctx, request)
	}
	return nil
}

func (r *Relay) findSession(id target.SessionID) *target.Info {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[id]
}

// handleEvent forwards an event of one of the client's sessions, and reports whether it was one. It runs on the read loop.
func (r *Relay) handleEvent(e cdpclient.Event) bool {
	event := message{SessionID: e.Session.ID(), Method: e.Method, Params: e.Params()}
	if r.findSession(event.SessionID) == nil {
		return false
	}
	if event.SessionID == r.rootSession {
		event.SessionID = ""
	}
	switch e.Method {
	case cdproto.EventTargetAttachedToTarget, cdproto.EventTargetDetachedFromTarget:
		e.Dispatch(func(_ cdpclient.Session, change *target.EventAttachedToTarget) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.sessions[change.SessionID] = change.TargetInfo; change.TargetInfo == nil {
				delete(r.sessions, change.SessionID)
				r.Conn.Session(change.SessionID).FailPending(cdpclient.ErrDetached)
			}
		})
	case cdproto.EventTargetTargetCreated, cdproto.EventTargetTargetInfoChanged:
		event.Params = r.hideOwnAttachment(event.Params)
	case cdproto.EventBrowserDownloadWillBegin:
		e.Dispatch(r.onDownloadBegin)
	case cdproto.EventBrowserDownloadProgress:
		if r.deferDownloadProgress(event) {
			return true
		}
	case cdproto.EventNetworkRequestWillBeSentExtraInfo, cdproto.EventNetworkResponseReceivedExtraInfo, cdproto.EventFetchRequestPaused,
		cdproto.EventNetworkWebSocketWillSendHandshakeRequest, cdproto.EventNetworkWebSocketHandshakeResponseReceived:
		if !r.Gate.Permits(r.ctx, capability.Request{Capability: capability.ReadStorage}) {
			event.Params = removeCookies(event.Params)
		}
	}
	r.send(event)
	return true
}

// hideOwnAttachment reports a target as attached only if the client is: chromedp ignores a new tab that already is.
func (r *Relay) hideOwnAttachment(params jsontext.Value) jsontext.Value {
	var event target.EventTargetCreated
	if jsonv2.Unmarshal(params, &event, chromedp.DefaultUnmarshalOptions) != nil || event.TargetInfo == nil {
		return params
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	event.TargetInfo.Attached = slices.ContainsFunc(slices.Collect(maps.Values(r.sessions)), func(info *target.Info) bool { return info.TargetID == event.TargetInfo.TargetID })
	return encode(event)
}

// send blocks while the client does not read, which in turn pauses Chrome's output.
func (r *Relay) send(m message) {
	data, err := jsonv2.Marshal(m, chromedp.DefaultMarshalOptions)
	if err == nil {
		err = r.transport.Write(r.ctx, data)
	}
	if err != nil {
		r.cancel(err)
	}
}
