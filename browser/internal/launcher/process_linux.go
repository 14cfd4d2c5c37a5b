package launcher

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func setParentDeathSignal(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// raiseStackLimit raises the stack limit that Chrome will inherit. On the usual
// 8 MiB, its layout crashes on elements nested a few thousand deep.
func raiseStackLimit() {
	const stackLimit = 64 << 20
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &limit) == nil && limit.Cur < stackLimit {
		limit.Cur = min(stackLimit, limit.Max)
		_ = unix.Setrlimit(unix.RLIMIT_STACK, &limit) // Such a page then crashes its tab, as it would anywhere.
	}
}

// findSharedMemoryDirectory returns a tmpfs directory, where a profile is much
// faster. It returns "" where that is too small for Chrome, as in Docker.
func findSharedMemoryDirectory() string {
	const directory, minFreeBytes = "/dev/shm", 512 << 20
	var stat unix.Statfs_t
	if unix.Statfs(directory, &stat) != nil || stat.Bavail*uint64(stat.Bsize) < minFreeBytes || unix.Access(directory, unix.W_OK) != nil {
		return ""
	}
	return directory
}
