package launcher

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func readSystemMemory() (bytes uint64, isSupported bool) {
	var info unix.Sysinfo_t
	err := unix.Sysinfo(&info)
	return uint64(info.Totalram) * uint64(info.Unit), err == nil //nolint:unconvert // 32 bits on some architectures
}

// listRenderers returns the renderer processes among pid and its descendants.
// A process can exit at any time, so read errors are ignored.
func listRenderers(pid int) (renderers []rendererUsage) {
	directory := "/proc/" + strconv.Itoa(pid)
	if commandLine, _ := os.ReadFile(directory + "/cmdline"); bytes.Contains(commandLine, []byte("--type=renderer")) {
		return []rendererUsage{{pid, readProcessMemory(directory)}}
	}
	childrenFiles, _ := filepath.Glob(directory + "/task/*/children")
	for _, path := range childrenFiles {
		children, _ := os.ReadFile(path)
		for field := range strings.FieldsSeq(string(children)) {
			if childPID, err := strconv.Atoi(field); err == nil {
				renderers = append(renderers, listRenderers(childPID)...)
			}
		}
	}
	return renderers
}

// readProcessMemory excludes file-backed pages, which all renderers share.
func readProcessMemory(directory string) (totalBytes uint64) {
	status, _ := os.ReadFile(directory + "/status")
	for line := range strings.Lines(string(status)) {
		if name, value, _ := strings.Cut(line, ":"); name == "RssAnon" || name == "RssShmem" || name == "VmSwap" {
			var kibibytes uint64
			_, _ = fmt.Sscan(value, &kibibytes)
			totalBytes += kibibytes << 10
		}
	}
	return totalBytes
}
