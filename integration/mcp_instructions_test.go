package integration

import (
	"strings"
	"testing"
)

func TestMCPInstructionsMatchSessionRequirement(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	server := cli.startMCPHTTPServer()
	for _, protocol := range []string{oldProtocol, newProtocol} {
		options := mcpClientOptions{protocol: protocol}
		for transport, client := range map[string]*mcpClient{"stdio": cli.startMCPClient(options), "HTTP": server.connectClient(t, options)} {
			instructions := client.InitializeResult().Instructions
			isRequired := client.callTool("close", nil).exitCode != 0
			if strings.Contains(instructions, "session is required") != isRequired || strings.Contains(instructions, "Omit session") == isRequired {
				t.Errorf("%s over %s: session required = %t, but the instructions are:\n%s", protocol, transport, isRequired, instructions)
			}
		}
	}
}
