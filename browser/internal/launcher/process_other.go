//go:build unix && !linux

package launcher

import "syscall"

// setParentDeathSignal has no equivalent here. Chrome exits when its pipe closes.
func setParentDeathSignal(*syscall.SysProcAttr) {}

func raiseStackLimit() {}

func findSharedMemoryDirectory() string { return "" }
