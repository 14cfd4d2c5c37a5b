package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

const (
	// defaultHandoffTimeout bounds the wait for a person to take over. Their own work has no limit.
	defaultHandoffTimeout = 10 * time.Minute
	maxReasonLength       = 1000
)

// A Handoff is the caller's pending request that a person take over.
type Handoff struct {
	Reason string    `json:"reason"`
	Asked  time.Time `json:"asked"`

	isDeclined chan bool // receives one value from HandBack
}

type handoffInput struct {
	Reason string `json:"reason" arg:"required"`
}

func (in handoffInput) validate() error {
	if strings.TrimSpace(in.Reason) == "" || len(in.Reason) > maxReasonLength {
		return fmt.Errorf(`the reason must tell the person what to do, in at most %d bytes, such as "Sign in"`, maxReasonLength)
	}
	return nil
}

func init() {
	registerAction(Spec{
		Name: "handoff", Group: Other, Zone: capability.Green, RequiresPage: true,
		Summary: "Wait while a person takes over in glass dashboard", Example: `--session work handoff "Sign in"`,
	}, func(ctx context.Context, e *callContext, in handoffInput) (output, error) {
		if e.OnPersonActivity == nil {
			return output{}, UsageError(errors.New("handoff requires --session NAME or --mcp, since a person can take over only those"))
		}
		if err := e.control.waitForHandBack(ctx, in.Reason, cmp.Or(time.Duration(e.call.Timeout), defaultHandoffTimeout)); err != nil {
			return output{}, err
		}
		// The person may take over again at once.
		ctx, finish, err := e.control.beginCall(ctx, Call{Action: "observe"})
		if err != nil {
			return output{}, err
		}
		defer finish()
		tab, err := e.getLoadedTab(ctx, e.action)
		if err != nil {
			return output{}, err
		}
		out, err := e.observeNewPage(ctx, tab)
		return out.withSummary("the person has handed back"), err
	})
}

// waitForHandBack shows reason in the dashboard, and blocks until HandBack. timeout does not apply while a person has control.
func (c *controlState) waitForHandBack(ctx context.Context, reason string, timeout time.Duration) error {
	handoff := &Handoff{Reason: reason, Asked: time.Now(), isDeclined: make(chan bool, 1)}
	c.mu.Lock()
	c.handoff = handoff
	c.yieldLocked()
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.handoff = nil
	}()
	for expired := time.After(timeout); ; {
		select {
		case isDeclined := <-handoff.isDeclined:
			if isDeclined {
				return &capability.Refusal{Request: capability.Request{Action: "handoff"}, Verdict: capability.Deny, Reason: "the person declined it"}
			}
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-expired:
			c.mu.Lock()
			isUnanswered := !c.personHasControl && c.handoff != nil
			c.mu.Unlock()
			if isUnanswered {
				return fmt.Errorf("%w after %s: no one took over; a person must run `glass dashboard` and open its URL", browser.ErrTimeout, timeout)
			}
		}
	}
}
