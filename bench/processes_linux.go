package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// becomeSubreaper makes daemons and their Chromes this process's children, so that it can wait for them.
func becomeSubreaper() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// waitForDescendants blocks until all descendant processes have exited.
func waitForDescendants() error {
	const exitTimeout = 15 * time.Second
	var timedOut atomic.Bool
	defer time.AfterFunc(exitTimeout, func() { timedOut.Store(true); killDescendants() }).Stop()
	for {
		if _, err := unix.Wait4(-1, nil, 0, nil); errors.Is(err, unix.ECHILD) {
			break
		}
	}
	if timedOut.Load() {
		return fmt.Errorf("a descendant process did not exit within %v", exitTimeout)
	}
	return nil
}

func killDescendants() {
	for _, pid := range listDescendants() {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

func listDescendants() []int {
	children := map[int][]int{}
	procDirectories, _ := filepath.Glob("/proc/[0-9]*")
	for _, procDirectory := range procDirectories {
		pid, _ := strconv.Atoi(filepath.Base(procDirectory))
		parent := readProcNumber(procDirectory+"/status", "PPid")
		children[parent] = append(children[parent], pid)
	}
	pids := []int{os.Getpid()}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids[1:]
}

// measureResidentMiB sums the resident memory of the descendants whose HOME is home, excluding Chrome.
func measureResidentMiB(home, chrome string) (total float64) {
	for _, pid := range listDescendants() {
		procDirectory := fmt.Sprint("/proc/", pid)
		executable, _ := os.Readlink(procDirectory + "/exe")
		environ, _ := os.ReadFile(procDirectory + "/environ")
		isChrome := executable == chrome || strings.Contains(filepath.Base(executable), "chrom")
		if !isChrome && slices.Contains(strings.Split(string(environ), "\x00"), "HOME="+home) {
			total += float64(readProcNumber(procDirectory+"/status", "VmRSS")) / 1024
		}
	}
	return total
}

// readPeakMiB returns the peak resident memory of a process so far, or 0 if it has exited.
func readPeakMiB(pid int) float64 {
	return float64(readProcNumber(fmt.Sprint("/proc/", pid, "/status"), "VmHWM")) / 1024
}
