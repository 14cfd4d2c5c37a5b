package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// runAsInit runs glass as PID 1 of a container, where it inherits
// every orphan. It runs the command as a child, and reaps processes until that exits.
func runAsInit() int {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	self, err := os.Executable()
	var child *os.Process
	if err == nil {
		child, err = os.StartProcess(self, os.Args, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "glass:", err)
		return 1
	}
	go func() {
		for received := range signals {
			_ = child.Signal(received) // It may have just exited.
		}
	}()
	for {
		var status syscall.WaitStatus
		if pid, _ := syscall.Wait4(-1, &status, 0, nil); pid == child.Pid && status.Signaled() {
			return 128 + int(status.Signal())
		} else if pid == child.Pid {
			return status.ExitStatus()
		}
	}
}
