package killswitch

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestIdleWatcherMissesNoPanic(t *testing.T) {
	t.Setenv("GLASS_HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		var panics, resumes atomic.Int32
		w := Watch(t.Context(), func() { panics.Add(1) }, func() { resumes.Add(1) })
		if err := errors.Join(Panic(), Resume()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if panics.Load() != 1 || resumes.Load() != 1 || w.Stopped() {
			t.Errorf("observed %d panics and %d resumes within a second", panics.Load(), resumes.Load())
		}
	})
}

func TestUnreadableFileMeansStopped(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GLASS_HOME", dir)
	for _, text := range []string{"", `{"version": 2}`} {
		if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil || !IsActive() {
			t.Errorf("%q does not stop: %v", text, err)
		}
		if err := Resume(); err != nil || IsActive() {
			t.Errorf("resume does not repair %q: %v", text, err)
		}
	}
}
