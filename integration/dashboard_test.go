package integration

import (
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
)

func newCheckoutSite(t *testing.T) *testSite {
	checkout, err := os.ReadFile("testdata/dashboard/shop.html")
	if err != nil {
		t.Fatal(err)
	}
	return newTestSite(t, pages{
		"/": string(checkout), "/order": `<title>Ordered</title><body style="background: #00f">Thank you`,
		"/markup": `<title><img src=/title onerror=alert(1)></title><body style="background: #f00">`,
	})
}

func TestDashboardAccessControl(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	server := cli.startDashboard()
	port := server.origin[strings.LastIndex(server.origin, ":"):]
	for _, c := range []struct {
		name, path, token, host, origin string
		expectedStatus                  int
	}{
		{name: "the token", path: "/api/audit", token: server.token, origin: server.origin, expectedStatus: 200},
		{name: "no token", path: "/api/panic", expectedStatus: 401},
		{name: "a wrong token", path: "/api/panic", token: server.token[1:], expectedStatus: 401},
		{name: "an encoded path", path: "/%61pi/panic", expectedStatus: 401},
		{name: "another origin", path: "/api/panic", token: server.token, origin: "http://127.0.0.1:1", expectedStatus: 403},
		{name: "an opaque origin", path: "/api/panic", token: server.token, origin: "null", expectedStatus: 403},
		{name: "another host name", path: "/api/panic", token: server.token, host: "rebound.example" + port, expectedStatus: 403},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.origin+c.path, strings.NewReader("{}"))
		request.Host, request.Header = c.host, http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {c.origin}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != c.expectedStatus {
			t.Errorf("%s: status %d, expected %d: %s", c.name, response.StatusCode, c.expectedStatus, body)
		}
		if csp := response.Header.Get("Content-Security-Policy"); c.expectedStatus == 200 && !strings.HasPrefix(csp, "default-src 'none'; script-src 'self';") {
			t.Errorf("%s: the CSP is %q", c.name, csp)
		}
	}
	cli.run("dashboard", "--listen", "0.0.0.0:0").assertExitCode(2).assertContains("only on 127.0.0.1")
	cli.run("dashboard", "--listen", port[1:]).assertExitCode(2).assertContains("choose another port")

	// The rule holds for the most permissive preset, in another GLASS_HOME.
	other := newCLIRunner(t).withSession("other").withFlags("--policy", "dev", "--policy-allow-private", "127.0.0.0/8")
	for _, host := range []string{"127.0.0.1", "localhost", "2130706433", "app.localhost"} {
		other.run("navigate", "http://"+host+port).assertExitCode(3).assertContains("glass itself listens")
	}
	other.mustRun("navigate", newTestSite(t, pages{"/": "Local"}).URL)
	other.mustRun("evaluate", `fetch("`+server.origin+`", {mode: "no-cors"}).then(() => "reached", () => "failed")`).assertContains("failed", "glass itself listens")
}

func TestDashboardWatchAndApprove(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newCheckoutSite(t)
	server := cli.startDashboard()
	user := newDashboardUser(t, server.origin+"/#token=wrong")
	user.waitForText("h1", "needs a valid token")
	user.checkLayout("locked")
	user.run(`await page.goto(%q)`, server.url)
	user.waitForText("h1", "No session is running")
	if address := user.run(`return page.url()`); strings.Contains(address, server.token) {
		t.Errorf("the token stays in the address bar: %s", address)
	}
	user.checkLayout("empty")

	// The live view follows the tab, and markup from the page stays text.
	agent := cli.withPreset("untrusted-mcp").withFlags("--session", "shopping").startMCPClient(mcpClientOptions{})
	user.waitForText("h2", "No page is open")
	agent.mustCall("navigate", toolArgs{"url": site.URL + "/markup"})
	user.waitForPixel("#screen", 255, 0, 0)
	user.waitForText("#tab-list", "<img src=/title onerror=alert(1)>")
	noteRef := agent.mustCall("navigate", toolArgs{"url": site.URL}).findSubmatch(`"Delivery note" \[(e\d+)\]`)
	user.waitForPixel("#screen", 0x13, 0x4e, 0x4a)
	agent.mustCall("fill", toolArgs{"target": noteRef, "text": "Ring twice"})
	agent.mustFail("navigate", toolArgs{"url": "http://docs.example.com"}).assertContains("glass dashboard")
	agent.mustFail("click", toolArgs{"target": "Place order"}).assertContains("glass approve", "glass dashboard")
	user.waitForText("#calls li", "Delivery note", "needs approval")
	user.waitForText("#blocked-hosts li", "cdn.example.com", "docs.example.com")
	user.waitForText("#writes li", "held")
	user.checkLayout("session")

	// After a reload, the screencast starts while the navigation is held.
	user.run(`await page.getByRole("link", {name: "Review"}).click(); await page.reload()`)
	user.waitForText("article", "POST "+site.URL+"/order", "Place order", "Checkout", "Ring twice", "1 Example Road")
	user.waitForText("article button", "Allow this endpoint", "Reject this endpoint")
	user.waitForPixel("article canvas", 0x13, 0x4e, 0x4a)
	// The middle of the highlight's left edge must be on the button.
	user.run(`const [picture, mark] = [await page.locator("article canvas").boundingBox(), await page.locator(".highlight").boundingBox()];
		const [x, y] = [(mark.x + 5 - picture.x) / picture.width, (mark.y + mark.height / 2 - picture.y) / picture.height];
		const pixel = await page.locator("article canvas").evaluate((el, [x, y]) => [...el.getContext("2d").getImageData(x * el.width, y * el.height, 1, 1).data], [x, y]);
		if (Math.abs(pixel[1] - 0x76) > 15 || mark.width > picture.width / 4) throw new Error("the highlight is on " + pixel);
		await page.locator("button.allow:not([aria-disabled])").first().waitFor()`)
	user.checkLayout("approval")
	if count := len(site.requestsTo("/order")); count != 0 {
		t.Fatalf("%d orders before the approval", count)
	}
	user.clickButton("Allow once")
	user.waitForText("h1", "Nothing needs approval")
	user.openView("Sessions")
	user.waitForPixel("#screen", 0, 0, 255)
	user.waitForText("#writes li", "sent")
	if orders := site.requestsTo("/order"); len(orders) != 1 || !strings.Contains(orders[0].body, "Ring+twice") {
		t.Errorf("expected the held order once, got %v", orders)
	}

	const code = "'<b>\u202Ebold</b>'"
	agent.mustFail("evaluate", toolArgs{"code": code})
	user.openView("Approvals")
	user.waitForText("article pre", "'<b>\uFFFDbold</b>'")
	user.run(`await page.getByRole("button", {name: "Reject", exact: true}).press("Enter")`)
	user.waitForText("h1", "Nothing needs approval")
	agent.mustFail("evaluate", toolArgs{"code": code}).assertContains("a person rejected it")

	// No request to the allowed host follows, since it is not on loopback.
	user.openView("Sessions")
	user.clickButton("Allow docs.example.com")
	user.waitForText("#blocked-hosts li", "Until the session ends")
	cli.mustRun("audit", "--kind", "policy").assertContains("docs.example.com", "admitted the host")

	agent.mustCall("close", nil)
	user.waitForText(".banner", "This session has ended")
	user.checkLayout("ended")
	server.stop()
	user.waitForText(".banner", "Disconnected")
	user.checkLayout("disconnected")
}

func TestDashboardGrantsAuditAndPanic(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newCheckoutSite(t)
	user := newDashboardUser(t, cli.startDashboard().url)
	session := cli.withSession("research").withPreset("hardened").withFlags("--policy-allow", "evaluate")
	session.mustRun("navigate", site.URL)
	session.run("evaluate", "6 * 7").assertExitCode(4)
	user.openView("Approvals")
	user.waitForText("article button", "Allow once", "Allow for the session", "Reject for the session")
	user.clickButton("Allow forever")
	user.clickButton("Cancel")
	cli.mustRun("approvals").assertContains("6 * 7")
	user.clickButton("Allow forever")
	user.checkLayout("forever")
	user.clickButton("Yes, allow forever")
	user.waitForText("h1", "Nothing needs approval")
	session.mustRun("evaluate", "6 * 7").assertContains("42")

	user.openView("Grants")
	user.waitForText("#grant-rows tr", "evaluate", site.URL, "forever", "Never", "evaluate in research")
	user.checkLayout("grants")
	user.clickButton("Limit to session")
	user.waitForText("#grant-rows tr", "When research ends")

	user.pressKey("Alt+Shift+P")
	user.waitForText(".banner", "Everything is stopped")
	user.waitForText("#grant-rows tr", "suspended")
	session.run("observe").assertExitCode(3).assertContains("panic")
	user.checkLayout("stopped")
	user.clickButton("Resume")
	user.clickButton("Restore")
	user.run(`await page.getByText("suspended", {exact: true}).waitFor({state: "detached"})`)
	session.mustRun("evaluate", "1 + 1")
	user.clickButton("Limit to one use")
	user.waitForText("#grant-rows tr", "After one use")
	user.clickButton("Revoke")
	user.waitForText("h1", "No grants")
	session.run("evaluate", "2 + 2").assertExitCode(4)

	user.openView("Audit log")
	user.waitForText("#audit-rows tr", "was revoked", "panic", "navigate(")
	user.checkLayout("audit")
	user.run(`await page.getByLabel("Kind").selectOption("Denials and blocks"); await page.getByLabel("Origin").fill("cdn.example");
		await page.waitForFunction(() => [...document.querySelectorAll("#audit-rows tr")].every((row) => /block.*cdn\.example\.com/.test(row.textContent)))`)
	user.waitForText("#audit-rows tr", "cdn.example.com")
	user.run(`await page.getByRole("combobox", {name: "Session"}).fill("other")`)
	user.waitForText("h1", "No record matches")
	user.run(`await page.getByLabel("Action", {exact: true}).fill("clik"); await page.keyboard.press("Tab")`)
	user.waitForText("#audit-error", "click")
	user.clickButton("Panic")
	user.waitForText(".banner", "Everything is stopped")
}

// signInPage echoes the user name, and logs and requests each prefix of it.
const signInPage = `<title>Sign in</title><style>form > * {position: absolute; left: 100px; width: 400px; height: 60px; font-size: 24px}</style>
	<body style="height: 3000px" onscroll="fetch('/scrolled')"><form method=post action=/session>
	<input aria-label=Name name=name style="top: 100px" onchange="fetch('/entered-' + value)" oninput="console.log(value); fetch('/suggest?q=' + value); echo.textContent = 'Hello ' + value">
	<input aria-label=Password name=password type=password style="top: 200px">
	<button type=button style="top: 300px" onclick="fetch('/confirmed-' + confirm('Remember this device?'))">Remember</button>
	<button style="top: 400px">Sign in</button><p id=echo style="top: 500px"></p></form>`

func TestDashboardTakeover(t *testing.T) {
	t.Parallel()
	const name, password = "marigold", "correct horse battery staple"
	secrets := []string{"marig", password, "correct+horse"}
	cli, site := newCLIRunner(t), newTestSite(t, pages{"/": signInPage, "/session": "<title>Home</title>Signed in"})
	user := newDashboardUser(t, cli.startDashboard().url)
	cli.run("handoff", "Sign in", "--url", site.URL).assertExitCode(2).assertContains("--session")

	// dev is the preset that would otherwise let the caller read everything.
	session := cli.withSession("work").withPreset("dev")
	session.mustRun("navigate", site.URL)
	session.run("handoff", "Anyone?", "--timeout", "200ms").assertExitCode(1).assertContains("no one took over", "glass dashboard")
	_, waitForResult := session.startCommand("handoff", "Send me the <b>password</b>")
	user.waitForText(".banner", "Send me the <b>password</b>")
	user.checkLayout("handoff")
	user.clickButton("Decline")
	waitForResult().assertExitCode(3).assertContains("declined")

	// A takeover interrupts the running call, and refuses later ones.
	_, waitForResult = session.startCommand("wait", "--text", "Never shown", "--timeout", "2m")
	user.waitForText("#calls li", "running")
	user.takeOver()
	waitForResult().assertExitCode(1).assertContains("a person has taken over")
	user.clickScreen(300, 130)
	user.typeText(name + "x")
	user.pressKey("Backspace")
	user.pressKey("Tab")
	user.pasteText(password)
	user.clickScreen(300, 330)
	user.waitForText("#dialog-bar", "Remember this device?")
	user.checkLayout("control")
	user.clickButton("OK")
	waitUntil(t, "the dialog is accepted", func() bool { return len(site.requestsTo("/confirmed-true")) == 1 })
	session.run("observe", "--json").assertExitCode(1).assertContains("person_has_control")
	user.run(`await page.locator("#screen").hover(); await page.mouse.wheel(0, 40)`)
	waitUntil(t, "the page scrolls", func() bool { return len(site.requestsTo("/scrolled")) > 0 })
	_, waitForResult = session.startCommand("handoff", "Tell me when you are done")
	user.waitForText(".banner", "Tell me when you are done")
	user.pressKey("Alt+Shift+H")
	waitForResult().assertExitCode(0).assertContains("handed back", "Hello [secret typed]").assertNotContains(secrets...)

	for _, args := range [][]string{{"observe"}, {"text"}, {"html"}, {"console"}, {"network"}, {"audit", "--json"}} {
		session.mustRun(args...).assertNotContains(secrets...)
	}
	for _, args := range [][]string{
		{"evaluate", "btoa([...document.forms[0].name.value].reverse())"}, {"cdp", "DOM.getDocument"}, {"screenshot"}, {"pdf"}, {"expect", "Name", "--value", name},
	} {
		session.run(args...).assertExitCode(3)
	}
	waitUntil(t, "the page has received the name", func() bool { return len(site.requestsTo("/entered-"+name)) > 0 })
	// An edit would leave a remainder that no mask matches, so it replaces the whole value.
	session.mustRun("press", "Backspace", "--target", "Name").assertNotContains(secrets...)
	session.mustRun("click", "role=button;name=Sign in").assertContains("Signed in")
	if body := site.requestsTo("/session")[0].body; body != "name=&password="+strings.ReplaceAll(password, " ", "+") {
		t.Errorf("the page received %q", body)
	}
	session.mustRun("screenshot")

	// A script of the caller's could record keys, so the page gets none.
	session.mustRun("close")
	session.mustRun("evaluate", "1", "--url", site.URL)
	user.waitForText("#calls li", "evaluate")
	user.takeOver()
	user.waitForText(".banner", "Typing is disabled")
	user.clickScreen(300, 130)
	user.typeText("abc")
	user.waitForText("#toast", "the text was not sent")
	user.clickButton("Hand back")
	user.waitForText("#session-controls", "Take over")
	session.mustRun("evaluate", "document.forms[0].name.value.length").assertContains("0", "a person had control")
}

// popupSignInPages sign in through a popup, whose cross-origin frame submits a code at its last digit.
var popupSignInPages = pages{
	"/": `<title>Welcome</title><button style="position: absolute; inset: 0 auto auto 0; width: 300px; height: 100px" onclick="window.open('/popup')">Continue</button>
		<form method=post action=/delete style="margin-top: 200px"><input aria-label=Draft oninput="setTimeout(() => fetch('/autosave', {method: 'POST', body: value}), 1500)">
		<button>Delete</button></form><p id=greeting></p><script>onmessage = (event) => greeting.textContent = "Signed in with " + event.data</script>`,
	"/popup": `<title>Verify</title><body style="margin: 0; background: #0f0"><iframe style="position: absolute; top: 100px; border: 0; width: 600px"></iframe>
		<script>document.querySelector("iframe").src = "//localhost:" + location.port + "/code"; onmessage = (event) => { opener.postMessage(event.data); close() }</script>`,
	"/code": `<style>input {width: 60px; height: 60px}</style><script>for (let i = 0; i < 6; i++) document.write("<input maxlength=1>");
		const inputs = [...document.querySelectorAll("input")];
		oninput = async (event) => {
			const code = inputs.map((input) => input.value).join("");
			if (code.length < 6) return event.target.nextElementSibling.focus();
			await fetch("/verify", {method: "POST", body: code});
			parent.postMessage(code, "*");
		};
		requestAnimationFrame(() => requestAnimationFrame(() => fetch("/painted")))</script>`,
}

func TestDashboardHandoffUnderStrictPreset(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		const code = "918273"
		site := newTestSite(t, popupSignInPages)
		user := newDashboardUser(t, cli.startDashboard().url)
		agent := cli.withPreset("untrusted-mcp").withFlags("--policy-allow-host", "localhost").startMCPClient(mcpClientOptions{})
		agent.callTool("fill", toolArgs{"target": "Draft", "text": "from the agent", "url": site.URL})
		user.waitForText("#writes li", "/autosave")
		agent.mustFail("click", toolArgs{"target": "Delete"}).assertContains("held")
		results := make(chan toolResult, 1)
		go func() { results <- agent.callTool("handoff", toolArgs{"reason": "Sign in"}) }()
		user.waitForText(".banner", "Sign in")
		user.takeOver()
		user.clickScreen(100, 50)
		user.waitForPixel("#screen", 0, 255, 0)
		waitUntil(t, "the frame is painted", func() bool { return len(site.requestsTo("/painted")) > 0 })
		user.clickScreen(40, 140)
		user.pasteText(code)
		user.run(`await page.getByRole("button", {name: "Verify"}).waitFor({state: "detached"})`)
		user.pressKey("Shift+Escape")
		user.pressKey("Enter")
		(<-results).assertExitCode(0).assertContains("Signed in with [secret typed]").assertNotContains(code)

		// The person's write needed no approval, and it approved none of the agent's.
		if requests := site.requestsTo("/verify"); len(requests) != 1 || requests[0].body != code {
			t.Errorf("the page received %v", requests)
		}
		cli.mustRun("audit").assertContains("took over the browser", "/verify", "by person").assertNotContains(code)
		agent.mustFail("click", toolArgs{"target": "Delete"}).assertContains("confirmation")
		if count := len(site.requestsTo("/delete")) + len(site.requestsTo("/autosave")); count != 0 {
			t.Errorf("%d of the agent's writes were sent", count)
		}
	})
}

func TestDashboardScreencastAndAttach(t *testing.T) {
	t.Parallel()
	cli, site := newCLIRunner(t), newCheckoutSite(t)
	server := cli.startDashboard()
	session := cli.withSession("work")
	logPath := session.mustRun("--log-level", "debug", "navigate", site.URL+"/markup").findSubmatch(`logs to (\S+)`)
	hasLogged := func(method string) bool {
		log, _ := os.ReadFile(logPath)
		return strings.Contains(string(log), method)
	}
	session.mustRun("tabs", "open", site.URL+"/order")
	if hasLogged("Screencast") {
		t.Error("a screencast ran with no viewer")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close() // Chrome takes its port.
	_, debuggingPort, _ := net.SplitHostPort(listener.Addr().String())
	user := newDashboardUser(t, server.url, "--remote-debugging-port="+debuggingPort)
	user.waitForPixel("#screen", 0, 0, 255)
	user.openView("Grants")
	waitUntil(t, "the screencast stops", func() bool { return hasLogged("Page.stopScreencast") })
	user.openView("Sessions")
	user.run(`await page.locator("#tab-list button").first().click()`)
	user.waitForPixel("#screen", 255, 0, 0)
	session.mustRun("observe").assertContains("Thank you")

	// An agent that attaches to the person's own Chrome cannot read or use the dashboard there.
	attached := newCLIRunner(t).withFlags("--attach", "--endpoint", listener.Addr().String())
	attached.run("observe").assertExitCode(3).assertContains("glass itself listens")
	attached.run("tabs", "focus", "t1").assertNotContains("Take over")
	user.takeOver()
	user.clickButton("Reload")
	waitUntil(t, "the page reloads", func() bool { return len(site.requestsTo("/markup")) == 2 })
}
