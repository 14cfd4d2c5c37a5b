//go:build unix

package fileio

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestReplacePreservesModeAndSymlink(t *testing.T) {
	for name, replace := range map[string]func(string, []byte, os.FileMode) error{"synced": Replace, "unsynced": ReplaceWithoutSync} {
		dir := t.TempDir()
		path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
		if err := errors.Join(replace(path, []byte("old"), 0o600), os.Symlink(path, link), replace(link, []byte("new"), 0o644)); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		if entries, _ := os.ReadDir(dir); string(content) != "new" || info.Mode() != 0o600 || len(entries) != 2 {
			t.Errorf("%s: content %q, mode %s, entries %v", name, content, info.Mode(), entries)
		}
	}
}

func TestConcurrentWriteIfAbsentCallsReadTheSameContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	contents := make([]string, 8)
	var wg sync.WaitGroup
	for i := range contents {
		wg.Go(func() {
			if err := WriteIfAbsent(path, []byte(strings.Repeat("x", i+1)), 0o600); err != nil {
				t.Error(err)
			}
			content, _ := os.ReadFile(path)
			contents[i] = string(content)
		})
	}
	wg.Wait()
	for _, content := range contents {
		if content == "" || content != contents[0] {
			t.Fatalf("read %q", contents)
		}
	}
}
