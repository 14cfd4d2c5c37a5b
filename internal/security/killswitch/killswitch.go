// Package killswitch propagates `glass panic` and `glass resume` to every glass process
// of a GLASS_HOME, through one small file that needs neither the store nor the keychain.
package killswitch

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/statedir"
)

const (
	stateVersion = 1
	fileName     = "stop.json"
	// pollInterval bounds how long an idle process takes to detect a stop. Polling is
	// deliberate: a stop must not depend on any other process delivering it.
	pollInterval = 200 * time.Millisecond
)

// state has a new random ID for each panic and resume, so that a watcher misses neither.
type state struct {
	Version int    `json:"version"`
	Stopped bool   `json:"stopped"`
	Panic   string `json:"last_panic,omitempty"`
	Resume  string `json:"last_resume,omitempty"`
}

func readState() state {
	dir, err := statedir.Dir()
	if err != nil {
		return state{}
	}
	path := filepath.Join(dir, fileName)
	if _, err := os.Lstat(path); err != nil {
		return state{}
	}
	var s state
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &s) != nil || s.Version > stateVersion {
		return state{Stopped: true, Panic: "unreadable"}
	}
	return s
}

func writeState(s state) error {
	dir, err := statedir.MakeSubdir()
	if err != nil {
		return err
	}
	s.Version = stateVersion
	data, _ := json.Marshal(s)
	path := filepath.Join(dir, fileName)
	if err = fileio.Replace(path, data, 0o600); err != nil && s.Stopped && os.WriteFile(path, nil, 0o600) == nil {
		return nil // A full disk still accepts an empty file, which reads as a stop.
	}
	return err
}

// IsActive reports whether a panic stop is active.
func IsActive() bool { return readState().Stopped }

// Panic stops every process, until [Resume].
func Panic() error { return writeState(state{Stopped: true, Panic: rand.Text()}) }

// Resume ends a stop, and makes every process reset the counters of its limits.
func Resume() error { return writeState(state{Panic: readState().Panic, Resume: rand.Text()}) }

// A Watcher notifies one process of each panic and resume.
type Watcher struct {
	onPanic, onResume func()

	mu        sync.Mutex
	lastState state
}

// Watch calls onPanic and onResume for each state change until ctx ends, starting with a stop that is active.
func Watch(ctx context.Context, onPanic, onResume func()) *Watcher {
	w := &Watcher{onPanic: onPanic, onResume: onResume, lastState: readState()}
	if w.lastState.Stopped {
		onPanic()
	}
	go func() {
		for tick := time.Tick(pollInterval); ; {
			select {
			case <-tick:
				w.Stopped()
			case <-ctx.Done():
				return
			}
		}
	}()
	return w
}

// Stopped polls the state file, and reports whether a stop is active.
func (w *Watcher) Stopped() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	previous := w.lastState
	if w.lastState = readState(); w.lastState == previous {
		return w.lastState.Stopped
	}
	if w.lastState.Stopped || w.lastState.Panic != previous.Panic {
		w.onPanic()
	}
	if !w.lastState.Stopped {
		w.onResume()
	}
	return w.lastState.Stopped
}
