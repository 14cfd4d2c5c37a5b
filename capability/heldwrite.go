package capability

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// The limits on held background writes, of which a page can send any number.
const (
	maxHeldBackgroundCount = 50
	maxHeldPerEndpoint     = 5
)

// A HeldWrite is a write that waits for an answer. Its request must stay paused until Done is closed.
type HeldWrite struct {
	gate     *Gate
	scope    *callScope
	question Question
	decision Decision
	refusal  *Refusal
	timer    *time.Timer
	done     chan struct{}
	err      error // set before done is closed
}

// ID returns the argument of [Gate.Answer], or "" if the gate is OneShot.
func (h *HeldWrite) ID() string { return h.refusal.ID }

// Done is closed once the write is approved, rejected or canceled.
func (h *HeldWrite) Done() <-chan struct{} { return h.done }

// Err returns nil once the write is approved, and until then a [*Refusal].
func (h *HeldWrite) Err() error {
	select {
	case <-h.done:
		return h.err
	default:
		return h.refusal
	}
}

// Cancel withdraws the question, unless it has been answered.
func (h *HeldWrite) Cancel(reason string) {
	refusal := newRefusal(h.question.Request, h.decision, reason)
	refusal.isCanceled = true
	h.resolve(func() (string, *Refusal) { return "", refusal })
}

// Retry looks for an approval again, with the tokens and the Asker of the call in ctx, and returns Err.
func (h *HeldWrite) Retry(ctx context.Context) error {
	if g := h.gate; slices.Contains(g.held.list(), h) {
		r := h.question.Request
		r.Write = new(*r.Write)
		r.Write.Background, r.Write.LoadID = false, "" // A call is waiting for it now.
		if _, approver, refusal := g.authorizeWrite(ctx, g.currentScope(ctx), r); refusal == nil || !refusal.NeedsConfirmation {
			h.resolve(func() (string, *Refusal) { return approver, refusal })
			g.releaseGrantedWrites()
		}
	}
	return h.Err()
}

// ConsumeToken approves the write if the call in ctx, or the session, has a token for it.
func (h *HeldWrite) ConsumeToken(ctx context.Context) {
	if _, ok := h.gate.consumeToken(h.gate.currentScope(ctx), h.question.Request); ok {
		h.applyAnswer(Answer{Allow: true}, "token")
	}
}

// resolve ends the hold with the result of decide. Only the first call has an effect.
func (h *HeldWrite) resolve(decide func() (approver string, _ *Refusal)) {
	if !h.gate.held.remove(h) {
		return
	}
	h.timer.Stop()
	approver, refusal := decide()
	h.err = h.gate.conclude(context.Background(), h.scope, h.question.Request, h.decision, approver, refusal)
	close(h.done)
}

func (h *HeldWrite) refuseAsStopped() (approver string, _ *Refusal) {
	return "", newRefusal(h.question.Request, stopDecision, stopDecision.Reason)
}

func (h *HeldWrite) applyAnswer(answer Answer, approver string) {
	isStopped := h.gate.checkStopped() // Before resolve, so that a stop that has already ended still aborts h.
	h.resolve(func() (string, *Refusal) {
		if isStopped {
			return h.refuseAsStopped()
		}
		return approver, h.gate.applyAnswer(h.scope, h.question, h.decision, answer, approver)
	})
}

// heldWriteList holds the unanswered writes of a gate, oldest first.
type heldWriteList struct {
	mu     sync.Mutex
	writes []*HeldWrite
}

// add appends h and starts its expiry timer, unless a limit is reached.
func (l *heldWriteList) add(h *HeldWrite, lifetime time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	r, sameKindCount, sameEndpointCount := h.question.Request, 0, 0
	for _, other := range l.writes {
		if other.question.Request.isBackground() == r.isBackground() {
			if sameKindCount++; other.question.Request.formatEndpoint() == r.formatEndpoint() {
				sameEndpointCount++
			}
		}
	}
	if sameKindCount >= maxPendingCount || r.isBackground() && (sameKindCount >= maxHeldBackgroundCount || sameEndpointCount >= maxHeldPerEndpoint) {
		return false
	}
	h.timer = time.AfterFunc(lifetime, func() { h.Cancel(fmt.Sprintf("it got no answer within %s", lifetime)) })
	l.writes = append(l.writes, h)
	return true
}

func (l *heldWriteList) remove(h *HeldWrite) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, ok := removeFirst(&l.writes, func(other *HeldWrite) bool { return other == h })
	return ok
}

func (l *heldWriteList) list() []*HeldWrite {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.writes)
}

// RequireWrite is [Gate.Require] for a request with a Write, which the caller has paused. If an approval
// can still arrive, it returns a HeldWrite with the refusal. A background write uses no token and no prompt.
func (g *Gate) RequireWrite(ctx context.Context, r Request) (*HeldWrite, error) {
	if g.hasNoPolicy() {
		return nil, g.Require(ctx, r)
	}
	s := g.currentScope(ctx)
	r = s.applyDefaults(r)
	d, approver, refusal := g.authorizeWrite(ctx, s, r)
	// A OneShot gate can still prompt for a background write, through AskHeld.
	if refusal == nil || !refusal.NeedsConfirmation || g.config.OneShot && !r.isBackground() {
		if approver == approverPerson {
			defer g.releaseGrantedWrites()
		}
		return nil, g.conclude(ctx, s, r, d, approver, refusal)
	}
	h := &HeldWrite{gate: g, scope: s, question: g.newQuestion(s, r, d), decision: d, refusal: refusal, done: make(chan struct{})}
	if refusal.Held = true; !g.config.OneShot {
		refusal.ID = h.question.ID
	}
	if !g.held.add(h, g.config.Lifetime) {
		return nil, g.conclude(ctx, s, r, d, "", newRefusal(r, d, "too many writes are held already"))
	}
	g.recordRefusal(s, refusal)
	return h, refusal
}

func (g *Gate) authorizeWrite(ctx context.Context, s *callScope, r Request) (d Decision, approver string, _ *Refusal) {
	s.promptMu.Lock()
	defer s.promptMu.Unlock()
	d = g.decide(s, r)
	approver, refusal := g.authorize(ctx, s, r, d)
	return d, approver, refusal
}

// CanPrompt reports whether the call in ctx, or the gate, has an Asker.
func (g *Gate) CanPrompt(ctx context.Context) bool {
	return !g.hasNoPolicy() && g.selectAsker(g.currentScope(ctx)) != nil
}

// AskHeld prompts once for all of writes, with the Asker of the call in ctx. With no answer, they stay held.
func (g *Gate) AskHeld(ctx context.Context, writes []*HeldWrite) {
	if len(writes) == 0 {
		return
	}
	s := g.currentScope(ctx)
	s.promptMu.Lock()
	defer s.promptMu.Unlock()
	var members []Question
	for _, h := range writes {
		members = append(members, h.question)
	}
	if answer, err := g.prompt(ctx, s, newGroupQuestion(members)); err == nil {
		g.answerHeld(writes, answer, approverPerson)
	}
}

func (g *Gate) answerHeld(writes []*HeldWrite, answer Answer, approver string) {
	for _, h := range writes {
		h.applyAnswer(answer, approver)
	}
	g.releaseGrantedWrites()
}

// releaseGrantedWrites resolves the held writes that a later answer covers.
func (g *Gate) releaseGrantedWrites() {
	for _, h := range g.held.list() {
		r := h.question.Request
		if approver := g.findGrant(h.scope, r, h.decision); approver != "" && !g.checkStopped() {
			h.resolve(func() (string, *Refusal) { return approver, nil })
		} else if g.answers.isRejected(r) {
			h.Cancel(rejectedReason + " for this session")
		}
	}
}

// listHeldQuestions returns a question for each held write, except that all background writes share one.
func (g *Gate) listHeldQuestions() (questions []Question) {
	var background []Question
	for _, h := range g.held.list() {
		if h.question.Request.isBackground() {
			background = append(background, h.question)
		} else {
			questions = append(questions, h.question)
		}
	}
	if len(background) > 0 {
		questions = append(questions, newGroupQuestion(background))
	}
	return questions
}

// answerHeldQuestion applies answer to the held writes that the question id covers.
func (g *Gate) answerHeldQuestion(id string, answer Answer) error {
	q, ok := FindQuestion(g.listHeldQuestions(), id)
	if !ok {
		return errQuestionNotFound
	}
	if err := q.ValidateAnswer(answer); err != nil {
		return err
	}
	writes := slices.DeleteFunc(g.held.list(), func(h *HeldWrite) bool {
		return h.question.ID != id && !slices.ContainsFunc(q.Members, func(member Question) bool { return member.ID == h.question.ID })
	})
	if g.answerHeld(writes, answer, approverPerson); !answer.Allow {
		return nil
	}
	var errs []error
	for _, h := range writes {
		<-h.done
		errs = append(errs, h.err)
	}
	return errors.Join(errs...)
}

// groupSuffix turns the ID of a background write into the ID of that write and all the earlier ones.
// An answer to a group therefore never covers a write that arrived after the group was shown.
const groupSuffix = "-all"

// newGroupQuestion returns one question for members, which are oldest first.
func newGroupQuestion(members []Question) Question {
	q := members[0]
	if len(members) == 1 {
		return q
	}
	q.ID, q.Members = members[len(members)-1].ID+groupSuffix, members
	q.Request = Request{Capability: Submit, Origin: q.Request.Origin, Detail: fmt.Sprintf("%d requests", len(members))}
	for _, member := range members {
		q.Scopes = slices.DeleteFunc(slices.Clone(q.Scopes), func(scope Scope) bool { return !slices.Contains(member.Scopes, scope) })
		if member.Request.Origin != q.Request.Origin {
			q.Request.Origin = ""
		}
	}
	if !slices.Contains(q.Scopes, q.Suggested) {
		q.Suggested = Once
	}
	return q
}

// FindQuestion returns the question with an id from the result of [Gate.Pending]. It also finds
// one member of a group, and a group as it was before later members joined it.
func FindQuestion(pending []Question, id string) (Question, bool) {
	for _, q := range pending {
		if q.ID == id {
			return q, true
		}
		for i, member := range q.Members {
			switch id {
			case member.ID:
				return member, true
			case member.ID + groupSuffix:
				group := newGroupQuestion(q.Members[:i+1])
				group.Session = cmp.Or(q.Session, group.Session)
				return group, true
			}
		}
	}
	return Question{}, false
}

// RecordWrite records the outcome of a write that was decided outside the gate.
func (g *Gate) RecordWrite(ctx context.Context, r Request, outcome, detail string) {
	e := newEvent(KindUse, r)
	if e.Result, e.Detail = outcome, detail; outcome != WriteSent {
		e.Kind = KindDrop
	}
	g.RecordEvent(ctx, e)
}
