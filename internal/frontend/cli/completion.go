package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/glass/capability"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/preset"
)

// Each script asks `glass complete`, which prints candidates and never runs an action.
var completionScripts = map[string]string{
	"bash": `_glass() { mapfile -t COMPREPLY < <(glass complete -- "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _glass glass`,
	"zsh": `#compdef glass
_glass() { local -a found=(${(f)"$(glass complete -- "${(@)words[2,CURRENT]}")"}); compadd -a found || _files; }
compdef _glass glass`,
	"fish": `complete -c glass -a '(glass complete -- (commandline -opc)[2..] (commandline -ct | string collect -a))'`,
}

type completionInput struct {
	Shell string `json:"shell" arg:"required" enum:"bash|zsh|fish" help:"the shell to print a script for"`
}

type completeInput struct {
	Args []string `json:"args" arg:"optional"`
}

func init() {
	register(command{name: "completion", group: "set-up", summary: "Print a shell completion script", example: "completion bash"},
		func(_ context.Context, inv *invocation, in completionInput) error {
			_, err := fmt.Fprintln(inv.stdout, completionScripts[in.Shell])
			return err
		})
	register(command{name: "complete"}, printCompletions)
}

// printCompletions prints the candidates for the last of in.Args, which may be incomplete.
func printCompletions(ctx context.Context, inv *invocation, in completeInput) error {
	args := append([]string{"", ""}, in.Args...)
	previous, prefix := args[len(args)-2], args[len(args)-1]
	name, rest := cutCommandName(in.Args[:max(len(in.Args)-1, 0)])
	firstPositional, _ := cutPositional(rest)
	app := inv.newHelpApp(func(c *cli.Context) {
		for _, candidate := range listCandidates(c, previous, prefix, firstPositional == "") {
			if strings.HasPrefix(candidate, prefix) {
				fmt.Fprintln(c.App.Writer, candidate)
			}
		}
	})
	if parent, _, _ := strings.Cut(name, " "); name == "help" || name == "flags" || app.Command(parent) == nil {
		name = ""
	}
	return app.RunContext(ctx, slices.Concat([]string{"glass"}, strings.Fields(name), []string{"--generate-bash-completion"}))
}

// listCandidates returns the values of the flag in previous, or the flags, or the subcommands and first arguments.
func listCandidates(c *cli.Context, previous, prefix string, isFirstPositional bool) (candidates []string) {
	flags := cmdline.Bind(new(globals))
	for _, flag := range c.Command.VisibleFlags() {
		flags = append(flags, flag.(*cmdline.Flag))
	}
	if flag := flags.Lookup(previous); flag != nil && !flag.IsSwitch() && !strings.Contains(previous, "=") {
		switch flag.Flag {
		case "policy":
			return preset.Names()
		case "policy-allow", "policy-confirm":
			return capability.Names()
		}
		return flag.Enum
	}
	for _, flag := range flags {
		if flag.Positional && isFirstPositional {
			candidates = append(candidates, flag.Enum...)
		} else if !flag.Positional && strings.HasPrefix(prefix, "-") {
			candidates = append(candidates, "--"+flag.Flag)
		}
	}
	for _, subcommand := range c.Command.VisibleCommands() {
		if isFirstPositional {
			candidates = append(candidates, subcommand.Name)
		}
	}
	return candidates
}
