package integration

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestHardenedNavigatePrintsTheOutline(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": `<title>Sign in</title><h1>Sign in</h1><button>Continue</button><img src="http://tracker.example/p.gif">`})
		cli.withPreset("hardened").mustRun("navigate", site.URL).
			assertContains("Sign in · "+site.URL+"/ · 200", `button "Continue" [e1]`, "blocked: ", "tracker.example").assertNotContains("google", "warning")
	})
}

func TestNavigationResults(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/": `<title>Home</title><p>Home page`, "/a b": `<p>Spaces`,
			"/endless": `<p>Shown at once<img src="/never"><script>new EventSource("/events")</script>`,
			"/poll":    `<p>Polling<script>fetch("/never")</script>`,
			"/dialogs": `<script>alert("Hello"); document.write("<p>" + confirm("Sure?") + " " + prompt("Name?"))
				onbeforeunload = e => e.preventDefault()</script>`,
			"/late":   `<script>fetch("/slow").then(r => r.text()).then(text => document.write("<p>" + text))</script>`,
			"/moves":  `<script>location = "/"</script>`,
			"/pushes": `<p>App<script>history.pushState({}, "", "/pushed")</script>`,
		}.escapePaths())
		site.HandleFunc("/never", blockUntilDisconnect)
		site.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.(http.Flusher).Flush()
			blockUntilDisconnect(w, r)
		})
		site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(300 * time.Millisecond)
			fmt.Fprint(w, "Came late")
		})
		site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		site.HandleFunc("/bare", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
		site.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Slow down", http.StatusTooManyRequests) })
		site.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
			fmt.Fprint(w, "a,b")
		})
		site.Handle("/hop1", http.RedirectHandler("/hop2", http.StatusMovedPermanently))
		site.Handle("/hop2", http.RedirectHandler("/busy", http.StatusFound))
		site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))

		cli = cli.withSession("s")
		cli.mustRun("navigate", site.URL+"/empty").assertContains("204")
		cli.mustRun("navigate", strings.TrimPrefix(site.urlWithHost("localhost"), "http://")).assertContains("Home page")
		cli.mustRun("navigate", site.urlWithHost("bücher.localhost")+"/a b").assertContains("Spaces", "xn--bcher-kva.localhost")
		cli.mustRun("navigate", site.URL).assertContains("Home page")
		cli.mustRun("navigate", site.URL+"/#part").assertContains("/#part")
		cli.mustRun("navigate", site.URL+"/empty").assertContains("204", "Home page")
		cli.mustRun("navigate", site.URL+"/file").assertContains("download: ", "report.csv")
		cli.mustRun("navigate", "mailto:a@example.com").assertContains("another program")
		cli.mustRun("navigate", site.URL+"/pushes").assertContains("/pushed")
		cli.mustRun("navigate", site.URL+"/moves").assertContains("Home page")
		cli.mustRun("navigate", site.URL+"/late").assertContains("Came late")
		cli.mustRun("navigate", site.URL+"/endless").assertContains("Shown at once")
		cli.mustRun("navigate", site.URL+"/poll").assertContains("Polling", "has not been answered")
		cli.mustRun("navigate", site.URL+"/dialogs").assertContains(`alert "Hello" was accepted`, `confirm "Sure?" was dismissed`, `prompt "Name?"`, "false null")
		cli.mustRun("evaluate", "1") // beforeunload requires user activation.
		cli.mustRun("navigate", site.URL+"/hop1").assertContains(site.URL+"/busy · 429", "/hop1 answered 301", "/hop2 answered 302", "beforeunload")
		cli.mustRun("navigate", site.URL+"/missing").assertContains("· 404")
		cli.mustRun("back").assertContains("429")
		cli.mustRun("forward").assertContains("404")
		cli.run("forward").assertExitCode(1).assertContains("no later page")
		cli.mustRun("reload").assertContains("404")
		cli.mustRun("navigate", site.URL+"/bare").assertContains("· 500")
		cli.run("navigate", site.URL+"/loop").assertExitCode(1).assertContains("too many redirects")
		cli.run("navigate", site.URL+"/never", "--timeout", "500ms").assertExitCode(1).assertContains("timed out", "/never did not answer")
		cli.run("navigate", "chrome://version").assertExitCode(3)
		cli.run("navigate", "view-source:"+site.URL).assertExitCode(3)
		cli.mustRun("navigate", site.URL).assertContains("Home page")
	})
}

// A new browser requests its first page before the renderer is ready, and the COOP header forces a process swap.
func TestFirstPageIsInstrumentedAtDocumentStart(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, nil)
		site.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
			fmt.Fprint(w, `<html><input id=field type=password aria-label=Word value=hunter2><script>field.type = "text"</script>`)
		})
		cli.withPreset("hardened").mustRun("--policy-allow", "read_form_values", "navigate", site.URL).assertContains("sensitive").assertNotContains("hunter2")
	})
}

func TestConnectionErrorMessages(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
		site := newTestSite(t, nil)
		site.Handle("/away", http.RedirectHandler("http://denied.example/", http.StatusFound))

		cli = cli.withFlags("--policy-deny-host", "denied.example").withSession("s")
		cli.run("navigate", listener.Addr().String()).assertExitCode(1).assertContains("refused").assertNotContains("SOCKS", "proxy")
		// A label of more than 63 bytes fails to resolve without a DNS query.
		unresolvableHost := strings.Repeat("a", 64) + ".invalid"
		cli.run("navigate", "http://"+unresolvableHost).assertExitCode(1).assertContains(unresolvableHost).assertNotContains("SOCKS", "proxy")
		cli.run("navigate", newTLSServer(t).URL).assertExitCode(1).assertContains("certificate", "--ca-cert")
		cli.run("navigate", site.URL+"/away").assertExitCode(3).assertContains("denied.example", "/away answered 302")
	})
}

func TestCrossSiteFrameIsOutOfProcess(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		inner := newTestSite(t, pages{"/": "<p>Inside"})
		site := newTestSite(t, pages{"/": `<iframe src="` + inner.urlWithHost("localhost") + `"></iframe>`})
		cli = cli.withSession("s")
		cli.mustRun("navigate", site.URL).assertContains("Inside")
		// Chrome creates a target only for an out-of-process frame.
		cli.mustRun("cdp", "Target.getTargets").assertContains(`"type":"iframe"`)
	})
}
