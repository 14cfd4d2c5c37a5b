package integration

import (
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const accountPassword = "tr0ub4dor & 'horse'"

// newAccountSite has a login whose button works only once a script from the CDN has loaded.
func newAccountSite(t *testing.T) (site, cdn *testSite) {
	cdn = newTestSite(t, pages{"/app.js": `document.querySelector("button").disabled = false`})
	site = newTestSite(t, pages{
		"/": `<title>Shop</title><form action=/search><input type=search name=q aria-label=Search></form>`,
		"GET /login": `<title>Sign in</title><form method=post action=/login>
			<label>Email <input name=email></label> <label>Password <input type=password name=password></label>
			<label><input type=checkbox name=remember> Remember me</label> <button disabled>Sign in</button></form>
			<script src="` + cdn.urlWithHost("cdn.localhost") + `/app.js"></script>`,
	})
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") != accountPassword {
			http.Error(w, "Wrong password", http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `<html><title>Account</title><p>Signed in as %s<ul id=orders>
			<li>Kettle <button onclick="out.textContent = 'kettle shown'">Show</button>
			<li>Teapot <button onclick="out.textContent = 'teapot shown'">Show</button></ul><p id=out>`, html.EscapeString(r.FormValue("email")))
	})
	site.HandleFunc("/search", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<html><h1>Results for %s</h1><li>red kettle<li>blue kettle<li>teapot`, html.EscapeString(r.FormValue("q")))
	})
	return site, cdn
}

func TestExampleScripts(t *testing.T) {
	t.Parallel()
	site, _ := newAccountSite(t)
	expectedOutputs := map[string]string{"sign-in.glass": "Signed in as ada@example.com", "search.glass": "\n2 of 3\n"}
	examples, _ := filepath.Glob("../examples/*.glass")
	if len(examples) != len(expectedOutputs) {
		t.Fatalf("expectedOutputs needs an entry for each example: %q", examples)
	}
	for _, example := range examples {
		path, _ := filepath.Abs(example)
		newCLIRunner(t).withEnv("PASSWORD="+accountPassword).
			mustRun("run", path, "--var", "SITE="+site.URL, "--var", "EMAIL=ada@example.com", "--var", "PASSWORD", "--var", "QUERY=kettle").
			assertContains(expectedOutputs[filepath.Base(example)])
	}
}

func TestScriptVariablesAreNotInterpreted(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<textarea aria-label=Note></textarea>"}), newCLIRunner(t)
	const value = "--url x\nclose # '\"` ${V} \\ `); window.broke = true; (`"
	cli.stdin = "\ufeffglass navigate " + site.URL + "\r\n\r\nFill Note ${V} # a comment\r\nvalue Note\r\nevaluate \"[vars.V, `${window.broke}`]\"\r\n"
	run := decodeJSON[struct {
		OK    bool
		Steps []struct {
			Line   int
			Result struct{ Value any }
		}
	}](cli.mustRun("run", "-", "--var", "V="+value, "--json"))
	if actual, expected := fmt.Sprint(run.OK, run.Steps[2:]), fmt.Sprintf("true [{4 {%s}} {5 {[%[1]s undefined]}}]", value); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestScriptFailureArtifacts(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Till</title><button>Pay &lt;now&gt;</button>"}), newCLIRunner(t)
	cli.writeFile("pay.glass", "navigate "+site.URL+"\n# then\nclick Refund --timeout 200ms\nclick Pay\n")
	cli.writeFile("pay-failure.png", "mine")
	cli.run("run", "pay.glass", "--junit", "report.xml").assertExitCode(1).assertContains("pay.glass:3: click:", "Refund", "The page at the failure:\nTill", "pay-failure-2.png").assertNotContains("4> ")
	if cli.readFile("pay-failure.png") != "mine" || !strings.HasPrefix(cli.readFile("pay-failure-2.png"), "\x89PNG") {
		t.Error("the screenshot is not a new PNG file")
	}
	var report struct {
		Cases []struct {
			Line    int       `xml:"line,attr"`
			Failure string    `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(cli.readFile("report.xml")), &report); err != nil {
		t.Fatal(err)
	}
	if c := report.Cases; len(c) != 3 || c[0].Failure != "" || c[1].Line != 3 || !strings.Contains(c[1].Failure, "Pay <now>") || c[2].Skipped == nil {
		t.Errorf("got %+v", c)
	}

	// Failure artifacts consume no token, and a session keeps its page.
	work := cli.withSession("work")
	run := decodeJSON[struct {
		OK                  bool
		Outline, Screenshot string
		Error               struct{ Code int }
	}](work.withPreset("untrusted-mcp").run("run", "pay.glass", "--json", "--policy-confirm", "screenshot").assertExitCode(1))
	if _, err := os.Stat(filepath.Join(cli.dir, "pay-failure-3.png")); err == nil || run.OK || run.Error.Code != 1 || run.Screenshot != "" || !strings.Contains(run.Outline, "Pay") {
		t.Errorf("got %+v", run)
	}
	work.mustRun("observe").assertContains("Till")
	work.mustRun("export").assertNotContains("observe", "click")

	cli.writeFile("peek.glass", "navigate "+site.URL+"\nevaluate vars.KEY\n")
	cli.withPreset("hardened").run("run", "peek.glass", "--var", "KEY=hunter22").assertExitCode(3).assertContains("peek.glass:2", "--policy-allow evaluate", "KEY=…").assertNotContains("hunter22")
}
