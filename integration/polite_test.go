package integration

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const disallowPrivateRobots = "User-agent: *\nDisallow: /private\n"

func (site *testSite) assertNoPrivateRequest(t *testing.T) {
	t.Helper()
	site.mu.Lock()
	defer site.mu.Unlock()
	for _, v := range site.requests {
		if strings.HasPrefix(v.path, "/private") || !strings.HasPrefix(v.header.Get("User-Agent"), "Glass/") {
			t.Errorf("%s was requested by %s", v.path, v.header.Get("User-Agent"))
		}
	}
}

func TestPoliteNeverRequestsADisallowedPath(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		other := newTestSite(t, pages{"/frame": `<script>fetch("/from-frame")</script>`})
		site := newTestSite(t, pages{
			"/robots.txt": disallowPrivateRobots,
			"/worker.js":  `fetch("/from-" + location.search.slice(1))`,
			"/next":       "<title>Next</title>",
			"/": `<a href="/private/click">Secret</a> <a href="/private/popup" target="_blank">Popup</a> <a href="/next">Onward</a>
					<iframe src="/private/frame"></iframe> <iframe src="` + other.urlWithHost("localhost") + `/frame"></iframe>
					<link rel="prefetch" href="/private/prefetch"> <link rel="prerender" href="/private/hint">
					<script type="speculationrules">{"prefetch": [{"urls": ["/private/speculation", "/next"]}], "prerender": [{"urls": ["/private/prerender"]}]}</script>
					<script>new Worker("worker.js?worker"); new SharedWorker("worker.js?shared"); navigator.serviceWorker.register("worker.js?service", {scope: "/none/"})</script>`,
		})
		site.Handle("/moved", http.RedirectHandler("/private/redirect", http.StatusFound))
		cli = cli.withPreset("polite").withSession("s")

		cli.run("navigate", site.URL+"/private/typed").assertExitCode(3).assertContains("Disallow: /private (line 2)")
		cli.mustRun("navigate", site.URL).assertContains("/private/frame is disallowed")
		waitUntil(t, "every worker and frame has made its request", func() bool {
			return len(site.requestsTo("/from-worker"))*len(site.requestsTo("/from-shared"))*len(site.requestsTo("/from-service"))*len(other.requestsTo("/from-frame")) > 0
		})
		cli.run("click", "Secret").assertExitCode(3).assertContains("/private/click is disallowed")
		cli.mustRun("click", "Onward").assertContains("Next")
		cli.mustRun("back")
		cli.run("click", "Popup").assertContains("/private/popup is disallowed")
		cli.run("navigate", site.URL+"/moved").assertExitCode(3).assertContains("/private/redirect is disallowed")

		site.assertNoPrivateRequest(t)
		other.assertNoPrivateRequest(t)
		if n := len(site.requestsTo("/robots.txt")); n != 1 {
			t.Errorf("robots.txt was fetched %d times", n)
		}
	})
}

func TestPoliteAppliesWithServiceWorker(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/robots.txt": disallowPrivateRobots, "/": "",
		"/relay.js": `addEventListener("fetch", event => event.respondWith(fetch(event.request)))`})
	cli := newCLIRunner(t).withPreset("polite").withSession("s")
	cli.mustRun("evaluate", "--url", site.URL, `navigator.serviceWorker.register("/relay.js").then(() => navigator.serviceWorker.ready).then(() => 1)`)
	cli.run("navigate", site.URL+"/private/page").assertExitCode(3).assertContains("disallowed")
	cli.run("evaluate", `void open("/private/popup", "", "noopener")`)
	cli.mustRun("reload")
	site.assertNoPrivateRequest(t)
}

func TestRateLimitedFramesDoNotBlockNavigation(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": strings.Repeat(`<iframe src="/frame"></iframe>`, 60), "/frame": "", "/next": "<title>Next</title>"})
	cli := newCLIRunner(t).withPreset("polite").withSession("s")
	cli.mustRun("navigate", site.URL)
	cli.mustRun("navigate", site.URL+"/next").assertContains("Next")
	if n := len(site.requestsTo("/frame")); n > 30 {
		t.Errorf("glass waited for %d frames", n)
	}
}

func TestPoliteFailsClosed(t *testing.T) {
	t.Parallel()
	broken := newTestSite(t, pages{"/": "<title>hello</title>"})
	broken.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	slow := newTestSite(t, pages{"/": "<title>hello</title>", "/robots.txt": "User-agent: glass\nCrawl-delay: 3600"})
	busy := newTestSite(t, pages{"/": "<title>hello</title>"})
	busy.HandleFunc("/limit", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "900")
		http.Error(w, "slow down", http.StatusTooManyRequests)
	})
	cli := newCLIRunner(t).withPreset("polite")
	cli.run("navigate", broken.URL).assertExitCode(3).assertContains("robots.txt returned 503")
	cli.run("navigate", slow.URL).assertExitCode(3).assertContains("Crawl-delay of 1h")
	cli.run("navigate", busy.URL+"/limit").assertContains("429")
	cli.run("navigate", busy.URL).assertExitCode(3).assertContains("Retry-After")
	if requests := slices.Concat(broken.requestsTo("/"), slow.requestsTo("/"), busy.requestsTo("/")); len(requests) > 0 {
		t.Errorf("%d pages were requested", len(requests))
	}
}

func TestCrawlDelayAppliesAcrossProcesses(t *testing.T) {
	t.Parallel()
	const delay = 1200 * time.Millisecond
	site := newTestSite(t, pages{"/": "<title>hello</title>", "/robots.txt": "User-agent: *\nCrawl-delay: 1.2"})
	site.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
	cli := newCLIRunner(t).withPreset("polite")
	var all sync.WaitGroup
	for _, path := range []string{"/", "/", "/moved"} {
		all.Go(func() { cli.run("navigate", site.URL+path).assertContains("hello") })
	}
	all.Wait()
	requests := slices.SortedFunc(slices.Values(slices.Concat(site.requestsTo("/"), site.requestsTo("/moved"))), func(a, b recordedRequest) int { return a.receivedAt.Compare(b.receivedAt) })
	if len(requests) != 4 {
		t.Fatalf("%d page requests, expected 4", len(requests))
	}
	for i, v := range requests[1:] {
		if gap := v.receivedAt.Sub(requests[i].receivedAt); gap < delay {
			t.Errorf("two requests were %v apart, less than Crawl-delay", gap)
		}
	}
}

func TestRobotsCheck(t *testing.T) {
	t.Parallel()
	const file = "\ufeffUser-agent: *\r\nDisallow: /private\r\nAllow: /private/ok\r\n\r\nUser-agent: Other\r\nDisallow: /\x1b[2J\r\nDisallow: /a\r\n"
	site := newTestSite(t, pages{"/robots.txt": file})
	cli := newCLIRunner(t)
	cli.writeFile("robots.txt", file)
	cli.run("robots", "check", site.URL+"/private/x", site.URL+"/private/ok").assertExitCode(3).assertStdout(
		"disallowed " + site.URL + "/private/x Disallow: /private (line 2)\nallowed " + site.URL + "/private/ok Allow: /private/ok (line 3)")
	cli.mustRun("robots", "check", "--file", "robots.txt", "/a").assertStdout("allowed /a no rule matches")
	cli.run("robots", "check", "--file", "robots.txt", "--user-agent", "other/2", "example.invalid/a", "--json").assertExitCode(3).assertStdout(
		`{"url":"https://example.invalid/a","allowed":false,"reason":"Disallow: /a (line 7)"}`)
	cli.run("robots", "check", "--file", "robots.txt", "--user-agent", "other", "/%1B[2J").assertExitCode(3).assertNotContains("\x1b")
	cli.mustRun("robots", "check", newTestSite(t, nil).URL).assertContains("allowed", "404")
	cli.run("robots", "check", site.URL, "--policy-allow-host", "example.invalid").assertExitCode(3).assertContains("disallowed", "--policy-allow-host 127.0.0.1")
	cli.run("robots", "check", "--file", "missing.txt", "/").assertExitCode(2).assertContains("missing.txt")
	cli.run("robots", "check").assertExitCode(2)
}
