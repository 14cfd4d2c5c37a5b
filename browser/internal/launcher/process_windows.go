package launcher

import "os/exec"

// configureProcess has nothing to add here: Chrome exits when its pipe closes, and
// keeps its child processes in a job object that ends with it.
func configureProcess(*exec.Cmd, bool) {}

func findSharedMemoryDirectory() string { return "" }
