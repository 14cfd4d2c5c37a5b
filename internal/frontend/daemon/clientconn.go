package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

// replyTimeout is the limit for a request that needs no browser.
const replyTimeout = 10 * time.Second

// A clientConn is a command's connection to a session.
type clientConn struct {
	*jsonConn
	name           string
	isAcknowledged bool
	onFrame        func(browser.Frame) error
}

// roundTrip sends r, passes the session's questions to asker, and returns the final reply.
func (l *clientConn) roundTrip(ctx context.Context, r request, asker capability.Asker) (reply, error) {
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	r.Version, r.CanAsk = formatVersion, asker != nil
	if !l.isAcknowledged {
		_ = l.SetDeadline(time.Now().Add(replyTimeout))
	}
	if err := l.send(r); err != nil {
		return reply{}, l.newDisconnectError(ctx, err)
	}
	cancelQuestion := func() {}
	for {
		var next reply
		err := l.decoder.Decode(&next)
		cancelQuestion() // The session has stopped waiting for any answer.
		switch {
		case err != nil:
			return reply{}, l.newDisconnectError(ctx, err)
		case !l.isAcknowledged:
			l.isAcknowledged = true
			_ = l.SetDeadline(time.Time{})
		case next.Question != nil && asker != nil:
			cancelQuestion = l.askInBackground(ctx, *next.Question, asker)
		case next.Frame != nil && l.onFrame != nil:
			if err := l.onFrame(*next.Frame); err != nil {
				return reply{}, err
			}
		case next.Failure != nil:
			return reply{}, next.Failure
		default:
			return next, nil
		}
	}
}

// askInBackground runs asker concurrently, so that the session can cancel the question.
func (l *clientConn) askInBackground(ctx context.Context, q capability.Question, asker capability.Asker) (cancelQuestion func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		r := request{Version: formatVersion, Op: opAnswer, ID: q.ID}
		if answer, err := asker.Ask(ctx, q); err == nil {
			r.Answer = &answer
		} else if !errors.Is(err, capability.ErrNoApprover) {
			r.Answer = &capability.Answer{}
		}
		if ctx.Err() == nil {
			_ = l.send(r) // roundTrip detects a broken connection too.
		}
	})
	return func() {
		cancel()
		group.Wait()
	}
}

func (l *clientConn) newDisconnectError(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("session %q has not answered for %s; its process (glass %s) may be suspended, so resume or end that", l.name, replyTimeout, ServeCommand)
	}
	return fmt.Errorf("session %q died during this command, which may or may not have taken effect; start it again with `navigate`", l.name)
}
