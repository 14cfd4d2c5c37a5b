// Command glass drives Chrome for people, CI jobs and AI agents, under a policy.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"example.com/glass/internal/frontend/cli"
)

func main() {
	if os.Getpid() == 1 {
		os.Exit(runAsInit())
	}
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	// The first signal cancels ctx, so that Chrome shuts down cleanly. A second one terminates the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A write to a closed stdout then returns an error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return cli.Run(ctx, args)
}
