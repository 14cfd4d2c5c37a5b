package scrape

import (
	"context"
	"fmt"
	"os"
	"sync"
)

// maxBufferedBytes is the size of the rows that a reorderBuffer keeps in memory.
const maxBufferedBytes = 32 << 20

// A reorderBuffer holds results until those of all earlier URLs have been taken. Adding never
// blocks, so that one slow host does not stop the others: excess rows go to a temporary file.
type reorderBuffer struct {
	updated chan struct{}

	mu        sync.Mutex
	entries   map[int]*bufferEntry // by Result.Index
	byteCount int
	spool     *os.File
	spoolSize int64
	isClosed  bool
}

type bufferEntry struct {
	results    []bufferedResult
	isFinished bool
}

type bufferedResult struct {
	Result
	spoolOffset int64
	spoolLength int // 0 if Lines is in memory
}

func newReorderBuffer() *reorderBuffer {
	return &reorderBuffer{updated: make(chan struct{}, 1), entries: map[int]*bufferEntry{}}
}

func (b *reorderBuffer) update(index int, update func(*bufferEntry)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entries[index] == nil {
		b.entries[index] = &bufferEntry{}
	}
	update(b.entries[index])
	select {
	case b.updated <- struct{}{}:
	default:
	}
}

func (b *reorderBuffer) add(result Result) (err error) {
	b.update(result.Index, func(entry *bufferEntry) {
		buffered := bufferedResult{Result: result}
		if b.byteCount > maxBufferedBytes && !b.isClosed {
			if err = b.writeSpool(&buffered); err != nil {
				err = fmt.Errorf("cannot buffer the rows in a temporary file: %w", err)
				return
			}
		}
		b.byteCount += len(buffered.Lines)
		entry.results = append(entry.results, buffered)
	})
	return err
}

func (b *reorderBuffer) writeSpool(result *bufferedResult) (err error) {
	if b.spool == nil {
		if b.spool, err = os.CreateTemp("", "glass-rows-"); err != nil {
			return err
		}
		_ = os.Remove(b.spool.Name()) // So that a kill leaves no file. It fails on Windows, where close removes it.
	}
	result.spoolOffset = b.spoolSize
	result.spoolLength, err = b.spool.Write(result.Lines)
	result.Lines, b.spoolSize = nil, b.spoolSize+int64(result.spoolLength)
	return err
}

// finish records that index gets no more results.
func (b *reorderBuffer) finish(index int) {
	b.update(index, func(entry *bufferEntry) { entry.isFinished = true })
}

// take waits for the next result of index. If isLast is set, index has no more, and result may be nil.
func (b *reorderBuffer) take(ctx context.Context, index int) (result *Result, isLast bool, err error) {
	for {
		if result, isLast, err = b.poll(index); result != nil || isLast {
			return result, isLast, err
		}
		select {
		case <-b.updated:
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		}
	}
}

func (b *reorderBuffer) poll(index int) (result *Result, isLast bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	entry := b.entries[index]
	if entry == nil {
		return nil, false, nil
	}
	if len(entry.results) > 0 {
		buffered := entry.results[0]
		entry.results[0], entry.results = bufferedResult{}, entry.results[1:]
		if b.byteCount -= len(buffered.Lines); buffered.spoolLength > 0 {
			buffered.Lines = make([]byte, buffered.spoolLength)
			_, err = b.spool.ReadAt(buffered.Lines, buffered.spoolOffset)
		}
		result = &buffered.Result
	}
	if isLast = entry.isFinished && len(entry.results) == 0; isLast {
		delete(b.entries, index)
	}
	return result, isLast, err
}

func (b *reorderBuffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isClosed = true; b.spool != nil {
		_ = b.spool.Close()
		_ = os.Remove(b.spool.Name())
	}
}
