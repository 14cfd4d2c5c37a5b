package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/job/script"
)

// A Status describes a session, or an MCP server.
type Status struct {
	Name       string                `json:"name"`
	MCP        bool                  `json:"mcp,omitempty"`
	PID        int                   `json:"pid,omitempty"`
	Started    time.Time             `json:"started,omitzero"`
	Goroutines int                   `json:"goroutines,omitempty"` // for finding leaks
	Preset     string                `json:"preset,omitempty"`
	URL        string                `json:"url,omitempty"`
	Flags      []string              `json:"flags,omitempty"` // as it was started, without credentials
	Pending    []capability.Question `json:"pending,omitempty"`
	Browsers   []BrowserView         `json:"browsers,omitempty"` // see ListWithBrowsers
	// Ended is the cause of its end, and RequestError the error of the status request.
	Ended        string `json:"ended,omitempty"`
	RequestError string `json:"trouble,omitempty"`
}

func listBasePaths() (all []basePath, err error) {
	dir, err := getSessionsDirectory()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension == ".sock" || extension == ".json" {
			all = append(all, basePath(filepath.Join(dir, strings.TrimSuffix(entry.Name(), extension))))
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// List returns the status of every session and server in GLASS_HOME, by name. The requests
// are concurrent, so that an unresponsive process delays no other.
func List(ctx context.Context) ([]Status, error) { return listStatuses(ctx, request{Op: opStatus}) }

func listStatuses(ctx context.Context, r request) ([]Status, error) {
	all, err := listBasePaths()
	found := make([]Status, len(all))
	var group sync.WaitGroup
	for i, p := range all {
		group.Go(func() { found[i] = p.getStatus(ctx, r) })
	}
	group.Wait()
	return slices.DeleteFunc(found, func(s Status) bool { return s.Name == "" }), err
}

// GetStatus returns the status of one session, if it is running.
func GetStatus(ctx context.Context, name string) (status Status, running bool) {
	if p, err := getBasePath(name); err == nil {
		status = p.getStatus(ctx, request{Op: opStatus})
	}
	return status, status.IsRunning()
}

// GetPolicy returns the exported policy of a session or server, if it is running.
func GetPolicy(ctx context.Context, name string) (exported json.RawMessage, running bool) {
	answer, err := Status{Name: name}.sendRequest(ctx, request{Op: opPolicy})
	return answer.Policy, err == nil && answer.Policy != nil
}

// IsRunning reports whether the session runs and answers.
func (s Status) IsRunning() bool { return s.PID != 0 }

// getStatus returns the zero Status if there is neither a process nor a record.
func (p basePath) getStatus(ctx context.Context, r request) Status {
	answer, err := p.sendRequest(ctx, r)
	if answer.Status != nil {
		return *answer.Status
	}
	if errors.Is(err, errNotRunning) {
		var ended *record
		if ended, err = p.loadRecord(); ended != nil {
			return Status{Name: p.name(), Ended: ended.Ended, Flags: ended.Flags.formatAllArgs()}
		}
	}
	if err != nil {
		return Status{Name: p.name(), RequestError: err.Error()}
	}
	// A killed MCP server leaves its socket.
	_ = p.runIfNotListening(func() error { return os.Remove(p.socket()) })
	return Status{}
}

func (p basePath) sendRequest(ctx context.Context, r request) (reply, error) {
	l, err := p.dial()
	if err != nil {
		return reply{}, err
	}
	defer l.Close()
	return (&clientConn{jsonConn: l, name: p.name()}).roundTrip(ctx, r, nil)
}

func (s Status) sendRequest(ctx context.Context, r request) (reply, error) {
	p, err := getBasePath(s.Name)
	if err != nil {
		return reply{}, err
	}
	return p.sendRequest(ctx, r)
}

// Answer answers one of the session's pending questions.
func (s Status) Answer(ctx context.Context, id string, answer capability.Answer) error {
	_, err := s.sendRequest(ctx, request{Op: opAnswerPending, ID: id, Answer: &answer})
	return err
}

// AllowHost adds a public host to the session's allowlist.
func (s Status) AllowHost(ctx context.Context, host string) error {
	_, err := s.sendRequest(ctx, request{Op: opAllowHost, Host: host})
	return err
}

// IssueToken returns a token that the session's MCP client can redeem.
func (s Status) IssueToken(ctx context.Context, c capability.Confirmation) (string, error) {
	answer, err := s.sendRequest(ctx, request{Op: opIssueToken, Token: &c})
	return answer.Text, err
}

// Export returns what the session has done, as a script.
func (s Status) Export(ctx context.Context) (*script.Export, error) {
	answer, err := s.sendRequest(ctx, request{Op: opExport})
	return answer.Export, err
}
