package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/session"
)

const (
	maxSessions        = 16 // on one server; each is a Chrome
	defaultSessionName = "main"
)

var errSessionClosed = errors.New("the session was closed")

// A client is one connection. It is nil for stateless HTTP, where calls share no
// identity, so a session's name is an unguessable handle.
type client = *sdk.ServerSession

// A clientSession is a client's named browser, and one conversation for the gate.
type clientSession struct {
	*session.Session
	name          string
	owner         client
	conversation  string
	runner        *action.Runner
	resultCursors resultCursors // accessed only by the running job
}

// sessionTable holds the sessions of all clients.
type sessionTable struct {
	config          action.Config
	runningSessions sync.WaitGroup

	mu             sync.Mutex
	sessions       []*clientSession
	watchedClients map[client]bool
	allowedHosts   []hostguard.Pattern
	isClosed       bool
}

func newSessionTable(config action.Config) *sessionTable {
	return &sessionTable{config: config, watchedClients: map[client]bool{}}
}

// enqueue assigns j to its session, and appends it to that session's queue.
func (t *sessionTable) enqueue(caller client, name string, j *job) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, err := t.findLocked(caller, name)
	if errors.Is(err, errNoSession) {
		s, err = t.startLocked(caller, defaultSessionName)
	}
	if err != nil {
		return err
	}
	j.session, j.slot = s, s.Enqueue()
	return nil
}

var errNoSession = errors.New("no session is open")

// findLocked returns the session called name, or the caller's only session if name is "".
func (t *sessionTable) findLocked(caller client, name string) (*clientSession, error) {
	visibleSessions := t.listVisibleLocked(caller, name)
	var names []string
	for _, s := range visibleSessions {
		if s.name == name || name == "" && len(visibleSessions) == 1 {
			return s, nil
		}
		names = append(names, s.name)
	}
	switch {
	case caller == nil:
		return nil, errors.New(`this connection keeps no state, so each call needs the session that sessions {"do":"open"} returns`)
	case name == "" && len(visibleSessions) == 0:
		return nil, errNoSession
	case name == "":
		return nil, fmt.Errorf("%d sessions are open, so say which with session: %s", len(visibleSessions), strings.Join(names, ", "))
	case len(visibleSessions) == 0:
		return nil, fmt.Errorf("no session is named %q; leave session out, or open it with the tool sessions", name)
	}
	return nil, fmt.Errorf("no session is named %q; open it with the tool sessions, or choose from %s", name, strings.Join(names, ", "))
}

// listVisibleLocked returns caller's sessions, or for stateless HTTP the one that handle names.
func (t *sessionTable) listVisibleLocked(caller client, handle string) []*clientSession {
	return slices.DeleteFunc(slices.Clone(t.sessions), func(s *clientSession) bool {
		return s.owner != caller || caller == nil && s.name != handle
	})
}

// startLocked opens a session.
func (t *sessionTable) startLocked(owner client, name string) (*clientSession, error) {
	switch settings := t.config.Settings; {
	case t.isClosed:
		return nil, errors.New("the server is shutting down")
	case len(t.sessions) >= maxSessions:
		return nil, fmt.Errorf("this server has %d sessions open, which is its limit; close one with the tool sessions", maxSessions)
	case len(t.sessions) > 0 && (settings.Attach || settings.Profile != ""):
		return nil, errors.New("with --attach or --profile, sessions would share one browser, so only one can be open")
	}
	runner, err := action.NewRunner(t.config)
	if err != nil {
		return nil, err
	}
	for _, host := range t.allowedHosts {
		_ = runner.AllowHost(host) // The same rules have accepted it before.
	}
	s := &clientSession{name: name, owner: owner, conversation: name + "-" + newShortID(), runner: runner}
	var idleTimeout time.Duration // A connected client's sessions end with its connection.
	if owner == nil {
		s.name, idleTimeout = name+"-"+strings.ToLower(rand.Text()), session.DefaultIdleTimeout
	}
	s.Session = session.New(context.Background(), runner, idleTimeout, func(error) {
		t.closeIf(func(other *clientSession) bool { return other == s })
		_ = runner.Gate.EndConversation(s.conversation) // No call can name it again, so its grants are void even on failure.
	})
	t.sessions = append(t.sessions, s)
	t.runningSessions.Go(func() { <-s.Done() })
	if owner != nil && !t.watchedClients[owner] {
		t.watchedClients[owner] = true
		go t.closeOnDisconnect(owner)
	}
	return s, nil
}

// closeOnDisconnect ends owner's sessions when it disconnects.
func (t *sessionTable) closeOnDisconnect(owner client) {
	_ = owner.Wait() // The cause of the disconnection is irrelevant.
	t.closeIf(func(s *clientSession) bool { return s.owner == owner })
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.watchedClients, owner)
}

// closeIf ends the matching sessions and cancels their jobs. It does not wait.
func (t *sessionTable) closeIf(matches func(*clientSession) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sessions = slices.DeleteFunc(t.sessions, func(s *clientSession) bool {
		if !matches(s) {
			return false
		}
		s.End(errSessionClosed)
		return true
	})
}

func (t *sessionTable) closeAll() {
	t.mu.Lock()
	t.isClosed = true
	t.mu.Unlock()
	t.closeIf(func(*clientSession) bool { return true })
	t.runningSessions.Wait()
}

// AllowHost allows a public host for all current and future sessions. It must not be reachable from a tool.
func (s *Server) AllowHost(host hostguard.Pattern) error {
	t := s.sessions
	validationRunner, err := action.NewRunner(t.config)
	if err == nil {
		err = validationRunner.AllowHost(host)
	}
	if err != nil {
		return err
	}
	t.mu.Lock()
	t.allowedHosts = append(t.allowedHosts, host)
	sessions := slices.Clone(t.sessions)
	t.mu.Unlock()
	for _, current := range sessions {
		err = errors.Join(err, current.runner.AllowHost(host))
	}
	return err
}

// ListRunners returns the runner of each session, by conversation. It must not be reachable from a tool.
func (s *Server) ListRunners() map[string]*action.Runner {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	runners := map[string]*action.Runner{}
	for _, current := range s.sessions.sessions {
		runners[current.conversation] = current.runner
	}
	return runners
}

// newShortID returns a random 8-character identifier.
func newShortID() string { return strings.ToLower(rand.Text()[:8]) }
