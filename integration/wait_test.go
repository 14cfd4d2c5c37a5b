package integration

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"
)

func TestActionsWaitForTriggeredWork(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), pages{"/next": `<title>Next</title><h1>Arrived</h1><button onclick="window.close()">Bye</button>`})
	fixture.site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(100 * time.Millisecond)
		fmt.Fprint(w, "answer")
	})
	const slow = `fetch("/slow").then(r=>r.text())`
	for name, script := range map[string]string{
		"two fetches":   slow + `.then(()=>` + slow + `).then(()=>log("done"))`,
		"frames":        `requestAnimationFrame(()=>requestAnimationFrame(()=>log("done")))`,
		"timer, fetch":  `setTimeout(()=>` + slow + `.then(()=>log("done")))`,
		"sliced render": `{const c=new MessageChannel;let n=0;c.port1.onmessage=()=>{for(const t=Date.now();Date.now()-t<5;);++n<20?c.port2.postMessage(0):log("done")};c.port2.postMessage(0)}`,
		"transition":    `out.animate({opacity:[0,1]},150).finished.then(()=>log("done"))`,
	} {
		page := `<button id=b>Go</button><input id=i aria-label=Name><script>b.onclick=i.oninput=()=>{out.textContent&&=""; ` + script + `}</script>`
		fixture.runPageCase(t, name+" by click", page, func(cli *cliRunner) { cli.mustRun("click", "Go").assertContains("+ <done>") })
		fixture.runPageCase(t, name+" by fill", page, func(cli *cliRunner) { cli.mustRun("fill", "Name", "x").assertContains("+ <done>") })
	}
	fixture.runPageCase(t, "with an interval timer", `<p id=c></p><button onclick='`+slow+`.then(()=>log("done"))'>Go</button><script>setInterval(()=>c.title=Date.now(),5)</script>`,
		func(cli *cliRunner) { cli.mustRun("click", "Go").assertStdout("+ <done>") })
	fixture.runPageCase(t, "links", `<a href=/next>On</a> <a href=#part>Part</a> <a href=mailto:a@example.com>Mail</a> <button>Idle</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Idle").assertContains("no visible change\ninput: button \"Idle\"")
		cli.mustRun("click", "Part").assertContains("now at", "#part")
		cli.mustRun("click", "Mail").assertContains("for another program")
		cli.mustRun("click", "On").assertContains("Next · ", `heading "Arrived"`)
	})
	fixture.runPageCase(t, "popup", `<button onclick="window.open('/next')">Pop</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Pop").assertContains("opened tab t2 at " + fixture.site.URL + "/next")
		cli.mustRun("tabs", "focus", "t2")
		cli.mustRun("click", "Bye").assertContains("tab t2 closed itself")
	})
	fixture.runPageCase(t, "dialog loop", `<button onclick="while(!confirm('Subscribe?'));">Nag</button><button onclick="window.open('')">Blank</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Blank").assertContains("opened tab").assertNotContains("another program")
		cli.mustRun("click", "Nag").assertContains("is open")
		cli.mustRun("reload").assertContains("glass stopped it")
	})
	fixture.runPageCase(t, "dialogs", `<button onclick="log(confirm('Sure?'))">Ask</button><button onclick="log(prompt('Who?','me'))">Name</button>
		<button onclick="alert('Hello');log('after')">Tell</button><input aria-label=Note oninput="log(confirm('Keep?'))">`, func(cli *cliRunner) {
		cli.mustRun("click", "Tell").assertContains(`alert "Hello" was accepted`, "<after>")
		cli.mustRun("click", "Ask").assertContains(`confirm "Sure?" is open`)
		cli.run("click", "Tell").assertExitCode(1).assertContains("dialog accept")
		cli.mustRun("dialog", "dismiss").assertContains("+ <after><false>")
		cli.mustRun("click", "Name")
		cli.mustRun("dialog", "accept", "Ada").assertContains("<Ada>")
		cli.mustRun("dialog", "accept").assertContains("no dialog is open")
		cli.mustRun("click", "Ask")
		cli.mustRun("fill", "Note", "x").assertContains(`confirm "Keep?" is open`)
		cli.mustRun("dialog", "accept")
		cli.assertPageLog("<after><false><Ada><true><true>")
	})
	fixture.runPageCase(t, "beforeunload", `<a href=/next>On</a><script>onbeforeunload=e=>e.preventDefault()</script>`, func(cli *cliRunner) {
		cli.mustRun("click", "On").assertContains("beforeunload", "Arrived")
	})
}

func TestResultIncludesDeferredUpdates(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/": `<h1>Timers</h1><p>Each of these controls answers after a timer.<input aria-label=Search id=box><button>Later</button><p id=out></p><script>
				box.oninput = () => { box.setAttribute("value", box.value); setTimeout(async () => out.textContent = await (await fetch("/found.txt")).text(), 200) }
				document.querySelector("button").onclick = () => setTimeout(() => out.textContent = "Clicked a while ago", 100)</script>`,
			"/found.txt": "Three results",
			"/blank":     `<p id=out>Loading</p><script>setTimeout(() => out.textContent = "Here at last", 100)</script>`,
			"/observed":  `<p id=out>Unseen</p><script>new IntersectionObserver(() => out.textContent = "Seen").observe(out)</script>`,
			"/framed":    `<p id=out>Early</p><script>requestAnimationFrame(() => out.textContent = "Next frame")</script>`,
			"/external":  `<p id=out>Unsized</p><script src=/size.js></script>`,
			"/size.js":   `new ResizeObserver(() => out.textContent = "Sized").observe(out)`,
			// These update in the animation frame after a click, or after the response to its request.
			"/handler": `<p id=out>Some time before</p><button onclick="new ResizeObserver(() => out.textContent = 'After').observe(out)">Go</button>`,
			"/dialog": `<p id=out>Some time before</p><dialog id=d open><button id=go>Go</button></dialog>
				<script>go.onclick = async () => { await fetch("/late"); d.close() }; d.onclose = () => out.textContent = "After"</script>`,
		})
		site.HandleFunc("/late", func(http.ResponseWriter, *http.Request) { time.Sleep(40 * time.Millisecond) })
		cli = cli.withSession("s")
		cli.mustRun("navigate", site.URL)
		cli.mustRun("fill", "Search", "tea").assertContains("+ Three results")
		cli.mustRun("click", "Later").assertContains("+ Clicked a while ago")
		for path, expected := range map[string]string{"/blank": "Here at last", "/observed": "Seen", "/framed": "Next frame", "/external": "Sized"} {
			cli.mustRun("navigate", site.URL+path).assertContains(expected)
		}
		for _, path := range slices.Repeat([]string{"/handler", "/dialog"}, 3) {
			cli.mustRun("click", "Go", "--url", site.URL+path).assertContains("+ After")
		}
	})
}

func TestWaitAndExpect(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.site.HandleFunc("/never", blockUntilDisconnect)
	fixture.runPageCase(t, "later", `<p id=spin>Loading</p><ul id=list></ul><li hidden>Ghost</li><input id=i aria-label=Total><script>setTimeout(()=>{spin.remove();
		list.innerHTML="<li>One<li>Two   Words";i.value=42;history.pushState(0,"","/done/7?x")},500)</script>`, func(cli *cliRunner) {
		cli.mustRun("wait", "--text", "loading", "--gone")
		cli.mustRun("wait", "--url-matches", "/done/*?x", "--network-quiet")
		cli.mustRun("expect", "css=li", "--count", "2").assertStdout("ok")
		cli.mustRun("expect", "css=li", "--text", "two words")
		cli.mustRun("expect", "Total", "--value", "42")
		cli.mustRun("expect", "text=Ghost", "--gone")
		cli.assertTimesOut(`is "42", not "4"`, "expect", "Total", "--value", "4")
		cli.assertTimesOut("is 2, not 3", "expect", "css=li", "--count", "3")
		cli.assertTimesOut("is not visible", "wait", "css=li[hidden]")
		cli.assertTimesOut("is still there", "wait", "Total", "--gone")
		cli.assertTimesOut("does not match", "wait", "--url-matches", "/other")
		cli.run("wait", "e999", "--gone").assertExitCode(1).assertContains("is not a ref")
		cli.run("wait").assertExitCode(2).assertContains("the condition is empty")
		cli.run("expect", "--count", "1").assertExitCode(2).assertContains("target is required")
	})
	fixture.runPageCase(t, "busy", `<script>setTimeout(()=>fetch("/never"),200)</script>`, func(cli *cliRunner) {
		cli.assertTimesOut("/never is still running", "wait", "--network-quiet")
	})
}
