package dashboard

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/killswitch"
)

const (
	pollInterval = 400 * time.Millisecond
	// statusTimeout keeps a suspended process from freezing the page.
	statusTimeout = 3 * time.Second
)

// state is all that the page shows, except for frames and audit records. web/types.d.ts mirrors it.
type state struct {
	IsStopped bool           `json:"is_stopped"`
	Processes []process      `json:"processes,omitempty"`
	Grants    []grants.Grant `json:"grants,omitempty"`
	AuditHead int64          `json:"audit_head"` // changes with each new record
	Error     string         `json:"error,omitempty"`
}

// A process is a session or a server.
type process struct {
	daemon.Status
	BlockedHosts []blockedHost `json:"blocked_hosts,omitempty"`
}

// streamState sends the state, and again after each change. Sessions are polled only while a page is connected.
func (s *Server) streamState(ctx context.Context, _ struct{}, send sendFunc[state]) error {
	var previous *state
	blocks := blockIndex{db: s.db}
	for tick := time.Tick(pollInterval); ; {
		if current := s.readState(ctx, &blocks); !reflect.DeepEqual(&current, previous) {
			if err := send(current); err != nil {
				return err
			}
			previous = &current
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Server) readState(ctx context.Context, blocks *blockIndex) state {
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, errors.New("it does not respond"))
	defer cancel()
	statuses, listErr := daemon.ListWithBrowsers(ctx)
	allGrants, grantsErr := grants.NewStore(s.db).List()
	auditErr := blocks.update(statuses)
	current := state{IsStopped: killswitch.IsActive(), Grants: allGrants, AuditHead: blocks.headSeq}
	for _, status := range statuses {
		status.Goroutines = 0 // It would make every state differ.
		current.Processes = append(current.Processes, process{status, slices.Clone(blocks.hostsByProcess[status.Name])})
	}
	if err := cmp.Or(listErr, grantsErr, auditErr); err != nil {
		current.Error = err.Error()
	}
	return current
}
