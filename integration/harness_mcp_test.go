package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The last protocol version in which a server sends elicitation requests, and the first in which it returns them in results.
const oldProtocol, newProtocol = "2025-11-25", "2026-07-28"

// An mcpClient is an SDK client that is connected to glass --mcp.
type mcpClient struct {
	*sdk.ClientSession
	t      testing.TB
	server *exec.Cmd // nil over HTTP
}

// mcpClientOptions configure an mcpClient. The zero value selects the newest protocol, without elicitation.
type mcpClientOptions struct {
	sdk.ClientOptions
	protocol string
}

type toolArgs map[string]any

func (args toolArgs) merge(overrides toolArgs) toolArgs {
	all := toolArgs{}
	maps.Copy(all, args)
	maps.Copy(all, overrides)
	return all
}

func newBatchStep(tool string, input toolArgs) toolArgs {
	return toolArgs{"tool": tool, "input": input}
}

// newShopSite serves a page that counts clicks in its title, and orders by POST.
func newShopSite(t testing.TB) *testSite {
	return newTestSite(t, pages{"/order": "Ordered", "/": `<title>Shop</title>
		<label>Note <input id=note value=private-note></label> <label>File <input type=file id=file></label> <a href="/order" download>Receipt</a>
		<button onclick="document.title += '+'; fetch('/order', {method: 'POST', body: note.value}).then(r => r.text()).then(t => out.textContent = t)">Buy</button>
		<p id=out></p>
		<script>document.cookie = 'private' + '-cookie=1'; localStorage['private' + '-item'] = 1; file.onchange = () => fetch('/uploaded')</script>`})
}

// startMCPClient starts a server on stdio.
func (cli *cliRunner) startMCPClient(options mcpClientOptions) *mcpClient {
	cli.t.Helper()
	server := cli.newCommand("--mcp")
	server.Stderr = cli.t.Output()
	client := connectMCPClient(cli.t, &sdk.CommandTransport{Command: server, TerminateDuration: time.Minute}, options)
	client.server = server
	return client
}

func connectMCPClient(t testing.TB, transport sdk.Transport, options mcpClientOptions) *mcpClient {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &options.ClientOptions)
	connection, err := client.Connect(context.Background(), transport, &sdk.ClientSessionOptions{ProtocolVersion: options.protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	return &mcpClient{ClientSession: connection, t: t}
}

// An mcpHTTPServer is glass --mcp --listen.
type mcpHTTPServer struct {
	url, token string
	process    *exec.Cmd
}

func (cli *cliRunner) startMCPHTTPServer() mcpHTTPServer {
	cli.t.Helper()
	server := mcpHTTPServer{process: cli.newCommand("--mcp", "--listen", "0")}
	stderr, _ := server.process.StderrPipe()
	if err := server.process.Start(); err != nil {
		cli.t.Fatal(err)
	}
	cli.t.Cleanup(func() { _, _ = server.process.Process.Kill(), server.process.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if token, ok := strings.CutPrefix(lines.Text(), "Authorization: Bearer "); ok {
			server.token = token
		} else if server.url, ok = strings.CutPrefix(lines.Text(), "serving MCP at "); ok {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return server
		}
	}
	cli.t.Fatal("the server did not start")
	return server
}

func (server mcpHTTPServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+server.token)
	return http.DefaultTransport.RoundTrip(r)
}

func (server mcpHTTPServer) connectClient(t testing.TB, options mcpClientOptions) *mcpClient {
	t.Helper()
	return connectMCPClient(t, &sdk.StreamableClientTransport{Endpoint: server.url, HTTPClient: &http.Client{Transport: server}}, options)
}

// A toolResult has the result's text as its stdout, and code 1 for an error result.
type toolResult struct {
	commandResult
	raw *sdk.CallToolResult
}

// callTool is safe for concurrent use.
func (client *mcpClient) callTool(tool string, input toolArgs) toolResult {
	client.t.Helper()
	return client.sendToolCall(&sdk.CallToolParams{Name: tool, Arguments: input})
}

func (client *mcpClient) sendToolCall(params *sdk.CallToolParams) toolResult {
	client.t.Helper()
	input, _ := json.Marshal(params.Arguments)
	result := toolResult{t: client.t, command: "--mcp: " + params.Name + " " + string(input)}
	var err error
	if result.raw, err = client.CallTool(client.t.Context(), params); err != nil {
		client.t.Errorf("%s: %v", result.command, err)
		result.exitCode, result.raw = -1, new(sdk.CallToolResult)
	}
	if result.raw.IsError {
		result.exitCode = 1
	}
	for _, content := range result.raw.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			result.stdout += text.Text
		}
	}
	return result
}

func (client *mcpClient) mustCall(tool string, input toolArgs) commandResult {
	client.t.Helper()
	return client.callTool(tool, input).assertExitCode(0)
}

func (client *mcpClient) mustFail(tool string, input toolArgs) commandResult {
	client.t.Helper()
	return client.callTool(tool, input).assertExitCode(1)
}

func (client *mcpClient) listTools() []*sdk.Tool {
	client.t.Helper()
	list, err := client.ListTools(client.t.Context(), nil)
	if err != nil {
		client.t.Fatal(err)
	}
	return list.Tools
}

// An elicitationResponder responds with its queued answers, and then declines.
type elicitationResponder struct {
	mu      sync.Mutex
	answers []string
	prompts []string
	delay   func() // runs before each answer
}

func (responder *elicitationResponder) queueAnswers(answers ...string) {
	responder.mu.Lock()
	defer responder.mu.Unlock()
	responder.answers, responder.prompts = answers, nil
}

func (responder *elicitationResponder) listPrompts() []string {
	responder.mu.Lock()
	defer responder.mu.Unlock()
	return responder.prompts
}

func (responder *elicitationResponder) clientOptions(protocol string) mcpClientOptions {
	return mcpClientOptions{protocol: protocol, ElicitationHandler: responder.handleElicitation}
}

func (responder *elicitationResponder) handleElicitation(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	responder.mu.Lock()
	defer responder.mu.Unlock()
	responder.prompts = append(responder.prompts, request.Params.Message)
	if responder.delay != nil {
		responder.delay()
	}
	if len(responder.answers) == 0 {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	answer := responder.answers[0]
	if responder.answers = responder.answers[1:]; answer == "cancel" {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	return newAcceptResult(answer), nil
}

func newAcceptResult(answer string) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"answer": answer}}
}
