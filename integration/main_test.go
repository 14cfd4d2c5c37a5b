// Package integration tests the built binary against real Chrome and local sites.
package integration

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// binaryPath is the glass under test. GLASS_TEST_BINARY selects a prebuilt one.
var binaryPath = os.Getenv("GLASS_TEST_BINARY")

func TestMain(m *testing.M) {
	if err := buildAndRunTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRunTests(m *testing.M) error {
	if binaryPath != "" {
		// go test passes this flag only when it is going to cache the result.
		if flag.Parse(); flag.Lookup("test.testlogfile").Value.String() != "" {
			return errors.New("GLASS_TEST_BINARY requires -count=1: the test cache does not track files outside the module")
		}
		m.Run()
		return nil
	}
	dir, err := os.MkdirTemp("", "glass-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Some tests run the binary under another UID.
	if err := os.Chmod(dir, 0o755); err != nil {
		return err
	}
	binaryPath = filepath.Join(dir, "glass")
	build := exec.Command("go", "build", fmt.Sprint("-race=", isRaceEnabled()), "-ldflags=-w", "-o", binaryPath, "../cmd/glass")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build glass: %w\n%s", err, output)
	}
	// A session daemon has no stderr, so race reports go to files.
	logPrefix := filepath.Join(dir, "race")
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+logPrefix); err != nil {
		return err
	}
	m.Run()
	return readRaceReports(logPrefix)
}

// isRaceEnabled reports whether the tests were built with -race.
func isRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// readRaceReports returns one error for each process that logged a data race.
func readRaceReports(logPrefix string) error {
	paths, err := filepath.Glob(logPrefix + ".*")
	for _, path := range paths {
		report, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, fmt.Errorf("data race in glass:\n%s", report))
	}
	return err
}

// trackSourceFiles makes every file of the module an input of the test cache.
// go test records the directories that a test reads, with the size and
// modification time of each entry. It records nothing that TestMain or a
// subprocess reads, and so misses the sources of the binary.
var trackSourceFiles = sync.OnceValue(func() error {
	return walkModule(func(string) error { return nil })
})

var moduleFS = os.DirFS("..")

// walkModule calls visit with the path of each file in moduleFS, except in hidden directories and node_modules.
func walkModule(visit func(path string) error) error {
	return fs.WalkDir(moduleFS, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return visit(path)
		case path != "." && strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return nil
	})
}
