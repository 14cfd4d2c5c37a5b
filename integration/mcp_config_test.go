package integration

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
)

func TestMCPConfigStartsAServer(t *testing.T) {
	t.Parallel()
	type serverConfig struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	cli := newCLIRunner(t)
	work := filepath.Dir(cli.writeFile(`my "work"/a.txt`, ""))
	configured := cli.withFlags("--policy-allow-host", "*.example.com", "--workspace", `my "work"`, "--timeout", "5s", "--confirm-by", "client")
	expected := []string{"--mcp", "--policy", "untrusted-mcp", "--policy-allow-host", "*.example.com", "--timeout", "5s", "--workspace", work, "--confirm-by", "client"}

	configs := map[string]serverConfig{}
	for client, key := range map[string]string{"claude-desktop": "mcpServers", "cursor": "mcpServers", "vscode": "servers"} {
		configs[client] = decodeJSON[map[string]map[string]serverConfig](configured.mustRun("mcp-config", client))[key]["glass"]
	}
	var codex map[string]map[string]serverConfig
	if err := toml.Unmarshal([]byte(configured.mustRun("mcp-config", "codex").stdout), &codex); err != nil {
		t.Fatal(err)
	}
	configs["codex"] = codex["mcp_servers"]["glass"]
	for client, l := range configs {
		if !filepath.IsAbs(l.Command) || !slices.Equal(l.Args, expected) || l.Env["GLASS_HOME"] != cli.home {
			t.Errorf("%s: %+v", client, l)
		}
	}
	server := exec.Command(configs["codex"].Command, configs["codex"].Args...)
	server.Dir, server.Env = "/", cli.env
	if names := getToolNames(connectMCPClient(t, &sdk.CommandTransport{Command: server}, mcpClientOptions{}).listTools()); !slices.Contains(names, "evaluate") || slices.Contains(names, "cdp") {
		t.Errorf("the tools are %v", names)
	}
}
