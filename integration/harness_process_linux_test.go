package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A processInfo is one entry of /proc.
type processInfo struct {
	pid, parent int
	zombie      bool
}

func readProcessInfo(pid int) (p processInfo, exists bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return p, false
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	parent, _ := strconv.Atoi(fields[1])
	return processInfo{pid, parent, fields[0] == "Z"}, true
}

func (p processInfo) readProcFile(name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.pid, name))
	return strings.ReplaceAll(string(content), "\x00", " ")
}

// listProcessTree lists the processes under root, parents first.
func listProcessTree(root int) (descendants []processInfo) {
	children := map[int][]processInfo{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if p, exists := readProcessInfo(pid); exists {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	descendants = children[root]
	for i := 0; i < len(descendants); i++ {
		descendants = append(descendants, children[descendants[i].pid]...)
	}
	return descendants
}

func listChildPIDs(pid int) (ids []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func waitForExit(t *testing.T, processes []processInfo) {
	t.Helper()
	waitUntil(t, "every process has exited", func() bool {
		return !slices.ContainsFunc(processes, func(p processInfo) bool {
			now, exists := readProcessInfo(p.pid)
			return exists && !now.zombie
		})
	})
}
