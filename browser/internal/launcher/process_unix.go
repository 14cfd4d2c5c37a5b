//go:build unix

package launcher

import (
	"os/exec"
	"syscall"
)

// configureProcess puts Chrome in a process group of its own, so that stopping it
// stops all its child processes at once.
func configureProcess(cmd *exec.Cmd, unprivileged bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	setParentDeathSignal(cmd.SysProcAttr)
	raiseStackLimit()
	if unprivileged {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: NobodyUID, Gid: NobodyUID}
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
