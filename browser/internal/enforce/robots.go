package enforce

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/page"
	"example.com/glass/hostguard"
	"example.com/glass/robots"
)

// hostSlots tracks the navigations that wait for or hold their host's pacing slot.
type hostSlots struct {
	mu    sync.Mutex
	slots map[*pausedRequest]*hostSlot
}

type hostSlot struct {
	cancel  context.CancelFunc
	release func() // nil until the slot is acquired
}

// checkRobots applies robots.txt to documents and prefetches, and paces documents.
func (e *Enforcer) checkRobots(ctx context.Context, r *pausedRequest) error {
	isDocument := r.Type == network.ResourceTypeDocument
	isPrefetch := r.Type == network.ResourceTypePrefetch || strings.HasPrefix(r.Request.Headers["Sec-Purpose"], "prefetch")
	if e.config.Robots == nil || !isDocument && !isPrefetch {
		return nil
	}
	if r.isNavigation() {
		defer r.initiator.Operation.PauseTimeout()()
	}
	if err := e.config.Robots.Allowed(ctx, r.url); err != nil || !isDocument {
		return err
	}
	r.holdsSlot = true
	return e.acquireSlot(r)
}

// acquireSlot waits for the request's host. Chrome reports nothing more of a request
// whose frame has detached or navigated again, so its slot is released here.
func (e *Enforcer) acquireSlot(r *pausedRequest) error {
	s := &e.slots
	ctx, cancel := context.WithCancel(e.lifetimeCtx)
	slot := &hostSlot{cancel: cancel}
	s.releaseIf(func(other *pausedRequest) bool {
		return other.FrameID == r.FrameID || r.isNavigation() && other.initiator.Tab == r.initiator.Tab
	})
	s.mu.Lock()
	if s.slots == nil {
		s.slots = map[*pausedRequest]*hostSlot{}
	}
	s.slots[r] = slot
	s.mu.Unlock()
	go func() {
		_ = r.initiator.WaitForDetach(ctx) // The slot is released in either case.
		s.releaseIf(func(other *pausedRequest) bool { return other == r })
	}()

	release, err := e.config.Robots.AcquireSlot(ctx, r.url)
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot.release = release; s.slots[r] == nil {
		err = errDropped
	}
	if err != nil {
		s.releaseLocked(r, slot)
	}
	return err
}

func (s *hostSlots) releaseIf(matches func(*pausedRequest) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r, slot := range s.slots {
		if matches(r) {
			s.releaseLocked(r, slot)
		}
	}
}

func (s *hostSlots) releaseLocked(r *pausedRequest, slot *hostSlot) {
	delete(s.slots, r)
	slot.cancel()
	if slot.release != nil {
		slot.release()
	}
}

// finishPacedRequest starts the delay that follows a document's response or failure.
func (e *Enforcer) finishPacedRequest(r *pausedRequest) {
	if u, err := hostguard.ParseURL(r.Request.URL); err == nil && (page.Response{Status: r.Status}).IsThrottled() {
		header := http.Header{}
		for _, entry := range r.ResponseHeaders {
			header.Add(entry.Name, entry.Value)
		}
		// If the backoff cannot be stored, the next AcquireSlot fails for the same reason.
		_ = e.config.Robots.Backoff(u, robots.RetryAfter(header.Get("Retry-After")))
	}
	e.slots.releaseIf(func(sent *pausedRequest) bool { return sent.ID == r.ID })
}
