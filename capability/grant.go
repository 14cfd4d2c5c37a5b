package capability

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// A Grant is a stored approval of ask-once requests for one subject on one origin.
type Grant struct {
	ID      string `json:"id"`
	Subject string `json:"subject"` // an action or a capability
	Origin  string `json:"origin"`  // for cross_origin_data, "SITE -> SITE"
	// Endpoint restricts a grant for submit to the writes with this [Endpoint.String].
	Endpoint string    `json:"endpoint,omitempty"`
	Scope    Scope     `json:"scope"`
	Session  string    `json:"session"`          // the session that created the grant
	Run      string    `json:"run"`              // the run of that session
	Holder   string    `json:"holder,omitempty"` // the run or conversation that the grant ends with; empty for Forever
	Action   string    `json:"action,omitempty"` // the action that raised the question
	Schema   string    `json:"schema,omitempty"` // the digest of that action's input schema
	Created  time.Time `json:"created"`
}

// A GrantStore stores grants. The gate queries it for each question, so a revocation applies immediately.
type GrantStore interface {
	Add(Grant) error
	// Find returns the active grants for exactly this subject and origin.
	Find(subject, origin string) ([]Grant, error)
	// Consume removes a grant, and reports whether it still existed.
	Consume(id string) (bool, error)
	// End removes the grants whose Holder has the prefix holder.
	End(holder string) error
}

// findGrant returns the approver of an earlier approval that covers r, or "".
func (g *Gate) findGrant(s *callScope, r Request, d Decision) (approver string) {
	switch {
	case s.isCoveredBy(&s.allowed, r):
		return "this call"
	case d.Verdict == Ask && d.Grace > 0 && g.answers.isInGracePeriod(r):
		return "grace period"
	case g.IsLoadApproved(r) && !g.answers.isRejected(r):
		return "page load"
	case d.Verdict == AskOnce || r.Write != nil:
		for _, grant := range g.listGrants(s, r) {
			if grant.Scope != Once && (d.Verdict == AskOnce || grant.Endpoint != "") {
				return "grant " + grant.ID
			}
		}
	}
	return ""
}

// consumeGrant consumes a grant that was downgraded to Once and returns it as the approver, or "".
func (g *Gate) consumeGrant(s *callScope, r Request) (approver string) {
	for _, grant := range g.listGrants(s, r) {
		if grant.Scope != Once {
			continue
		}
		if isConsumed, err := g.config.Grants.Consume(grant.ID); isConsumed && err == nil {
			return "grant " + grant.ID
		}
	}
	return ""
}

func (g *Gate) listGrants(s *callScope, r Request) []Grant {
	origins := r.listGrantOrigins()
	grants, err := g.config.Grants.Find(r.Subject(), origins[0])
	if err != nil || len(origins) > 1 {
		return nil // the request is then prompted for again
	}
	return slices.DeleteFunc(grants, func(grant Grant) bool {
		isOutdated := grant.Action == r.Action && grant.Schema != s.call.Schema
		isOtherEndpoint := grant.Endpoint != "" && grant.Endpoint != r.formatEndpoint()
		return isOutdated || isOtherEndpoint || !slices.Contains([]string{"", g.runID, g.conversationHolder(s.call.Conversation)}, grant.Holder)
	})
}

func (g *Gate) conversationHolder(conversation string) string {
	return g.runID + "/" + conversation + "/"
}

// findRejection returns a refusal if r was already rejected, so that it is not prompted for again.
func (g *Gate) findRejection(s *callScope, r Request, d Decision) *Refusal {
	switch {
	case g.answers.isRejected(r):
		return newRefusal(r, d, rejectedReason+" for this session")
	case s.isCoveredBy(&s.rejected, r):
		return newRefusal(r, d, rejectedReason)
	}
	return nil
}

// saveGrant extends an approval beyond its call, as scope or d.Grace requires.
func (g *Gate) saveGrant(s *callScope, r Request, d Decision, scope Scope) error {
	grant := Grant{
		Subject: r.Subject(), Scope: scope, Session: g.config.Session, Run: g.runID,
		Action: r.Action, Schema: s.call.Schema, Created: time.Now(),
	}
	switch scope {
	case Conversation:
		grant.Holder = g.conversationHolder(s.call.Conversation)
	case PerLoad:
		g.answers.addLoad(r.Write.LoadID)
		return nil
	case PerEndpoint:
		if g.findGrant(s, r, d) != "" {
			return nil // An earlier member of the same group has created it.
		}
		grant.Scope, grant.Holder, grant.Endpoint = Session, g.runID, r.formatEndpoint()
	case Session:
		grant.Holder = g.runID
	case Forever:
	default:
		if d.Grace > 0 && r.Subject() != string(Evaluate) && r.Subject() != string(Upload) {
			g.answers.startGracePeriod(r, d.Grace)
		}
		return nil
	}
	for _, grant.Origin = range r.listGrantOrigins() {
		grant.ID = generateID()
		if err := g.config.Grants.Add(grant); err != nil {
			return err
		}
	}
	return nil
}

// EndConversation removes the grants of a conversation.
func (g *Gate) EndConversation(conversation string) error {
	return g.config.Grants.End(g.conversationHolder(conversation))
}

// An answerCache holds the answers that outlast a call and are not grants.
type answerCache struct {
	mu             sync.Mutex
	graceDeadlines map[answerKey]time.Time
	approvedLoads  map[string]bool    // by Write.LoadID
	rejections     map[answerKey]bool // for the session, in every tab
}

type answerKey struct{ subject, origin, tab, endpoint, digest string }

func (c *answerCache) startGracePeriod(r Request, duration time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	setEntry(&c.graceDeadlines, answerKey{subject: r.Subject(), origin: r.Origin, tab: r.Tab}, time.Now().Add(duration))
}

func (c *answerCache) isInGracePeriod(r Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(c.graceDeadlines[answerKey{subject: r.Subject(), origin: r.Origin, tab: r.Tab}])
}

func (c *answerCache) clearApprovals() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.graceDeadlines, c.approvedLoads = nil, nil
}

func (c *answerCache) addLoad(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	setEntry(&c.approvedLoads, id, true)
}

// IsLoadApproved reports whether an answer with the scope [PerLoad] covers r.
func (g *Gate) IsLoadApproved(r Request) bool {
	g.answers.mu.Lock()
	defer g.answers.mu.Unlock()
	return r.isBackground() && g.answers.approvedLoads[r.Write.LoadID]
}

// addRejection stores a rejection of r for as long as scope requires.
func (c *answerCache) addRejection(r Request, scope Scope) {
	key := answerKey{subject: r.Subject(), origin: r.Origin}
	switch {
	case scope == Session:
	case scope == PerEndpoint:
		key.endpoint = r.formatEndpoint()
	case r.Write != nil && !r.Write.Background && r.Write.Digest != "":
		// A page's own retry of this body must not return as a background write.
		key.endpoint, key.digest = r.formatEndpoint(), r.Write.Digest
	default:
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	setEntry(&c.rejections, key, true)
}

func (c *answerCache) isRejected(r Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	has := func(endpoint, digest string) bool {
		return c.rejections[answerKey{subject: r.Subject(), origin: r.Origin, endpoint: endpoint, digest: digest}]
	}
	return has("", "") || has(r.formatEndpoint(), "") || r.isBackground() && has(r.formatEndpoint(), r.Write.Digest)
}

// A memoryGrantStore stores grants for the lifetime of the process.
type memoryGrantStore struct {
	mu     sync.Mutex
	grants []Grant
}

func (m *memoryGrantStore) Add(grant Grant) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.grants = append(m.grants, grant)
	return nil
}

func (m *memoryGrantStore) Find(subject, origin string) ([]Grant, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.grants), func(g Grant) bool { return g.Subject != subject || g.Origin != origin }), nil
}

func (m *memoryGrantStore) Consume(id string) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, ok := removeFirst(&m.grants, func(g Grant) bool { return g.ID == id })
	return ok, nil
}

func (m *memoryGrantStore) End(holder string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.grants = slices.DeleteFunc(m.grants, func(g Grant) bool { return strings.HasPrefix(g.Holder, holder) })
	return nil
}
