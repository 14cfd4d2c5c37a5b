// Package cdpclient is the only code that writes to Chrome. Every command passes
// the gate on its way.
package cdpclient

import (
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"log/slog"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

var (
	// ErrClosed is the result of every call once Chrome has exited.
	ErrClosed = remedy.NewError(remedy.BrowserClosed, "Chrome has exited or crashed")
	// ErrDetached is the result of a call whose tab, frame or worker was detached.
	ErrDetached = remedy.NewError(remedy.PageClosed, "the page closed")
)

// Event is one message that Chrome sent by itself.
type Event struct {
	Session Session
	Method  string
	params  jsontext.Value
}

// Size returns the length of the event's parameters in bytes.
func (e Event) Size() int { return len(e.params) }

// Params returns the event's parameters as JSON.
func (e Event) Params() jsontext.Value { return e.params }

// Dispatch calls handler with the event's parameters, unless a newer Chrome has made them undecodable.
func (e Event) Dispatch[P any](handler func(Session, *P)) {
	var params P
	if jsonv2.Unmarshal(e.params, &params, chromedp.DefaultUnmarshalOptions) == nil {
		handler(e.Session, &params)
	}
}

// Conn matches replies to commands and delivers events in order.
type Conn struct {
	transport chromedp.Transport
	gate      *capability.Gate
	closed    chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*Reply
	onEvent func(Event)
	divert  func(Event) bool
}

// NewConn starts reading from transport.
func NewConn(transport chromedp.Transport, gate *capability.Gate) *Conn {
	c := &Conn{transport: transport, gate: gate, closed: make(chan struct{}), pending: map[int64]*Reply{}}
	go c.readLoop()
	return c
}

// OnEvent sets the function that gets every event. It runs on the read loop,
// so whatever Chrome said before a reply has been handled when the reply
// arrives. It may send ungated commands, and must never wait for a reply.
func (c *Conn) OnEvent(handle func(Event)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onEvent = handle
}

// DivertEvents gives each event to handle first. One for which it returns true does not reach OnEvent.
func (c *Conn) DivertEvents(handle func(Event) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.divert = handle
}

// Browser returns the session of the browser itself.
func (c *Conn) Browser() Session { return Session{conn: c} }

// Session returns the session of an attached target.
func (c *Conn) Session(id target.SessionID) Session { return Session{conn: c, id: id} }

// Closed is closed once Chrome has exited.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Close ends the connection.
func (c *Conn) Close() error { return c.transport.Close() }

func (c *Conn) readLoop() {
	defer close(c.closed)
	for {
		var message cdproto.Message
		if err := c.transport.Read(context.Background(), &message); err != nil {
			return
		}
		c.mu.Lock()
		reply, handle, divert := c.pending[message.ID], c.onEvent, c.divert
		delete(c.pending, message.ID)
		c.mu.Unlock()
		logMessage(&message)
		switch {
		case reply != nil && reply.callback != nil:
			reply.callback(message.Result, message.Error)
		case reply != nil && message.Error != nil:
			reply.finish(nil, message.Error)
		case reply != nil:
			reply.finish(message.Result, nil)
		case message.Method != "" && handle != nil:
			if event := (Event{c.Session(message.SessionID), string(message.Method), message.Params}); divert == nil || !divert(event) {
				handle(event)
			}
		}
	}
}

// logMessage omits parameters and results: they hold keystrokes, cookies and
// field values in forms that no redactor could recognize.
func logMessage(message *cdproto.Message) {
	switch {
	case !slog.Default().Enabled(context.Background(), slog.LevelDebug):
	case message.Method != "":
		slog.Debug("cdp event", "method", message.Method, "session", message.SessionID, "bytes", len(message.Params))
	case message.Error != nil:
		slog.Debug("cdp error", "id", message.ID, "error", message.Error.Message)
	default:
		slog.Debug("cdp reply", "id", message.ID, "bytes", len(message.Result))
	}
}
