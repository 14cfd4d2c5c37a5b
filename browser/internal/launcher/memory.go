package launcher

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"
)

const (
	// MaxRendererMemory limits the resident memory of one renderer process, which
	// holds a page's JavaScript heap, ArrayBuffers, DOM and decoded images.
	MaxRendererMemory = 2 << 30

	memoryPollInterval = 250 * time.Millisecond
)

// rendererUsage is the memory use of one renderer process.
type rendererUsage struct {
	pid   int
	bytes uint64
}

// limitMemory kills renderers that exceed a limit, until Chrome exits.
func (ch *Chrome) limitMemory() {
	systemBytes, isSupported := readSystemMemory()
	if !isSupported {
		return
	}
	ticker := time.NewTicker(memoryPollInterval)
	defer ticker.Stop()
	killedPID := 0 // a killed process stays listed while it releases its memory
	for {
		select {
		case <-ch.Closed():
			return
		case <-ticker.C:
		}
		// Frames of many sites would multiply a per-process limit, so the total has one too.
		pid, cause := checkMemoryLimits(listRenderers(ch.command.Process.Pid), max(MaxRendererMemory, systemBytes/4*3))
		if cause == nil || pid == killedPID {
			continue
		}
		if renderer, err := os.FindProcess(pid); err == nil {
			ch.killCause.Store(&cause)
			killedPID, _, _ = pid, renderer.Kill(), renderer.Release()
		}
	}
}

// TakeKillCause returns, once, the limit for which the last renderer was killed, or nil.
func (ch *Chrome) TakeKillCause() error {
	if cause := ch.killCause.Swap(nil); cause != nil {
		return *cause
	}
	return nil
}

// checkMemoryLimits returns the largest renderer and an error, if a limit is exceeded.
func checkMemoryLimits(renderers []rendererUsage, maxTotalBytes uint64) (pid int, err error) {
	if len(renderers) == 0 {
		return 0, nil
	}
	var totalBytes uint64
	for _, renderer := range renderers {
		totalBytes += renderer.bytes
	}
	largest := slices.MaxFunc(renderers, func(a, b rendererUsage) int { return cmp.Compare(a.bytes, b.bytes) })
	switch {
	case largest.bytes > MaxRendererMemory:
		return largest.pid, fmt.Errorf("a page exceeded the memory limit of %d GiB and was terminated", MaxRendererMemory>>30)
	case totalBytes > maxTotalBytes:
		return largest.pid, fmt.Errorf("the open pages together exceeded the memory limit of %d MiB, and the largest was terminated", maxTotalBytes>>20)
	}
	return 0, nil
}
