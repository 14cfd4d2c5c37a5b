package capability

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/glass/internal/base/origin"
)

// A Confirmation is the subject and origin that a token is bound to.
type Confirmation struct {
	Capability Capability `json:"capability"`       // or the name of an action
	Origin     string     `json:"origin,omitempty"` // empty: any origin
}

// ParseConfirmation parses CAPABILITY or CAPABILITY@ORIGIN. Rules and zones can
// make an action require confirmation, so the names in actions are accepted too.
func ParseConfirmation(text string, actions ...string) (Confirmation, error) {
	name, rawOrigin, hasOrigin := strings.Cut(strings.TrimSpace(text), "@")
	c, ok := Lookup(name)
	if !ok {
		if name = strings.ReplaceAll(string(c), "_", "-"); !slices.Contains(actions, name) {
			return Confirmation{}, fmt.Errorf("unknown capability %q; choose from %s", c, strings.Join(Names(), ", "))
		}
		c = Capability(name)
	}
	if !hasOrigin {
		return Confirmation{Capability: c}, nil
	}
	canonical, err := origin.Parse(rawOrigin)
	return Confirmation{c, canonical}, err
}

func (c Confirmation) String() string {
	if c.Origin == "" {
		return string(c.Capability)
	}
	return string(c.Capability) + "@" + c.Origin
}

// A token approves one request.
type token struct {
	Confirmation
	secret       string // empty once the token is active
	conversation string // if set, no other conversation can consume the token
	expiresAt    time.Time
}

// A tokenStore holds the unexpired tokens of a gate.
type tokenStore struct {
	mu         sync.Mutex
	lifetime   time.Duration
	tokens     []token
	isDisabled bool
}

// lock acquires s.mu and removes expired tokens.
func (s *tokenStore) lock() {
	s.mu.Lock()
	s.tokens = slices.DeleteFunc(s.tokens, func(t token) bool { return time.Now().After(t.expiresAt) })
}

func (s *tokenStore) add(t token) {
	s.lock()
	defer s.mu.Unlock()
	if !s.isDisabled {
		t.expiresAt = time.Now().Add(s.lifetime)
		s.tokens = append(s.tokens, t)
	}
}

// activate binds the token with this capability and secret to conversation, and reports whether it exists.
func (s *tokenStore) activate(c Capability, secret, conversation string) bool {
	s.lock()
	defer s.mu.Unlock()
	for i, t := range s.tokens {
		if t.secret != "" && t.Capability == c && subtle.ConstantTimeCompare([]byte(t.secret), []byte(secret)) == 1 {
			s.tokens[i].secret, s.tokens[i].conversation = "", conversation
			return true
		}
	}
	return false
}

// consume removes and returns an active token for c that conversation may use.
func (s *tokenStore) consume(c Confirmation, conversation string) (token, bool) {
	s.lock()
	defer s.mu.Unlock()
	return removeFirst(&s.tokens, func(t token) bool {
		return t.secret == "" && t.Confirmation == c && (t.conversation == "" || t.conversation == conversation)
	})
}

// setDisabled(true) discards every token, and every later one until setDisabled(false).
func (s *tokenStore) setDisabled(isDisabled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isDisabled = isDisabled; isDisabled {
		s.tokens = nil
	}
}

// removeFirst removes and returns the first element of *list that matches.
func removeFirst[T any](list *[]T, matches func(T) bool) (removed T, ok bool) {
	i := slices.IndexFunc(*list, matches)
	if i >= 0 {
		removed, *list = (*list)[i], slices.Concat((*list)[:i], (*list)[i+1:])
	}
	return removed, i >= 0
}

// Confirm adds one active single-use token.
func (g *Gate) Confirm(c Confirmation) { g.tokens.add(token{Confirmation: c}) }

// AddScopedTokens adds active tokens until reclaim removes the unused ones, so
// that one command's tokens can serve its own calls and no others.
func (g *Gate) AddScopedTokens(confirmations []Confirmation) (reclaim func() (unused []Confirmation)) {
	for _, c := range confirmations {
		g.Confirm(c)
	}
	return func() (unused []Confirmation) {
		for _, c := range confirmations {
			if _, ok := g.tokens.consume(c, ""); ok {
				unused = append(unused, c)
			}
		}
		return unused
	}
}

// IssueToken returns the secret of a single-use token that is inactive until [Gate.RedeemToken].
func (g *Gate) IssueToken(c Confirmation) string {
	secret := rand.Text()
	g.tokens.add(token{Confirmation: c, secret: secret})
	g.recordBestEffort(new(callScope), Event{Kind: KindToken, Capability: c.Capability, Origin: c.Origin})
	return secret
}

// RedeemToken activates an issued token for the conversation of the call in ctx. It succeeds once.
func (g *Gate) RedeemToken(ctx context.Context, c Capability, secret string) error {
	if g.tokens.activate(c, secret, g.currentScope(ctx).call.Conversation) {
		return nil
	}
	return fmt.Errorf("the token is unknown, used, expired or issued for another capability; a person can issue one with `glass token %s`", c)
}

// consumeToken consumes a token of the call, or else of the session, and returns the widest
// scope that it can grant. A token bound to r.Origin goes first, leaving the others for other origins.
func (g *Gate) consumeToken(s *callScope, r Request) (Scope, bool) {
	for _, tokenOrigin := range []string{r.Origin, ""} {
		c := Confirmation{Capability(r.Subject()), tokenOrigin}
		if s.consumeToken(c) {
			return Session, true
		}
		if t, ok := g.tokens.consume(c, s.call.Conversation); ok && t.conversation != "" {
			return Conversation, true
		} else if ok {
			return Session, true
		}
	}
	return "", false
}
