package workspace

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newWorkspace(t *testing.T, config Config) *Workspace {
	config.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	t.Setenv("GLASS_HOME", filepath.Join(config.Dir, "state"))
	w, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestConfinedPaths(t *testing.T) {
	outside := t.TempDir()
	w := newWorkspace(t, Config{Confined: true, PolicyFiles: []string{"team.toml"}, Opens: func(path string, _ ...string) bool { return filepath.Base(path) == "opened" }})
	if err := errors.Join(os.Symlink(outside, filepath.Join(w.Dir, "link")), os.Symlink(filepath.Join(outside, "new"), filepath.Join(w.Dir, "dangling"))); err != nil {
		t.Fatal(err)
	}
	for path, expected := range map[string]string{
		"a.txt": "", "new/directory/a.txt": "", "a/../b": "", "link/opened": "",
		"../a": "outside", outside: "outside", "link/a": "outside", "dangling": "broken link",
		".env": "dot", "a/.git/config": "dot", "state/key": "home", "glass.toml": "policy", "team.toml": "policy",
		"STATE/key": "home", "Glass.TOML": "policy", "TEAM.toml": "policy",
	} {
		if _, err := w.Allow(w.Dir, path, "upload"); (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", path, err, expected)
		}
	}
}

func TestHomeDirectoryIsNotAWorkspace(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, dir := range []string{home, filepath.Dir(home), "/"} {
		w, _ := New(Config{Dir: dir, Confined: true})
		if _, err := w.Allow(dir, "a.txt", "upload"); err == nil || !strings.Contains(err.Error(), "--workspace") {
			t.Errorf("%s: actual %v", dir, err)
		}
	}
}

func TestAgentOnlyCreatesFilesInOutputDirectory(t *testing.T) {
	w := newWorkspace(t, Config{Agent: true})
	for _, c := range [][2]string{{"", "page.pdf"}, {"page.pdf", "page-1.pdf"}, {"src/main.go", "main.go"}, {"-rf", "rf"}} {
		if actual, err := w.Save(w.Dir, c[0], "page.pdf", "pdf", nil); err != nil || actual != filepath.Join(w.Dir, OutputDirectory, c[1]) {
			t.Errorf("%q was saved as %s, %v", c[0], actual, err)
		}
	}
}

func TestLinkCreatedAfterCheckIsNotFollowed(t *testing.T) {
	for _, linkTarget := range []string{t.TempDir(), ".git"} {
		for link, suffix := range map[string]string{"docs": "", "docs/config": "/config"} {
			w := newWorkspace(t, Config{Confined: true})
			path, err := w.Allow(w.Dir, "docs/config", "pdf")
			protectedDirectory, linkPath := makeAbsolute(w.Dir, linkTarget), filepath.Join(w.Dir, link)
			protectedFile := filepath.Join(protectedDirectory, "config")
			relativeTarget, _ := filepath.Rel(filepath.Dir(linkPath), protectedDirectory+suffix)
			if err := errors.Join(err, os.MkdirAll(protectedDirectory, 0o755), os.WriteFile(protectedFile, []byte("original"), 0o644),
				os.MkdirAll(filepath.Dir(linkPath), 0o755), os.Symlink(relativeTarget, linkPath)); err != nil {
				t.Fatal(err)
			}
			_, openErr := w.Open(path, "pdf")
			_, createErr := w.Create(path, "pdf")
			_, directoryErr := w.CreateDirectory(linkPath)
			if openErr == nil || createErr == nil || directoryErr == nil {
				t.Errorf("%s -> %s was followed: Open: %v, Create: %v, CreateDirectory: %v", link, relativeTarget, openErr, createErr, directoryErr)
			}
			_ = w.replaceFile(path, []byte("replaced")) // It may replace the link itself.
			if content, _ := os.ReadFile(protectedFile); string(content) != "original" {
				t.Errorf("%s -> %s: the target now contains %q", link, relativeTarget, content)
			}
		}
	}
}

func TestAllowedFileIsCreatedTruncatedAndRead(t *testing.T) {
	w := newWorkspace(t, Config{Confined: true, Opens: func(path string, _ ...string) bool { return filepath.Base(path) == "opened" }})
	for _, name := range []string{"a.txt", "new/directory/a.txt", filepath.Join(t.TempDir(), "opened")} {
		for _, expected := range []string{"longer content", "short"} {
			path, allowErr := w.Allow(w.Dir, name, "pdf")
			writer, createErr := w.Create(path, "pdf")
			_, writeErr := writer.WriteString(expected)
			reader, openErr := w.Open(path, "pdf")
			actual, readErr := io.ReadAll(reader)
			if err := errors.Join(allowErr, createErr, writeErr, openErr, readErr, writer.Close(), reader.Close()); err != nil || string(actual) != expected {
				t.Errorf("%s contains %q, expected %q: %v", name, actual, expected, err)
			}
		}
	}
}
