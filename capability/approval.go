package capability

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/glass/internal/base/remedy"
)

// A Scope is the lifetime of an answer.
type Scope string

// The scopes, from narrowest to widest.
const (
	Once         Scope = "once"
	PerEndpoint  Scope = "endpoint"     // the [Endpoint] of a write, until the session ends
	PerLoad      Scope = "load"         // the background writes of a page that has had no input, until the next input
	Conversation Scope = "conversation" // one MCP connection or script run
	Session      Scope = "session"
	Forever      Scope = "forever"
)

// A Question is a prompt to approve a request.
type Question struct {
	ID           string    `json:"id"`
	Session      string    `json:"session"`
	Conversation string    `json:"conversation,omitempty"` // of the call that raised it
	Request      Request   `json:"request"`
	Verdict      Verdict   `json:"verdict"`
	Reason       string    `json:"reason,omitempty"`
	Source       string    `json:"source,omitempty"`
	Scopes       []Scope   `json:"scopes"` // the valid values of Answer.Scope; PerEndpoint and Session also apply to a rejection
	Suggested    Scope     `json:"suggested"`
	Asked        time.Time `json:"asked"`
	// Members are the writes of a group, which one answer resolves. Request then only summarizes them.
	Members []Question `json:"members,omitempty"`
}

// An Answer is the response to a Question. The zero Answer rejects once.
type Answer struct {
	Allow     bool  `json:"allow"`
	Scope     Scope `json:"scope,omitempty"` // default: Once
	Confirmed bool  `json:"sure,omitempty"`  // the second confirmation, which Forever requires
}

// An Asker prompts a person. Ask returns when ctx ends.
type Asker interface {
	Ask(ctx context.Context, q Question) (Answer, error)
}

// AskerFunc adapts a function to [Asker].
type AskerFunc func(ctx context.Context, q Question) (Answer, error)

// Ask calls f.
func (f AskerFunc) Ask(ctx context.Context, q Question) (Answer, error) { return f(ctx, q) }

// ErrNoApprover is returned by an [Asker] that cannot prompt a person.
var ErrNoApprover = errors.New("no approver is available")

// A Hook resolves a question with Allow or Deny, or delegates it with Ask.
type Hook func(ctx context.Context, q Question) (verdict Verdict, reason string)

const (
	approverPerson = "person"
	rejectedReason = "a person rejected it"
)

// ValidateAnswer returns an error unless a is a valid answer to q.
func (q Question) ValidateAnswer(a Answer) error {
	switch scope := cmp.Or(a.Scope, Once); {
	case !slices.Contains(q.Scopes, scope):
		return fmt.Errorf("scope %q is not available for %s; choose from %v", scope, q.Request, q.Scopes)
	case a.Allow && scope == Forever && !a.Confirmed:
		return errors.New("scope forever requires a second confirmation")
	}
	return nil
}

// RequestToken prompts for a token before the call that will consume it. It
// returns a [*Refusal] on a rejection, and when the verdict is Deny or Never.
func (g *Gate) RequestToken(ctx context.Context, c Confirmation) error {
	s := g.currentScope(ctx)
	r := Request{Capability: c.Capability, Origin: c.Origin, Detail: "one call, whose arguments are not known yet"}
	if g.hasNoPolicy() {
		return g.Require(ctx, r)
	}
	d := g.decide(s, r)
	switch {
	case d.Verdict == Allow:
		return nil
	case !d.Verdict.Asks():
		return newRefusal(r, d, d.Reason)
	case c.Capability == CrossOriginData:
		return newRefusal(r, d, "its question must show the text, so it cannot be confirmed in advance; make the call itself")
	}
	if refusal := g.findRejection(s, r, d); refusal != nil {
		return refusal
	}
	q := g.newQuestion(s, r, d)
	q.Scopes, q.Suggested = []Scope{Once}, Once
	requested := token{Confirmation: c, conversation: s.call.Conversation}
	answer, refusal := g.promptOrDefer(ctx, s, pendingApproval{Question: q, digest: s.computeDigest(r), requestedToken: &requested}, d)
	if d.Grace = 0; refusal == nil { // the token is all that this approval grants
		refusal = g.applyAnswer(s, q, d, answer, approverPerson)
	}
	if refusal != nil {
		return refusal
	}
	g.tokens.add(requested)
	return nil
}

// resolveApproval checks grants, the hook, tokens and the prompt for r, and returns the approver.
func (g *Gate) resolveApproval(ctx context.Context, s *callScope, r Request, d Decision) (approver string, _ *Refusal) {
	if approver := g.findGrant(s, r, d); approver != "" {
		return approver, nil
	}
	if refusal := g.findRejection(s, r, d); refusal != nil {
		return "", refusal
	}
	q := g.newQuestion(s, r, d)
	if g.config.Hook != nil {
		if verdict, reason := g.config.Hook(ctx, q); verdict == Allow {
			return "hook", nil
		} else if !verdict.Asks() {
			return "", newRefusal(r, Decision{Verdict: Deny, Source: "hook"}, reason)
		}
	}
	if d.Forced {
		return "--force", nil
	}
	answer, approver, refusal := g.findAnswer(ctx, s, q, d)
	if refusal != nil {
		return "", refusal
	}
	return approver, g.applyAnswer(s, q, d, answer, approver)
}

func (g *Gate) newQuestion(s *callScope, r Request, d Decision) Question {
	q := Question{
		ID: generateID(), Session: g.config.Session, Conversation: s.call.Conversation, Request: r, Verdict: d.Verdict, Reason: d.Reason, Source: d.Source,
		Scopes: []Scope{Once}, Suggested: Once, Asked: time.Now(),
	}
	// Unrelated pages share an opaque origin, so a grant for one would cover them all.
	if r.Origin == "null" || r.Origin == "data:" {
		return q
	}
	if r.Write != nil {
		if q.Scopes = append(q.Scopes, PerEndpoint); r.Write.Background {
			q.Suggested = PerEndpoint
		}
		if r.Write.LoadID != "" {
			q.Scopes = append(q.Scopes, PerLoad)
		}
	}
	if d.Verdict != AskOnce {
		return q
	}
	if s.call.Conversation != "" {
		q.Scopes, q.Suggested = append(q.Scopes, Conversation), Conversation
	}
	q.Scopes = append(q.Scopes, Session, Forever)
	if r.isReadOnly() {
		q.Suggested = Session
	}
	return q
}

// findAnswer tries a queued answer for this call, a single-use grant, a token, and then the prompt.
func (g *Gate) findAnswer(ctx context.Context, s *callScope, q Question, d Decision) (_ Answer, approver string, _ *Refusal) {
	digest := s.computeDigest(q.Request)
	if answer := g.approvals.takeAnswer(digest); answer != nil {
		return *answer, approverPerson, nil
	}
	if d.Verdict == AskOnce {
		if approver := g.consumeGrant(s, q.Request); approver != "" {
			return Answer{Allow: true}, approver, nil
		}
	}
	if q.Request.isBackground() {
		return Answer{}, "", g.deferApproval(pendingApproval{Question: q}, d)
	}
	if scope, ok := g.consumeToken(s, q.Request); ok {
		if !slices.Contains(q.Scopes, scope) || q.Request.Write != nil {
			scope = Once
		}
		return Answer{Allow: true, Scope: scope}, "token", nil
	}
	answer, refusal := g.promptOrDefer(ctx, s, pendingApproval{Question: q, digest: digest}, d)
	return answer, approverPerson, refusal
}

// promptOrDefer prompts with p.Question. With no approver, it queues p and returns a refusal.
func (g *Gate) promptOrDefer(ctx context.Context, s *callScope, p pendingApproval, d Decision) (Answer, *Refusal) {
	answer, err := g.prompt(ctx, s, p.Question)
	switch {
	case errors.Is(err, ErrNoApprover):
		return Answer{}, g.deferApproval(p, d)
	case err != nil:
		return Answer{}, newRefusal(p.Request, d, err.Error())
	}
	return answer, nil
}

func (g *Gate) selectAsker(s *callScope) Asker {
	if s.call.Asker != nil {
		return s.call.Asker
	}
	return g.config.Asker
}

// prompt returns a person's valid answer to q.
func (g *Gate) prompt(ctx context.Context, s *callScope, q Question) (Answer, error) {
	asker := g.selectAsker(s)
	if asker == nil {
		return Answer{}, ErrNoApprover
	}
	g.recordBestEffort(s, newQuestionEvent(q))
	pageBefore := s.currentPage()
	answer, err := asker.Ask(ctx, q)
	switch {
	case g.checkStopped():
		return answer, errors.New(stopDecision.Reason)
	case err != nil:
		return answer, fmt.Errorf("the question got no answer: %w", err)
	case answer.Allow && s.currentPage() != pageBefore:
		return answer, errors.New("the page changed while the question was open, which invalidates the answer; observe the page and retry")
	}
	return answer, q.ValidateAnswer(answer)
}

// applyAnswer records answer, and stores it for its scope.
func (g *Gate) applyAnswer(s *callScope, q Question, d Decision, answer Answer, approver string) *Refusal {
	r := q.Request
	g.recordBestEffort(s, newAnswerEvent(q, answer, approver))
	if !answer.Allow {
		s.addTo(&s.rejected, r)
		g.answers.addRejection(r, answer.Scope)
		return newRefusal(r, d, rejectedReason)
	}
	if approver == approverPerson || d.Code == remedy.RateLimited {
		g.limiter.countApproval(r)
	}
	if err := g.saveGrant(s, r, d, answer.Scope); err != nil {
		return newRefusal(r, d, "the grant could not be saved: "+err.Error())
	}
	return nil
}
