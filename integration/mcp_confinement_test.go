package integration

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestMCPReadOnlyToolsLoadNoURL(t *testing.T) {
	t.Parallel()
	client := newCLIRunner(t).withEnv("GLASS_CHROME_PATH=/no/chrome/is/needed").startMCPClient(mcpClientOptions{})
	var readOnlyTools []string
	for _, tool := range client.listTools() {
		if !tool.Annotations.ReadOnlyHint {
			continue
		}
		readOnlyTools = append(readOnlyTools, tool.Name)
		for _, url := range []string{"javascript:fetch('/write')", "data:text/html,<script>1</script>", "http://127.0.0.1:1/logout"} {
			client.mustFail(tool.Name, toolArgs{"url": url}).assertContains(`unknown input "url"`)
		}
	}
	if !slices.Equal(readOnlyTools, []string{"more"}) {
		t.Errorf("tools with readOnlyHint: %v, expected only more", readOnlyTools)
	}
}

func TestMCPRawCDPRequiresExplicitFlag(t *testing.T) {
	t.Parallel()
	client := newCLIRunner(t).withEnv("GLASS_CHROME_PATH=/no/chrome/is/needed").startMCPClient(mcpClientOptions{})
	if slices.Contains(getToolNames(client.listTools()), "cdp") {
		t.Error("cdp is listed without --policy-allow raw_cdp")
	}
	input := toolArgs{"method": "Page.getLayoutMetrics", "url": "about:blank"}
	client.mustFail("cdp", input).assertContains("--policy-allow raw_cdp")
	client.mustFail("batch", toolArgs{"steps": []toolArgs{newBatchStep("cdp", input)}}).assertContains("--policy-allow raw_cdp")
}

func TestMCPRawCDPPathsAreConfined(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newTestSite(t, pages{"/": "<input type=file>"})
	cli.writeFile("inside.txt", "inside-content")
	outsideDirectory := t.TempDir()
	outsideFile := filepath.Join(outsideDirectory, "outside.txt")
	if err := os.WriteFile(outsideFile, []byte("outside-content"), 0o644); err != nil {
		t.Fatal(err)
	}
	client := cli.withFlags("--policy-allow", "raw_cdp").startMCPClient(mcpClientOptions{})
	sendCommand := func(method string, params toolArgs) toolResult {
		encoded, _ := json.Marshal(params)
		return client.callTool("cdp", toolArgs{"method": method, "params": string(encoded)})
	}
	client.mustCall("navigate", toolArgs{"url": site.URL})
	objectID := sendCommand("Runtime.evaluate", toolArgs{"expression": "document.querySelector('input')"}).findSubmatch(`"objectId":\s*"([^"]+)"`)

	// The JSON-encoded form of batch input, which the schema declares.
	readUpload := toolArgs{"steps": []toolArgs{{"tool": "evaluate", "input": `{"code":"document.querySelector('input').files[0].text()"}`}}}
	sendCommand("DOM.setFileInputFiles", toolArgs{"objectId": objectID, "files": []string{"inside.txt"}}).assertExitCode(0)
	client.mustCall("batch", readUpload).assertContains("inside-content")

	dragParams := func(data toolArgs) toolArgs {
		return toolArgs{"type": "drop", "x": 1, "y": 1, "data": data.merge(toolArgs{"dragOperationsMask": 1})}
	}
	for _, command := range []struct {
		method string
		params toolArgs
	}{
		{"DOM.setFileInputFiles", toolArgs{"objectId": objectID, "files": []string{outsideFile}}},
		{"Input.dispatchDragEvent", dragParams(toolArgs{"items": []string{}, "files": []string{outsideFile}})},
		{"Input.dispatchDragEvent", dragParams(toolArgs{"items": []toolArgs{{"mimeType": "text/uri-list", "data": "# comment\r\nfile://" + outsideFile}}})},
		{"Page.navigate", toolArgs{"url": " FI\tLE://" + outsideFile}},
		{"Target.createTarget", toolArgs{"url": "view-source:file://" + outsideFile}},
		{"Network.loadNetworkResource", toolArgs{"url": "file://" + outsideFile}},
		{"Browser.setDownloadBehavior", toolArgs{"behavior": "allow", "downloadPath": outsideDirectory}},
		{"Page.setDownloadBehavior", toolArgs{"behavior": "default"}},
		{"Extensions.loadUnpacked", toolArgs{"path": outsideDirectory}},
		{"Target.sendMessageToTarget", toolArgs{"message": "{}"}},
		{"Target.exposeDevToolsProtocol", toolArgs{"targetId": "1"}},
	} {
		sendCommand(command.method, command.params).assertExitCode(1).assertContains("workspace")
	}
	client.mustCall("batch", readUpload).assertContains("inside-content")
}

func TestPathFlagsAreConfinedUnderStrictPreset(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t).withPreset("hardened"), newTestSite(t, pages{"/": "<p>row</p>"})
	script := cli.writeFile("visit.glass", "navigate "+site.URL+"\n")
	outsideDirectory := t.TempDir()
	linkTarget := filepath.Join(outsideDirectory, "child")
	if err := os.Mkdir(linkTarget, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(linkTarget, filepath.Join(filepath.Dir(script), "link")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{filepath.Join(outsideDirectory, "report.xml"), "link/report.xml"} {
		cli.run("run", "visit.glass", "--junit", path).assertContains("outside the workspace")
	}
	// The kernel resolves link/.. to outsideDirectory, and filepath.Clean to the workspace.
	cli.mustRun("scrape", site.URL, "--no-render", "--field", "text=p", "--output", "link/../rows.jsonl")
	cli.mustRun("crawl", site.URL, "--no-render", "--field", "text=p", "--state", "link/../crawl.db")
	if cli.readFile("rows.jsonl") == "" {
		t.Error("rows.jsonl in the workspace is empty")
	}
	for _, pattern := range []string{"*.*", "child/*"} {
		if escaped, _ := filepath.Glob(filepath.Join(outsideDirectory, pattern)); escaped != nil {
			t.Errorf("files were written outside the workspace: %v", escaped)
		}
	}
}
