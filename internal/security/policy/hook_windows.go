package policy

import "os/exec"

// killProcessGroupOnCancel does nothing on Windows, where only the hook process is killed.
func killProcessGroupOnCancel(*exec.Cmd) {}
