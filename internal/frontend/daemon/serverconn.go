package daemon

import (
	"context"
	"crypto/rand"
	"sync"

	"example.com/glass/capability"
)

// A serverConn is the daemon's end of a command's connection.
type serverConn struct {
	*jsonConn
	answers chan request
	askMu   sync.Mutex

	joined            bool
	collectsArtifacts bool                      // its script has failed, and it now only collects failure artifacts
	tokens            []capability.Confirmation // not spent yet
	conversation      string
}

// readRequests dispatches requests and answers until the command disconnects.
func (c *serverConn) readRequests(ctx context.Context, requests chan<- request) {
	for {
		var r request
		if c.decoder.Decode(&r) != nil {
			return
		}
		if r.Op == opAnswer {
			select {
			case c.answers <- r:
			default: // The buffer is full, so no question is waiting.
			}
			continue
		}
		select {
		case requests <- r:
		case <-ctx.Done():
			return
		}
	}
}

// Ask sends a question to the command's terminal.
func (c *serverConn) Ask(ctx context.Context, q capability.Question) (capability.Answer, error) {
	c.askMu.Lock()
	defer c.askMu.Unlock()
	if err := c.send(reply{Question: &q}); err != nil {
		return capability.Answer{}, err
	}
	for {
		select {
		case r := <-c.answers:
			if r.ID != q.ID {
				continue // It is a late answer to an earlier question.
			}
			if r.Answer == nil {
				return capability.Answer{}, capability.ErrNoApprover
			}
			return *r.Answer, nil
		case <-ctx.Done():
			return capability.Answer{}, context.Cause(ctx)
		}
	}
}

// getConversationID returns the connection's conversation. The daemon generates the id, so that no
// command can use the grants of another.
func (c *serverConn) getConversationID() string {
	if c.conversation == "" {
		c.conversation = rand.Text()
	}
	return c.conversation
}
