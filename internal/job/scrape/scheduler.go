package scrape

import (
	"context"
	"net/url"
	"sync"
	"time"

	"example.com/glass/robots"
)

// SchedulerConfig sets up a Scheduler.
type SchedulerConfig struct {
	Concurrency        int
	ConcurrencyPerHost int
	// Delay is the minimum interval between a response from a host and the next request to it.
	Delay time.Duration
	// Pacer stores the rate limit state of each host. Default: private to this Scheduler.
	Pacer robots.Pacer
	// IsPolite is set if the browser applies robots.txt's rate limit, with the same Pacer.
	IsPolite bool
}

// A Scheduler runs tasks under a global and a per-host concurrency limit. It starts a
// task only when its host accepts a request, so a host that must wait holds no slot.
// It is safe for concurrent use.
type Scheduler struct {
	config      SchedulerConfig
	minInterval time.Duration
	throttle    *robots.Checker   // applies Delay, and the backoff after a 429 or 503
	rateLimits  []*robots.Checker // throttle, and a view of the browser's rate limit
	ctx         context.Context
	cancel      context.CancelFunc
	goroutines  sync.WaitGroup

	mu           sync.Mutex
	hosts        map[string]*hostQueue
	readyHosts   priorityQueue[*hostQueue]
	runningCount int
}

// A hostQueue is the tasks of one host.
type hostQueue struct {
	url          *url.URL // any URL on the host
	tasks        priorityQueue[task]
	runningCount int
	limit        adaptiveLimit
	startedAt    time.Time     // of the latest task
	latestDone   chan struct{} // closed when that task ends
	isThrottled  bool          // it has responded with 429 or 503, and its backoff has not decayed
	isScheduled  bool          // it is in readyHosts, or waitForHost will put it there
}

type task struct {
	ctx  context.Context
	run  func()
	done chan struct{} // set when it starts
}

// NewScheduler returns a Scheduler, which the caller must close.
func NewScheduler(config SchedulerConfig) *Scheduler {
	s := &Scheduler{config: config, minInterval: config.Delay, hosts: map[string]*hostQueue{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	pacer := config.Pacer
	if config.IsPolite {
		s.minInterval = max(config.Delay, robots.DefaultMinInterval)
		s.rateLimits = append(s.rateLimits, robots.NewChecker(robots.Config{PaceOnly: true, Pacer: pacer}))
		if config.Delay <= robots.DefaultMinInterval {
			return s
		}
		pacer = delayPacer{pacer}
	}
	interval := config.Delay
	if interval == 0 {
		interval = -1
	}
	s.throttle = robots.NewChecker(robots.Config{PaceOnly: true, MinInterval: interval, Pacer: pacer})
	s.rateLimits = append(s.rateLimits, s.throttle)
	return s
}

// delayPacer keeps its state apart from the browser's, because one request holds a slot of both.
type delayPacer struct{ robots.Pacer }

func (p delayPacer) Update(ctx context.Context, host string, update func(*robots.Pace, time.Time)) error {
	return p.Pacer.Update(ctx, "delay "+host, update)
}

// Close discards the tasks that have not started, and waits for the others.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.goroutines.Wait()
}

// IsRateLimited reports whether every host gets one request at a time, with an interval in between.
func (s *Scheduler) IsRateLimited() bool { return s.minInterval > 0 }

// Config returns the configuration of s.
func (s *Scheduler) Config() SchedulerConfig { return s.config }

// Submit queues run, which reads u. Of the tasks that can start, the one with the lowest
// priority value starts first. A task whose ctx has ended is discarded.
func (s *Scheduler) Submit(ctx context.Context, u *url.URL, priority int64, run func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	host := s.getHost(u)
	host.tasks.push(priority, task{ctx: ctx, run: run})
	s.schedule(host)
	s.dispatch()
}

func (s *Scheduler) getHost(u *url.URL) *hostQueue {
	key := robots.GetHostKey(u)
	if s.hosts[key] == nil {
		s.hosts[key] = &hostQueue{url: u, limit: newAdaptiveLimit(s.config.ConcurrencyPerHost)}
	}
	return s.hosts[key]
}

// schedule makes host ready, now or after its delay, if it has a task and is below its limit.
func (s *Scheduler) schedule(host *hostQueue) {
	if host.isScheduled || len(host.tasks) == 0 || host.runningCount >= host.limit.concurrency || s.ctx.Err() != nil {
		return
	}
	host.isScheduled = true
	if host.startedAt.IsZero() || !IsWeb(host.url) || s.minInterval == 0 && host.limit.interval == 0 && !host.isThrottled {
		s.readyHosts.push(host.tasks[0].priority, host)
		return
	}
	startedAt, adaptiveInterval, latestDone := host.startedAt, host.limit.interval, host.latestDone
	s.goroutines.Go(func() {
		// The rate limit does not show a task until it has sent its request, so wait for its end or for one interval.
		select {
		case <-latestDone:
		case <-time.After(time.Until(startedAt.Add(s.minInterval))):
		case <-s.ctx.Done():
		}
		s.waitForHost(host, time.Until(startedAt.Add(adaptiveInterval)))
	})
}

func (s *Scheduler) waitForHost(host *hostQueue, delay time.Duration) {
	var isThrottled bool
	for {
		select {
		case <-time.After(delay):
		case <-s.ctx.Done():
			return
		}
		if delay, isThrottled = s.getDelay(host.url); delay <= 0 {
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	host.isThrottled = isThrottled
	s.readyHosts.push(host.tasks[0].priority, host)
	s.dispatch()
}

// GetDelay returns the time until u's host may accept a request.
func (s *Scheduler) GetDelay(u *url.URL) time.Duration {
	delay, _ := s.getDelay(u)
	return delay
}

func (s *Scheduler) getDelay(u *url.URL) (delay time.Duration, isThrottled bool) {
	for _, rateLimit := range s.rateLimits {
		slotDelay, hasPenalty := rateLimit.GetSlotDelay(s.ctx, u)
		delay, isThrottled = max(delay, slotDelay), isThrottled || hasPenalty
	}
	return delay, isThrottled
}

// dispatch starts a goroutine for each task that can start.
func (s *Scheduler) dispatch() {
	for {
		host, next, ok := s.takeTask()
		if !ok {
			return
		}
		s.goroutines.Go(func() { s.runTasks(host, next) })
	}
}

func (s *Scheduler) takeTask() (_ *hostQueue, _ task, ok bool) {
	for s.runningCount < s.config.Concurrency && len(s.readyHosts) > 0 && s.ctx.Err() == nil {
		host := s.readyHosts.pop()
		host.isScheduled = false
		for len(host.tasks) > 0 {
			if next := host.tasks.pop(); next.ctx.Err() == nil {
				next.done = make(chan struct{})
				s.runningCount, host.runningCount = s.runningCount+1, host.runningCount+1
				host.startedAt, host.latestDone = time.Now(), next.done
				s.schedule(host)
				return host, next, true
			}
		}
	}
	return nil, task{}, false
}

// runTasks runs next, and then further tasks on the same goroutine, whose stack has already grown.
func (s *Scheduler) runTasks(host *hostQueue, next task) {
	for ok := true; ok; {
		next.run()
		close(next.done)
		s.mu.Lock()
		s.runningCount, host.runningCount = s.runningCount-1, host.runningCount-1
		s.schedule(host)
		host, next, ok = s.takeTask()
		s.dispatch()
		s.mu.Unlock()
	}
}

// A responseInfo is what a Scheduler learns from one request. It is zero if there was no response.
type responseInfo struct {
	hasResponse bool
	isThrottled bool
	retryAfter  time.Duration
}

// sendRequest calls send under the rate limit of u's host, and adapts that host's limits to the response.
func (s *Scheduler) sendRequest(ctx context.Context, u *url.URL, send func() responseInfo) error {
	if s.throttle != nil {
		release, err := s.throttle.AcquireSlot(ctx, u)
		if err != nil {
			return err
		}
		defer release()
	}
	sentAt := time.Now()
	response := send()
	var err error
	if response.isThrottled && s.throttle != nil {
		err = s.throttle.Backoff(u, response.retryAfter)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	host := s.getHost(u)
	if host.isThrottled = host.isThrottled || response.isThrottled; response.hasResponse && !response.isThrottled {
		host.limit.addSample(time.Since(sentAt), host.runningCount)
	}
	return err
}
