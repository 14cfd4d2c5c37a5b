package cmdline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/glass/internal/base/suggest"
)

// NewApp returns an application that reports every error to its caller, and prints none.
func NewApp(commands ...*cli.Command) *cli.App {
	return &cli.App{
		Name: "glass", Commands: commands, HideHelp: true, HideHelpCommand: true,
		Compiled:       time.Unix(0, 0), // The default costs a stat of the executable.
		ExitErrHandler: func(*cli.Context, error) {},
	}
}

// Run parses args, in which flags and arguments may come in any order, into
// the structs behind inputs, and then calls action. Path is the command's name,
// with that of its subcommand if any. Only that command is built.
func Run(ctx context.Context, path, args []string, inputs []any, action func(context.Context) error) error {
	flags := Bind(inputs...)
	reordered, err := flags.reorder(args)
	if err != nil {
		return err
	}
	command := &cli.Command{
		Name: path[len(path)-1], HideHelp: true, Flags: flags.CLIFlags(),
		OnUsageError: func(_ *cli.Context, err error, _ bool) error { return flags.explainError(err) },
		Before:       func(c *cli.Context) error { return flags.setRemaining(c.Args().Slice()) },
		Action:       func(c *cli.Context) error { return action(c.Context) },
	}
	for _, parent := range slices.Backward(path[:len(path)-1]) {
		command = &cli.Command{Name: parent, HideHelp: true, Subcommands: []*cli.Command{command}}
	}
	return NewApp(command).RunContext(ctx, slices.Concat([]string{"glass"}, path, reordered))
}

// Parse fills the structs behind inputs from args. A flag that two of them declare sets both.
func Parse(args []string, inputs ...any) error {
	return Run(context.Background(), []string{"parse"}, args, inputs, func(context.Context) error { return nil })
}

// FlagName returns the name in an argument such as --name or --name=value.
// Arguments such as "-5" and "- a note" are not flags.
func FlagName(arg string) (name string, hasValue, isFlag bool) {
	name, _, hasValue = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
	isFlag = strings.HasPrefix(arg, "-") && name != "" && !strings.ContainsAny(name[:1], "-.0123456789 ") &&
		(strings.HasPrefix(arg, "--") || !strings.Contains(name, " "))
	return name, hasValue, isFlag
}

// reorder returns the flags as --name=value, then "--" and the positional
// arguments, since urfave/cli stops parsing flags at the first of those.
func (s FlagSet) reorder(args []string) ([]string, error) {
	var flags, positional []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			positional = append(positional, args[i+1:]...)
			break
		}
		_, hasValue, isFlag := FlagName(args[i])
		if !isFlag {
			positional = append(positional, args[i])
			continue
		}
		flag := s.Lookup(args[i])
		written, value, _ := strings.Cut(args[i], "=")
		switch {
		case flag == nil:
			return nil, s.newUnknownFlagError(written)
		case hasValue:
		case flag.IsSwitch():
			value = "true"
		case i+1 == len(args) || s.Lookup(args[i+1]) != nil:
			return nil, fmt.Errorf("--%s needs a value: --%[1]s %s", flag.Flag, flag.ValueName)
		default:
			i++
			value = args[i]
		}
		flags = append(flags, "--"+flag.Flag+"="+value)
	}
	return slices.Concat(flags, []string{"--"}, positional), nil
}

func (s FlagSet) newUnknownFlagError(written string) error {
	var names []string
	for _, flag := range s {
		names = append(names, flag.Flag)
	}
	if closest := suggest.Closest(strings.TrimLeft(written, "-"), names); closest != "" {
		return fmt.Errorf("unknown flag %q; did you mean --%s?", written, closest)
	}
	return fmt.Errorf("unknown flag %q; `glass help flags` lists the global flags, and an argument that starts with a dash goes after --", written)
}
