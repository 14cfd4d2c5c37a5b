package integration

import (
	"net/http"
	"strings"
	"testing"

	"example.com/glass/capability"
)

const bankPage = fixturePrelude + `<script>
	const post = (path, body) => fetch(path, {method: "POST", body}).then(() => log("done " + path), () => log("failed " + path));
	const readForm = () => new URLSearchParams(new FormData(document.forms[0]));
	</script><form method=post action=/transfer><input aria-label=Amount name=amount value=1><input type=hidden name=csrf_token value=c5rf>
	<input aria-label=PIN type=password name=pin><button>Submit form</button></form>
	<button onclick="post('/transfer', readForm())">Transfer</button>
	<button onclick="post('/order', 'one').then(() => post('/receipt', 'two'))">Order</button>
	<button onclick="for (let i = 0; i < 3; i++) post('/burst', 'same')">Burst</button>
	<button onclick="post('/api.php?route=/notes/' + ++window.n, 'note')">Note</button>
	<button onclick="post('/api.php?route=/sql', 'drop')">SQL</button>
	<button onclick="const x = new XMLHttpRequest; x.open('POST', '/sync', false); x.send('blocking'); log('resumed')">Synchronous</button>
	<button onclick="post('/outbox', localStorage.outbox = 'queued')">Queue</button>
	<form method=post action=/report><button name=year value=2026>Report</button></form>
	<script>window.n = 0; if (localStorage.outbox) post("/outbox", localStorage.outbox)</script>`

func newBankSession(t *testing.T) (*testSite, *cliRunner) {
	t.Parallel()
	site := newTestSite(t, pages{"/": bankPage, "/transfer": "<h1>Transferred</h1>"})
	cli := newCLIRunner(t).withPreset("untrusted-mcp").withSession("bank")
	cli.mustRun("navigate", site.URL)
	return site, cli
}

func TestApprovalShowsAndBindsOneRequest(t *testing.T) {
	site, cli := newBankSession(t)
	cli.mustRun("fill", "Amount", "10", "PIN", "pin-4471")
	id := cli.mustHold("click", "Transfer")
	cli.mustRun("approvals").assertContains(`click button "Transfer"`, "page: Fixture", "POST "+site.URL+"/transfer", "| amount = 10", "csrf_token = [masked]").assertNotContains("pin-4471")
	cli.mustRun("approvals", "--json").assertNotContains("pin-4471", "c5rf")
	if again := cli.mustHold("click", "Transfer"); again != id {
		t.Errorf("the repeated call has the approval %s, expected %s", again, id)
	}

	// Other input cancels it, so its approval cannot admit another body.
	cli.mustRun("fill", "Amount", "9999").assertContains("blocked: POST " + site.URL + "/transfer: other input")
	cli.run("approve", id).assertExitCode(1)
	cli.mustRun("approve", cli.mustHold("click", "Transfer")).assertContains("amount = 9999", "sent")
	cli.mustRun("click", "Transfer").assertContains("sent: POST", "<done /transfer>", "sent no input")
	const body = "amount=9999&csrf_token=c5rf&pin=pin-4471"
	site.assertBodies(t, "/transfer", body)

	// One token admits one of three equal requests.
	cli.run("click", "Burst", "--policy-confirm", "submit").assertExitCode(4)
	cli.rejectAll()
	cli.run("click", "Burst").assertExitCode(3).assertContains("rejected")
	site.assertBodies(t, "/burst", "same")

	log := cli.mustRun("audit", "--json", "--action", "submit")
	log.assertContains(`"result":"held"`, `"result":"sent"`, `"result":"blocked"`, `"digest":"`).assertNotContains("amount", "pin-4471")
}

func TestHeldWriteIsSentOnceAndExported(t *testing.T) {
	site, cli := newBankSession(t)
	cli.mustRun("approve", cli.mustHold("click", "Order"))
	waitUntil(t, "the receipt is held", func() bool { return len(cli.listApprovals()) == 1 })
	cli.mustRun("click", "Order").assertContains("sent: POST "+site.URL+"/order", "held: POST "+site.URL+"/receipt")
	cli.mustRun("approve", cli.listApprovals()[0].ID)
	site.assertBodies(t, "/receipt", "two")
	site.assertBodies(t, "/order", "one")

	cli.mustRun("approve", cli.mustHold("click", "Synchronous"))
	cli.mustRun("wait", "--text", "<resumed>")

	// A held navigation blocks the tab, and keeps the form when it is rejected.
	cli.mustRun("fill", "Amount", "7")
	id := cli.mustHold("click", "Submit form")
	cli.run("observe").assertExitCode(4).assertContains(id)
	cli.mustRun("reject", id)
	cli.run("click", "Submit form").assertExitCode(3)
	cli.mustRun("approve", cli.mustHold("click", "Submit form"))
	cli.mustRun("wait", "--text", "Transferred")
	site.assertBodies(t, "/transfer", "amount=7&csrf_token=c5rf&pin=")

	script := cli.mustRun("export").stdout
	if strings.Count(script, "click Order") != 1 || strings.Count(script, "click 'Submit form'") != 1 {
		t.Errorf("expected each approved click once in:\n%s", script)
	}
}

func TestEndpointApprovalAndOriginState(t *testing.T) {
	site, cli := newBankSession(t)
	cli.mustRun("approve", cli.mustHold("click", "Note"), "--scope", "endpoint").assertContains("/api.php?route=/notes/{id}")
	cli.mustRun("hover", "SQL")
	cli.mustRun("click", "Note").assertContains("sent: POST")
	cli.mustHold("click", "SQL")
	site.assertBodies(t, "/api.php", "note", "note")
	cli.mustRun("grants").assertContains("route=/notes/{id}")
	cli.mustRun("grants", "clear")
	cli.mustHold("click", "Note")

	cli.mustRun("reject", cli.mustHold("click", "Queue"))
	cli.mustRun("navigate", site.URL)
	cli.mustRun("wait", "--text", "<failed /outbox>")
	site.assertBodies(t, "/outbox")

	id := cli.mustHold("click", "Transfer")
	cli.mustRun("panic")
	cli.mustRun("resume")
	cli.run("approve", id).assertExitCode(1)
	site.assertBodies(t, "/transfer")
}

func TestHeldDownloadIsSavedByTheRepeatedCall(t *testing.T) {
	site, cli := newBankSession(t)
	site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.txt")
		_, _ = w.Write([]byte("figures"))
	})
	download := []string{"download", "Report", "--policy-confirm", "download"}
	cli.mustRun("approve", cli.mustHold(download...))
	cli.mustRun(download...).assertContains("report.txt")
	site.assertBodies(t, "/report", "year=2026")
}

func TestCredentialedReadMethodsThatWrite(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/anonymous": "<a href=/items/1/delete>Delete</a>", "/items/": "item"})
	site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		serveHTML(`<a href="/admin.php?action=trash&id=3">Trash</a><a href="/admin.php?id=3&_wpnonce=ab12">Nonce</a><a href=/redirect>Redirect</a>
			<button onclick="fetch('/admin.php', {headers: {'X-HTTP-Method-Override': 'PUT'}})">Override</button>
			<button onclick="new Image().src = '/items/2/delete'">Image</button><a href="/items/?action=edit">Edit</a>`)(w, r)
	})
	site.Handle("/redirect", http.RedirectHandler("/items/2/delete", http.StatusFound))
	cli := newCLIRunner(t).withPreset("hardened")
	cli.mustRun("click", "Delete", "--url", site.URL+"/anonymous") // It has no credentials yet.

	cli = cli.withSession("fresh")
	cli.mustRun("navigate", site.URL)
	cli.run("navigate", site.URL+"/items/2/delete").assertExitCode(3).assertContains("submit (GET ")
	for _, target := range []string{"Trash", "Nonce", "Redirect", "Override", "Image"} {
		cli.run("click", target).assertExitCode(3).assertContains("blocked: ")
	}
	cli.mustRun("click", "Edit").assertContains("action=edit")
	site.assertBodies(t, "/items/1/delete", "")
	site.assertBodies(t, "/items/2/delete")
	site.assertBodies(t, "/admin.php")
}

const backgroundPage = fixturePrelude + `<script>
	const post = (path, body) => fetch(path, {method: "POST", body}).then(() => log("done " + path));
	post("/feed", "page=1");
	</script><button onclick="post('/feed', 'page=1')">Refresh</button><button onclick="post('/feed', 'page=2')">More</button>
	<a href=/editor>Editor</a>`

const editorPage = fixturePrelude + `<script>
	const post = (path, body) => fetch(path, {method: "POST", body});
	Promise.all([post("/lock/12", "a"), post("/ajax", new URLSearchParams({action: "heartbeat"}))]).then(() => post("/session", "b")).then(() => log("loaded"));
	</script><button onclick="post('/publish', 'text')">Publish</button>`

func TestBackgroundWritesShareOneQuestion(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": backgroundPage, "/editor": editorPage})
	cli := newCLIRunner(t).withPreset("untrusted-mcp").withSession("feed")
	cli.mustRun("navigate", site.URL)
	cli.mustRun("wait", "--text", "<done /feed>")
	cli.mustRun("click", "Refresh")
	cli.mustHold("click", "More")
	site.assertBodies(t, "/feed", "page=1", "page=1")

	cli.mustRun("click", "Editor").assertContains("in the background")
	var group capability.Question
	waitUntil(t, "both writes are held", func() bool {
		questions := cli.listApprovals()
		group = questions[0]
		return len(questions) == 1 && len(group.Members) == 2
	})
	cli.mustRun("approve", group.ID, "--scope", "load").assertContains("/lock/{id}", "[action=heartbeat]")
	cli.mustRun("wait", "--text", "<loaded>")
	cli.mustHold("click", "Publish")
	cli.mustRun("reload").assertContains("held: ") // The answer covered one load.
	site.assertBodies(t, "/session", "b")
	site.assertBodies(t, "/publish")
}

func TestOriginWithCredentialsIsGatedFromTheStart(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": backgroundPage}), newCLIRunner(t).withPreset("hardened")
	cli.writeFile("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tstored-cookie-value\n")
	for _, flags := range [][]string{{"--basic-auth", "ada:stored-password"}, {"--policy-allow", "storage_state", "--storage-state", "cookies.txt"}} {
		cli.withFlags(flags...).mustRun("navigate", site.URL).assertContains("blocked: POST " + site.URL + "/feed in the background")
	}
	site.assertBodies(t, "/feed")
}

func TestMCPElicitsWritesAndBackgroundEndpoints(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": backgroundPage, "/editor": editorPage})
	var responder elicitationResponder
	client := newCLIRunner(t).withPreset("untrusted-mcp").startMCPClient(responder.clientOptions(""))
	client.mustCall("click", toolArgs{"target": "Editor", "url": site.URL})
	responder.queueAnswers("allow the page load, until the next input", "allow once")
	client.mustCall("wait", toolArgs{"text": "<loaded>"})
	client.mustCall("click", toolArgs{"target": "Publish"}).assertContains("sent: POST " + site.URL + "/publish")
	site.assertBodies(t, "/publish", "text")
	prompts := responder.listPrompts()
	if len(prompts) != 2 || !strings.Contains(prompts[0], "request 2 of 2") || !strings.Contains(prompts[1], "| body = text") {
		t.Errorf("expected one prompt for the background writes and one with the body, got %q", prompts)
	}
}

func TestDryRunPrintsWritesAndSendsNone(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": bankPage, "/feed": backgroundPage})
	for _, preset := range []string{"dev", "untrusted-mcp"} {
		cli := newCLIRunner(t).withPreset(preset).withFlags("--dry-run").withSession("dry")
		cli.mustRun("fill", "Amount", "25", "PIN", "pin-4471", "--url", site.URL)
		for _, target := range []string{"Transfer", "Submit form"} {
			cli.mustRun("click", target).assertContains("blocked: POST "+site.URL+"/transfer: this is a dry run", "amount = 25").assertNotContains("pin-4471")
		}
	}
	site.assertBodies(t, "/transfer")
}

func TestLearnedEndpointsReplayAndOpenNothingElse(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": bankPage}), newCLIRunner(t)
	recorded := cli.withSession("recorded")
	recorded.mustRun("click", "Note", "--url", site.URL).assertContains("sent: POST")
	cli.writeFile("task.glass", recorded.mustRun("export").stdout+"click Note\n")
	cli.writeFile("task.toml", recorded.mustRun("policy", "learn").assertContains("/notes/{id}").stdout)
	locked := cli.withFlags("--policy-file", "task.toml")
	locked.mustRun("run", "task.glass")
	locked.run("click", "SQL", "--url", site.URL).assertExitCode(3)
	site.assertBodies(t, "/api.php", "note", "note", "note")
}
