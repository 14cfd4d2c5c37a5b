package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// addActivityRoutes adds two workers and two WebSockets that answer late, and a route for each status.
func addActivityRoutes(site *testSite) {
	for path, source := range map[string]string{
		"/timer-worker.js": `postMessage(""); onmessage = ({data}) => setTimeout(() => postMessage(data), 600)`,
		"/busy-worker.js":  `onmessage = ({data}) => { for (const start = Date.now(); Date.now() - start < 300; ); postMessage(data) }`,
	} {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, source)
		})
	}
	site.HandleFunc("/socket/{mode}", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for err == nil {
			var message []byte
			if _, message, err = conn.Read(r.Context()); err == nil && r.PathValue("mode") == "echo" {
				time.Sleep(300 * time.Millisecond)
				err = conn.Write(r.Context(), websocket.MessageText, message)
			}
		}
	})
	site.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		var code int
		_, _ = fmt.Sscan(r.PathValue("code"), &code)
		w.WriteHeader(code)
	})
}

// deferredScripts call finish() after each kind of asynchronous work.
var deferredScripts = map[string]string{
	"timer":        `setTimeout(finish, 800)`,
	"timer chain":  `setTimeout(() => setTimeout(finish, 400), 300)`,
	"debounce":     `{ const due = Date.now() + 500; (function check() { Date.now() < due ? setTimeout(check, due - Date.now()) : finish() })() }`,
	"idle":         `requestIdleCallback(() => requestAnimationFrame(finish))`,
	"animation":    `{ const start = performance.now(); (function draw() { document.body.style.left = performance.now() + "px"; performance.now() - start < 400 ? requestAnimationFrame(draw) : finish() })() }`,
	"chunks":       `{ let count = 0; (function addChunk() { document.body.append(document.createElement("i")); ++count < 6 ? setTimeout(addChunk, 80) : finish() })() }`,
	"worker timer": `{ const worker = new Worker("/timer-worker.js"); worker.onmessage = ({data}) => data && finish(); worker.postMessage("x") }`,
	"busy worker":  `{ const worker = new Worker("/busy-worker.js"); worker.onmessage = finish; worker.postMessage("x") }`,
	"WebSocket":    `{ const socket = new WebSocket("/socket/echo"); socket.onopen = () => socket.send("x"); socket.onmessage = finish }`,
}

func TestActionWaitsForEachKindOfWork(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	addActivityRoutes(fixture.site)
	for name, script := range deferredScripts {
		fixture.runPageCase(t, name, `<button id=go>Go</button><script>const finish = () => log("done"); go.onclick = () => { `+script+` }</script>`,
			func(cli *cliRunner) { cli.mustRun("click", "Go").assertContains("+ <done>").assertNotContains("note:") })
	}
	fixture.runPageCase(t, "placeholder", `<p id=state></p><button onclick='state.textContent = "Loading…"; setTimeout(() => state.textContent = "Loaded", 1300)'>Go</button>`,
		func(cli *cliRunner) { cli.mustRun("click", "Go").assertStdout("+ Loaded") })
	fixture.runPageCase(t, "repeated debounce", `<input aria-label=Query oninput='setTimeout(() => log(this.value), 150)'>`, func(cli *cliRunner) {
		for _, text := range []string{"a", "b", "c", "d"} {
			cli.mustRun("fill", "Query", text).assertContains("<" + text + ">")
		}
	})
	// A wait for any of these would end at the limit, with a note.
	fixture.runPageCase(t, "periodic", `<button onclick='setInterval(() => {}, 200); (function tick() { setTimeout(tick, 100) })(); (function draw() { requestAnimationFrame(draw) })();
		(async () => { for (;;) await new Promise((resolve) => setTimeout(resolve, 50)) })(); log("started")'>Go</button>`,
		func(cli *cliRunner) {
			cli.mustRun("click", "Go").assertStdout("+ <started>").assertNotContains("note:")
		})
	fixture.runPageCase(t, "pending", `<button onclick='setTimeout(() => log("late"), 4900)'>Timer</button><button onclick='out.ariaBusy = "true"; log("busy")'>Busy</button>
		<button onclick='const socket = new WebSocket("/socket/silent"); socket.onopen = () => socket.send("x")'>Socket</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Busy").assertContains("the page shows an aria-busy element")
		cli.mustRun("click", "Socket").assertContains("/socket/silent has not answered").assertNotContains("aria-busy")
		cli.mustRun("click", "Timer").assertContains("a timer is due in").assertNotContains("<late>")
	})
}

func TestHookKeepsNativeBehavior(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	addActivityRoutes(fixture.site)
	fixture.runPageCase(t, "natives", `<script>
		log(/native code/.test(setTimeout) && setTimeout.name + setTimeout.length);
		clearInterval(String(setTimeout(log, 1, "cleared")));
		cancelAnimationFrame(requestAnimationFrame(() => log("canceled")));
		const worker = new (class extends Worker { isSubclass = true })("/busy-worker.js");
		log(worker.isSubclass && worker instanceof Worker && Worker.prototype.constructor === Worker);
		worker.terminate();
		try { ({ setTimeout }).setTimeout(() => {}) } catch (error) { log(error.name) }
		onerror = (message) => log(message);
		setTimeout("log('string')");
		setTimeout(function (a, b) { "use strict"; log(this === window && a + b); throw "thrown" }, 5, 1, 2)</script>`,
		func(cli *cliRunner) { cli.assertPageLog("<setTimeout1><true><TypeError><string><3><Uncaught thrown>") })
	fixture.runPageCase(t, "forged reply", `<button onclick='log("clicked")'>Go</button><script>performance.addEventListener("glass:query", () =>
		performance.dispatchEvent(new CustomEvent("glass:reply", { detail: { timers: [null, { id: "x", dueIn: 1e300 }], runCount: {} } })))</script>`,
		func(cli *cliRunner) { cli.mustRun("click", "Go").assertStdout("+ <clicked>") })
}

func TestScrapeWaitsForEachKindOfWork(t *testing.T) {
	t.Parallel()
	const spacer = `<div style="height:4000px"></div>`
	const observe = `<script>new IntersectionObserver(([entry]) => entry.isIntersecting && fetch("/status/200").then(() => entry.target.textContent = "done")).observe(lazy)</script>`
	content := pages{
		"/long-timer":  addItemsScript + `<script>add("first"); setTimeout(() => fetch("/status/200").then(() => add("done")), 4500); setTimeout(() => add("never"), 60000)</script>`,
		"/placeholder": formatItems("first") + spacer + `<p class=item><b class=name id=lazy>Loading…</b></p>` + observe,
		"/observed":    formatItems("first") + spacer + `<p class=item><b class=name id=lazy>0</b></p>` + observe,
		"/periodic":    addItemsScript + `<script>add("first", "done"); setInterval(() => {}, 300); (function tick() { setTimeout(tick, 1000) })()</script>`,
		"/timeout":     addItemsScript + `<script>add("first"); fetch("/slow").then(() => (clearTimeout(id), add("done"))); const id = setTimeout(() => add("expired"), 4900)</script>`,
	}
	for name, script := range deferredScripts {
		content["/"+strings.ReplaceAll(name, " ", "-")] = addItemsScript + `<script>add("first"); const finish = () => add("done"); ` + script + `</script>`
	}
	site := newTestSite(t, content)
	addActivityRoutes(site)
	site.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) })
	var urls []string
	for path := range content {
		urls = append(urls, site.URL+path)
	}
	newCLIRunner(t).runScrape(urls, itemFields...).assertExitCode(0).assertNotContains("warning").
		assertRows(strings.Join(slices.Repeat([]string{"first", "done"}, len(urls)), " "))
}

func TestScrapeDoesNotGuessFromSimilarPages(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": formatItems("old") + `<script>setTimeout(() => location.search === "?5" && (document.querySelector(".name").textContent = "new"), 200)</script>`})
	newCLIRunner(t).runScrape(site.urls("/?1", "/?2", "/?3", "/?4", "/?5"), append(itemFields, "--concurrency", "1")...).assertExitCode(0).assertRows("old old old old new")
}

func TestFailedDataRequestFailsThePage(t *testing.T) {
	t.Parallel()
	const request = `<script>fetch("/status/" + location.search.slice(1))</script>`
	site := newTestSite(t, pages{"/placeholder": formatItems("Loading") + request, "/partial": formatItems("a") + request})
	addActivityRoutes(site)
	cli, flags := newCLIRunner(t), append(slices.Clone(itemFields), "--retries", "0")
	cli.runScrape(site.urls("/placeholder?404", "/placeholder?200", "/partial?403", "/partial?500", "/partial?404", "/partial?200"), flags...).assertExitCode(1).assertRows("a a").
		assertContains("/status/404 was answered with 404", `a field still has the placeholder text "Loading"`, "answered with 403", "answered with 500", "--wait-for")
	cli.runScrape(site.urls("/partial?401", "/placeholder?401"), append(flags, "--wait-for", ".item")...).assertExitCode(1).assertRows("a").assertContains("answered with 401")
}

func TestNavigateReportsIncompletePages(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/":             `<p>Complete`,
			"/script":       `<p>Shell<script src=/status/503></script>`,
			"/pagehide":     `<p>Looping<script>onpagehide = () => { for (;;); }</script>`,
			"/beforeunload": `<p>Looping<script>onbeforeunload = () => { for (;;); }</script>`,
			"/popup":        `<p>Article<script>open(location.href.replace("127.0.0.1", "ads.localhost"))</script>`,
		})
		addActivityRoutes(site)
		site.HandleFunc("/truncated", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9000")
			fmt.Fprint(w, "<!doctype html><p>First half", strings.Repeat(" ", 2000))
		})
		cli.withPreset("untrusted-mcp").mustRun("--policy-allow-host", "127.0.0.1", "--policy-allow-private", "127.0.0.0/8", "text", "--url", site.URL+"/popup").assertContains("Article")
		cli = cli.withSession("s")
		cli.mustRun("navigate", site.URL+"/truncated").assertContains("was truncated")
		cli.mustRun("navigate", site.URL+"/script").assertContains("Shell", "/status/503 did not load", "answered with 503")
		for _, path := range []string{"/pagehide", "/beforeunload"} {
			cli.mustRun("navigate", site.URL+path).assertContains("Looping").assertNotContains("note:")
			cli.mustRun("navigate", site.URL).assertContains("Complete")
		}
	})
}
