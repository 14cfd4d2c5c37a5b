package cli

import (
	"os"
	"runtime/debug"
)

// raiseGCPercent raises GOGC for a single command, which has a small live heap.
// The first collection would otherwise compete with Chrome's startup for CPU.
func raiseGCPercent() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
