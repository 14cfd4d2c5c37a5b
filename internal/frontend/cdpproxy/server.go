// Package cdpproxy serves CDP over a WebSocket, with a browser under policy for each connection.
package cdpproxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/httplistener"
	"example.com/glass/internal/base/sanitize"
)

const (
	maxConnections = 16        // each is a Chrome
	maxMessageSize = 256 << 20 // Chrome's own limit
	noticeInterval = 250 * time.Millisecond
)

// A Server accepts clients at one unguessable URL.
type Server struct {
	config   action.Config
	listener *httplistener.Listener
	path     string
	log      io.Writer
	handlers sync.WaitGroup

	mu              sync.Mutex
	runners         map[string]*action.Runner // by connection name
	connectionCount int
	approvedHosts   []hostguard.Pattern
	scopeCtx        context.Context // see getScope
}

// New returns a Server that writes the notices of its browsers to log.
func New(config action.Config, listener *httplistener.Listener, log io.Writer) *Server {
	// chromedp takes a URL as it is only if it has this prefix.
	return &Server{config: config, listener: listener, log: log, runners: map[string]*action.Runner{}, path: "/devtools/browser/" + rand.Text()}
}

// URL returns the address to which clients connect.
func (s *Server) URL() string { return "ws://" + s.listener.Addr().String() + s.path }

// Serve accepts clients until ctx ends, and returns once their browsers have exited.
func (s *Server) Serve(ctx context.Context) error {
	defer s.handlers.Wait()
	return s.listener.Serve(ctx, func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(s.path)) != 1 {
			http.Error(w, "connect to the whole ws:// URL that glass serve printed", http.StatusNotFound)
			return
		}
		runner, err := s.addRunner(ctx)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		defer s.removeRunner(runner)
		if conn, err := websocket.Accept(w, r, nil); err == nil { // Accept has answered any failure.
			s.serveClient(s.getScope(ctx), runner, conn)
		}
	})
}

// getScope returns the gate scope that all connections share, so that the server needs one approval
// of evaluate. The kill switch ends the scope, and with it the connections and that approval.
func (s *Server) getScope(ctx context.Context) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scopeCtx == nil || s.scopeCtx.Err() != nil {
		scopeCtx, closeScope := s.config.Gate.OpenScope(ctx, capability.Call{})
		s.scopeCtx = scopeCtx
		context.AfterFunc(scopeCtx, func() { closeScope(nil) })
	}
	return s.scopeCtx
}

func (s *Server) addRunner(ctx context.Context) (*action.Runner, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return nil, errors.New("the server is shutting down")
	case len(s.runners) >= maxConnections:
		return nil, fmt.Errorf("%d clients are connected, which is the limit; close one", maxConnections)
	}
	runner, err := action.NewRunner(s.config)
	if err != nil {
		return nil, err
	}
	for _, host := range s.approvedHosts {
		_ = runner.AllowHost(host) // The same rules have accepted it before.
	}
	s.connectionCount++
	s.runners["client-"+strconv.Itoa(s.connectionCount)] = runner
	s.handlers.Add(1)
	return runner, nil
}

func (s *Server) removeRunner(runner *action.Runner) {
	defer s.handlers.Done()
	runner.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.runners, func(_ string, other *action.Runner) bool { return other == runner })
}

// ListRunners returns the runner of each connection, for the dashboard.
func (s *Server) ListRunners() map[string]*action.Runner {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.runners)
}

// AllowHost adds a public host for every browser, now and later. Only a person may request that.
func (s *Server) AllowHost(host hostguard.Pattern) error {
	probe, err := action.NewRunner(s.config)
	if err == nil {
		err = probe.AllowHost(host)
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.approvedHosts = append(s.approvedHosts, host)
	for _, runner := range s.runners {
		err = errors.Join(err, runner.AllowHost(host))
	}
	return err
}

func (s *Server) serveClient(ctx context.Context, runner *action.Runner, conn *websocket.Conn) {
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxMessageSize)
	result := make(chan error, 1)
	go func() { result <- runner.ServeClient(ctx, transport{conn}) }()
	for tick := time.Tick(noticeInterval); ; {
		select {
		case <-tick:
			s.printNotices(runner)
		case err := <-result:
			s.printNotices(runner)
			if ctx.Err() == nil && !errors.Is(err, errDisconnected) && !errors.Is(err, browser.ErrClosed) {
				fmt.Fprintln(s.log, "glass: a client was disconnected:", runner.ClassifyError(err))
			}
			return
		}
	}
}

// printNotices reports what policy stopped, which a client sees only as a failed request.
func (s *Server) printNotices(runner *action.Runner) {
	for _, notice := range runner.Notices() {
		if !slices.Contains([]browser.NoticeKind{browser.NoticeRedirect, browser.NoticeTab, browser.NoticeDialog}, notice.Kind) {
			fmt.Fprintln(s.log, "glass:", sanitize.Text(notice.String()))
		}
	}
}

var errDisconnected = errors.New("the client disconnected")

type transport struct{ conn *websocket.Conn }

func (t transport) Read(ctx context.Context) ([]byte, error) {
	_, data, err := t.conn.Read(ctx)
	if err != nil {
		return nil, errors.Join(errDisconnected, err)
	}
	return data, nil
}

func (t transport) Write(ctx context.Context, message []byte) error {
	if err := t.conn.Write(ctx, websocket.MessageText, message); err != nil {
		return errors.Join(errDisconnected, err)
	}
	return nil
}
