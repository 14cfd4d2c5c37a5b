package scrape

import (
	"fmt"
	"net/url"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeServer records the requests that a Scheduler lets through, on synctest's clock.
type fakeServer struct {
	// respond returns the latency and the result of a request, given the requests in progress on its host.
	respond func(host string, activeCount int) (time.Duration, responseInfo)

	mu                       sync.Mutex
	activeCounts, peakByHost map[string]int
	totalActive, peakTotal   int
	arrivals                 map[string][]time.Duration // since the start
}

func respondAfter(latency time.Duration) func(string, int) (time.Duration, responseInfo) {
	return func(string, int) (time.Duration, responseInfo) { return latency, responseInfo{hasResponse: true} }
}

// run submits pageCount pages for each of hostCount hosts, sorted by host, and returns the total time.
func (f *fakeServer) run(t *testing.T, config SchedulerConfig, hostCount, pageCount int) time.Duration {
	f.activeCounts, f.peakByHost, f.arrivals = map[string]int{}, map[string]int{}, map[string][]time.Duration{}
	scheduler, start := NewScheduler(config), time.Now()
	defer scheduler.Close()
	var tasks sync.WaitGroup
	for i := range hostCount * pageCount {
		u := &url.URL{Scheme: "https", Host: fmt.Sprint("host", i/pageCount)}
		tasks.Add(1)
		scheduler.Submit(t.Context(), u, int64(i), func() {
			defer tasks.Done()
			if err := scheduler.sendRequest(t.Context(), u, func() responseInfo { return f.serve(u.Host, time.Since(start)) }); err != nil {
				t.Error(err)
			}
		})
	}
	tasks.Wait()
	return time.Since(start)
}

func (f *fakeServer) serve(host string, arrival time.Duration) responseInfo {
	f.mu.Lock()
	f.activeCounts[host]++
	f.totalActive++
	f.peakByHost[host], f.peakTotal = max(f.peakByHost[host], f.activeCounts[host]), max(f.peakTotal, f.totalActive)
	f.arrivals[host] = append(f.arrivals[host], arrival)
	latency, response := f.respond(host, f.activeCounts[host])
	f.mu.Unlock()
	time.Sleep(latency)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.activeCounts[host]--
	f.totalActive--
	return response
}

func TestSchedulerReachesAndKeepsConcurrencyLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := fakeServer{respond: respondAfter(100 * time.Millisecond)}
		elapsed := server.run(t, SchedulerConfig{Concurrency: 6, ConcurrencyPerHost: 2}, 6, 10)
		if server.peakTotal != 6 || server.peakByHost["host0"] != 2 || elapsed != time.Second {
			t.Errorf("got %d requests at once, %d on one host, in %v", server.peakTotal, server.peakByHost["host0"], elapsed)
		}
	})
}

func TestWaitingHostHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const latency, delay = 50 * time.Millisecond, time.Second
		server := fakeServer{respond: respondAfter(latency)}
		elapsed := server.run(t, SchedulerConfig{Concurrency: 2, ConcurrencyPerHost: 2, Delay: delay}, 20, 5)
		if elapsed > 5*time.Second {
			t.Errorf("took %v, and each host needs only 4.25s", elapsed)
		}
		for host, arrivals := range server.arrivals {
			for i := 1; i < len(arrivals); i++ {
				if interval := arrivals[i] - arrivals[i-1]; interval < latency+delay {
					t.Errorf("%s got requests %v apart", host, interval)
				}
			}
		}
	})
}

func TestThrottledHostDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wasThrottled bool
		server := fakeServer{respond: func(host string, _ int) (time.Duration, responseInfo) {
			isThrottled := host == "host0" && !wasThrottled
			wasThrottled = wasThrottled || isThrottled
			return 10 * time.Millisecond, responseInfo{hasResponse: true, isThrottled: isThrottled, retryAfter: time.Minute}
		}}
		server.run(t, SchedulerConfig{Concurrency: 1, ConcurrencyPerHost: 1}, 2, 5)
		if resumedAt, otherDoneAt := server.arrivals["host0"][1], slices.Max(server.arrivals["host1"]); resumedAt < time.Minute || otherDoneAt > time.Second {
			t.Errorf("the throttled host resumed after %v, and the other ended after %v", resumedAt, otherDoneAt)
		}
	})
}

func TestConcurrencyFollowsLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// For requests 100 to 300, the host can serve only one request in 200 ms.
		var activeCounts []int
		server := fakeServer{respond: func(_ string, activeCount int) (time.Duration, responseInfo) {
			if activeCounts = append(activeCounts, activeCount); len(activeCounts) > 100 && len(activeCounts) <= 300 {
				return time.Duration(activeCount) * 200 * time.Millisecond, responseInfo{hasResponse: true}
			}
			return 50 * time.Millisecond, responseInfo{hasResponse: true}
		}}
		server.run(t, SchedulerConfig{Concurrency: 16, ConcurrencyPerHost: 16}, 1, 600)
		before, during, after := slices.Max(activeCounts[:100]), slices.Max(activeCounts[200:250]), slices.Max(activeCounts[500:])
		if before != 16 || during > 8 || after != 16 {
			t.Errorf("got %d, %d and %d requests at once before, during and after the overload", before, during, after)
		}
	})
}

func TestOneSlowPageIsNoOverload(t *testing.T) {
	limit := newAdaptiveLimit(8)
	for i := range 100 {
		latency := 50 * time.Millisecond
		if i%20 == 10 {
			latency = 10 * time.Second
		}
		if limit.addSample(latency, 8); limit.concurrency != 8 {
			t.Fatalf("sample %d reduced the concurrency to %d", i, limit.concurrency)
		}
	}
}
