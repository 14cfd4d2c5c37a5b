package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/security/policy"
)

type helpInput struct {
	Topic []string `json:"topic,omitempty" arg:"optional" value:"COMMAND" help:"an action, a command, or \"flags\""`
}

func init() {
	register(command{name: "help", group: "set-up", summary: "Show how to use glass, one command, or the flags", example: "help click"},
		func(ctx context.Context, inv *invocation, in helpInput) error {
			return inv.printHelp(ctx, strings.Join(in.Topic, " "))
		})
}

const overviewTemplate = `glass drives Chrome for people, CI jobs and AI agents, under a policy.

usage: glass [flags] ACTION [arguments]
{{$group := ""}}{{range .VisibleCommands}}{{if ne .Category $group}}{{$group = .Category}}
  {{printf "%-8s" $group}}{{end}} {{.Name}}{{end}}

examples:
  glass --policy hardened --policy-allow-host example.com navigate example.com
  glass --session work navigate localhost:3000 && glass --session work click "Sign in"
  glass --mcp --policy untrusted-mcp --policy-allow-host example.com
  glass --policy ci scrape --urls urls.txt --each .item --field name=.name

Presets: dev (default), ci, polite, hardened, untrusted-mcp. Add --json for JSON.
Exit codes: 0 success, 1 failure, 2 usage error, 3 denied, 4 needs confirmation.
More: glass help ACTION, glass help flags
`

const commandTemplate = `{{define "usage"}}glass {{.UsageText}}
  {{.Usage}}.
{{end}}{{if .Usage}}{{template "usage" .}}{{end}}{{with .VisibleFlags}}
{{range .}}  {{.}}
{{end}}{{end}}{{with .Description}}
example: glass {{.}}
{{end}}{{range .VisibleCommands}}{{template "usage" .}}{{end}}`

const flagsTemplate = `{{range .VisibleCommands}}{{.Name}}:
{{range .VisibleFlags}}  {{.}}
{{end}}{{end}}`

// listFlagGroups returns the global flags, as one command for each heading.
func listFlagGroups() []*cli.Command {
	newGroup := func(name string, input any) *cli.Command {
		return &cli.Command{Name: name, Flags: cmdline.Bind(input).CLIFlags()}
	}
	return []*cli.Command{
		newGroup("each command", new(commandFlags)),
		newGroup("policy", new(policy.Flags)),
		newGroup("browser", new(action.BrowserFlags)),
		newGroup("files and secrets", new(action.DataFlags)),
		newGroup("debugging", new(action.LogFlags)),
		newGroup("sessions", new(sessionFlags)),
		newGroup("MCP", new(mcpFlags)),
	}
}

// describe returns the command's usage and flags, without its handler.
func (c command) describe() *cli.Command {
	inputs, _ := c.bind(nil)
	flags := cmdline.Bind(inputs...)
	return &cli.Command{
		Name: c.name, Category: c.group, Hidden: c.group == "", Usage: c.summary, UsageText: cmdline.Usage(c.name, flags.Fields()),
		Description: c.example, Flags: flags.CLIFlags(), CustomHelpTemplate: commandTemplate, HideHelpCommand: true,
	}
}

// newHelpApp returns the tree of all commands. It has no handlers, so help and completion run nothing.
func (inv *invocation) newHelpApp(complete cli.BashCompleteFunc) *cli.App {
	cli.HelpFlag = &cli.BoolFlag{Name: "help", Hidden: true}
	app := cmdline.NewApp(&cli.Command{Name: "flags", Hidden: true, Subcommands: listFlagGroups(), CustomHelpTemplate: flagsTemplate, HideHelpCommand: true})
	app.Writer, app.HideHelp, app.CustomAppHelpTemplate = inv.stdout, false, overviewTemplate
	app.Flags, app.EnableBashCompletion, app.BashComplete = []cli.Flag{cli.HelpFlag}, true, complete
	for _, c := range listCommands() {
		described := c.describe()
		described.BashComplete = complete
		parentName, childName, isChild := strings.Cut(c.name, " ")
		parent := app.Command(parentName)
		if parent == nil && c.name != "" {
			parent = described
			if isChild {
				parent = &cli.Command{Name: parentName, Category: c.group, CustomHelpTemplate: commandTemplate, HideHelpCommand: true, BashComplete: complete}
			}
			app.Commands = append(app.Commands, parent)
		}
		if isChild {
			described.Name = childName
			parent.Subcommands = append(parent.Subcommands, described)
		}
	}
	return app
}

// printHelp prints the help of a command, of "flags", or with no name the overview.
func (inv *invocation) printHelp(ctx context.Context, name string) error {
	app := inv.newHelpApp(nil)
	if c, _ := findCommand(name); name == "help" {
		name = ""
	} else if c.group != "" {
		name = c.name
	} else if topic := app.Command(name); name != "" && name != "flags" && (topic == nil || topic.Hidden) {
		return action.UsageError(newUnknownCommandError(name, nil))
	}
	return app.RunContext(ctx, slices.Concat([]string{"glass"}, strings.Fields(name), []string{"--help"}))
}
