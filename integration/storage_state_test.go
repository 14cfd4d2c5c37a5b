package integration

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

const (
	sessionCookieValue = "c00kie-7d1f90ab"
	accessTokenValue   = "t0ken-52be17cc"
)

// newStorageSite serves /login, which sets a cookie and local storage, and /account, which reports whether it got them.
func newStorageSite(t *testing.T) *testSite {
	site := newTestSite(t, nil)
	site.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: sessionCookieValue, HttpOnly: true})
		http.SetCookie(w, &http.Cookie{Name: "lang", Value: "en", MaxAge: 3600})
		serveHTML(`<p>Welcome<script>localStorage.auth = '{"access_token": "`+accessTokenValue+`"}'; localStorage.dark = true</script>`)(w, r)
	})
	site.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("session")
		serveHTML(fmt.Sprintf(`<h1>cookie accepted: %v</h1><p id=storage></p><p id=raw></p><p>header %s</p><script>
			storage.textContent = "storage accepted: " + (JSON.parse(localStorage.auth ?? "{}").access_token === "%s");
			raw.textContent = localStorage.auth + " dark " + localStorage.dark;
			const api = new URLSearchParams(location.search).get("api");
			if (api) fetch(api + "/api?key=" + JSON.parse(localStorage.auth).access_token, {mode: "no-cors"});
			</script>`, err == nil && cookie.Value == sessionCookieValue, r.Header.Get("Cookie"), accessTokenValue))(w, r)
	})
	return site
}

var signedInTexts = []string{"cookie accepted: true", "storage accepted: true"}

func TestStorageStateIsInterchangeableWithPlaywright(t *testing.T) {
	t.Parallel()
	directory, installErr := npmInstall("playwright-core@1.66.1")
	chromePath, err := exec.LookPath("chromium-headless-shell")
	if installErr != nil || err != nil {
		t.Fatal(installErr, err)
	}
	cli, site := newCLIRunner(t), newStorageSite(t)
	runPlaywright := func(mode, name, path string) commandResult {
		node := exec.CommandContext(t.Context(), "node", "testdata/playwright/storage-state.cjs", chromePath, mode, filepath.Join(cli.dir, name), site.URL+path)
		node.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(directory, "node_modules"))
		return cli.runCommand(node).assertExitCode(0)
	}
	runPlaywright("save", "playwright.json", "/login")
	cli.mustRun("--storage-state", "playwright.json", "text", "--url", site.URL+"/account").assertContains(signedInTexts...)

	session := cli.withSession("s")
	session.mustRun("navigate", site.URL+"/account").assertContains("cookie accepted: false", "storage accepted: false")
	session.mustRun("navigate", site.URL+"/login")
	session.mustRun("state", "save", "glass.json")
	runPlaywright("load", "glass.json", "/account").assertContains(signedInTexts...)
}

func TestStorageStateSaveAndLoad(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site, api := newStorageSite(t), newTestSite(t, pages{"/api": "", "/": "Other"})
		accountURL, session := site.URL+"/account", cli.withSession("s")
		session.mustRun("navigate", api.URL)
		session.run("state", "save", "auth.json").assertExitCode(1).assertContains("nothing was saved")
		session.mustRun("navigate", site.urlWithHost("localhost")+"/login")
		session.mustRun("navigate", site.URL+"/login")
		session.mustRun("navigate", api.URL) // No tab shows the origin now.

		path := cli.writeFile("auth.json", "previous")
		session.run("state", "save", "auth.json").assertExitCode(2).assertContains("--overwrite")
		if cli.readFile("auth.json") != "previous" {
			t.Error("the file was overwritten")
		}
		rootRequestCount := len(site.requestsTo("/"))
		session.mustRun("state", "save", "auth.json", "--overwrite").assertContains("cookies: 4", "local storage: 2")
		session.mustRun("state", "save", "cookies.txt")
		session.mustRun("tabs").assertNotContains("t2")
		for _, path := range []string{path, filepath.Join(cli.dir, "cookies.txt")} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%s: %v, %v; expected mode 0600", path, info, err)
			}
		}

		// Only the allowed host's state is loaded. Its secrets are masked, and can still go to its API.
		strict := cli.withPreset("hardened").withFlags("--storage-state", "auth.json")
		strict.run("navigate", accountURL).assertExitCode(3).assertContains("--policy-allow storage_state")
		strict = strict.withFlags("--policy-allow", "storage_state", "--policy-allow", "upload").withSession("strict")
		strict.mustRun("navigate", accountURL+"?api="+api.URL).assertContains(signedInTexts...).
			assertContains("[secret storage-state]", "lang=en", "dark true").assertNotContains(sessionCookieValue, accessTokenValue)
		waitUntil(t, "the API has received the token", func() bool { return len(api.requestsTo("/api")) > 0 })
		strict.run("upload", "css=h1", "auth.json").assertExitCode(3).assertContains("storage state is not accessible")
		if len(site.requestsTo("/")) != rootRequestCount {
			t.Error("saving or loading local storage sent a request")
		}
		cli.mustRun("audit", "--json", "--kind", "page").assertNotContains(`"url":"` + site.URL + `/"`)

		// A profile shows what Chrome stored, without the filter of a later save.
		profile := cli.withFlags("--profile", "p")
		profile.mustRun("--storage-state", "auth.json", "--policy-allow-host", "127.0.0.1", "navigate", accountURL)
		profile.mustRun("navigate", site.urlWithHost("localhost")+"/account").assertContains("storage accepted: false").assertNotContains("lang=en")
		profile.mustRun("navigate", accountURL).assertContains("storage accepted: true", "lang=en")

		cli.mustRun("--storage-state", "cookies.txt", "navigate", accountURL).assertContains("cookie accepted: true", "storage accepted: false")
	})
}

func TestStorageStateInScriptsJobsAndMCP(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newStorageSite(t)
	accountURL := site.URL + "/account"
	cli.writeFile("cookies.txt", "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t"+sessionCookieValue+"\n127.0.0.1\tFALSE\t/\tFALSE\t0\t__Host-insecure\t1\n")
	cli.writeFile("account.glass", "navigate "+accountURL)
	cli.writeFile("save.glass", "state save stolen.json")
	cli = cli.withFlags("--storage-state", "cookies.txt")
	cli.mustRun("run", "account.glass").assertContains(signedInTexts[0], "Chrome rejected 1 ")
	cli.run("run", "save.glass").assertExitCode(2)
	for _, job := range [][]string{{"scrape"}, {"scrape", "--no-render"}, {"crawl"}, {"crawl", "--no-render"}} {
		cli.mustRun(slices.Concat(job, []string{accountURL, "--field", "text=body"})...).
			assertContains(signedInTexts[0], "[secret storage-state]").assertNotContains(sessionCookieValue)
		cli.withPreset("hardened").run(slices.Concat(job, []string{accountURL, "--field", "text=body"})...).assertExitCode(3).assertContains("storage_state")
	}

	client := cli.withPreset("untrusted-mcp").withFlags("--policy-allow", "storage_state").startMCPClient(mcpClientOptions{})
	client.mustCall("navigate", toolArgs{"url": accountURL}).assertContains(signedInTexts[0]).assertNotContains(sessionCookieValue)
	for _, tool := range client.listTools() {
		if tool.Name == "state" || tool.Name == "state_save" {
			t.Errorf("%s is an MCP tool", tool.Name)
		}
	}
}
