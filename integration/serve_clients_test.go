package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// newClientTaskSite serves a page with a cross-site frame, a popup, a request to mock, an upload, a download,
// a POST, and requests to offList.
func newClientTaskSite(t testing.TB, offList *testSite) *testSite {
	site := newTestSite(t, pages{
		"/frame": `<button onclick="this.after('frame clicked')">In the frame</button>`, "/popup": "In the popup", "/order": "Order placed", "/report.txt": "report",
	})
	site.HandleFunc("/{$}", serveHTML(`<title>Task</title><iframe src="`+site.urlWithHost("localhost")+`/frame"></iframe><p id=status></p><p id=mock></p>
		<a id=popup href=/popup target=_blank rel=opener>Popup</a> <a id=download href=/report.txt download>Download</a>
		<input id=file type=file aria-label=File onchange="files[0].text().then(text => document.getElementById('status').append('uploaded ' + text))">
		<form method=post action=/order><button id=order>Order</button></form><img src="`+offList.URL+`/image">
		<script>fetch("/mocked").then(r => r.text()).then(text => mock.append(text)); fetch("`+offList.URL+`/fetch").catch(() => {})</script>`))
	return site
}

// A clientTask drives the task site through the CDP endpoint at address.
type clientTask func(cli *cliRunner, address, siteURL string) error

func newNodeClientCommand(cli *cliRunner, address, script string, args ...string) *exec.Cmd {
	path, _ := filepath.Abs(filepath.Join("testdata/serve", script))
	cmd := exec.CommandContext(cli.t.Context(), "node", append([]string{path}, args...)...)
	cmd.Dir, cmd.Env = cli.dir, append(os.Environ(), "GLASS_CDP_URL="+address, "NODE_PATH="+installCDPClients(cli.t))
	return cmd
}

func newNodeTask(script string) clientTask {
	return func(cli *cliRunner, address, siteURL string) error {
		if output, err := newNodeClientCommand(cli, address, script, siteURL).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
}

func connectChromedp(ctx context.Context, address string) (context.Context, func()) {
	allocatorCtx, cancelAllocator := remote.NewAllocator(ctx, address)
	tabCtx, cancelTab := chromedp.NewContext(allocatorCtx)
	return tabCtx, func() { cancelTab(); cancelAllocator() }
}

func runChromedpTask(cli *cliRunner, address, siteURL string) (err error) {
	ctx, disconnect := connectChromedp(cli.t.Context(), address)
	defer disconnect()
	check := func(stepErr error) { err = cmp.Or(err, stepErr) }
	waitForText := func(ctx context.Context, text string) {
		check(chromedp.Do(ctx, chromedp.WaitVisible(`//*[text()[contains(., "`+text+`")]]`)))
	}
	_, stepErr := chromedp.Call(ctx, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*/mocked"}}})
	check(stepErr)
	pausedRequests := chromedp.Events(ctx, fetch.RequestPaused)
	go func() {
		for paused, err := range pausedRequests {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{RequestID: paused.RequestID, ResponseCode: http.StatusOK, Body: []byte("from the route")})
		}
	}()
	_, stepErr = chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: cli.dir})
	check(stepErr)
	check(chromedp.Do(ctx, chromedp.Navigate(siteURL)))
	waitForText(ctx, "from the route")

	targets, stepErr := chromedp.Targets(ctx)
	check(stepErr)
	frameIndex := slices.IndexFunc(targets, func(info *target.Info) bool { return info.Type == "iframe" })
	if err != nil || frameIndex < 0 {
		return cmp.Or(err, errors.New("the frame has no target"))
	}
	frameCtx, detachFrame := chromedp.NewContext(ctx, chromedp.WithTargetID(targets[frameIndex].TargetID), chromedp.WithDetachOnCancel())
	defer detachFrame()
	waitForText(frameCtx, "In the frame")

	check(chromedp.Do(ctx, chromedp.SetUploadFiles("#file", []string{filepath.Join(cli.dir, "note.txt")}), chromedp.Click("#download")))
	waitForText(ctx, "uploaded hello")
	picture, stepErr := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	check(cmp.Or(stepErr, os.WriteFile(filepath.Join(cli.dir, "page.png"), picture, 0o600)))

	popups := chromedp.WaitNewTarget(ctx, func(info *target.Info) bool { return info.Type == "page" })
	if check(chromedp.Do(ctx, chromedp.Click("#popup"))); err != nil {
		return err
	}
	popupCtx, closePopup := chromedp.NewContext(ctx, chromedp.WithTargetID(<-popups))
	waitForText(popupCtx, "In the popup")
	closePopup()
	check(chromedp.Do(ctx, chromedp.Click("#order")))
	waitForText(ctx, "Order placed")
	return err
}

func startPlaywrightMCP(cli *cliRunner, address string) *mcpClient {
	cmd := exec.Command("node", filepath.Join(installCDPClients(cli.t), "@playwright/mcp/cli.js"), "--caps", "network", "--output-dir", cli.dir, "--cdp-endpoint", address)
	cmd.Dir = cli.dir
	return connectMCPClient(cli.t, &sdk.CommandTransport{Command: cmd}, mcpClientOptions{})
}

func runPlaywrightMCPTask(cli *cliRunner, address, siteURL string) error {
	client := startPlaywrightMCP(cli, address)
	for _, step := range []struct {
		tool string
		args toolArgs
	}{
		{"route", toolArgs{"pattern": "**/mocked", "body": "from the route"}},
		{"navigate", toolArgs{"url": siteURL}},
		{"wait_for", toolArgs{"text": "from the route"}},
		{"click", toolArgs{"target": "iframe >> internal:control=enter-frame >> button"}},
		{"click", toolArgs{"target": "#popup"}},
		{"tabs", toolArgs{"action": "close", "index": 1}},
		{"click", toolArgs{"target": "#file"}},
		{"file_upload", toolArgs{"paths": []string{filepath.Join(cli.dir, "note.txt")}}},
		{"wait_for", toolArgs{"text": "uploaded hello"}},
		{"click", toolArgs{"target": "#download"}},
		{"take_screenshot", toolArgs{"filename": "page.png", "scale": "css"}},
		{"click", toolArgs{"target": "#order"}},
		{"wait_for", toolArgs{"text": "Order placed"}},
	} {
		if result, err := client.CallTool(cli.t.Context(), &sdk.CallToolParams{Name: "browser_" + step.tool, Arguments: step.args}); err != nil || result.IsError {
			encoded, _ := json.Marshal(result)
			return errors.Join(err, fmt.Errorf("%s %v: %s", step.tool, step.args, encoded))
		}
	}
	return nil
}

func TestServeCompletesATaskForEachClient(t *testing.T) {
	t.Parallel()
	installCDPClients(t)
	for name, runTask := range map[string]clientTask{
		"playwright": newNodeTask("playwright.cjs"), "puppeteer": newNodeTask("puppeteer.cjs"), "chromedp": runChromedpTask, "playwright-mcp": runPlaywrightMCPTask,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			offList := newTestSite(t, nil)
			site, cli := newClientTaskSite(t, offList), newCLIRunner(t)
			cli.writeFile("note.txt", "hello")
			_, port, _ := net.SplitHostPort(strings.TrimPrefix(site.URL, "http://"))
			flags := []string{"--policy", "hardened", "--policy-allow-private", "127.0.0.0/8", "--policy-allow-private", "::1", "--policy-allow-host", "127.0.0.1:" + port, "--policy-allow-host", "localhost:" + port}
			for _, name := range []string{"evaluate", "upload", "download", "mock_network", "screenshot", "submit"} {
				flags = append(flags, "--policy-allow", name)
			}
			for _, name := range []string{"evaluate", "upload", "download", "mock_network"} {
				flags = append(flags, "--policy-confirm", name)
			}
			address, finished := cli.startServe(flags...), make(chan error, 1)
			go func() { finished <- runTask(cli, address, site.URL) }()

			var approvalID string
			waitUntil(t, "the POST awaits an approval", func() bool {
				if len(finished) > 0 {
					t.Fatalf("the client finished without an approval: %v", <-finished)
				}
				if approvals := cli.mustRun("approvals", "--json").stdout; strings.Contains(approvals, "/order") {
					approvalID = findJSONString(approvals, "id")
				}
				return approvalID != ""
			})
			if count := len(site.requestsTo("/order")); count > 0 {
				t.Errorf("%d POSTs were sent before the approval", count)
			}
			cli.mustRun("approve", approvalID)
			if err := <-finished; err != nil {
				t.Fatal(err)
			}
			if orderCount, offListCount := len(site.requestsTo("/order")), len(offList.requestsTo("/image"))+len(offList.requestsTo("/fetch")); orderCount != 1 || offListCount != 0 {
				t.Errorf("there were %d orders and %d off-list requests, expected 1 and 0", orderCount, offListCount)
			}
			waitUntil(t, "the download is saved", func() bool {
				content, _ := os.ReadFile(filepath.Join(cli.dir, "report.txt"))
				return string(content) == "report"
			})
			if picture := cli.readFile("page.png"); !strings.HasPrefix(picture, "\x89PNG") {
				t.Errorf("the screenshot starts with %.4q, expected a PNG", picture)
			}
		})
	}
}

func TestServeRunsTheDocumentedExample(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Served title</title>"}), newCLIRunner(t)
	example, err := os.ReadFile("../examples/playwright.mjs")
	if err = cmp.Or(err, os.Symlink(installCDPClients(t), filepath.Join(cli.dir, "node_modules"))); err != nil {
		t.Fatal(err)
	}
	cli.withClientPolicy().mustRun("serve", "--", "node", cli.writeFile("playwright.mjs", string(example)), site.URL).assertStdout("Served title")
}
