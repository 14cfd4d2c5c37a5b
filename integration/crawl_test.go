package integration

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCrawlResumesAfterKill(t *testing.T) {
	t.Parallel()
	crawlWithKills(t, 200, 2, "--no-render")
}

func crawlWithKills(t *testing.T, size, kills int, flags ...string) {
	site, cli := newTreeSite(t, size, nil), newCLIRunner(t)
	command := slices.Concat([]string{"crawl", site.URL + "/page/0", "--state", "tree.db"}, itemFields, flags)
	for kill := 1; kill <= kills; kill++ {
		p := cli.startProcess(command...)
		waitUntil(t, "more pages are served", func() bool { return site.served.Load() >= int64(size*kill/(kills+2)) })
		p.kill()
	}
	cli.run("crawl", "--state", "tree.db", "--print").assertExitCode(1).assertContains("has not ended")
	cli.mustRun(command...).assertContains("resuming the stored crawl").assertAllTreeRows(site)
	served := site.served.Load()
	if refetchCount := int(served) - size; refetchCount > 4*kills {
		t.Errorf("%d pages were fetched again, expected at most the 4 in progress for each kill", refetchCount)
	}
	cli.mustRun("crawl", "--state", "tree.db", "--print").assertAllTreeRows(site)
	if site.served.Load() != served {
		t.Error("--print fetched a page")
	}
}

func TestCrawlReportsPaginationFailure(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": formatItems("first") + `<button class=next onclick="location='/gone'">Next</button>`})
	newCLIRunner(t).runCrawl(site.URL, "--next", ".next").assertExitCode(1).assertRows("first").assertContains("a later page of its list failed", "404")
}

func TestCrawlScope(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		other := newTestSite(t, pages{"/": formatItems("other"), "/destination": formatItems("destination")})
		site := newTestSite(t, pages{
			"/": formatItems("home") + formatLinks("/a?x=1&y=2", "/a?y=2&x=1#top", "/./%61?utm_source=z&x=1&y=2", "/old", "/new", "/bare", "/private/1", "/report.pdf", "/data.json",
				"/away", other.URL, "mailto:a@example.com", "javascript:void(0)", "file:///etc/hostname"),
			"/a": formatItems("a"), "/new": formatItems("new"), "/bare": formatLinks("/deep"), "/deep": formatItems("deep"), "/data.json": "{}",
			"/mapped": formatItems("mapped"), "/listed": formatItems("listed"),
		})
		redirect := func(from, to string) { site.Handle(from, http.RedirectHandler(to, http.StatusMovedPermanently)) }
		redirect("/old", "/new")
		redirect("/away", other.urlWithHost("localhost")+"/destination")
		site.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "Sitemap: %s/index.xml\n", site.URL) })
		site.HandleFunc("/index.xml", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "<sitemapindex><sitemap><loc>%[1]s/map.xml.gz</loc></sitemap><sitemap><loc>%[1]s/index.xml</loc></sitemap><sitemap><loc>%[1]s/list</loc></sitemap></sitemapindex>", site.URL)
		})
		site.HandleFunc("/list", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, site.URL+"/listed") })
		site.HandleFunc("/map.xml.gz", func(w http.ResponseWriter, _ *http.Request) {
			compressor := gzip.NewWriter(w)
			defer compressor.Close()
			fmt.Fprintf(compressor, "<urlset><url><loc>%s/mapped</loc></url><url><loc>%s</loc></url></urlset>", site.URL, other.URL)
		})
		cli.runCrawl(site.URL, "--exclude", "/private/", "--wait-for", ".item").assertExitCode(0).assertRowsUnordered("a deep home listed mapped new").assertContains("no match: "+site.URL+"/bare", "skipped: "+site.URL+"/away")
		for path, expected := range map[string]int{"/a": 1, "/index.xml": 1, "/private/1": 0, "/report.pdf": 0} {
			if actual := len(site.requestsTo(path)); actual != expected {
				t.Errorf("%s was requested %d times, expected %d", path, actual, expected)
			}
		}
		if len(other.requestsTo("/")) > 0 {
			t.Error("the crawl requested an out-of-scope URL")
		}
	})
}

func TestCrawlLimits(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, nil), newCLIRunner(t).withFlags("--no-render")
	site.HandleFunc("/month/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		fmt.Fprint(w, formatItems(fmt.Sprint(n)), formatLinks(fmt.Sprint(n+1)))
	})
	site.HandleFunc("/bomb.xml.gz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(buildGzipBomb()) })
	crawlArgs := []string{site.URL + "/month/0", "--state", "calendar.db"}

	cli.runCrawl(append(crawlArgs, "--depth", "2")...).assertExitCode(0).assertRows("0 1 2").assertContains("stopped at depth 2")
	cli.runCrawl(append(crawlArgs, "--depth", "9", "--max-pages", "5")...).assertExitCode(0).assertRows("0 1 2 3 4").assertContains("limit of 5 pages")
	if n := len(site.requestsTo("/month/0")); n != 1 {
		t.Errorf("raising the limits fetched the first page %d times", n)
	}
	cli.runCrawl(append(crawlArgs, "--exclude", "x")...).assertExitCode(2).assertContains("another crawl", "--fresh")
	cli.runCrawl(append(crawlArgs, "--fresh", "--wait-for", "p[")...).assertExitCode(2).assertContains("not a valid CSS selector")
	cli.runCrawl(append(crawlArgs, "--print")...).assertExitCode(0).assertRows("0 1 2 3 4")

	unbounded := cli.runCrawl(append(crawlArgs, "--fresh", "--sitemap", site.URL+"/bomb.xml.gz")...).assertExitCode(1).assertContains("stopped at depth 100", "larger than the limit of 50 MiB")
	if n := len(unbounded.rowNames()); n != 101 {
		t.Errorf("the crawl returned %d pages, expected 101", n)
	}
}

func TestCrawlRetriesFailedPages(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": formatItems("home") + formatLinks("/flaky")}), newCLIRunner(t).withFlags("--no-render")
	var attemptCount atomic.Int32
	site.HandleFunc("/flaky", func(w http.ResponseWriter, _ *http.Request) {
		if attemptCount.Add(1) <= 2 {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, formatItems("flaky"))
	})
	cli.runCrawl(site.URL, "--state", "s.db", "--retries", "1").assertExitCode(1).assertRows("home").assertContains("/flaky: HTTP 502")
	cli.runCrawl(site.URL, "--state", "s.db").assertExitCode(0).assertRows("home flaky")

	cli.writeFile("notes.txt", "These are my notes, and they are long enough to be looked at.")
	cli.runCrawl(site.URL, "--state", "notes.txt", "--fresh").assertExitCode(2).assertContains("not a database")
	if !strings.HasPrefix(cli.readFile("notes.txt"), "These") {
		t.Error("--state modified a file that is not a crawl database")
	}
}

func TestPoliteCrawlHonoursDirectives(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/robots.txt": "User-agent: *\nDisallow: /closed\n",
			"/":           formatItems("home") + formatLinks("/closed", "/meta", "/header") + `<a rel="ugc nofollow" href=/never>link</a>`,
			"/meta":       `<meta name=robots content=nofollow>` + formatItems("meta") + formatLinks("/never"),
		})
		site.HandleFunc("/header", func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["X-Robots-Tag"] = []string{"otherbot: all", "noindex, nofollow"}
			fmt.Fprint(w, formatItems("header"), formatLinks("/never"))
		})
		cli.withPreset("polite").runCrawl(site.URL, "--no-sitemaps").assertExitCode(0).assertRowsUnordered("home meta").assertContains("2 skipped", "noindex", "robots.txt")
		if len(site.requestsTo("/closed"))+len(site.requestsTo("/never")) > 0 {
			t.Error("a disallowed or nofollow URL was requested")
		}
	})
}
