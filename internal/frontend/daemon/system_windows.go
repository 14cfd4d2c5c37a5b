package daemon

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

const (
	shortTempDir = ""
	errRefused   = windows.WSAECONNREFUSED
)

// detachProcess detaches cmd from this console.
func detachProcess(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
