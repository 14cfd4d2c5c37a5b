package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/glass/bench/site"
)

//go:embed node/*.mjs node/package.json
var nodeFiles embed.FS

// A harness holds what all tools share: the Chrome binary, the site and the results.
type harness struct {
	options
	moduleRoot     string // the directory of go.mod
	peersDirectory string // the cache directory in which npm installs the peers
	tempDirectory  string
	site           *site.Site
	results        results
}

// newHarness builds glass, installs the peers and starts the site.
func newHarness(ctx context.Context, o options) (h *harness, err error) {
	h = &harness{options: o}
	if err := becomeSubreaper(); err != nil {
		return nil, err
	}
	if h.chrome, err = findChrome(o.chrome); err != nil {
		return nil, err
	}
	if h.site, err = site.Start(o.pages); err != nil {
		return nil, fmt.Errorf("cannot serve the pages: %w", err)
	}
	if h.moduleRoot, err = runCommand(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "example.com/glass")); err != nil {
		return nil, fmt.Errorf("run the benchmark from glass's source directory: %w", err)
	}
	if err := h.installPeers(ctx); err != nil {
		return nil, fmt.Errorf("cannot install the peers, which needs Node.js 26 and npm: %w", err)
	}
	if h.tempDirectory, err = os.MkdirTemp("", "bench"); err != nil {
		return nil, err
	}
	if h.glass == "" {
		log.Print("building glass")
		h.glass = filepath.Join(h.tempDirectory, "glass")
		build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-tags", "urfave_cli_no_docs", "-o", h.glass, "example.com/glass/cmd/glass")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		_, err = runCommand(build)
	} else {
		h.glass, err = filepath.Abs(h.glass)
	}
	if err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func (h *harness) close() {
	h.site.Close()
	killDescendants()
	_ = os.RemoveAll(h.tempDirectory)
}

// findChrome selects the binary that glass would: the headless shell first, and
// the executable rather than a distribution's wrapper script.
func findChrome(name string) (string, error) {
	names := []string{name}
	if name == "" {
		names = []string{"chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome"}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			if program, err := exec.LookPath(filepath.Join(filepath.Dir(path), "../lib/chromium", filepath.Base(path))); err == nil {
				path = program
			}
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("found no Chrome as %s; install it, or name it with --chrome", strings.Join(names, " or "))
}

func (h *harness) installPeers(ctx context.Context) error {
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	h.peersDirectory = filepath.Join(cacheDirectory, "glass-bench")
	if err := os.MkdirAll(h.peersDirectory, 0o755); err != nil {
		return err
	}
	names, _ := fs.Glob(nodeFiles, "node/*")
	for _, name := range names {
		content, _ := nodeFiles.ReadFile(name)
		if err := os.WriteFile(filepath.Join(h.peersDirectory, filepath.Base(name)), content, 0o644); err != nil {
			return err
		}
	}
	manifest, _ := nodeFiles.ReadFile("node/package.json")
	installedManifestPath := filepath.Join(h.peersDirectory, "node_modules", "installed.json")
	if installed, _ := os.ReadFile(installedManifestPath); bytes.Equal(installed, manifest) {
		return nil
	}
	log.Print("installing the peers in ", h.peersDirectory)
	install := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--omit=dev", "--no-audit", "--no-fund", "--no-update-notifier")
	install.Dir = h.peersDirectory
	if _, err := runCommand(install); err != nil {
		return err
	}
	return os.WriteFile(installedManifestPath, manifest, 0o644)
}

func (h *harness) agentBrowserPath() string {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return filepath.Join(h.peersDirectory, "node_modules/@agent-browser/cli-linux-"+arch+"-gnu", "bin/agent-browser")
}

// runCommand runs cmd, and returns its trimmed stdout.
func runCommand(cmd *exec.Cmd) (string, error) {
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, truncateLine(string(exit.Stderr)+string(stdout)))
	}
	return strings.TrimSpace(string(stdout)), err
}

// truncateLine collapses the whitespace in text, and keeps at most 400 characters.
func truncateLine(text string) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}
