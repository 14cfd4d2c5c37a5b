package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A rawMCPServer exchanges JSON-RPC lines with glass directly, without the SDK.
type rawMCPServer struct {
	t       testing.TB
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

type rawResponse struct {
	ID            int
	Result, Error json.RawMessage
}

func (cli *cliRunner) startRawMCPServer() rawMCPServer {
	cli.t.Helper()
	server := rawMCPServer{t: cli.t, process: cli.newCommand("--mcp")}
	server.in, _ = server.process.StdinPipe()
	out, _ := server.process.StdoutPipe()
	server.out, server.process.Stderr = bufio.NewReader(out), cli.t.Output()
	if err := server.process.Start(); err != nil {
		cli.t.Fatal(err)
	}
	cli.t.Cleanup(func() { _, _ = server.in.Close(), server.process.Wait() })
	server.send(0, "initialize", toolArgs{"protocolVersion": "2024-11-05", "capabilities": toolArgs{}, "clientInfo": toolArgs{"name": "test", "version": "1"}})
	server.receive()
	fmt.Fprintln(server.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return server
}

func (server rawMCPServer) send(id int, method string, params toolArgs) {
	line, _ := json.Marshal(toolArgs{"jsonrpc": "2.0", "id": id, "method": method, "params": params.merge(nil)})
	fmt.Fprintf(server.in, "%s\n", line)
}

func (server rawMCPServer) receive() (response rawResponse) {
	server.t.Helper()
	line, err := server.out.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &response) != nil {
		server.t.Fatalf("stdout has %q, which is not a JSON-RPC message: %v", line, err)
	}
	return response
}

func TestMCPRequestOrderAndMalformedMessages(t *testing.T) {
	t.Parallel()
	// The flag causes a warning, which must not reach stdout.
	server := newCLIRunner(t).withFlags("--policy-allow", "evaluate").startRawMCPServer()
	for _, line := range []string{"not JSON", `{"jsonrpc":"2.0","id":1,`, `{"id":1}`, "[]", "null", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"none"}}`} {
		fmt.Fprintf(server.in, "\r\n%s\r\n", line)
		if response := server.receive(); response.Error == nil {
			t.Errorf("%s got %s", line, response.Result)
		}
	}
	const calls = 60
	server.send(1, "tools/call", toolArgs{"name": "navigate", "arguments": toolArgs{"url": newTestSite(t, pages{"/": "<script>count = 1</script>"}).URL}})
	for id := 2; id <= calls; id++ {
		server.send(id, "tools/call", toolArgs{"name": "evaluate", "arguments": toolArgs{"code": "'call ' + ++count + '.'"}})
	}
	for range calls {
		if response := server.receive(); response.ID > 1 && !strings.Contains(string(response.Result), fmt.Sprintf("call %d.", response.ID)) {
			t.Errorf("call %d ran out of order: %s", response.ID, response.Result)
		}
	}
}

func TestMCPSessions(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": "here"})
	site.HandleFunc("/never", blockUntilDisconnect)
	var once sync.Once
	progressed := make(chan struct{})
	client := newCLIRunner(t).withFlags("--timeout", "10m").startMCPClient(mcpClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { once.Do(func() { close(progressed) }) }})
	main, other := toolArgs{"session": "main"}, toolArgs{"session": "other"}
	client.mustCall("evaluate", toolArgs{"url": site.URL, "code": "document.cookie = 'who=main'"})
	client.mustCall("sessions", other.merge(toolArgs{"do": "open"}))
	client.mustFail("sessions", other.merge(toolArgs{"do": "open"})).assertContains("open already")
	client.mustFail("observe", nil).assertContains("2 sessions", "main, other")
	client.mustFail("sessions", toolArgs{"do": "close"}).assertContains("main, other")

	// A blocked session reports progress, and does not block the other session.
	ctx, cancel := context.WithCancel(t.Context())
	blockedCall := &sdk.CallToolParams{Name: "batch", Arguments: main.merge(toolArgs{"steps": []toolArgs{
		newBatchStep("evaluate", toolArgs{"code": "fetch('/never')"}), newBatchStep("navigate", toolArgs{"url": site.URL + "/after"}),
	}})}
	blockedCall.SetProgressToken("stuck")
	go func() { _, _ = client.CallTool(ctx, blockedCall) }()
	waitUntil(t, "the call is blocked", func() bool { return len(site.requestsTo("/never")) > 0 })
	client.mustCall("evaluate", other.merge(toolArgs{"url": site.URL, "code": "'cookie:' + document.cookie"})).assertNotContains("who=")
	client.mustCall("sessions", nil).assertContains("main: "+site.URL, "other: "+site.URL)
	<-progressed

	cancel()
	client.mustCall("evaluate", main.merge(toolArgs{"code": "document.cookie"})).assertContains("who=main")
	if len(site.requestsTo("/after")) > 0 {
		t.Error("a cancelled batch ran its next step")
	}
	client.mustCall("close", other)
	client.mustCall("evaluate", toolArgs{"code": "document.cookie"}).assertContains("who=main")
	client.mustCall("sessions", toolArgs{"do": "close"}).assertContains("closed main")
	client.mustCall("sessions", nil).assertContains("no session")
}

func TestMCPClientIsolation(t *testing.T) {
	t.Parallel()
	site, server := newTestSite(t, pages{"/": "first client's page"}), newCLIRunner(t).startMCPHTTPServer()
	for _, protocol := range []string{oldProtocol, newProtocol} {
		owner := server.connectClient(t, mcpClientOptions{protocol: protocol})
		ownSession := toolArgs{"session": owner.mustCall("sessions", toolArgs{"do": "open", "session": "mine"}).findSubmatch(`"session":"(.+?)"`)}
		owner.mustCall("navigate", ownSession.merge(toolArgs{"url": site.URL}))
		for _, otherProtocol := range []string{oldProtocol, newProtocol} {
			otherClient := server.connectClient(t, mcpClientOptions{protocol: otherProtocol})
			otherClient.mustCall("sessions", nil).assertNotContains("mine", site.URL)
			otherClient.mustFail("observe", nil).assertNotContains("first client")
			otherClient.mustFail("observe", toolArgs{"session": "mine"}).assertNotContains("first client")
			otherClient.mustFail("sessions", toolArgs{"do": "close", "session": "mine"})
		}
		owner.mustCall("observe", ownSession).assertContains("first client")
		owner.mustCall("close", ownSession)
	}
}

func TestMCPOverHTTPChecksTokenOriginAndHost(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	const token = "a-token-of-the-operator"
	server := cli.withEnv("GLASS_MCP_TOKEN=" + token).startMCPHTTPServer()
	if server.token != "" || !strings.HasPrefix(server.url, "http://127.0.0.1:") {
		t.Errorf("it listens at %s, and printed the token %q", server.url, server.token)
	}
	for _, c := range []struct {
		authorization, origin, host string
		expected                    int
	}{
		{authorization: "Bearer " + token, expected: http.StatusOK},
		{authorization: "bearer " + token, host: "localhost:1", expected: http.StatusOK},
		{expected: http.StatusUnauthorized},
		{authorization: "Bearer ", expected: http.StatusUnauthorized},
		{authorization: "Bearer " + token + "x", expected: http.StatusUnauthorized},
		{authorization: "Bearer " + token, origin: "https://evil.test", expected: http.StatusForbidden},
		{authorization: "Bearer " + token, origin: "null", expected: http.StatusForbidden},
		{authorization: "Bearer " + token, origin: "http://rebound.test", host: "rebound.test", expected: http.StatusForbidden},
	} {
		request, _ := http.NewRequest(http.MethodPost, server.url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		request.Host = c.host
		request.Header = http.Header{"Authorization": {c.authorization}, "Origin": {c.origin}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.expected {
			t.Errorf("%+v got %s", c, response.Status)
		}
	}
	cli.withEnv("GLASS_MCP_TOKEN=short").run("--mcp", "--listen", "0").assertExitCode(2).assertContains("at least 16")
	cli.run("--mcp", "--listen", "http://localhost").assertExitCode(2).assertContains("HOST:PORT")
	cli.run("--listen", "0").assertExitCode(2).assertContains("require --mcp")
}
