package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/frontend/mcp"
	"example.com/glass/internal/security/policy"
)

type mcpConfigInput struct {
	Client string `json:"client" arg:"required" enum:"claude-code|claude-desktop|cursor|vscode|codex"`
}

func init() {
	register(command{
		name: "mcp-config", group: "set-up", summary: "Print the configuration that makes an MCP client start glass with these flags",
		example: "mcp-config claude-code --policy-allow-host example.com",
	}, printMCPConfig)
}

func printMCPConfig(_ context.Context, inv *invocation, in mcpConfigInput) error {
	if inv.Listen != "" {
		return action.UsageError(errors.New("a client starts glass on stdio, so omit --listen; for HTTP, give the client the URL and the token that `glass --mcp --listen PORT` prints"))
	}
	launch, err := inv.buildMCPLaunchConfig()
	if err != nil {
		return err
	}
	text, instructions, err := launch.FormatForClient(in.Client)
	if err != nil {
		return err
	}
	for _, declaration := range inv.Secret {
		name, _, _ := strings.Cut(declaration, "@")
		inv.warn("the value of " + name + " is left out; have the client set that variable for glass")
	}
	fmt.Fprintln(inv.stderr, instructions)
	fmt.Fprintln(inv.stdout, text)
	return nil
}

// buildMCPLaunchConfig validates the flags, since a client hides a server's startup error.
func (inv *invocation) buildMCPLaunchConfig() (launch mcp.LaunchConfig, err error) {
	if inv.Preset == "" && !inv.policyFileSetsPreset() {
		inv.Preset = "untrusted-mcp"
	}
	p, dir, err := inv.loadPolicy()
	if err != nil {
		return launch, err
	}
	if _, err := action.ParseConfirmations(inv.Confirm); err != nil {
		return launch, err
	}
	if _, err := inv.newLocalRunner(runnerMode{policy: p, dir: dir, agent: true}); err != nil {
		return launch, err
	}
	launch.Args = append([]string{"--mcp"}, daemon.Flags{Settings: inv.Settings, Dir: dir}.FormatArgs()...)
	for _, confirmation := range inv.Confirm {
		launch.Args = append(launch.Args, "--policy-confirm", confirmation)
	}
	if inv.ConfirmBy != "" {
		launch.Args = append(launch.Args, "--confirm-by", inv.ConfirmBy)
	}
	if inv.hasFlag("session") {
		launch.Args = append(launch.Args, "--session", inv.Session)
	}
	// Clients forward few environment variables. Without these, the server would connect directly.
	launch.Env = map[string]string{}
	for _, name := range hostguard.ProxyVariables() {
		if value := os.Getenv(name); value != "" {
			launch.Env[name] = value
			if strings.Contains(value, "@") {
				inv.warn(name + " contains credentials; keep this configuration out of version control")
			}
		}
	}
	// `glass approve` must find the server.
	if os.Getenv("GLASS_HOME") != "" || os.Getenv("XDG_CONFIG_HOME") != "" {
		state, err := statedir.Dir()
		if err != nil {
			return launch, err
		}
		launch.Env["GLASS_HOME"] = state
	}
	launch.Command, err = os.Executable()
	return launch, err
}

// policyFileSetsPreset reports whether --policy-file chooses a preset other than the default.
func (inv *invocation) policyFileSetsPreset() bool {
	dir, _ := os.Getwd() // loadPolicy reports every failure.
	p, err := policy.Load(inv.Flags, dir)
	return inv.File != "" && err == nil && p.Preset.Name != "dev"
}
