package capability

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"
)

// A Recorder stores events. Once Record has returned nil, they all survive the process.
type Recorder interface {
	Record(...Event) error
}

const (
	// flushDelay lets an asynchronous event share the commit of a synchronous one that follows it.
	flushDelay = 2 * time.Millisecond
	// maxBlocksPerMinute bounds the recorded block and drop events. A page can cause
	// any number of them, and must not be able to evict older records from the log.
	maxBlocksPerMinute = 300
)

// An auditBuffer passes events to a Recorder in order, with group commit.
type auditBuffer struct {
	recorder Recorder
	commitMu sync.Mutex

	mu               sync.Mutex
	openBatch        *eventBatch
	windowStart      time.Time
	blockCount       int // since windowStart
	privateAddresses map[string]bool
}

// An eventBatch collects the events that arrive while the previous batch is being committed.
type eventBatch struct {
	events []Event
	err    error
}

// appendLocked adds events to the open batch and returns it. The caller holds b.mu.
func (b *auditBuffer) appendLocked(events ...Event) *eventBatch {
	if b.openBatch == nil {
		b.openBatch = new(eventBatch)
	}
	b.openBatch.events = append(b.openBatch.events, events...)
	return b.openBatch
}

// write commits events and everything buffered before them.
func (b *auditBuffer) write(events ...Event) error {
	b.mu.Lock()
	batch := b.appendLocked(events...)
	b.mu.Unlock()
	return b.commit(batch)
}

// writeAsync buffers e unless it repeats a private address or exceeds maxBlocksPerMinute.
func (b *auditBuffer) writeAsync(e Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e.Private != "" {
		if b.privateAddresses[e.Private] {
			return
		}
		setEntry(&b.privateAddresses, e.Private, true)
	}
	if e.Kind == KindBlock || e.Kind == KindDrop || e.Kind == KindUnanswered {
		if e.Time.Sub(b.windowStart) > time.Minute {
			b.windowStart, b.blockCount = e.Time, 0
		}
		if b.blockCount++; b.blockCount > maxBlocksPerMinute {
			return
		} else if b.blockCount == maxBlocksPerMinute {
			e.Detail += " (further blocks and drops in this minute are not recorded)"
		}
	}
	if batch := b.appendLocked(e); len(batch.events) == 1 {
		time.AfterFunc(flushDelay, func() { _ = b.commit(batch) }) // the recorder reports its own failures
	}
}

// commit records batch, unless another goroutine already has.
func (b *auditBuffer) commit(batch *eventBatch) error {
	b.commitMu.Lock()
	defer b.commitMu.Unlock()
	b.mu.Lock()
	isOpen := b.openBatch == batch
	if isOpen {
		b.openBatch = nil
	}
	b.mu.Unlock()
	if isOpen && len(batch.events) > 0 {
		batch.err = b.recorder.Record(batch.events...)
	}
	return batch.err
}

// RecordEvent records something that was decided outside the gate, such as a
// blocked host. It never waits for the recorder.
func (g *Gate) RecordEvent(ctx context.Context, e Event) {
	if !g.hasNoPolicy() {
		g.recordAsync(g.currentScope(ctx), e)
	}
}

func (g *Gate) recordAsync(s *callScope, e Event) {
	if g.config.Recorder != nil {
		g.audit.writeAsync(g.completeEvent(s, e))
	}
}

func (g *Gate) record(s *callScope, e Event) error {
	if g.config.Recorder == nil {
		return nil
	}
	return g.audit.write(g.completeEvent(s, e))
}

// recordBestEffort records an event on which no permission depends. The recorder reports its own failures.
func (g *Gate) recordBestEffort(s *callScope, e Event) { _ = g.record(s, e) }

// completeEvent adds the time and the call to e, and removes what could contain typed text.
func (g *Gate) completeEvent(s *callScope, e Event) Event {
	e.Time, e.Session, e.Run, e.Call = time.Now(), g.config.Session, g.runID, s.number
	e.Action, e.Conversation = cmp.Or(e.Action, s.call.Action), s.call.Conversation
	if !s.call.RecordsTitle || e.URL == "" || strings.ContainsAny(e.URL, "?#") {
		e.Title = ""
	}
	e.URL = stripURL(e.URL)
	return e
}
