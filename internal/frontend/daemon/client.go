package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/glass/internal/action"
)

// A Client runs one command's calls in a named session, one at a time. It
// starts the session when a call can begin one.
type Client struct {
	Name  string
	Flags Flags
	// Confirm has one token each, for all of this client's calls together.
	Confirm  []string
	Warnings io.Writer

	conn *clientConn
}

// Do implements [action.Executor].
func (c *Client) Do(ctx context.Context, call action.Call) (action.Result, error) {
	result, err := c.do(ctx, call)
	if err != nil {
		return result, action.ClassifyError(err)
	}
	return result, nil
}

func (c *Client) do(ctx context.Context, call action.Call) (action.Result, error) {
	if call.Dir == "" {
		call.Dir = c.Flags.Dir
	}
	r := request{Op: opCall, Call: &call}
	if c.conn == nil {
		p, err := getBasePath(c.Name)
		if err != nil {
			return action.Result{}, action.UsageError(err)
		}
		l, err := p.dial()
		if errors.Is(err, errNotRunning) && call.Action == "close" {
			return newCloseResult(call, fmt.Sprintf("session %q is not running", c.Name)), p.removeStaleFiles()
		} else if errors.Is(err, errNotRunning) {
			l, err = c.startSession(ctx, p, call)
		}
		if err != nil {
			return action.Result{}, err
		}
		c.conn = &clientConn{jsonConn: l, name: c.Name}
		r.Handshake = &handshake{Build: getBuildID(), Flags: c.Flags, Confirm: c.Confirm}
	}
	last, err := c.conn.roundTrip(ctx, r, call.Asker)
	if last.Result == nil {
		return action.Result{}, err
	}
	return *last.Result, nil
}

// startSession starts the session, if call is valid as its first call.
func (c *Client) startSession(ctx context.Context, p basePath, call action.Call) (*jsonConn, error) {
	a, err := action.Lookup(call.Action)
	if err != nil {
		return nil, err
	}
	needsPage := a.RequiresPage && call.URL == "" && !c.Flags.Settings.Attach && !c.Flags.Settings.Headed
	ended, err := p.loadRecord()
	if ended != nil || err != nil {
		// The record may be that of a session which another command has just started.
		if l, err := p.dial(); err == nil {
			return l, nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case ended != nil && (needsPage || !ended.isRepeatedBy(c.Flags)):
		return nil, ended.newEndedError(c.Name)
	case ended != nil:
		fmt.Fprintf(c.Warnings, "warning: session %q had ended (%s), so this command starts it afresh\n", c.Name, ended.Ended)
	case needsPage:
		return nil, action.UsageError(fmt.Errorf("session %q is not running, so %s has no page to act on. `glass sessions` lists those that are. To start it:\n"+
			"  glass --session %[1]s navigate URL\n  glass --session %[1]s %[2]s … --url URL", c.Name, a.Name))
	}
	if err := startProcess(ctx, startRequest{c.Name, c.Flags}, c.Warnings); err != nil {
		return nil, err
	}
	l, err := p.dial()
	if errors.Is(err, errNotRunning) {
		err = fmt.Errorf("session %q ended as it started; run the command again", c.Name)
	}
	return l, err
}

// Permits implements [action.Previewer].
func (c *Client) Permits(ctx context.Context, name string) bool {
	if c.conn == nil {
		return false
	}
	last, _ := c.conn.roundTrip(ctx, request{Op: opPreview, Call: &action.Call{Action: name}}, nil)
	return last.Permits
}

// Redact masks in text the values that the session knows, once a call has connected to it.
func (c *Client) Redact(ctx context.Context, text string) string {
	if c.conn == nil {
		return text
	}
	last, err := c.conn.roundTrip(ctx, request{Op: opRedact, Text: text}, nil)
	if err != nil {
		command, _, _ := strings.Cut(text, " ")
		return command + " …" // The session has ended, and its values are unknown.
	}
	return last.Text
}

// Close disconnects from the session, which keeps running.
func (c *Client) Close() {
	if c.conn != nil {
		_ = c.conn.Close()
	}
}

// removeStaleFiles removes the files of an ended session, if there are any.
func (p basePath) removeStaleFiles() error {
	_, recordErr := os.Lstat(p.record())
	if _, socketErr := os.Lstat(p.socket()); recordErr != nil && socketErr != nil {
		return nil
	}
	return p.runIfNotListening(func() error {
		p.removeFiles()
		return nil
	})
}
