package capability

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// A Call is one invocation of an action.
type Call struct {
	Action string
	Zone   Zone
	Schema string // a digest of the action's input schema; grants expire when it changes
	Input  []byte // canonical JSON arguments: an approval is bound to them, and only their shape is recorded
	Origin string // the default for requests that have none

	// EndsSession exempts the action from a panic stop, the limits and Config.MustRecord.
	EndsSession bool
	// RecordsTitle allows page titles in events. Set it only if the action sends no input that a title could echo.
	RecordsTitle bool
	// IsOperatorText exempts the call from CrossOriginData. Set it only if no page can have influenced Input.
	IsOperatorText bool

	Asker        Asker          // overrides Config.Asker: the calling terminal or MCP client
	Conversation string         // the MCP connection or script run, if any
	Confirm      []Confirmation // tokens that belong to this call alone

	// Page identifies the tab's current document, or returns empty strings when
	// there is none. It must not block. A change between a question and its answer
	// invalidates the answer.
	Page func() (origin, document string)
}

// A callScope holds the decisions made during one call.
type callScope struct {
	call        Call
	number      uint64
	initialPage pageIdentity
	cancel      context.CancelCauseFunc
	promptMu    sync.Mutex // serializes questions

	mu       sync.Mutex
	tokens   []Confirmation
	allowed  []Request
	rejected []Request
}

type pageIdentity struct{ origin, document string }

// scopeKey prevents one gate from trusting a scope that another opened.
type scopeKey struct{ gate *Gate }

// OpenScope starts the scope of a call: under the returned context, an approval
// covers the same capability, origin, URL and path. Call finish with the action's
// result. The context is canceled then, or at a panic stop. A nested scope
// inherits only the Asker, the Conversation and IsOperatorText.
func (g *Gate) OpenScope(ctx context.Context, call Call) (_ context.Context, finish func(result error)) {
	if g.hasNoPolicy() {
		return ctx, func(error) {}
	}
	parent := &g.currentScope(ctx).call
	call.Conversation = cmp.Or(call.Conversation, parent.Conversation)
	call.IsOperatorText = call.IsOperatorText || parent.IsOperatorText
	if call.Asker == nil {
		call.Asker = parent.Asker
	}
	s := &callScope{call: call, number: g.callCount.Add(1), tokens: slices.Clone(call.Confirm)}
	s.initialPage = s.currentPage()
	ctx, s.cancel = context.WithCancelCause(context.WithValue(ctx, scopeKey{g}, s))

	g.mu.Lock()
	defer g.mu.Unlock()
	g.openScopes[s] = struct{}{}
	return ctx, func(result error) { g.closeScope(s, result) }
}

// EnsureScope is [Gate.OpenScope] unless ctx already has a scope. A Go program that
// opens none is then prompted once for an operation, not for each of its CDP messages.
func (g *Gate) EnsureScope(ctx context.Context, call Call) (_ context.Context, finish func(result error)) {
	if ctx.Value(scopeKey{g}) != nil {
		return ctx, func(error) {}
	}
	return g.OpenScope(ctx, call)
}

func (g *Gate) closeScope(s *callScope, result error) {
	s.cancel(nil)
	s.mu.Lock()
	s.allowed = nil
	s.mu.Unlock()
	g.mu.Lock()
	delete(g.openScopes, s)
	g.mu.Unlock()

	outcome := classifyResult(result)
	g.limiter.countResult(s.call.Action, outcome)
	if s.call.Action != "" {
		// An error message can quote typed text, so only its class is recorded.
		g.recordAsync(s, Event{Kind: KindResult, Origin: s.currentPage().origin, Result: outcome})
	}
}

func classifyResult(result error) string {
	switch refusal, isRefusal := errors.AsType[*Refusal](result); {
	case result == nil:
		return resultDone
	case errors.Is(result, context.Canceled):
		return resultCancelled
	case !isRefusal:
		return resultFailed
	case refusal.NeedsConfirmation:
		return resultUnconfirmed
	}
	return resultDenied
}

// currentScope returns the scope in ctx, or a new one that lasts for a single request.
func (g *Gate) currentScope(ctx context.Context) *callScope {
	if s, ok := ctx.Value(scopeKey{g}).(*callScope); ok {
		return s
	}
	return new(callScope)
}

// applyDefaults sets the empty fields of r from the call.
func (s *callScope) applyDefaults(r Request) Request {
	r.Action = cmp.Or(r.Action, s.call.Action)
	if r.Action == s.call.Action && r.Zone == Black {
		r.Zone = s.call.Zone
	}
	if r.Origin == "" && r.Capability != Attach && r.Capability != PersistentProfile && r.Capability != StorageState {
		r.Origin = cmp.Or(s.call.Origin, s.currentPage().origin)
	}
	return r
}

// endsSession reports whether r is the action of a call with EndsSession set.
func (s *callScope) endsSession(r Request) bool {
	return s.call.EndsSession && r.Capability == "" && r.Action == s.call.Action
}

func (s *callScope) currentPage() (p pageIdentity) {
	if s.call.Page != nil {
		p.origin, p.document = s.call.Page()
	}
	return p
}

func (s *callScope) computeDigest(r Request) callDigest {
	p := s.currentPage()
	if p != s.initialPage {
		p.document = "" // the call loaded this document itself, and its retry will load a new one
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		string(r.Capability), r.Action, r.Origin, r.From, r.Tab, r.Method, r.URL, r.Path, r.Detail,
		s.call.Conversation, string(s.call.Input), p.origin, p.document,
	}))
}

func (s *callScope) consumeToken(c Confirmation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := removeFirst(&s.tokens, func(t Confirmation) bool { return t == c })
	return ok
}

// abort discards the call's tokens and cancels its context with cause.
func (s *callScope) abort(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens = nil
	s.cancel(cause)
}

// addTo appends r to list, which is &s.allowed or &s.rejected.
func (s *callScope) addTo(list *[]Request, r Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, r)
}

// isCoveredBy reports whether r is a subset of a request in list, which is &s.allowed
// or &s.rejected. An empty field of r matches anything: the CDP client knows a method's
// capability, but not the path or origin for which the browser has just required it.
func (s *callScope) isCoveredBy(list *[]Request, r Request) bool {
	matches := func(value, earlier string) bool { return value == "" || value == earlier }
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(*list, func(earlier Request) bool {
		if r.Write != nil && (earlier.Write == nil || r.Write.Digest != earlier.Write.Digest) {
			return false
		}
		if r.Capability == CrossOriginData && (r.From != earlier.From || r.Detail != earlier.Detail) {
			return false // An approval covers only the text that it showed.
		}
		return r.Capability == earlier.Capability && matches(r.Action, earlier.Action) && matches(r.Origin, earlier.Origin) &&
			matches(r.Method, earlier.Method) && matches(r.URL, earlier.URL) && matches(r.Path, earlier.Path)
	})
}
