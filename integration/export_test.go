package integration

import (
	"testing"
)

func TestExportReplaysUnderLearnedPolicy(t *testing.T) {
	t.Parallel()
	site, cdn := newAccountSite(t)
	other := newTestSite(t, pages{"/": "elsewhere"})
	cli := newCLIRunner(t)
	work := cli.withSession("work")
	form := work.mustRun("navigate", site.urlWithHost("shop.localhost")+"/login")
	work.mustRun("fill", form.findRefAfter(`"Email"`), "ada@example.com", form.findRefAfter(`"Password"`), accountPassword)
	work.run("click", "Absent", "--timeout", "100ms").assertExitCode(1)
	account := work.mustRun("click", form.findRefAfter(`button "Sign in"`))
	work.mustRun("click", account.findRefAfter("Teapot"))
	work.mustRun("expect", "--text", "teapot shown")

	exported := cli.mustRun("export").assertStdout(`# Run it with: glass run FILE --var SECRET=…
navigate ` + site.urlWithHost("shop.localhost") + `/login
fill 'role=textbox;name=Email' ada@example.com 'role=textbox;name=Password' ${SECRET}
click 'role=button;name=Sign in'
click 'role=button;name=Show' --within Teapot
expect --text 'teapot shown'`).stdout
	cli.writeFile("task.glass", exported)
	cli.writeFile("locked.toml", work.mustRun("policy", "learn").assertContains("hardened", "shop.localhost", "cdn.localhost").stdout)
	work.mustRun("close")

	// A new GLASS_HOME simulates CI: only the script and the policy file are shared.
	ci := newCLIRunner(t)
	ci.dir = cli.dir
	ci = ci.withFlags("--policy-file", "locked.toml")
	ci.mustRun("run", "task.glass", "--var", "SECRET="+accountPassword).assertContains("teapot shown").assertNotContains("tr0ub4dor")
	if logins, loads := len(site.requestsTo("/login")), len(cdn.requestsTo("/app.js")); logins != 4 || loads != 2 {
		t.Errorf("the two runs made %d requests to the login and %d to the CDN", logins, loads)
	}

	ci.writeFile("more.glass", exported+"navigate "+other.urlWithHost("other.localhost")+"\n")
	ci.run("run", "more.glass", "--var", "SECRET="+accountPassword).assertExitCode(3).assertContains("more.glass:7", "other.localhost")
	if len(other.requestsTo("/")) > 0 {
		t.Error("the host that was not learned got a request")
	}
	ci.run("evaluate", "1", "--url", site.urlWithHost("shop.localhost")).assertExitCode(3)
}
