package scrape

import "time"

const (
	// A host is overloaded when its recent latency exceeds twice its baseline by latencyMargin.
	latencyMargin = 250 * time.Millisecond
	// The number of samples over which the recent latency is averaged, and over which the baseline rises to it.
	recentSampleCount   = 5
	baselineSampleCount = 1000
	// With one request at a time, the latency is the host's own, so the baseline follows it sooner.
	serialBaselineSampleCount = 30
	maxAdaptiveInterval       = 10 * time.Second
)

// An adaptiveLimit reduces the load on a host whose latency rises. It halves the
// concurrency down to 1, then adds an interval, and reverses both as the latency recovers.
type adaptiveLimit struct {
	concurrency int
	interval    time.Duration // between the starts of two requests

	maxConcurrency   int
	recentLatency    time.Duration
	baselineLatency  time.Duration
	samplesUntilStep int // so that each step is judged by requests that were sent after it
}

func newAdaptiveLimit(maxConcurrency int) adaptiveLimit {
	return adaptiveLimit{concurrency: maxConcurrency, maxConcurrency: maxConcurrency}
}

// addSample records the latency of one request, of runningCount that were in progress.
func (l *adaptiveLimit) addSample(latency time.Duration, runningCount int) {
	if l.recentLatency == 0 {
		l.recentLatency, l.baselineLatency = latency, latency
	}
	// One slow page is no overload, so a sample counts for at most twice the threshold.
	threshold := 2*l.baselineLatency + latencyMargin
	l.recentLatency += (min(latency, 2*max(threshold, l.recentLatency)) - l.recentLatency) / recentSampleCount
	rise := (l.recentLatency - l.baselineLatency) / baselineSampleCount
	if runningCount <= 1 {
		rise = (l.recentLatency - l.baselineLatency) / serialBaselineSampleCount
	}
	l.baselineLatency = min(l.recentLatency, l.baselineLatency+rise)
	if l.samplesUntilStep--; l.samplesUntilStep > 0 {
		return
	}
	switch isOverloaded := l.recentLatency > threshold && latency > threshold; {
	case isOverloaded && l.concurrency == 1:
		l.interval = min(2*l.recentLatency, maxAdaptiveInterval)
	case isOverloaded:
		l.concurrency, l.samplesUntilStep = max(1, min(l.concurrency, runningCount)/2), runningCount
	case l.interval > 0:
		l.interval = 0
	case l.concurrency < l.maxConcurrency:
		l.concurrency, l.samplesUntilStep = min(l.maxConcurrency, l.concurrency+1+l.concurrency/4), l.concurrency
	}
}
