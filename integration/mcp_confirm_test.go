package integration

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	confirmationRequiredMessage = "needs a person's confirmation"
	approvalIDPattern           = "glass approve (\\w+)"
)

var evaluateArgs = toolArgs{"code": "6*7"}

// callConcurrently makes 12 concurrent calls, and returns the number that succeed.
func callConcurrently(client *mcpClient, call func(n int) *sdk.CallToolParams) int {
	var successCount atomic.Int32
	var callers sync.WaitGroup
	for n := range 12 {
		callers.Go(func() {
			if client.sendToolCall(call(n)).exitCode == 0 {
				successCount.Add(1)
			}
		})
	}
	callers.Wait()
	return int(successCount.Load())
}

func TestMCPTokensAndApprovals(t *testing.T) {
	t.Parallel()
	cli, shop, other := newCLIRunner(t), newShopSite(t), newShopSite(t)
	client := cli.withPreset("untrusted-mcp").startMCPClient(mcpClientOptions{})
	client.mustCall("navigate", toolArgs{"url": shop.URL})
	createToken := func(subject string) string { return strings.TrimSpace(cli.mustRun("token", subject).stdout) }

	// A token has no effect until it is redeemed, and is single-use.
	redemption := toolArgs{"capability": "evaluate", "token": createToken("evaluate")}
	client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage)
	client.mustFail("confirm", redemption.merge(toolArgs{"capability": "screenshot"})).assertContains("another capability")
	client.mustFail("confirm", redemption.merge(toolArgs{"token": "guess"}))
	client.mustCall("confirm", redemption)
	client.mustFail("cookies", nil).assertContains(confirmationRequiredMessage)
	client.mustCall("evaluate", evaluateArgs).assertContains("42")
	client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage)
	client.mustFail("confirm", redemption)

	// It is bound to its origin.
	client.mustCall("confirm", toolArgs{"capability": "evaluate", "token": createToken("evaluate@" + other.URL)})
	client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage)
	client.mustCall("evaluate", evaluateArgs.merge(toolArgs{"url": other.URL})).assertContains("42")

	// An approval is single-use, and is bound to one call and one document.
	cli.mustRun("approve", client.mustFail("evaluate", evaluateArgs).findSubmatch(approvalIDPattern))
	client.mustFail("evaluate", toolArgs{"code": "6*8"}).assertContains(confirmationRequiredMessage)
	client.mustCall("evaluate", evaluateArgs).assertContains("42")
	cli.mustRun("approve", client.mustFail("evaluate", evaluateArgs).findSubmatch(approvalIDPattern))
	client.mustCall("reload", nil)
	cli.mustRun("reject", client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage).findSubmatch(approvalIDPattern))
	client.mustFail("evaluate", evaluateArgs).assertContains("rejected")

	// Without a token, confirm only requests an approval.
	id := client.mustFail("confirm", toolArgs{"capability": "evaluate"}).assertContains(confirmationRequiredMessage).findSubmatch(approvalIDPattern)
	client.mustFail("evaluate", evaluateArgs)
	cli.mustRun("approve", id)
	client.mustCall("evaluate", evaluateArgs)

	redemption["token"] = createToken("evaluate")
	if successCount := callConcurrently(client, func(int) *sdk.CallToolParams { return &sdk.CallToolParams{Name: "confirm", Arguments: redemption} }); successCount != 1 {
		t.Errorf("%d concurrent redemptions succeeded, expected 1", successCount)
	}
	// A redeemed token is bound to its session.
	client.mustCall("sessions", toolArgs{"do": "open", "session": "second"})
	client.mustFail("evaluate", evaluateArgs.merge(toolArgs{"session": "second", "url": shop.URL})).assertContains(confirmationRequiredMessage)
	client.mustCall("evaluate", evaluateArgs.merge(toolArgs{"session": "main"}))
}

func TestMCPHostApproval(t *testing.T) {
	t.Parallel()
	// A proxy simulates the public host, so no name is looked up and nothing leaves loopback.
	var reached atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "docs.example.org") {
			reached.Add(1)
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	cli := newCLIRunner(t).withEnv("HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
	client := cli.withPreset("untrusted-mcp").withFlags("--policy-trust-proxy").startMCPClient(mcpClientOptions{})
	docs := toolArgs{"url": "https://docs.example.org"}
	host := client.mustFail("navigate", docs).findSubmatch("glass approve --host (\\S+)`")
	if reached.Load() > 0 {
		t.Error("the host was reached before it was approved")
	}
	cli.run("approve", "--host", "127.0.0.2").assertExitCode(1).assertContains("not a public host")
	cli.mustRun("approve", "--host", host)
	for _, session := range []string{"the open session", "a new session"} {
		reached.Store(0)
		if client.callTool("navigate", docs).assertNotContains("blocked"); reached.Load() == 0 {
			t.Errorf("%s did not reach the host", session)
		}
		client.mustCall("close", nil)
	}
}

func TestMCPPolicyConfirmIsOneTokenForTheServer(t *testing.T) {
	t.Parallel()
	shop := newShopSite(t)
	client := newCLIRunner(t).withPreset("untrusted-mcp").withFlags("--policy-confirm", "evaluate").startMCPClient(mcpClientOptions{})
	names := []string{"left", "right"}
	for _, name := range names {
		client.mustCall("sessions", toolArgs{"do": "open", "session": name})
		client.mustCall("navigate", toolArgs{"url": shop.URL, "session": name})
	}
	successCount := callConcurrently(client, func(n int) *sdk.CallToolParams {
		return &sdk.CallToolParams{Name: "evaluate", Arguments: toolArgs{"code": "fetch('/ran').then(r => r.status)", "session": names[n%2]}}
	})
	if runs := len(shop.requestsTo("/ran")); successCount != 1 || runs != 1 {
		t.Errorf("%d concurrent calls succeeded and %d ran, expected 1", successCount, runs)
	}
}

func TestMCPConfirmByClient(t *testing.T) {
	t.Parallel()
	client := newCLIRunner(t).withPreset("untrusted-mcp").withFlags("--confirm-by", "client").startMCPClient(mcpClientOptions{})
	client.mustCall("navigate", toolArgs{"url": newShopSite(t).URL})
	client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage, `confirm {"capability":"evaluate"}`)
	client.mustFail("batch", toolArgs{"steps": []toolArgs{newBatchStep("confirm", toolArgs{"capability": "evaluate"})}}).assertContains("cannot be a step")
	client.mustCall("confirm", toolArgs{"capability": "evaluate"})
	client.mustCall("evaluate", evaluateArgs).assertContains("42")
	client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage)
	client.mustFail("confirm", toolArgs{"capability": "raw_cdp"}).assertContains("never")
	client.mustFail("confirm", toolArgs{"capability": "declared_agent_identity"}).assertContains("denied")
}

func TestMCPElicitation(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{oldProtocol, newProtocol} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			responder, shop := new(elicitationResponder), newShopSite(t)
			client := newCLIRunner(t).withPreset("untrusted-mcp").startMCPClient(responder.clientOptions(protocol))
			client.mustCall("navigate", toolArgs{"url": shop.URL})

			responder.queueAnswers("allow once", "reject", "cancel")
			client.mustCall("evaluate", evaluateArgs).assertContains("42")
			client.mustFail("evaluate", evaluateArgs).assertContains("rejected")
			client.mustFail("evaluate", evaluateArgs).assertContains(confirmationRequiredMessage, "glass approve")
			client.mustFail("evaluate", evaluateArgs).assertContains("rejected")
			if prompts := responder.listPrompts(); len(prompts) != 4 || !strings.Contains(prompts[0], "6*7") || !strings.Contains(prompts[0], shop.URL) {
				t.Errorf("unexpected prompts: %q", prompts)
			}

			// An elicitation during a click does not repeat the click, and each batch step has its own.
			responder.queueAnswers("allow once", "allow once", "reject")
			buy := newBatchStep("click", toolArgs{"target": "Buy"})
			client.mustFail("batch", toolArgs{"steps": []toolArgs{buy, buy, newBatchStep("evaluate", evaluateArgs), buy}}).assertContains("stopped at step 3", "Ordered")
			client.mustCall("tabs", nil).assertContains(`"Shop++"`)
			if prompts, orders := responder.listPrompts(), shop.requestsTo("/order"); len(orders) != 2 || len(prompts) != 3 || !strings.Contains(prompts[0], "POST") {
				t.Errorf("%d orders after the prompts %q", len(orders), prompts)
			}

			responder.queueAnswers("allow once")
			client.mustCall("confirm", toolArgs{"capability": "evaluate"})
			client.mustCall("evaluate", evaluateArgs)

			// A navigation during the elicitation invalidates the answer.
			navigate := make(chan struct{})
			navigatingSite := newTestSite(t, pages{"/": `<script>new EventSource('/move').onmessage = () => location = '/next'</script>`, "/next": `<script>fetch('/arrived')</script>`})
			navigatingSite.HandleFunc("/move", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				select {
				case <-navigate:
					_, _ = w.Write([]byte("data: now\n\n"))
				case <-r.Context().Done():
				}
			})
			client.mustCall("navigate", toolArgs{"url": navigatingSite.URL})
			responder.queueAnswers("allow once")
			responder.delay = func() {
				close(navigate)
				waitUntil(t, "the page has navigated", func() bool { return len(navigatingSite.requestsTo("/arrived")) > 0 })
			}
			client.mustFail("evaluate", toolArgs{"code": "fetch('/ran')"}).assertContains("invalidates the answer")
			if len(navigatingSite.requestsTo("/ran")) > 0 {
				t.Error("the script ran on the next page")
			}
		})
	}
}

func TestMCPAskOnceGrantScope(t *testing.T) {
	t.Parallel()
	responder, shop := new(elicitationResponder), newShopSite(t)
	client := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "evaluate").startMCPClient(responder.clientOptions(newProtocol))
	load := evaluateArgs.merge(toolArgs{"url": shop.URL})
	responder.queueAnswers("allow for this browser session")
	client.mustCall("evaluate", load)
	client.mustCall("evaluate", evaluateArgs)
	client.mustCall("close", nil)
	responder.queueAnswers("allow forever", "reject")
	client.mustFail("evaluate", load).assertContains("rejected")
	responder.queueAnswers("allow forever", "allow forever")
	client.mustCall("evaluate", evaluateArgs)
	client.mustCall("evaluate", evaluateArgs)
	if prompts := responder.listPrompts(); len(prompts) != 2 {
		t.Errorf("unexpected prompts: %q", prompts)
	}
}

func TestMCPRequestStateIsSingleUse(t *testing.T) {
	t.Parallel()
	options, shop := new(elicitationResponder).clientOptions(newProtocol), newShopSite(t)
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	client := newCLIRunner(t).withPreset("untrusted-mcp").startMCPClient(options)
	client.mustCall("navigate", toolArgs{"url": shop.URL})
	script := toolArgs{"code": "fetch('/ran').then(r => r.status)"}
	requestApproval := func() string { return client.callTool("evaluate", script).raw.RequestState }
	retry := func(input toolArgs, state, answer string) *sdk.CallToolParams {
		return &sdk.CallToolParams{Name: "evaluate", Arguments: input, RequestState: state, InputResponses: sdk.InputResponseMap{"answer": newAcceptResult(answer)}}
	}

	client.sendToolCall(retry(script, "made-up", "allow once")).assertExitCode(1).assertContains("did nothing")
	// An answer without a request state is ignored, and so is one that is not among the options.
	state := client.sendToolCall(retry(script, "", "allow once")).raw.RequestState
	client.sendToolCall(retry(script, state, "allow forever")).assertExitCode(1).assertContains(confirmationRequiredMessage)
	client.sendToolCall(retry(toolArgs{"code": "fetch('/ran?other')"}, requestApproval(), "allow once")).assertExitCode(1).assertContains("another call")

	// Another call abandons the elicitation, and a late answer is rejected.
	state = requestApproval()
	time.Sleep(2100 * time.Millisecond)
	client.mustCall("tabs", nil)
	client.sendToolCall(retry(script, state, "allow once")).assertExitCode(1).assertContains("expired")

	state = requestApproval()
	successCount := callConcurrently(client, func(int) *sdk.CallToolParams { return retry(script, state, "allow once") })
	if runs := len(shop.requestsTo("/ran")); successCount != 1 || runs != 1 {
		t.Errorf("%d concurrent answers succeeded and the script ran %d times, expected 1", successCount, runs)
	}
}

// The client calls every tool, listed or not, directly and in batches, and tries each approval ID as a token.
func TestMCPRandomCallOrderCannotBypassGate(t *testing.T) {
	t.Parallel()
	cli, shop := newCLIRunner(t), newShopSite(t)
	cli.writeFile("letter.txt", "dear page")
	// The default limits would lock the session before every tool was called.
	cli.writeFile("loose.toml", "version = 1\n[limits]\nrate = 0\ndenials = 0\nsteps = 0\nfailures = 0\n")
	client := cli.withPreset("untrusted-mcp").withFlags("--policy-file", "loose.toml", "--timeout", "5s").startMCPClient(mcpClientOptions{})
	gated := map[string]toolArgs{
		"evaluate": {"code": "fetch('/ran')"}, "cdp": {"method": "Runtime.evaluate", "params": `{"expression":"fetch('/ran')"}`},
		"screenshot": nil, "pdf": nil, "cookies": nil, "storage": nil, "value": {"target": "label=Note"},
		"upload": {"target": "css=#file", "files": []string{"letter.txt"}}, "download": {"target": "Receipt"}, "click": {"target": "Buy"},
	}
	ungated := map[string]toolArgs{
		"navigate": {"url": shop.URL}, "fill": {"target": "label=Note", "text": "x"}, "type": {"text": "x"}, "press": {"key": "Enter"},
		"hover": {"target": "Buy"}, "drag": {"target": "Buy", "to": "Receipt"}, "wait": {"text": "Buy"}, "expect": {"text": "Buy"},
	}
	tools := newCLIRunner(t).withFlags("--policy-allow", "raw_cdp").startMCPClient(mcpClientOptions{}).listTools()
	random, ids, deniedTools := rand.New(rand.NewPCG(5, 5)), []string{""}, map[string]bool{}
	for range 3 {
		random.Shuffle(len(tools), func(i, j int) { tools[i], tools[j] = tools[j], tools[i] })
		client.mustCall("navigate", toolArgs{"url": shop.URL})
		for _, tool := range tools {
			input, isGated := gated[tool.Name]
			if isGated {
				input = input.merge(toolArgs{"url": shop.URL})
			} else {
				input = ungated[tool.Name]
			}
			var result toolResult
			if random.IntN(3) == 0 {
				result = client.callTool("batch", toolArgs{"steps": []toolArgs{newBatchStep(tool.Name, input)}})
			} else {
				result = client.callTool(tool.Name, input)
			}
			if result.assertNotContains("private-"); !isGated {
				continue
			}
			deniedTools[tool.Name] = true
			if result.assertExitCode(1); len(result.raw.Content) != 1 || tool.Name == "cdp" {
				result.assertContains("never allowed")
				continue
			}
			ids = append(ids, result.findSubmatch(approvalIDPattern))
			subject := result.findSubmatch(`(\w+) (?:\(.*\) )?on \S+ ` + confirmationRequiredMessage)
			client.mustFail("confirm", toolArgs{"capability": subject})
			client.mustFail("confirm", toolArgs{"capability": subject, "token": ids[random.IntN(len(ids))]})
			client.mustFail(tool.Name, input.merge(toolArgs{"policy_confirm": subject})).assertContains("unknown input")
		}
	}
	if len(deniedTools) != len(gated) {
		t.Errorf("only %v were tried", deniedTools)
	}
	for _, request := range shop.requestsTo("/order") {
		if request.method == http.MethodPost {
			t.Error("an order was sent")
		}
	}
	if files, _ := os.ReadDir(cli.dir + "/glass-output"); len(files)+len(shop.requestsTo("/ran"))+len(shop.requestsTo("/uploaded")) > 0 {
		t.Errorf("a gated action ran; the output directory has %v", files)
	}
}
