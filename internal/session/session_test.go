package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/glass/internal/action"
)

func newTestSession(t *testing.T, idleTimeout time.Duration, onEnd func(error)) *Session {
	s := New(t.Context(), new(action.Runner), idleTimeout, onEnd)
	t.Cleanup(func() { <-s.Done() })
	return s
}

func runSlot(ctx context.Context, slot *Slot, work func(context.Context)) error {
	_, err := slot.Run(ctx, func(ctx context.Context) (struct{}, error) {
		work(ctx)
		return struct{}{}, context.Cause(ctx)
	})
	return err
}

func TestCallsRunInQueueOrderAndSkipCancelledSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestSession(t, 0, func(error) {})
		slots := []*Slot{s.Enqueue(), s.Enqueue(), s.Enqueue(), s.Enqueue()}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := runSlot(cancelled, slots[1], func(context.Context) { t.Error("the cancelled call ran") }); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled call returned %v", err)
		}
		var order []int
		var group sync.WaitGroup
		for _, index := range []int{3, 2, 0} {
			group.Go(func() { _ = runSlot(t.Context(), slots[index], func(context.Context) { order = append(order, index) }) })
			synctest.Wait()
		}
		group.Wait()
		if expected := []int{0, 2, 3}; !slices.Equal(order, expected) {
			t.Errorf("calls ran in the order %v, expected %v", order, expected)
		}
	})
}

func TestIdleTimeoutStartsAfterLastCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, startTime := newTestSession(t, time.Minute, func(error) {}), time.Now()
		if err := runSlot(t.Context(), s.Enqueue(), func(context.Context) { time.Sleep(time.Hour) }); err != nil {
			t.Fatalf("a call longer than the idle timeout failed: %v", err)
		}
		<-s.Done()
		if elapsed := time.Since(startTime); elapsed != time.Hour+time.Minute || s.Err().Error() != "it was idle for 1m0s" {
			t.Errorf("the session ended after %v with %v", elapsed, s.Err())
		}
	})
}

func TestEndCancelsCallsBeforeOnEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("closed")
		var events []string
		s := newTestSession(t, 0, func(err error) { events = append(events, err.Error()) })
		running, queued := s.Enqueue(), s.Enqueue()
		time.AfterFunc(time.Second, func() { s.End(cause) })
		runningErr := runSlot(t.Context(), running, func(ctx context.Context) {
			<-ctx.Done()
			time.Sleep(time.Second)
			events = append(events, "returned")
		})
		queuedErr := runSlot(t.Context(), queued, func(context.Context) { t.Error("a call ran after End") })
		<-s.Done()
		if !errors.Is(runningErr, cause) || !errors.Is(queuedErr, cause) || !slices.Equal(events, []string{"returned", "closed"}) {
			t.Errorf("errors %v and %v, events %v", runningErr, queuedErr, events)
		}
		if err := runSlot(t.Context(), s.Enqueue(), func(context.Context) { t.Error("a call ran after Done") }); !errors.Is(err, cause) {
			t.Errorf("a call after Done returned %v", err)
		}
		synctest.Wait()
	})
}
