//go:build unix

package policy

import (
	"os/exec"
	"syscall"
)

// killProcessGroupOnCancel makes the cancellation of cmd kill its child processes too.
func killProcessGroupOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
