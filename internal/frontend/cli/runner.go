package cli

import (
	"cmp"
	"context"
	"os"
	"strconv"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/app"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/redact"
	"example.com/glass/internal/security/secret"
	"example.com/glass/internal/security/store"
)

// runnerMode describes the process that a runner serves.
type runnerMode struct {
	// session names a runner that outlives a command, so that a person can approve its calls.
	session          string
	agent            bool
	hasStderr        bool           // a server in the foreground
	policy           *policy.Policy // nil for the one that the flags select
	dir              string         // set with policy
	configureBrowser func(*browser.Options)
}

// getRedactor returns the process's one redactor, with the secrets of the flags parsed so far.
func (inv *invocation) getRedactor() *redact.Redactor {
	if inv.redactor == nil {
		inv.redactor = new(redact.Redactor)
	}
	for _, declaration := range inv.Secret {
		_, _ = secret.Open([]string{declaration}, inv.redactor) // newRunnerConfig reports an invalid declaration.
	}
	return inv.redactor
}

// newRunnerConfig builds a runtime whose gate is not open yet.
func (inv *invocation) newRunnerConfig(mode runnerMode) (_ action.Config, err error) {
	if mode.policy == nil {
		if mode.policy, mode.dir, err = inv.loadPolicy(); err != nil {
			return action.Config{}, err
		}
	}
	runtime, err := app.New(app.Config{
		Policy: mode.policy, Dir: mode.dir, Agent: mode.agent, WorkspaceRoot: inv.Workspace, Secrets: inv.Secret, NoMask: inv.NoMask,
		StorageStatePath: inv.StorageState,
	}, inv.getRedactor())
	return action.Config{Settings: inv.Settings, Runtime: runtime, ConfigureBrowser: mode.configureBrowser}, action.UsageError(err)
}

// newLocalRunner returns a runner with no gate: it can validate and redact, but not browse.
func (inv *invocation) newLocalRunner(mode runnerMode) (*action.Runner, error) {
	config, err := inv.newRunnerConfig(mode)
	if err != nil {
		return nil, err
	}
	return action.NewRunner(config)
}

// openRunner returns a runner whose gate is open. Call done when finished.
func (inv *invocation) openRunner(mode runnerMode) (_ *action.Runner, done func(), err error) {
	if mode.session == "" {
		raiseGCPercent()
	}
	config, err := inv.newRunnerConfig(mode)
	if err == nil {
		err = action.UsageError(config.Policy.CheckNames(action.Names()))
	}
	if err != nil {
		return nil, nil, err
	}
	confirmations, err := action.ParseConfirmations(inv.Confirm)
	if err != nil {
		return nil, nil, err
	}
	runner, err := action.NewRunner(config)
	if err != nil {
		return nil, nil, err
	}
	warn := inv.warn
	if mode.session != "" && !mode.agent && !mode.hasStderr {
		warn = runner.Warn // A background session has no stderr.
	}
	closeGate := runner.OpenGate(mode.session, warn)
	for _, c := range confirmations {
		runner.Gate.Confirm(c)
	}
	return runner, func() {
		runner.Close()
		closeGate()
	}, nil
}

// withStore runs a command that works on the grants or the log.
func withStore[In any](run func(context.Context, *invocation, *store.Store, In) error) func(context.Context, *invocation, In) error {
	return func(ctx context.Context, inv *invocation, in In) error {
		db := store.Open()
		defer db.Close()
		return run(ctx, inv, db, in)
	}
}

// recordChange records a policy change in the audit log. The change is kept if that fails.
func (inv *invocation) recordChange(db *store.Store, path, detail string) {
	if err := audit.NewLog(db).Record(capability.Event{Kind: capability.KindPolicy, Path: path, By: getUserName(), Detail: detail}); err != nil {
		inv.warn("the audit log has no record of this: " + err.Error())
	}
}

func getUserName() string {
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "uid "+strconv.Itoa(os.Getuid()))
}
