package integration

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/glass/internal/base/cdptest"
)

// withClientPolicy is the hardened preset, with the one approval that a connection needs.
func (cli *cliRunner) withClientPolicy() *cliRunner {
	return cli.withPreset("hardened").withFlags("--policy-allow", "evaluate", "--policy-confirm", "evaluate")
}

func TestServeRefusesUnsafeSettings(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newTestSite(t, nil)
	cli.withPreset("hardened").run("serve").assertExitCode(3).assertContains("serve needs evaluate", "--policy-allow evaluate")
	cli.withSecret(site).run("serve").assertExitCode(2).assertContains("--secret")
	cli.withClientPolicy().run("serve", "--header", "Authorization: Bearer abc", "--policy-allow-host", "localhost").assertExitCode(3).assertContains("cross_origin_data")
	cli.run("serve", "--", "sh", "-c", `echo "$GLASS_CDP_URL"; exit 7`).assertExitCode(7).assertContains("ws://127.0.0.1:")
	cli.run("serve", "--", "no-such-program").assertExitCode(2).assertContains("no-such-program")
}

func TestServeAcceptsOnlyItsOwnURL(t *testing.T) {
	t.Parallel()
	address := newCLIRunner(t).startServe()
	for name, options := range map[string]struct {
		address string
		websocket.DialOptions
	}{
		"path":   {address + "x", websocket.DialOptions{}},
		"host":   {address, websocket.DialOptions{Host: "rebound.example"}},
		"origin": {address, websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://127.0.0.1:1"}}}},
	} {
		if _, response, err := websocket.Dial(t.Context(), options.address, &options.DialOptions); err == nil || response.StatusCode/100 != 4 { //nolint:bodyclose // Dial closes the body.
			t.Errorf("another %s gave %v, expected a 4xx status", name, err)
		}
	}
	client := dialCDP(t, address)
	connect := `{"awaitPromise":true,"expression":"new Promise(resolve => { const s = new WebSocket('` + address + `'); s.onopen = s.onerror = e => resolve(e.type) })"}`
	if outcome := client.mustCall(client.openTab(), "Runtime.evaluate", connect, "value"); outcome != "error" {
		t.Errorf("a page's connection to the server gave %q, expected an error", outcome)
	}
}

// Under dev, raw_cdp is allowed, so only the relay's own rules stand in the way.
func TestClientCannotSwitchAProtectionOff(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "Home", "/read": "Read"}), newCLIRunner(t)
	client := dialCDP(t, cli.startServe("--policy-deny-host", "localhost"))
	tab := client.openTab()
	client.assertRefused("", "Target.createBrowserContext", `{"proxyServer":"direct://"}`, "own proxy")
	client.assertRefused("", "Fetch.enable", `{}`, "use Fetch on a page")
	client.assertRefused("", "Target.sendMessageToTarget", `{"message":"{}"}`, "bypass")
	client.assertRefused("", "Target.attachToTarget", `{"targetId":"x"}`, "flatten")
	client.assertRefused("", "Target.createTarget", `{"url":"chrome://settings"}`, "chrome:")
	client.assertRefused(tab, "Page.navigate", `{"url":"`+site.urlWithHost("localhost")+`"}`, "localhost")
	if reply := client.call("another-session", "Fetch.disable", "{}"); !strings.Contains(reply, "not found") {
		t.Errorf("a foreign session gave %s", reply)
	}
}

func TestClientCannotRewriteARequestPastThePolicy(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "Home"}), newCLIRunner(t)
	outside := filepath.Join(t.TempDir(), "outside.txt")
	flags := []string{"--policy-allow", "mock_network", "--policy-confirm", "mock_network", "--policy-confirm", "mock_network", "--policy-allow", "upload"}
	client := dialCDP(t, cli.withClientPolicy().startServe(flags...))
	tab := client.openTab()
	client.mustCall(tab, "Network.enable", `{}`, "")
	site.HandleFunc("/cookie", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "id=session-cookie; HttpOnly")
	})
	client.mustCall(tab, "Page.navigate", `{"url":"`+site.URL+`/cookie"}`, "")
	client.mustCall(tab, "Page.navigate", `{"url":"`+site.URL+`"}`, "")
	client.assertRefused(tab, "Page.navigate", `{"url":"file:///etc/hostname"}`, "file:")
	client.assertRefused(tab, "DOM.setFileInputFiles", `{"nodeId":1,"files":["`+outside+`"]}`, "workspace")
	client.assertRefused(tab, "Page.captureScreenshot", `{}`, "screenshot")
	client.assertRefused(tab, "Debugger.enable", `{}`, "raw_cdp")

	client.mustCall(tab, "Fetch.enable", `{"patterns":[{"urlPattern":"*/post"},{"urlPattern":"*/away"}]}`, "")
	for path, change := range map[string]string{"/post": `"method":"POST"`, "/away": `"url":"` + site.urlWithHost("localhost") + `/away"`} {
		client.mustCall(tab, "Runtime.evaluate", `{"expression":"fetch('`+path+`').then(() => 'sent', () => 'failed').then(outcome => fetch('/outcome`+path+`/' + outcome))"}`, "")
		paused := client.waitForEvent(`"method":"Fetch.requestPaused"`, site.URL+path)
		client.mustCall(tab, "Fetch.continueRequest", `{"requestId":"`+findJSONString(paused, "requestId")+`",`+change+`}`, "")
		if all := strings.Join(client.events, ""); strings.Contains(all, "session-cookie") {
			t.Errorf("an event shows a cookie without read_storage: %s", all)
		}
		client.waitForEvent("/outcome" + path + "/failed")
		if count := len(site.requestsTo(path)); count > 0 {
			t.Errorf("%s was sent %d times", path, count)
		}
	}
	client.mustCall(tab, "Fetch.disable", `{}`, "")
	if outcome := client.mustCall(tab, "Runtime.evaluate", `{"awaitPromise":true,"expression":"fetch('/later', {method: 'POST'}).then(() => 'sent', () => 'failed')"}`, "value"); outcome != "failed" {
		t.Errorf("after Fetch.disable, a POST was %s", outcome)
	}

	cli.mustRun("panic")
	waitUntil(t, "panic disconnects the client", func() bool {
		_, _, err := client.conn.Read(t.Context())
		return err != nil
	})
}

func TestAttachSendsHeadersOverTLS(t *testing.T) {
	t.Parallel()
	chrome := cdptest.Start(t)
	chrome.Handle("Browser.getVersion", func(cdptest.Command) string { return `{"product":"Chrome/999.0.0.0"}` })
	backend, _ := url.Parse(strings.Replace(chrome.Endpoint, "ws", "http", 1))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hosted-key" {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(backend).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	cli := newCLIRunner(t)
	authority := cli.writeFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	cli = cli.withEnv("SSL_CERT_FILE="+authority, "KEY=hosted-key").withFlags("--attach", "--endpoint", strings.Replace(server.URL, "https", "wss", 1)+"/?token=query-token")
	cli.run("tabs").assertExitCode(1).assertContains("401").assertNotContains("query-token")
	cli.run("tabs", "--endpoint-header", "Authorization: Bearer ${UNSET}").assertExitCode(2).assertContains("UNSET")
	cli.mustRun("tabs", "--endpoint-header", "Authorization: Bearer ${KEY}").assertContains("t1")
}
