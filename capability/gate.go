package capability

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Config configures a [Gate]. Only Policy is required.
type Config struct {
	Policy   Policy
	Asker    Asker      // used when Call.Asker is nil
	Hook     Hook       // receives each question first
	Grants   GrantStore // default: in memory
	Recorder Recorder   // default: nothing is recorded
	Limits   Limits

	// MustRecord denies every request that cannot be recorded.
	MustRecord bool
	// OneShot means that the gate ends with its command, so no approval can be queued.
	OneShot bool
	// Session names the gate in events and grants. The default is a random name.
	Session string
	// Stopped reports a panic stop from outside this process. See [Gate.Stop].
	Stopped func() bool
	// Lifetime is how long tokens, pending questions and approvals last. The default is 15 minutes.
	Lifetime time.Duration
}

// A Gate enforces a policy. It is safe for concurrent use. A nil or zero Gate denies everything.
type Gate struct {
	config    Config
	runID     string // distinguishes this gate from an earlier one with the same session name
	callCount atomic.Uint64
	forbidden sync.Map // from Capability to Decision; see Forbid

	// Each of these has its own lock, and calls no other while it holds it.
	tokens    tokenStore
	approvals approvalQueue
	answers   answerCache
	held      heldWriteList
	limiter   limiter
	audit     auditBuffer

	signedInSites siteSet

	mu            sync.Mutex
	isStopped     bool
	openScopes    map[*callScope]struct{}
	stopListeners map[*func(bool)]struct{}
}

// NewGate returns a gate that enforces config.Policy.
func NewGate(config Config) *Gate {
	runID := generateID()
	config.Session = cmp.Or(config.Session, runID)
	config.Lifetime = cmp.Or(config.Lifetime, 15*time.Minute)
	if config.Grants == nil {
		config.Grants = new(memoryGrantStore)
	}
	return &Gate{
		config:        config,
		runID:         runID,
		tokens:        tokenStore{lifetime: config.Lifetime},
		approvals:     approvalQueue{lifetime: config.Lifetime},
		limiter:       limiter{limits: config.Limits},
		audit:         auditBuffer{recorder: config.Recorder},
		openScopes:    map[*callScope]struct{}{},
		stopListeners: map[*func(bool)]struct{}{},
	}
}

// Require returns nil if r is allowed, and otherwise a [*Refusal].
// It may block on a prompt, so never call it from an event loop.
func (g *Gate) Require(ctx context.Context, r Request) error {
	if g.hasNoPolicy() {
		return &Refusal{Request: r, Reason: "no policy is set"}
	}
	s := g.currentScope(ctx)
	if !g.checkStopped() && s.isCoveredBy(&s.allowed, r) {
		return nil
	}
	r = s.applyDefaults(r)
	d := g.decide(s, r)
	if d.Verdict.Asks() {
		s.promptMu.Lock()
		defer s.promptMu.Unlock()
	}
	approver, refusal := g.authorize(ctx, s, r, d)
	return g.conclude(ctx, s, r, d, approver, refusal)
}

// authorize applies d to r, and seeks an approval if d asks for one. The caller then holds s.promptMu.
func (g *Gate) authorize(ctx context.Context, s *callScope, r Request, d Decision) (approver string, _ *Refusal) {
	switch {
	case d.Verdict == Allow:
		return "", nil
	case d.Verdict.Asks():
		return g.resolveApproval(ctx, s, r, d)
	}
	return "", newRefusal(r, d, d.Reason)
}

// conclude records the result of authorize, and returns it as an error.
func (g *Gate) conclude(ctx context.Context, s *callScope, r Request, d Decision, approver string, refusal *Refusal) error {
	if refusal != nil {
		g.recordRefusal(s, refusal)
	} else if err := g.record(s, newAllowedEvent(s, r, d, approver)); err != nil && g.config.MustRecord && !s.endsSession(r) {
		refusal = newRefusal(r, Decision{Verdict: Deny, Source: "audit log"}, "this policy does not act when it cannot record: "+err.Error())
	}
	if logDecision(ctx, r, d, approver, refusal); refusal != nil {
		return refusal
	}
	if r.Write == nil { // An approval admits one write.
		s.addTo(&s.allowed, r)
	}
	if r.Capability == "" {
		g.limiter.countCall(r.Action)
	}
	return nil
}

// Permits reports whether r would be allowed without a prompt or a token.
// It never blocks on a prompt, and false is not recorded as a denial.
func (g *Gate) Permits(ctx context.Context, r Request) bool {
	if g.hasNoPolicy() || g.checkStopped() {
		return false
	}
	s := g.currentScope(ctx)
	if s.isCoveredBy(&s.allowed, r) {
		return true
	}
	r = s.applyDefaults(r)
	d := g.decide(s, r)
	return d.Verdict == Allow || d.Verdict.Asks() && g.findGrant(s, r, d) != ""
}

// Verdict returns the policy's verdict for r, ignoring the state of the session.
func (g *Gate) Verdict(r Request) Verdict {
	if g.hasNoPolicy() {
		return Never
	}
	return g.decideByPolicy(r).Verdict
}

// IsObtainable reports whether r could be allowed for some value of the
// origin, path or URL that it leaves empty. It may return a false positive.
func (g *Gate) IsObtainable(r Request) bool {
	if verdict := g.Verdict(r); verdict != Deny {
		return verdict != Never
	}
	conditional, ok := g.config.Policy.(interface{ AllowsSomewhere(Request) bool })
	return ok && conditional.AllowsSomewhere(r)
}

// AlwaysAllows reports whether every request with r's subject and zone is allowed,
// whatever its origin, URL or path, so that the caller need not intercept them.
// It is false unless the policy implements [StaticPolicy].
func (g *Gate) AlwaysAllows(r Request) bool {
	if g.hasNoPolicy() || g.config.MustRecord || r.Capability == "" && g.config.Limits.String() != "" {
		return false
	}
	static, ok := g.config.Policy.(StaticPolicy)
	return ok && static.AlwaysAllows(g.config.Policy, r) && g.Verdict(r) == Allow
}

// Session returns the session name in the gate's events.
func (g *Gate) Session() string { return g.config.Session }

// Close flushes buffered events, and removes the grants of this session and its conversations.
func (g *Gate) Close() error {
	if g.hasNoPolicy() {
		return nil
	}
	_ = g.audit.write() // the recorder reports its own failures
	return g.config.Grants.End(g.runID)
}

// decide returns the policy's decision, tightened by a panic stop and by the limits.
func (g *Gate) decide(s *callScope, r Request) Decision {
	d := g.decideByPolicy(r)
	switch {
	case d.Verdict == Never, s.endsSession(r):
		return d
	case g.checkStopped():
		return stopDecision
	}
	if limited := g.limiter.decide(r); limited.Verdict != Allow && limited.Verdict <= d.Verdict && d.Verdict > Deny {
		return limited
	}
	return d
}

func (g *Gate) recordRefusal(s *callScope, refusal *Refusal) {
	e := newEvent(KindDenial, refusal.Request)
	e.Verdict, e.Source, e.Detail = refusal.Verdict.String(), refusal.Source, refusal.Reason
	if refusal.Held {
		e.Result = WriteHeld
	} else if refusal.Request.Write != nil {
		e.Result = WriteBlocked
	}
	switch {
	case refusal.NeedsConfirmation:
		e.Kind = KindUnanswered
	case refusal.Request.isBackground(), refusal.isCanceled:
		e.Kind = KindDrop // It is not the caller's doing, so it counts toward no limit.
	case !refusal.IsSessionWide():
		g.limiter.countDenial()
	}
	if refusal.Request.isBackground() {
		g.recordAsync(s, e)
	} else {
		g.recordBestEffort(s, e)
	}
}

// logDecision writes a debug record. Like the audit log, it omits r.Detail and the URL's query.
func logDecision(ctx context.Context, r Request, d Decision, approver string, refusal *Refusal) {
	if !slog.Default().Enabled(ctx, slog.LevelDebug) {
		return
	}
	outcome := "allowed"
	if refusal != nil {
		outcome, d.Verdict, d.Source = refusal.ReasonCode(), refusal.Verdict, refusal.Source
	}
	slog.DebugContext(ctx, "gate decision", "subject", r.Subject(), "action", r.Action, "origin", r.Origin, "method", r.Method,
		"url", stripURL(r.URL), "path", r.Path, "verdict", d.Verdict.String(), "source", d.Source, "approver", approver, "outcome", outcome)
}

func (g *Gate) hasNoPolicy() bool { return g == nil || g.config.Policy == nil }

// generateID returns an identifier short enough to type. It is not a secret.
func generateID() string { return strings.ToLower(rand.Text()[:8]) }

// setEntry sets (*m)[key], allocating the map if it is nil.
func setEntry[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
