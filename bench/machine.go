package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

// describeMachine returns the hardware and the software versions of the run.
func (h *harness) describeMachine(ctx context.Context) string {
	getVersion := func(program string) string {
		stdout, _ := runCommand(exec.CommandContext(ctx, program, "--version"))
		return strings.Split(stdout, " built on ")[0]
	}
	kind, user := "full browser", "an ordinary user"
	if strings.Contains(h.chrome, "headless") {
		kind = "headless shell"
	}
	if os.Geteuid() == 0 {
		user = "root"
	}
	return fmt.Sprintf("%d cores of %s, %.0f GiB, Linux, as %s; %s (%s), %s, Node %s.",
		runtime.NumCPU(), cmp.Or(readProcField("/proc/cpuinfo", "model name"), runtime.GOARCH), float64(readProcNumber("/proc/meminfo", "MemTotal"))/(1<<20),
		user, getVersion(h.chrome), kind, runtime.Version(), getVersion("node"))
}

// readProcField reads a "name: value" line from a file of /proc.
func readProcField(path, name string) string {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func readProcNumber(path, name string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(readProcField(path, name), " kB"))
	return n
}
