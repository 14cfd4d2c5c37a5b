package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMCPWithTheTypeScriptSDK(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			cli := newCLIRunner(t).withPreset("untrusted-mcp")
			connection := toolArgs{}
			if transport == "http" {
				server := cli.startMCPHTTPServer()
				connection["url"], connection["token"] = server.url, server.token
			} else {
				env := map[string]string{}
				for _, variable := range cli.env {
					name, value, _ := strings.Cut(variable, "=")
					env[name] = value
				}
				connection["command"] = toolArgs{"command": binaryPath, "args": append(cli.flags, "--mcp"), "env": env, "cwd": cli.dir}
			}
			checkTypeScriptClient(t, connection)
		})
	}
}

func checkTypeScriptClient(t *testing.T, connection toolArgs) {
	var runs []toolArgs
	var shops []*testSite
	for _, protocol := range []string{oldProtocol, newProtocol} {
		for _, elicits := range []bool{true, false} {
			shop := newShopSite(t)
			shops = append(shops, shop)
			runs = append(runs, connection.merge(toolArgs{"protocol": protocol, "elicits": elicits, "calls": []toolArgs{
				newBatchStep("navigate", toolArgs{"url": shop.URL}),
				newBatchStep("fill", toolArgs{"target": "label=Note", "text": "gift"}),
				newBatchStep("evaluate", toolArgs{"code": "6*7"}),
				newBatchStep("screenshot", nil),
				newBatchStep("click", toolArgs{"target": "Buy"}),
				newBatchStep("close", nil),
			}}))
		}
	}
	type clientReport struct {
		Protocol       string
		Tools, Prompts []string
		Results        []struct {
			Failed bool
			Text   string
		}
	}
	for i, actual := range runNode[[]clientReport](t, "client.cjs", runs) {
		t.Run(fmt.Sprint(runs[i]["protocol"], " elicits=", runs[i]["elicits"]), func(t *testing.T) {
			if actual.Protocol != runs[i]["protocol"] || !slices.Contains(actual.Tools, "click") || slices.Contains(actual.Tools, "cdp") {
				t.Errorf("protocol %s, tools %v", actual.Protocol, actual.Tools)
			}
			const refused = "glass approve"
			expected, promptCount, orders := []string{`button "Buy"`, "", refused, refused, refused, "closed"}, 0, 0
			if runs[i]["elicits"] == true {
				expected, promptCount, orders = []string{`button "Buy"`, "", "\n42\n", "image/", "Ordered", "closed"}, 3, 1
			}
			for n, result := range actual.Results {
				if result.Failed != (expected[n] == refused) || !strings.Contains(result.Text, expected[n]) {
					t.Errorf("call %d: expected %q, got %+v", n+1, expected[n], result)
				}
			}
			if len(actual.Results) != len(expected) || len(actual.Prompts) != promptCount || len(shops[i].requestsTo("/order")) != orders {
				t.Errorf("%d results, prompts %q, %d orders", len(actual.Results), actual.Prompts, len(shops[i].requestsTo("/order")))
			}
		})
	}
}
