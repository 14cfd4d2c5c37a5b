package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// startWorkers starts n workers, each with a separate GLASS_HOME to simulate separate hosts.
func startWorkers(t *testing.T, n int, args ...string) (workers []*backgroundProcess) {
	for range n {
		workers = append(workers, newCLIRunner(t).startProcess(append([]string{"worker"}, args...)...))
	}
	return workers
}

func TestWorkers(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	t.Run("one is killed", func(t *testing.T) {
		t.Parallel()
		runWorkersWithKill(t, server.createDatabase(t, "killed"), 120, "--no-render")
	})
	t.Run("shared rate limit, rendered", func(t *testing.T) {
		t.Parallel()
		assertSharedRateLimit(t, server.createDatabase(t, "rendered"))
	})
	t.Run("shared rate limit, unrendered", func(t *testing.T) {
		t.Parallel()
		assertSharedRateLimit(t, server.createDatabase(t, "unrendered"), "--no-render")
	})
	t.Run("the stricter policy applies", func(t *testing.T) {
		t.Parallel()
		state, cli := server.createDatabase(t, "strict"), newCLIRunner(t)
		site := newTestSite(t, pages{"/": formatItems("home") + formatLinks("/theirs", "/ours", "/open"), "/open": formatItems("open")})
		deny := func(path string) string {
			return cli.writeFile(path+".toml", fmt.Sprintf("version = 1\n[[rule]]\nmatch = 'navigate'\nurl = '%s/%s'\nverdict = 'deny'\n", site.URL, path))
		}
		cli.runCrawl(site.URL, state, "--queue-only", "--no-render", "--policy-file", deny("theirs")).assertExitCode(0)
		newCLIRunner(t).run("worker", state, "--policy", "hardened", "--policy-allow-host", "example.com").assertExitCode(3).assertContains("127.0.0.1").assertNotContains("s3cret")
		newCLIRunner(t).mustRun("worker", state, "--policy-file", deny("ours"))
		cli.run("crawl", state, "--print").assertExitCode(3).assertRowsUnordered("home open").assertContains("2 failed")
		if len(site.requestsTo("/theirs"))+len(site.requestsTo("/ours")) > 0 {
			t.Error("a denied page was requested")
		}
	})
}

func runWorkersWithKill(t *testing.T, state string, size int, flags ...string) {
	site, cli := newTreeSite(t, size, nil), newCLIRunner(t)
	// A header identifies the worker to kill. Its request blocks, so that it has a running job when it is killed.
	blockedRequests := make(chan struct{}, 64)
	site.HandleFunc("GET /page/{n}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Block") != "" && site.served.Load() > int64(size/8) {
			blockedRequests <- struct{}{}
			blockUntilDisconnect(w, r)
			return
		}
		// No worker finishes the crawl before the others have joined.
		if site.served.Load() > int64(size/4) {
			waitUntil(t, "the worker to kill has a running job", func() bool { return len(blockedRequests) > 0 })
		}
		r.Method = http.MethodPost
		site.ServeHTTP(w, r)
	})
	workers := startWorkers(t, 2, state)
	killedWorker := startWorkers(t, 1, state, "--header", "X-Block: yes")[0]
	cli.runCrawl(append([]string{site.URL + "/page/0", state, "--queue-only"}, flags...)...).assertExitCode(0)
	waitUntil(t, "the worker to kill has a running job", func() bool { return len(blockedRequests) > 0 })
	killedWorker.kill()
	for _, worker := range workers {
		t.Log(strings.TrimSpace(worker.waitForSuccess()))
	}
	cli.mustRun("crawl", state, "--print").assertAllTreeRows(site)
}

// assertSharedRateLimit starts workers without policy flags, so they must inherit the policy of the crawl.
func assertSharedRateLimit(t *testing.T, state string, flags ...string) {
	const delay = 1200 * time.Millisecond
	paths := []string{"/1", "/2", "/3", "/4", "/5"}
	content := pages{
		"/robots.txt": fmt.Sprintf("User-agent: *\nCrawl-delay: %g\nDisallow: /closed\n", delay.Seconds()),
		"/":           formatItems("0") + formatLinks(paths...) + formatLinks("/closed"),
	}
	for _, path := range paths {
		content[path] = formatItems(path[1:])
	}
	site, cli := newTestSite(t, content), newCLIRunner(t)
	cli.withPreset("polite").runCrawl(append([]string{site.URL, state, "--queue-only", "--no-sitemaps"}, flags...)...).assertExitCode(0)
	var workers []*backgroundProcess
	for n := range 3 {
		workers = append(workers, startWorkers(t, 1, state, "--concurrency", "1", "--header", fmt.Sprint("X-Worker: ", n))...)
	}
	for _, worker := range workers {
		worker.waitForSuccess()
	}
	cli.mustRun("crawl", state, "--print").assertRowsUnordered("0 1 2 3 4 5")

	var requests []recordedRequest
	workerIDs := map[string]bool{}
	for _, path := range append(paths, "/") {
		requests = append(requests, site.requestsTo(path)...)
	}
	slices.SortFunc(requests, func(a, b recordedRequest) int { return a.receivedAt.Compare(b.receivedAt) })
	for i, v := range requests {
		workerIDs[v.header.Get("X-Worker")] = true
		if i > 0 && v.receivedAt.Sub(requests[i-1].receivedAt) < delay {
			t.Errorf("%s came %v after %s", v.path, v.receivedAt.Sub(requests[i-1].receivedAt), requests[i-1].path)
		}
		if !strings.HasPrefix(v.header.Get("User-Agent"), "Glass/") {
			t.Errorf("%s was requested as %q", v.path, v.header.Get("User-Agent"))
		}
	}
	if len(workerIDs) < 2 {
		t.Errorf("expected requests from at least 2 workers: %v", workerIDs)
	}
	if len(site.requestsTo("/closed")) > 0 {
		t.Error("a disallowed page was requested")
	}
}
