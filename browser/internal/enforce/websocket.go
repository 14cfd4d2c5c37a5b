package enforce

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/origin"
)

// Fetch does not intercept WebSockets. The Network domain reports the URL of each, and the guard's second
// listener carries their connections but sees only a host and port. A connection is therefore relayed only
// when every socket that is connecting to that address may connect.

type socketStatus int

const (
	socketUndecided socketStatus = iota
	socketUngated                // it opened before any input, and needs an approval before the first
	socketApproved
	socketRefused
)

type webSocket struct {
	write   *gatedWrite
	address string // HOST:PORT
	cancel  context.CancelFunc
	// socketState.mu guards the rest.
	status socketStatus
	isOpen bool
}

type socketConnection struct {
	address     string
	close       func()
	isUnclaimed bool // Chrome reported no socket for it
}

type socketID struct {
	session cdpclient.Session
	request network.RequestID
}

type socketState struct {
	mu              sync.Mutex
	changed         chan struct{} // closed and replaced by update
	sockets         map[socketID]*webSocket
	connections     map[*socketConnection]bool
	closedEndpoints map[string]bool // that glass has disconnected
}

func newSocketState() *socketState {
	return &socketState{
		changed: make(chan struct{}), sockets: map[socketID]*webSocket{},
		connections: map[*socketConnection]bool{}, closedEndpoints: map[string]bool{},
	}
}

func (s *socketState) update(mutate func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	mutate()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *socketState) closeConnectionsLocked(matches func(*socketConnection) bool) {
	for connection := range s.connections {
		if matches(connection) {
			connection.close()
		}
	}
}

type socketEvent struct {
	RequestID network.RequestID `json:"requestId"`
	URL       string            `json:"url"`
}

// HandleSocketEvent follows the WebSocket events of the Network domain, and ignores all others. It runs on the read loop.
func (e *Enforcer) HandleSocketEvent(event cdpclient.Event) {
	s := e.sockets
	switch event.Method {
	case cdproto.EventNetworkWebSocketCreated:
		event.Dispatch(e.onSocketCreated)
	case cdproto.EventNetworkWebSocketHandshakeResponseReceived:
		event.Dispatch(func(session cdpclient.Session, event *socketEvent) {
			s.update(func() {
				if socket := s.sockets[socketID{session, event.RequestID}]; socket != nil {
					if socket.isOpen = true; socket.status == socketRefused { // It took another socket's connection.
						s.closeConnectionsLocked(func(c *socketConnection) bool { return c.address == socket.address })
					}
				}
			})
		})
	case cdproto.EventNetworkWebSocketClosed:
		event.Dispatch(func(session cdpclient.Session, event *socketEvent) {
			s.update(func() {
				if socket := s.sockets[socketID{session, event.RequestID}]; socket != nil {
					socket.cancel()
				}
			})
		})
	}
}

func (e *Enforcer) onSocketCreated(session cdpclient.Session, event *socketEvent) {
	u, err := url.Parse(event.URL)
	if err != nil {
		return
	}
	httpURL := *u
	httpURL.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	host, err := origin.CanonicalHost(u.Hostname())
	if err != nil || e.config.Guard.CheckResource(&httpURL) != nil {
		return // The guard refuses and reports the connection.
	}
	port := u.Port()
	if port == "" {
		port = origin.DefaultPort(httpURL.Scheme)
	}
	s, id, initiator := e.sockets, socketID{session, event.RequestID}, e.pages.FindSessionInitiator(session)
	ctx, cancel := context.WithCancel(e.lifetimeCtx)
	socket := &webSocket{
		write:   newGatedWrite(initiator, capability.MethodWebSocket, event.URL, classify.DescribeWebSocket(u)),
		address: net.JoinHostPort(host, port), cancel: cancel,
	}
	isGated := e.isOriginGated(initiator.Origin, &httpURL) || initiator.HasInput
	block, isBlocked := errors.AsType[*hostguard.Block](e.config.Guard.CheckInitiator(initiator.Origin, &httpURL))
	if isBlocked {
		e.ReportBlock(block)
	}
	var isReconnection bool
	s.update(func() {
		// Without the guard's listener a connection cannot be held, so the socket is reviewed before the next input.
		if s.sockets[id] = socket; isBlocked {
			socket.status, isGated = socketRefused, false
		} else if !isGated || e.gatesWrites && e.config.SharesUserTabs {
			socket.status, isGated = socketUngated, false
		}
		isReconnection = s.closedEndpoints[socket.write.request.Write.Endpoint.String()]
	})
	go func() {
		defer cancel()
		if isGated {
			status := socketApproved
			if e.decideWrite(ctx, socket.write, initiator.FollowsInput && !isReconnection) != nil {
				status = socketRefused
			} else if e.config.Gate.IsLoadApproved(socket.write.request) {
				status = socketUngated // That approval ends at the next input.
			}
			s.update(func() { socket.status = status })
		}
		initiator.WaitUntilUnloaded(ctx)
		s.update(func() { delete(s.sockets, id) })
	}()
}

// socketEventTimeout bounds the wait for Chrome to report the socket that a connection belongs to.
const socketEventTimeout = 2 * time.Second

var errSocketRefused = errors.New("the WebSocket has no approval")

// AuthorizeSocket implements hostguard.Authorizer for the listener that carries WebSockets.
func (e *Enforcer) AuthorizeSocket(ctx context.Context, address string, closeConnection func()) error {
	s, connection := e.sockets, &socketConnection{address: address, close: closeConnection}
	context.AfterFunc(ctx, func() { s.update(func() { delete(s.connections, connection) }) })
	for timeout, hasTimedOut := time.After(socketEventTimeout), false; ; {
		s.mu.Lock()
		var statuses []socketStatus
		for _, socket := range s.sockets {
			if socket.address == address && !socket.isOpen {
				statuses = append(statuses, socket.status)
			}
		}
		connection.isUnclaimed = statuses == nil
		isDecided := !slices.Contains(statuses, socketUndecided) && (!connection.isUnclaimed || hasTimedOut)
		isRefused := slices.Contains(statuses, socketRefused) || isDecided && connection.isUnclaimed && (e.mayGateWrites() || e.hasMixedPages.Load())
		if isDecided && !isRefused && ctx.Err() == nil {
			s.connections[connection] = true
		}
		changed := s.changed
		s.mu.Unlock()
		switch {
		case isRefused:
			return errSocketRefused
		case isDecided:
			return nil
		}
		select {
		case <-changed:
		case <-timeout:
			hasTimedOut = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// A socketReview is the gate's decision on a socket that opened before any input.
type socketReview struct {
	socket *webSocket
	write  *gatedWrite
	err    error
}

// requireOpenSockets requires submit for each ungated socket, with a token of the call in ctx if there is one.
func (e *Enforcer) requireOpenSockets(ctx context.Context) (reviews []socketReview) {
	e.sockets.mu.Lock()
	e.sockets.closeConnectionsLocked(func(c *socketConnection) bool { return c.isUnclaimed })
	sockets := slices.DeleteFunc(slices.Collect(maps.Values(e.sockets.sockets)), func(s *webSocket) bool { return s.status != socketUngated })
	e.sockets.mu.Unlock()
	for _, socket := range sockets {
		write := *socket.write.request.Write
		write.Background, write.LoadID, write.Reason = true, "", "input is about to reach a page on which it is open; "+write.Reason
		w := newGatedWrite(socket.write.initiator, capability.MethodWebSocket, socket.write.request.URL, write)
		err := e.requireSubmit(e.lifetimeCtx, w)
		if w.held != nil {
			w.held.ConsumeToken(ctx)
		}
		reviews = append(reviews, socketReview{socket, w, err})
	}
	return reviews
}

// closeUnapprovedSockets applies reviews. It returns a refusal if a socket cannot be closed, so that no input is sent.
func (e *Enforcer) closeUnapprovedSockets(reviews []socketReview) (unclosable error) {
	s := e.sockets
	for _, review := range reviews {
		w, err := review.write, review.err
		if w.held != nil {
			w.held.Cancel("glass closed it before the input; it asks when the page connects again, or after `reload`")
			err = w.held.Err()
			e.writeLog.set(w, err)
		}
		if err != nil && e.config.SharesUserTabs {
			unclosable = &capability.Refusal{
				Request: w.request, Verdict: e.config.Gate.Verdict(w.request), NeedsConfirmation: w.held != nil,
				Reason: "the page has an open WebSocket, which glass cannot close in the user's own tab",
			}
			continue
		}
		s.update(func() {
			if review.socket.status = socketApproved; err != nil {
				review.socket.status, s.closedEndpoints[w.request.Write.Endpoint.String()] = socketRefused, true
				s.closeConnectionsLocked(func(c *socketConnection) bool { return c.address == review.socket.address })
			}
		})
	}
	return unclosable
}
