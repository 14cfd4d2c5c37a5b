package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/version"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/redact"
)

// globals are the flags that every command takes.
type globals struct {
	action.Settings
	commandFlags
	sessionFlags
	mcpFlags
}

// commandFlags belong to one command, even in a session.
type commandFlags struct {
	Confirm []string `json:"policy_confirm,omitempty" value:"CAPABILITY[@ORIGIN]" help:"confirm one use ahead of time"`
	JSON    bool     `json:"json,omitempty" help:"print results as JSON"`
	Version bool     `json:"version,omitempty" help:"print the version"`
}

var globalFields = sync.OnceValue(func() []cmdline.Field { return cmdline.Fields(reflect.TypeFor[globals]()) })

// An invocation is one run of glass.
type invocation struct {
	globals
	args   []string
	stdin  *os.File
	stdout *checkedWriter
	stderr *os.File

	redactor *redact.Redactor // see getRedactor

	call              action.Call // the action that the arguments name, if any
	hasPrintedFailure bool        // stdout has the failure as JSON already
}

// checkedWriter records the first write error, so that a lost result never exits with 0.
type checkedWriter struct {
	output io.Writer
	err    error
}

func (w *checkedWriter) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.output.Write(data)
	}
	return n, w.err
}

// loadPolicy builds the policy that the flags and files specify, and prints its warnings.
func (inv *invocation) loadPolicy() (p *policy.Policy, dir string, err error) {
	if dir, err = os.Getwd(); err != nil {
		return nil, "", fmt.Errorf("cannot get the current directory: %w", err)
	}
	if p, err = policy.Load(inv.Flags, dir); err != nil {
		return nil, "", action.UsageError(err)
	}
	for _, warning := range p.Warnings {
		inv.warn(warning)
	}
	return p, dir, nil
}

func init() { register(command{name: ""}, runWithoutCommand) }

// runWithoutCommand prints the version, serves MCP, or validates the flags and prints the policy.
func runWithoutCommand(ctx context.Context, inv *invocation, _ struct{}) error {
	if err := inv.validateMCPFlags(); err != nil {
		return err
	}
	switch {
	case inv.Version:
		fmt.Fprintln(inv.stdout, "glass", version.Number)
		return nil
	case inv.MCP:
		return inv.serveMCP(ctx)
	}
	p, dir, err := inv.loadPolicy()
	if err != nil {
		return err
	}
	if _, err := action.ParseConfirmations(inv.Confirm); err != nil {
		return err
	}
	if _, err := inv.newLocalRunner(runnerMode{policy: p, dir: dir}); err != nil {
		return err
	}
	return inv.printPolicy(p)
}

// runAction runs inv.call, in a session or in a new Chrome.
func (inv *invocation) runAction(ctx context.Context, a *action.Action) error {
	call := inv.call
	if err := inv.validateMCPFlags(); err != nil {
		return err
	}
	if inv.MCP {
		return action.UsageError(fmt.Errorf("--mcp serves actions to an agent, and cannot be combined with one; omit %q", a.Name))
	}
	executor, done, err := inv.openExecutor(ctx)
	if err != nil {
		return err
	}
	defer done()
	call.JSON, call.Timeout, call.Asker = inv.JSON, inv.Timeout, inv.newAsker()
	result, err := executor.Do(ctx, call)
	if err == nil {
		inv.printActionResult(a, result)
	}
	return err
}
