package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/suggest"
)

// A command is a page action, a job or an administrative command.
type command struct {
	// name is "PARENT CHILD" for a subcommand. A command named PARENT runs when CHILD is omitted.
	name    string
	group   string // the category in help; "" hides the command
	summary string
	example string // the arguments after "glass"

	// bind returns new input structs, the command's own first, and the handler that reads them.
	bind func(*invocation) (inputs []any, run func(context.Context) error)
}

// commands excludes the actions, which package action registers.
var commands []command

// register adds a command. In is a struct with the tags of package cmdline.
func register[In any](c command, run func(context.Context, *invocation, In) error) {
	c.bind = func(inv *invocation) ([]any, func(context.Context) error) {
		in := new(In)
		return []any{in}, func(ctx context.Context) error { return run(ctx, inv, *in) }
	}
	commands = append(commands, c)
}

func newActionCommand(a *action.Action) command {
	return command{a.Name, a.Group.String(), a.Summary, a.Example, func(inv *invocation) ([]any, func(context.Context) error) {
		inputs, buildCall := a.NewInputs()
		return inputs, func(ctx context.Context) (err error) {
			if inv.call, err = buildCall(); err != nil {
				return err
			}
			return inv.runAction(ctx, a)
		}
	}}
}

func findCommand(name string) (command, bool) {
	if index := slices.IndexFunc(commands, func(c command) bool { return c.name == name }); index >= 0 {
		return commands[index], true
	}
	if a, err := action.Lookup(name); err == nil {
		return newActionCommand(a), true
	}
	return command{}, false
}

// listCommands returns all actions and commands, in the order of help.
func listCommands() (all []command) {
	for _, a := range action.All() {
		all = append(all, newActionCommand(a))
	}
	groups := []string{"jobs", "control", "set-up", ""}
	return append(all, slices.SortedFunc(slices.Values(commands), func(a, b command) int {
		return cmp.Or(slices.Index(groups, a.group)-slices.Index(groups, b.group), strings.Compare(a.name, b.name))
	})...)
}

// listTopLevelNames returns the names that can follow "glass", without the hidden ones.
func listTopLevelNames() (names []string) {
	for _, c := range listCommands() {
		if parent, _, _ := strings.Cut(c.name, " "); c.group != "" && !slices.Contains(names, parent) {
			names = append(names, parent)
		}
	}
	return names
}

// runCommand runs the command that the invocation's arguments name.
func (inv *invocation) runCommand(ctx context.Context) error {
	name, args := cutCommandName(inv.args)
	if inv.hasFlag("help") || inv.hasFlag("h") {
		return inv.printHelp(ctx, name)
	}
	c, found := findCommand(name)
	if !found {
		return action.UsageError(newUnknownCommandError(name, args))
	}
	inputs, run := c.bind(inv)
	isParsed := false
	err := cmdline.Run(ctx, strings.Split(c.name, " "), args, append(inputs, &inv.globals), func(ctx context.Context) error {
		isParsed = true
		inv.logTo(inv.stderr)
		return run(ctx)
	})
	if isParsed {
		return err
	} else if name != "" {
		err = cmdline.WrapWithUsage(err, c.name, cmdline.Fields(reflect.TypeOf(inputs[0]).Elem()))
	}
	return action.UsageError(err)
}

func newUnknownCommandError(name string, args []string) error {
	var children []string
	for _, c := range commands {
		if child, found := strings.CutPrefix(c.name, name+" "); found {
			children = append(children, child)
		}
	}
	if child, _ := cutPositional(args); children != nil && child != "" {
		return suggest.Unknown(name+" command", child, children)
	} else if children != nil {
		return fmt.Errorf("%s needs one of: %s", name, strings.Join(children, ", "))
	}
	suggestion := map[string]string{"open": "navigate", "goto": "navigate", "snapshot": "observe", "mcp": "--mcp", "version": "--version"}[name]
	if strings.ContainsAny(name, ".:") {
		suggestion = "navigate " + name
	}
	if suggestion = cmp.Or(suggestion, suggest.Closest(name, listTopLevelNames())); suggestion != "" {
		return fmt.Errorf("unknown command %q; did you mean %q?", name, suggestion)
	}
	return fmt.Errorf("unknown command %q; `glass help` lists them", name)
}

// cutCommandName removes the command's name from args, since flags may precede it.
func cutCommandName(args []string) (name string, rest []string) {
	name, rest = cutPositional(args)
	child, afterChild := cutPositional(rest)
	if slices.ContainsFunc(commands, func(c command) bool { return c.name == name+" "+child }) {
		return name + " " + child, afterChild
	}
	return name, rest
}

// cutPositional removes the first argument that is neither a flag nor a flag's value.
func cutPositional(args []string) (positional string, rest []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, hasValue, isFlag := cmdline.FlagName(args[i])
		if !isFlag {
			return args[i], slices.Concat(args[:i], args[i+1:])
		}
		if !hasValue && takesValue(flag, args[i+1:]) {
			i++
		}
	}
	return "", args
}

// takesValue reports whether following starts with the value of flag, before the command is known.
func takesValue(flag string, following []string) bool {
	for _, field := range globalFields() {
		if field.Flag == flag {
			return !field.IsSwitch()
		}
	}
	return len(following) > 0 && !strings.HasPrefix(following[0], "-") && !slices.Contains(listTopLevelNames(), following[0])
}
