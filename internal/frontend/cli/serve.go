package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/frontend/cdpproxy"
	"example.com/glass/internal/frontend/daemon"
)

type serveInput struct {
	Command []string `json:"command,omitempty" arg:"optional" value:"COMMAND" help:"after --, a command to run with the URL in GLASS_CDP_URL"`
}

func init() {
	register(command{
		name: "serve", group: "jobs", summary: "Let Playwright, Puppeteer or chromedp drive a browser under the policy",
		example: "serve -- printenv GLASS_CDP_URL",
	}, runServe)
}

func runServe(ctx context.Context, inv *invocation, in serveInput) error {
	name := cmp.Or(inv.Session, "serve-"+strconv.Itoa(os.Getpid()))
	runner, done, err := inv.openRunner(runnerMode{session: name, hasStderr: true})
	if err != nil {
		return err
	}
	defer done()
	if err := runner.ValidateForClients(); err != nil {
		return err
	}
	listener, err := inv.openListener()
	if err != nil {
		return err
	}
	defer listener.Close()
	server := cdpproxy.New(runner.Config, listener, inv.stderr)
	closeControl, err := inv.openControlSocket(name, daemon.Control{Runtime: runner.Runtime, AllowHost: server.AllowHost, ListRunners: server.ListRunners})
	if err != nil {
		return err
	}
	defer closeControl()
	if in.Command == nil {
		fmt.Fprintln(inv.stdout, server.URL())
		return server.Serve(ctx)
	}

	serveCtx, stop := context.WithCancel(context.WithoutCancel(ctx)) // The command may need its browser in order to exit.
	served := make(chan error, 1)
	go func() { served <- server.Serve(serveCtx) }()
	err = runClientCommand(ctx, inv, in.Command, server.URL())
	stop()
	return cmp.Or(err, <-served)
}

// runClientCommand returns a Failure with the command's exit code, unless that is 0.
func runClientCommand(ctx context.Context, inv *invocation, args []string, address string) error {
	const signalExitBase = 128
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "GLASS_CDP_URL="+address)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inv.stdin, os.Stdout, inv.stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	err := cmd.Run()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited {
		return action.UsageError(err)
	}
	code := exit.ExitCode()
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = signalExitBase + int(status.Signal())
	}
	return &action.Failure{Code: exitcode.Code(code)}
}
