package cdpclient

import (
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"example.com/glass/capability"
)

// Session sends commands to the browser, or to one tab, frame or worker. It is
// a cdp.Session, and is comparable.
type Session struct {
	conn *Conn
	id   target.SessionID
}

var _ cdp.Session = Session{}

// Call sends a command and decodes its reply into result, which may be nil.
func (s Session) Call(ctx context.Context, method string, params, result any) error {
	return s.SendRaw(ctx, method, params).Decode(ctx, result)
}

// Subscribe completes cdp.Session. It yields nothing: a queue for each method
// would lose the order of events, so they all go to Conn.OnEvent.
func (Session) Subscribe(string) (<-chan jsontext.Value, func()) {
	none := make(chan jsontext.Value)
	close(none)
	return none, func() {}
}

// SendRaw asks the gate and writes a command, without waiting for its reply.
// Chrome runs the commands of one session in the order that they were sent.
func (s Session) SendRaw(ctx context.Context, method string, params any) *Reply {
	reply := &Reply{session: s, method: method, done: make(chan struct{})}
	if err := s.write(ctx, params, reply); err != nil {
		return &Reply{sendErr: err}
	}
	return reply
}

// Send is SendRaw with the command's parameter type checked.
func (s Session) Send[P, R any](ctx context.Context, command cdp.Command[P, R], params P) *Reply {
	return s.SendRaw(ctx, command.Method, params)
}

// Forward sends another program's command. onReply runs on the read loop, in order with the events.
func (s Session) Forward(ctx context.Context, method string, params capability.ClientParams, onReply func(jsontext.Value, *cdproto.Error)) error {
	return s.write(ctx, params, &Reply{session: s, method: method, done: make(chan struct{}), callback: onReply})
}

// ID returns the session's id, which is empty for the browser.
func (s Session) ID() target.SessionID { return s.id }

func (s Session) write(ctx context.Context, params any, reply *Reply) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return fmt.Errorf("%s: %w", reply.method, err)
	}
	if string(encoded) == "null" {
		encoded = nil
	}
	c := s.conn
	if err := c.gate.RequireMethod(ctx, capability.Message{Method: reply.method, Params: params, Encoded: encoded}); err != nil {
		return err
	}
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.pending[id] = reply
	c.mu.Unlock()
	slog.DebugContext(ctx, "cdp command", "id", id, "method", reply.method, "session", s.id, "bytes", len(encoded))
	if c.transport.Write(ctx, &cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(reply.method), Params: encoded}) != nil {
		return ErrClosed
	}
	return nil
}

// FailPending fails the commands that wait on a target which will never reply.
func (s Session) FailPending(cause error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	for id, reply := range s.conn.pending {
		if reply.session == s {
			delete(s.conn.pending, id)
			reply.finish(nil, cause)
		}
	}
}

// Reply is the response to a command, which may not have arrived yet.
type Reply struct {
	sendErr  error // why the command was never sent
	session  Session
	method   string
	callback func(jsontext.Value, *cdproto.Error)
	done     chan struct{}
	result   jsontext.Value
	err      error
}

func (r *Reply) finish(result jsontext.Value, err error) {
	r.result, r.err = result, err
	close(r.done)
}

// Wait waits for the reply.
func (r *Reply) Wait(ctx context.Context) error { return r.Decode(ctx, nil) }

// Decode waits for the reply and decodes it into result, which may be nil.
func (r *Reply) Decode(ctx context.Context, result any) error {
	if r.sendErr != nil {
		return r.sendErr
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-r.session.conn.closed:
		return ErrClosed
	}
	if r.err != nil {
		return fmt.Errorf("%s: %w", r.method, r.err)
	}
	if result == nil {
		return nil
	}
	return jsonv2.Unmarshal(r.result, result, chromedp.DefaultUnmarshalOptions)
}

// WaitAll waits for replies, and returns the first failure.
func WaitAll(ctx context.Context, replies ...*Reply) error {
	for _, reply := range replies {
		if err := reply.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// IsProtocolError reports whether err is an error reply from Chrome.
func IsProtocolError(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}
