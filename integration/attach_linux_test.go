package integration

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestAttachPreservesExistingTabs(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/mine": "<title>Mine</title><p>The user's page", "/other": `<p>Another page<img src="http://denied.localhost/">`})
	profile := t.TempDir()
	chrome := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", site.URL+"/mine")
	chrome.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	chrome.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + profile, "TMPDIR=" + os.TempDir()}
	if err := chrome.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		helpers := listProcessTree(chrome.Process.Pid)
		_, _ = syscall.Kill(-chrome.Process.Pid, syscall.SIGKILL), chrome.Wait()
		waitForExit(t, helpers)
	})
	var endpoint string
	waitUntil(t, "Chrome listens and has its page", func() bool {
		written, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, complete := strings.Cut(string(written), "\n")
		endpoint = "127.0.0.1:" + port
		return complete && len(site.requestsTo("/favicon.ico")) > 0
	})

	cli := newCLIRunner(t).withFlags("--attach", "--endpoint", endpoint)
	cli.mustRun("observe").assertContains("The user's page")
	cli.run("tabs", "close", "t1").assertExitCode(1).assertContains("only the tabs that it opened")
	cli.mustRun("--policy-deny-host", "denied.localhost", "navigate", site.URL+"/other").assertContains("Another page", "blocked: ", "denied.localhost")
	strict := cli.withFlags("--policy", "hardened", "--policy-allow", "attach")
	strict.run("--policy-allow-host", "example.com", "navigate", "example.com").assertExitCode(2).assertContains("IP")
	strict = strict.withFlags("--policy-allow-host", "93.184.216.34")
	strict.run("navigate", "about:blank").assertExitCode(4)
	strict.mustRun("--policy-confirm", "attach", "tabs").assertNotContains("Mine")
	strict.run("--policy-confirm", "attach", "navigate", site.URL+"/other").assertExitCode(3)

	response, err := http.Get("http://" + endpoint + "/json/list")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var targets []struct{ Type, URL string }
	if err := json.NewDecoder(response.Body).Decode(&targets); err != nil {
		t.Fatal(err)
	}
	if tabs := slices.DeleteFunc(targets, func(t struct{ Type, URL string }) bool { return t.Type != "page" }); len(tabs) != 1 || tabs[0].URL != site.URL+"/mine" {
		t.Errorf("the user's tabs are now %v", tabs)
	}
	newCLIRunner(t).run("--attach", "--endpoint", strings.TrimPrefix(site.URL, "http://"), "observe").assertExitCode(1).assertContains("--remote-debugging-port")
}
