package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/frontend/daemon"
)

type sessionFlags struct {
	Session     string           `json:"session,omitempty" value:"NAME" env:"GLASS_SESSION" help:"keep one browser running for all commands with this name"`
	IdleTimeout cmdline.Duration `json:"idle_timeout,omitzero" value:"TIME" help:"end the session after this long without a command (default 30m)"`
}

func init() {
	register(command{name: daemon.ServeCommand}, func(ctx context.Context, inv *invocation, _ struct{}) error {
		return daemon.Serve(ctx, inv.stdin, inv.stdout, func(name string, settings action.Settings) (*action.Runner, func(), error) {
			inv.Settings = settings
			if err := inv.logToSessionFile(name); err != nil {
				return nil, nil, err
			}
			return inv.openRunner(runnerMode{session: name})
		})
	})
}

// openExecutor returns the executor of this command's calls. Call done when finished.
func (inv *invocation) openExecutor(context.Context) (_ action.Executor, done func(), err error) {
	if inv.Session == "" && inv.IdleTimeout > 0 {
		return nil, nil, action.UsageError(errors.New("--idle-timeout requires --session NAME"))
	} else if inv.Session == "" {
		return inv.openRunner(runnerMode{})
	}
	if _, err := action.ParseConfirmations(inv.Confirm); err != nil {
		return nil, nil, err
	}
	flags := daemon.Flags{Settings: inv.Settings, IdleTimeout: inv.IdleTimeout}
	flags.Settings.Timeout = 0 // Each call has its own timeout.
	if flags.Dir, err = os.Getwd(); err != nil {
		return nil, nil, fmt.Errorf("cannot get the current directory: %w", err)
	}
	for _, field := range globalFields() {
		if field.IsSwitch() && field.In(reflect.ValueOf(&inv.globals)).IsZero() && inv.hasFlag(field.Flag) {
			flags.Off = append(flags.Off, field.Flag)
		}
	}
	client := &daemon.Client{Name: inv.Session, Flags: flags, Confirm: inv.Confirm, Warnings: inv.stderr}
	return client, client.Close, nil
}

// hasFlag reports whether the command line has flag.
func (inv *invocation) hasFlag(flag string) bool {
	for _, arg := range inv.args {
		if name, _, isFlag := cmdline.FlagName(arg); arg == "--" || isFlag && name == flag {
			return arg != "--"
		}
	}
	return false
}
