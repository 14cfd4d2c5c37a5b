package robots

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// DefaultMinInterval is the minimum interval between two requests to one host.
	DefaultMinInterval = time.Second
	// MaxDelay is the maximum time that a request waits for a Crawl-delay or a Retry-After.
	MaxDelay = 2 * time.Minute

	// leaseDuration bounds a slot that is never released, as after a crash.
	leaseDuration = 10 * time.Second

	initialPenalty = time.Second
	minPenalty     = 100 * time.Millisecond
	maxPenalty     = 30 * time.Second
	maxPause       = 24 * time.Hour
)

// AcquireSlot waits until u's host may get another request, and reserves the
// host until release is called. Call release once the response has begun or the
// request has failed: the interval starts then, so it holds by the server's
// clock however long the request took to arrive. Calling it again does nothing.
// A delay too long to wait for is a *Refusal.
func (c *Checker) AcquireSlot(ctx context.Context, u *url.URL) (release func(), err error) {
	if !isHTTP(u) {
		return func() {}, nil
	}
	interval, err := c.getInterval(ctx, u)
	if err != nil {
		return nil, err
	}
	host := GetHostKey(u)
	dequeue, err := c.enqueue(ctx, host)
	if err != nil {
		return nil, err
	}
	defer dequeue()

	for {
		var wait, requiredDelay, effectiveInterval time.Duration
		var lease time.Time
		err := c.config.Pacer.Update(ctx, host, func(p *Pace, now time.Time) {
			effectiveInterval = max(interval, p.Penalty)
			wait, requiredDelay = p.getWait(now, interval)
			if wait <= 0 && effectiveInterval > 0 {
				lease = now.Add(leaseDuration + effectiveInterval).Truncate(time.Millisecond)
				p.LeasedUntil = lease
				if p.Penalty = p.Penalty * 3 / 4; p.Penalty < minPenalty {
					p.Penalty = 0
				}
			}
		})
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot update the rate limit of %s: %w", host, err)
		case wait <= 0 && effectiveInterval == 0:
			return func() {}, nil
		case wait <= 0:
			return sync.OnceFunc(func() { c.releaseSlot(context.WithoutCancel(ctx), host, lease, effectiveInterval) }), nil
		}
		if err := checkDelay(ctx, u, requiredDelay); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// getWait returns the time to sleep before the next check, and the minimum time until a slot is free.
func (p *Pace) getWait(now time.Time, interval time.Duration) (wait, requiredDelay time.Duration) {
	requiredDelay = max(p.Next.Sub(now), p.PausedUntil.Sub(now))
	// An interval follows every release, so sleeping for one interval loses no time.
	return max(requiredDelay, min(p.LeasedUntil.Sub(now), max(interval, p.Penalty))), requiredDelay
}

// GetSlotDelay returns the time after which to check again whether AcquireSlot would block, or 0 if
// it would succeed or fail at once. hasPenalty is set while a Backoff affects u's host. It reserves nothing.
func (c *Checker) GetSlotDelay(ctx context.Context, u *url.URL) (delay time.Duration, hasPenalty bool) {
	// If the Pacer fails, AcquireSlot reports it.
	_ = c.config.Pacer.Update(ctx, GetHostKey(u), func(p *Pace, now time.Time) {
		if delay, _ = p.getWait(now, c.config.MinInterval); delay < 0 || delay > MaxDelay {
			delay = 0
		}
		hasPenalty = p.Penalty > 0
	})
	return delay, hasPenalty
}

// releaseSlot returns no error: if the Pacer fails, the lease keeps others waiting.
func (c *Checker) releaseSlot(ctx context.Context, host string, lease time.Time, interval time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, leaseDuration)
	defer cancel()
	_ = c.config.Pacer.Update(ctx, host, func(p *Pace, now time.Time) {
		p.Next = maxTime(p.Next, now.Add(interval))
		if p.LeasedUntil.Equal(lease) {
			p.LeasedUntil = time.Time{}
		}
	})
}

func (c *Checker) getInterval(ctx context.Context, u *url.URL) (time.Duration, error) {
	if c.config.PaceOnly {
		return c.config.MinInterval, nil
	}
	entry, err := c.lookup(ctx, u)
	if err != nil {
		return 0, err
	}
	delay := entry.file.CrawlDelay
	if delay > MaxDelay {
		return 0, &Refusal{URL: u.Redacted(), Reason: fmt.Sprintf("robots.txt sets a Crawl-delay of %v, and glass waits at most %v", delay, MaxDelay)}
	}
	return max(delay, c.config.MinInterval), nil
}

func checkDelay(ctx context.Context, u *url.URL, requiredDelay time.Duration) error {
	hint := "try again then"
	if requiredDelay <= MaxDelay {
		if deadline, hasDeadline := ctx.Deadline(); !hasDeadline || time.Until(deadline) > requiredDelay {
			return nil
		}
		hint = "that is past the timeout, so raise it or try again then"
	}
	return &Refusal{URL: u.Redacted(), Temporary: true, RetryAfter: requiredDelay,
		Reason: fmt.Sprintf("the site's Crawl-delay or Retry-After allows the next request in %v; %s", requiredDelay.Round(time.Second/10), hint)}
}

// Backoff pauses u's host after a 429 or 503, for retryAfter if that is
// longer. It also increases the interval, which decays with each later request.
func (c *Checker) Backoff(u *url.URL, retryAfter time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), leaseDuration)
	defer cancel()
	return c.config.Pacer.Update(ctx, GetHostKey(u), func(p *Pace, now time.Time) {
		// Requests that were in flight together count as one response.
		if !now.Before(p.PausedUntil) {
			p.Penalty = min(max(2*p.Penalty, initialPenalty), maxPenalty)
		}
		p.PausedUntil = maxTime(p.PausedUntil, now.Add(min(max(retryAfter, p.Penalty), maxPause)))
	})
}

// RetryAfter reads a Retry-After header, in seconds or as a date. It is zero if there is none.
func RetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(header), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxPause.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

// GetHostKey returns the name under which a Pacer stores u's host. It ignores the port.
func GetHostKey(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

func maxTime(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A waitQueue serves one process's waiters for a host in order, so that no tab starves.
type waitQueue struct {
	head        chan struct{}
	waiterCount int
}

func (c *Checker) enqueue(ctx context.Context, host string) (dequeue func(), err error) {
	c.mu.Lock()
	q := c.queues[host]
	if q == nil {
		q = &waitQueue{head: make(chan struct{}, 1)}
		c.queues[host] = q
	}
	q.waiterCount++
	c.mu.Unlock()
	removeWaiter := func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if q.waiterCount--; q.waiterCount == 0 {
			delete(c.queues, host)
		}
	}
	select {
	case q.head <- struct{}{}:
		return func() { <-q.head; removeWaiter() }, nil
	case <-ctx.Done():
		removeWaiter()
		return nil, context.Cause(ctx)
	}
}
