package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/glass/internal/base/sanitize"
)

// A LaunchConfig is how a client starts a server.
type LaunchConfig struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,inline,omitempty"`
}

// FormatForClient returns the configuration that makes client start glass, and the instruction for installing it.
func (l LaunchConfig) FormatForClient(client string) (text, instruction string, err error) {
	nestUnder := func(key string) map[string]map[string]LaunchConfig {
		return map[string]map[string]LaunchConfig{key: {"glass": l}}
	}
	switch client {
	case "claude-code":
		return l.formatClaudeCommand(), "Run this command:", nil
	case "codex":
		encoded, err := toml.Marshal(l)
		return "[mcp_servers.glass]\n" + strings.TrimSpace(string(encoded)), "Add this to ~/.codex/config.toml:", err
	case "vscode":
		l.Type = "stdio"
		text, err = formatIndentedJSON(nestUnder("servers"))
		return text, "Merge this into .vscode/mcp.json:", err
	case "cursor":
		instruction = "Merge this into ~/.cursor/mcp.json, or a project's .cursor/mcp.json:"
	default:
		instruction = "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):"
	}
	text, err = formatIndentedJSON(nestUnder("mcpServers"))
	return text, instruction, err
}

func (l LaunchConfig) formatClaudeCommand() string {
	args := []string{"claude", "mcp", "add", "glass"}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		args = append(args, "--env", name+"="+l.Env[name])
	}
	args = append(append(args, "--", l.Command), l.Args...)
	for i, arg := range args {
		args[i] = sanitize.ShellQuote(arg)
	}
	return strings.Join(args, " ")
}

func formatIndentedJSON(servers map[string]map[string]LaunchConfig) (string, error) {
	encoded, err := sanitize.JSON(servers)
	var text bytes.Buffer
	if err == nil {
		err = json.Indent(&text, encoded, "", "  ")
	}
	return text.String(), err
}
