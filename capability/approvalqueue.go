package capability

import (
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"time"
)

// maxPendingCount bounds the queue. The oldest unanswered question is evicted first.
const maxPendingCount = 100

var errQuestionNotFound = errors.New("no such question is pending; it may have expired or been answered")

// A callDigest identifies a request and its call, so that an approval matches no other.
type callDigest [sha256.Size]byte

// A pendingApproval is a question that had no approver, and waits for [Gate.Answer].
type pendingApproval struct {
	Question
	digest         callDigest
	expiresAt      time.Time
	answer         *Answer
	requestedToken *token // set by RequestToken: an approval creates this token
}

// An approvalQueue holds the unexpired pending approvals of a gate, oldest first.
type approvalQueue struct {
	mu       sync.Mutex
	lifetime time.Duration
	entries  []pendingApproval
}

// lock acquires q.mu and removes expired entries.
func (q *approvalQueue) lock() {
	q.mu.Lock()
	q.entries = slices.DeleteFunc(q.entries, func(p pendingApproval) bool { return time.Now().After(p.expiresAt) })
}

// enqueue adds p unless an entry has the same digest, and returns the ID of the queued entry.
func (q *approvalQueue) enqueue(p pendingApproval) (id string) {
	q.lock()
	defer q.mu.Unlock()
	if i := slices.IndexFunc(q.entries, func(entry pendingApproval) bool { return entry.digest == p.digest }); i >= 0 {
		return q.entries[i].ID
	}
	if len(q.entries) >= maxPendingCount {
		oldest := max(0, slices.IndexFunc(q.entries, func(entry pendingApproval) bool { return entry.answer == nil }))
		q.entries = slices.Delete(q.entries, oldest, oldest+1)
	}
	p.expiresAt = time.Now().Add(q.lifetime)
	q.entries = append(q.entries, p)
	return p.ID
}

// resolve stores the answer to the question id. A token request has no retry, so it leaves the queue.
func (q *approvalQueue) resolve(id string, answer Answer) (pendingApproval, error) {
	q.lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.entries, func(p pendingApproval) bool { return p.ID == id && p.answer == nil })
	if i < 0 {
		return pendingApproval{}, errQuestionNotFound
	}
	p := q.entries[i]
	if err := p.ValidateAnswer(answer); err != nil {
		return p, err
	}
	q.entries[i].answer, q.entries[i].expiresAt = &answer, time.Now().Add(q.lifetime)
	if p.requestedToken != nil {
		q.entries = slices.Delete(q.entries, i, i+1)
	}
	return p, nil
}

// takeAnswer removes and returns the answer for digest, or nil.
func (q *approvalQueue) takeAnswer(digest callDigest) *Answer {
	q.lock()
	defer q.mu.Unlock()
	p, _ := removeFirst(&q.entries, func(p pendingApproval) bool { return p.digest == digest && p.answer != nil })
	return p.answer
}

func (q *approvalQueue) listUnanswered() (questions []Question) {
	q.lock()
	defer q.mu.Unlock()
	for _, p := range q.entries {
		if p.answer == nil {
			questions = append(questions, p.Question)
		}
	}
	return questions
}

func (q *approvalQueue) clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.entries = nil
}

// Pending lists the unanswered questions, oldest first.
func (g *Gate) Pending() []Question {
	questions := append(g.approvals.listUnanswered(), g.listHeldQuestions()...)
	slices.SortStableFunc(questions, func(a, b Question) int { return a.Asked.Compare(b.Asked) })
	return questions
}

// Answer resolves a pending question. It releases or aborts a held write immediately. Any other answer
// applies to one retry of the same call on the same page, and a wider scope starts with that retry.
func (g *Gate) Answer(id string, answer Answer) error {
	g.checkStopped() // A stop since the last poll has withdrawn every question.
	p, err := g.approvals.resolve(id, answer)
	switch {
	case errors.Is(err, errQuestionNotFound):
		return g.answerHeldQuestion(id, answer)
	case err != nil:
		return err
	case answer.Allow && p.requestedToken != nil:
		g.tokens.add(*p.requestedToken)
	case !answer.Allow:
		g.answers.addRejection(p.Request, answer.Scope)
	}
	g.recordBestEffort(new(callScope), newAnswerEvent(p.Question, answer, "approval "+id))
	return nil
}

// deferApproval queues p for [Gate.Answer] and returns the refusal that names it. A repeated call gets the same ID.
// A write is never queued, since an answer must not outlive its request: see [Gate.RequireWrite].
func (g *Gate) deferApproval(p pendingApproval, d Decision) *Refusal {
	refusal := newRefusal(p.Request, d, d.Reason)
	refusal.NeedsConfirmation = true
	if !g.config.OneShot && p.Request.Write == nil {
		refusal.ID = g.approvals.enqueue(p)
	}
	return refusal
}
