//go:build unix

package daemon

import (
	"os/exec"
	"syscall"
)

const (
	shortTempDir = "/tmp" // TMPDIR itself is long on macOS
	errRefused   = syscall.ECONNREFUSED
)

// detachProcess detaches cmd from this terminal, and from the inherited descriptors that
// a shell or a CI runner waits on.
func detachProcess(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for fd := 3; fd < 256; fd++ {
		syscall.CloseOnExec(fd)
	}
}
