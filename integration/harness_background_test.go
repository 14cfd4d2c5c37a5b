package integration

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A backgroundProcess is glass running in the background.
type backgroundProcess struct {
	*exec.Cmd
	t      testing.TB
	stderr bytes.Buffer
}

func (cli *cliRunner) startProcess(args ...string) *backgroundProcess {
	cli.t.Helper()
	p := &backgroundProcess{Cmd: cli.newCommand(args...), t: cli.t}
	p.Stderr, p.WaitDelay = &p.stderr, time.Second
	if err := p.Start(); err != nil {
		cli.t.Fatal(err)
	}
	return p
}

func (p *backgroundProcess) kill() {
	_ = p.Process.Kill()
	if _ = p.Wait(); p.ProcessState.Exited() {
		p.t.Fatalf("glass exited before SIGKILL: %s", &p.stderr)
	}
}

func (p *backgroundProcess) waitForSuccess() string {
	p.t.Helper()
	if err := p.Wait(); err != nil {
		p.t.Fatalf("%v: %s", err, &p.stderr)
	}
	return p.stderr.String()
}

// startCommand starts glass, and returns its process and a function that waits for its result.
func (cli *cliRunner) startCommand(args ...string) (*os.Process, func() commandResult) {
	cli.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := cli.newCommand(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		cli.t.Fatal(err)
	}
	return cmd.Process, func() commandResult {
		_ = cmd.Wait() // The result has the exit code.
		return commandResult{cli.t, strings.Join(args, " "), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}
