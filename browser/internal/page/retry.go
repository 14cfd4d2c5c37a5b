package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/internal/base/remedy"
)

// missingTargetTimeout is how long a target may be missing from an idle page, under WithFailFast.
const missingTargetTimeout = 1500 * time.Millisecond

// A RetryableError is a failure that a later attempt may not have.
type RetryableError struct{ Err error }

func (e RetryableError) Error() string { return e.Err.Error() }

func (e RetryableError) Unwrap() error { return e.Err }

// Retryablef formats a RetryableError.
func Retryablef(format string, args ...any) error { return RetryableError{fmt.Errorf(format, args...)} }

// IsRetryable reports whether Retry would make another attempt after err.
func IsRetryable(err error) bool {
	return HasError[RetryableError](err) || errors.Is(err, ErrContextDestroyed)
}

type failFastKey struct{}

// WithFailFast returns a context in which Retry stops early if a target matches nothing and the page has no pending work.
func WithFailFast(ctx context.Context) context.Context {
	return context.WithValue(ctx, failFastKey{}, true)
}

// stallDuration is how long an operation retries before the page counts as stalled.
const stallDuration = time.Second

// Retry runs attempt again after each DOM mutation, with backoff, for as long as
// its error is retryable. A timeout reports the last such error, and a log of the attempts.
func (t *Tab) Retry(ctx context.Context, attempt func(context.Context) error) error {
	return t.Do(ctx, func(ctx context.Context) error {
		op := t.Operation(ctx)
		log := attemptLog{startTime: time.Now()}
		var lastErr error
		for backoff := 10 * time.Millisecond; ; backoff = min(2*backoff, 250*time.Millisecond) {
			// Idleness is checked first, since the target may appear with the last piece of work.
			isLastAttempt := ctx.Value(failFastKey{}) != nil && isTargetMissing(lastErr) && time.Since(log.startTime) > missingTargetTimeout && t.isIdle(ctx)
			err := attempt(ctx)
			if isLastAttempt && isTargetMissing(err) {
				return err
			}
			if IsRetryable(err) {
				log.add(err)
				t.manager.update(func() { op.inputSent = false })
				if onStall := t.manager.config.OnStall; onStall != nil && time.Since(log.startTime) > stallDuration {
					onStall(ctx, t)
				}
				if lastErr, err = err, t.waitForMutation(ctx, backoff); err == nil {
					continue
				}
			}
			if lastErr != nil && errors.Is(err, ErrTimeout) && !t.manager.withLock(func() bool { return op.inputSent }) {
				return remedy.Wrap(fmt.Errorf("%w: %w\n%s", context.Cause(ctx), lastErr, log), remedy.ReasonOf(lastErr))
			}
			return err
		}
	})
}

func isTargetMissing(err error) bool {
	return err != nil && remedy.ReasonOf(err) == remedy.TargetNotFound
}

func (t *Tab) waitForMutation(ctx context.Context, timeout time.Duration) error {
	doc, err := t.MainDocument(ctx)
	if err == nil {
		_, err = doc.Call(ctx, injected.WaitForMutation, timeout.Milliseconds())
	}
	if !errors.Is(err, ErrContextDestroyed) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_ = t.manager.waitUntil(ctx, func() bool { return t.mainFrame.document != nil && t.mainFrame.document != doc }) // The next attempt reports any failure.
	return nil
}

// An attemptLog records the latest failures of Retry. Consecutive equal ones share an entry.
type attemptLog struct {
	startTime    time.Time
	entries      []attemptLogEntry
	omittedCount int
}

type attemptLogEntry struct {
	elapsed      time.Duration // at the first attempt
	attemptCount int
	message      string
}

func (l *attemptLog) add(err error) {
	const maxEntries = 6
	if message := err.Error(); len(l.entries) == 0 || l.entries[len(l.entries)-1].message != message {
		l.entries = append(l.entries, attemptLogEntry{elapsed: time.Since(l.startTime), message: message})
	}
	l.entries[len(l.entries)-1].attemptCount++
	if len(l.entries) > maxEntries {
		l.entries, l.omittedCount = l.entries[1:], l.omittedCount+l.entries[0].attemptCount
	}
}

func (l attemptLog) String() string {
	lines := []string{"attempts:"}
	if l.omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("%d earlier attempts are omitted", l.omittedCount))
	}
	for i, entry := range l.entries {
		if i == len(l.entries)-1 {
			entry.message = "as above"
		}
		lines = append(lines, fmt.Sprintf("%d× from %.1fs: %s", entry.attemptCount, entry.elapsed.Seconds(), entry.message))
	}
	return strings.Join(lines, "\n  ")
}
