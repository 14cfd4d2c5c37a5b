package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/frontend/daemon"
)

// printRetryHint prints the commands that retry with failure.Flags. The flags of a running
// session are immutable, so it needs an approval or a restart.
func (inv *invocation) printRetryHint(failure *action.Failure) {
	var startFlags, confirmFlags []string
	for rest := failure.Flags; len(rest) > 0; {
		if rest[0] == "--policy-confirm" && len(rest) > 1 {
			confirmFlags, rest = append(confirmFlags, rest[:2]...), rest[2:]
		} else {
			startFlags, rest = append(startFlags, rest[0]), rest[1:]
		}
	}
	running, inSession := daemon.GetStatus(context.Background(), inv.Session)
	formatCommand := func(args ...string) string {
		return daemon.FormatCommand(append([]string{"glass", "--session", inv.Session}, args...)...)
	}
	var commands []string
	var note string
	switch {
	case !inSession || startFlags == nil:
		commands = []string{inv.formatRetryCommand(failure.Flags)}
	case len(startFlags) == 2 && startFlags[0] == "--policy-allow-host" && hostguard.CanAllowHost(startFlags[1]):
		commands = []string{formatCommand("approve", "--host", startFlags[1]), inv.formatRetryCommand(confirmFlags)}
	default:
		// The command's old flags would contradict the new session's.
		restart := formatCommand(slices.Concat(running.Flags, startFlags, []string{"navigate", cmp.Or(running.URL, "about:blank")})...)
		commands = []string{formatCommand("close"), restart, inv.withoutFlags(running.Flags).withoutRefs().formatRetryCommand(confirmFlags)}
		note = "That starts a new session: sign-ins and form entries are lost, and refs must come from the new outline.\n"
	}
	fmt.Fprintf(inv.stderr, "To retry, run:\n  %s\n%s", strings.Join(commands, "\n  "), note)
}

// withoutRefs replaces each ref with REF, since it would identify another element in a new session.
func (inv *invocation) withoutRefs() *invocation {
	rest := *inv
	rest.args = slices.Clone(inv.args)
	for i, arg := range rest.args {
		flag, value, _ := strings.Cut(arg, "=")
		if target, _ := browser.ParseTarget(arg); target.IsRef() {
			rest.args[i] = "REF"
		} else if target, _ := browser.ParseTarget(value); target.IsRef() && strings.HasPrefix(flag, "-") {
			rest.args[i] = flag + "=REF"
		}
	}
	return &rest
}

// withoutFlags returns a copy of the invocation without the global flags that are in flags.
func (inv *invocation) withoutFlags(flags []string) *invocation {
	rest := *inv
	rest.args = nil
	for i := 0; i < len(inv.args); i++ {
		name, hasValue, isFlag := cmdline.FlagName(inv.args[i])
		if !isFlag || !slices.Contains(flags, "--"+name) || slices.Contains(rest.args, "--") {
			rest.args = append(rest.args, inv.args[i])
		} else if !hasValue && takesValue(name, nil) {
			i++
		}
	}
	return &rest
}

// formatRetryCommand returns this command with flags added, quoted for a shell.
// It omits values that may be credentials.
func (inv *invocation) formatRetryCommand(flags []string) string {
	args := slices.Concat([]string{"glass"}, flags, inv.args)
	for i, arg := range args {
		for _, credential := range append([]string{inv.BasicAuth}, inv.Header...) {
			if credential != "" && !strings.Contains(credential, "${") {
				arg = strings.ReplaceAll(arg, credential, "…")
			}
		}
		args[i] = sanitize.ShellQuote(sanitize.Text(inv.getRedactor().RedactValues(arg)))
	}
	return strings.Join(args, " ")
}
