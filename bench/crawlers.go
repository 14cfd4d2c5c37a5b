package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An httpJob is a scrape or a crawl without rendering.
type httpJob struct {
	urls         []string
	flags        []string // --each and --field, which glass and colly share
	concurrency  int
	followsLinks bool
	isPolite     bool
}

func (job httpJob) listArguments() []string {
	return append([]string{"--urls", "urls.txt", "--concurrency", strconv.Itoa(job.concurrency)}, job.flags...)
}

// newGlassHTTPProgram returns the command for job. A crawl keeps its resumable state in a new file.
func newGlassHTTPProgram(e *environment, preset string, job httpJob) (program, error) {
	command := "scrape"
	if job.followsLinks {
		command = "crawl"
	}
	return e.newGlassProgram(preset).with(command, "--no-render").with(job.listArguments()...), os.RemoveAll(filepath.Join(e.home, "glass", "crawls"))
}

func newGlassPoliteTool() *tool {
	return &tool{name: "glass-polite", newPoliteProgram: func(e *environment, job httpJob) (program, error) { return newGlassHTTPProgram(e, "polite", job) }}
}

func newCollyTool() *tool {
	var build sync.Once
	var buildErr error
	newProgram := func(e *environment, job httpJob) (program, error) {
		binary := filepath.Join(e.peersDirectory, "colly")
		build.Do(func() {
			cmd := exec.CommandContext(e.ctx, "go", "build", "-o", binary, ".")
			cmd.Dir = filepath.Join(e.moduleRoot, "bench", "colly")
			_, buildErr = runCommand(cmd)
		})
		args := []string{binary, fmt.Sprint("--crawl=", job.followsLinks), fmt.Sprint("--polite=", job.isPolite)}
		return program{environment: e, args: args}.with(job.listArguments()...), buildErr
	}
	return &tool{name: "colly", category: peerCategory, newHTTPProgram: newProgram, newPoliteProgram: newProgram}
}

// A jobRun is the output and the cost of one process.
type jobRun struct {
	rows                    string
	seconds, cpuMS, peakMiB float64
}

func (instance toolInstance) runHTTPJob(job httpJob) (run jobRun, _ error) {
	newProgram := instance.newHTTPProgram
	if job.isPolite {
		newProgram = instance.newPoliteProgram
	}
	p, err := newProgram(instance.environment, job)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(instance.workingDirectory(), "urls.txt"), []byte(strings.Join(job.urls, "\n")), 0o600)); err != nil {
		return run, err
	}
	ctx, cancel := context.WithTimeout(instance.ctx, callTimeout)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := p.newCommand(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_, ms, err := measureDuration(withProcessExit(func() (string, error) {
		if err := cmd.Start(); err != nil {
			return "", err
		}
		peak := make(chan float64, 1)
		go func() { peak <- pollPeakMiB(ctx, cmd.Process.Pid) }()
		err := cmd.Wait()
		cancel()
		run.peakMiB = <-peak
		return "", err
	}))
	if err != nil {
		return run, fmt.Errorf("%w: %s", err, truncateLine(stderr.String()))
	}
	run.rows, run.seconds, run.cpuMS = stdout.String(), ms/1000, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000
	return run, nil
}

// pollPeakMiB returns the peak resident memory of a process, once ctx ends. The figure
// that wait4 returns would be at least the size of this process, which forked it.
func pollPeakMiB(ctx context.Context, pid int) (peakMiB float64) {
	for {
		select {
		case <-time.After(10 * time.Millisecond):
			peakMiB = max(peakMiB, readPeakMiB(pid))
		case <-ctx.Done():
			return peakMiB
		}
	}
}

// installDocumentation unpacks a Debian package into the cache, once, and returns the path of its directory htmlPath.
func (h *harness) installDocumentation(ctx context.Context, packageName, htmlPath string) (string, error) {
	for _, root := range []string{"/", filepath.Join(h.peersDirectory, packageName)} {
		if _, err := os.Stat(filepath.Join(root, htmlPath)); err == nil {
			return filepath.Join(root, htmlPath), nil
		}
	}
	log.Print("downloading ", packageName)
	cmd := exec.CommandContext(ctx, "sh", "-c", `apt-get download "$1" && dpkg-deb --extract "$1"_*.deb "$1" && mv "$1" "$2"`, "sh", packageName, h.peersDirectory)
	cmd.Dir = h.tempDirectory
	if _, err := runCommand(cmd); err != nil {
		return "", fmt.Errorf("cannot download Debian 12's %s; unpack it in %s: %w", packageName, filepath.Join(h.peersDirectory, packageName), err)
	}
	return filepath.Join(h.peersDirectory, packageName, htmlPath), nil
}
