package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/app"
	"example.com/glass/internal/base/exitcode"
)

// Control is the part of a process that a person can access through its socket.
type Control struct {
	*app.Runtime
	// AllowHost applies to all of the process's browsers.
	AllowHost func(hostguard.Pattern) error
	// ListRunners returns the runners that the dashboard shows, by conversation or another unique id.
	ListRunners func() map[string]*action.Runner
}

// A Server serves a session's socket.
type Server struct {
	path      basePath
	listener  *net.UnixListener
	socket    os.FileInfo
	control   Control
	startTime time.Time
	host      *sessionHost // nil if the socket accepts no actions

	closeOnce sync.Once
}

// Listen serves the control requests of a session's socket: a person can list and answer
// the gate's questions, allow hosts, issue tokens, watch and take over, but run no action.
func Listen(name string, control Control) (*Server, error) {
	s, err := newServer(name, control)
	if err == nil {
		go s.acceptConns()
	}
	return s, err
}

func newServer(name string, control Control) (*Server, error) {
	p, err := getBasePath(name)
	if err != nil {
		return nil, err
	}
	listener, err := p.listen()
	if err != nil {
		return nil, err
	}
	socket, _ := os.Lstat(p.socket()) // If it was deleted already, ownsSocket is false.
	return &Server{path: p, listener: listener, socket: socket, control: control, startTime: time.Now()}, nil
}

// Close releases the socket.
func (s *Server) Close() {
	s.closeOnce.Do(func() {
		if s.ownsSocket() {
			_ = os.Remove(s.path.socket())
		}
		_ = s.listener.Close()
	})
}

// ownsSocket is false if the socket was deleted, and the files may belong to a newer session.
func (s *Server) ownsSocket() bool {
	now, err := os.Lstat(s.path.socket())
	return err == nil && os.SameFile(now, s.socket)
}

func (s *Server) acceptConns() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(50 * time.Millisecond) // File descriptors are exhausted, and no event signals a free one.
		default:
			go s.serveConn(newJSONConn(conn))
		}
	}
}

// serveConn serves one command. It reads concurrently, to cancel the call when the command disconnects.
func (s *Server) serveConn(l *jsonConn) {
	defer l.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c := &serverConn{jsonConn: l, answers: make(chan request, 8)}
	requests := make(chan request)
	go func() {
		defer close(requests)
		defer cancel()
		c.readRequests(ctx, requests)
	}()
	_ = l.send(reply{}) // A disconnect also ends readRequests.
	for r := range requests {
		if r.Op == opCall && s.host != nil {
			s.host.serveCall(ctx, c, r)
		} else {
			c.collectsArtifacts = c.collectsArtifacts || r.Op == opPreview
			_ = l.send(s.handleRequest(ctx, c, r))
		}
	}
	if s.host != nil {
		s.host.handleDisconnect(c)
	}
}

func (s *Server) handleRequest(ctx context.Context, c *serverConn, r request) reply {
	switch {
	case r.Version != formatVersion:
		return newErrorReply(fmt.Errorf("%q runs another version of glass; use that version, or start it again", s.path.name()))
	case r.Op == opStatus:
		status := s.getStatus()
		if r.WithBrowsers {
			status.Browsers = s.listBrowserViews(ctx)
		}
		return reply{Status: status}
	case r.Address != nil:
		return newErrorReply(s.handleBrowserRequest(ctx, c, r))
	case r.Op == opPolicy:
		return reply{Policy: s.control.Policy.Export()}
	case r.Op == opAnswerPending && r.Answer != nil:
		return newErrorReply(s.control.Gate.Answer(r.ID, *r.Answer))
	case r.Op == opIssueToken && r.Token != nil:
		return issueToken(s.control.Gate, *r.Token)
	case r.Op == opAllowHost:
		return newErrorReply(s.allowHost(ctx, r.Host))
	case s.host == nil:
		return newErrorReply(action.UsageError(fmt.Errorf("%q is an MCP server, whose pages are its client's alone; use another --session", s.path.name())))
	case r.Op == opRedact:
		return reply{Text: s.control.RedactArtifact(r.Text)}
	case r.Op == opStorageState:
		return s.host.readStorageState(ctx)
	case r.Op == opExport:
		return s.host.exportScript()
	case r.Op == opPreview && r.Call != nil:
		return reply{Permits: s.host.runner.Permits(ctx, r.Call.Action)}
	}
	return newErrorReply(fmt.Errorf("unknown request %q", r.Op))
}

func (s *Server) allowHost(ctx context.Context, pattern string) error {
	host, err := hostguard.ParsePattern(pattern)
	if err != nil {
		return action.UsageError(err)
	}
	if err = s.control.AllowHost(host); err == nil {
		s.control.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPolicy, Host: host.String(), By: "person", Detail: "admitted the host"})
	}
	return err
}

func issueToken(gate *capability.Gate, c capability.Confirmation) reply {
	request := capability.Request{Capability: c.Capability, Origin: c.Origin}
	if _, isCapability := capability.Lookup(string(c.Capability)); isCapability && !gate.IsObtainable(request) {
		return newErrorReply(&action.Failure{Code: exitcode.Denied, Message: fmt.Sprintf("the server's policy denies %s, and no token lifts a denial", c)})
	}
	return reply{Text: gate.IssueToken(c)}
}

func (s *Server) getStatus() *Status {
	status := &Status{Name: s.path.name(), MCP: s.host == nil, PID: os.Getpid(), Started: s.startTime, Goroutines: runtime.NumGoroutine(), Preset: s.control.Policy.Preset.Name}
	if s.host != nil {
		status.URL, status.Flags = s.host.getPageURL(), s.host.record.Flags.formatAllArgs()
	}
	for _, q := range s.control.Gate.Pending() {
		status.Pending = append(status.Pending, s.control.RedactQuestion(q))
	}
	return status
}
