package integration

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A mutableSite serves pages that a test changes, with ETags, and records the pages whose bodies it sends.
type mutableSite struct {
	*testSite
	mu          sync.Mutex
	pages       pages
	transferred []string
}

// newMutableSite serves content. A page's text may instead be "redirect PATH" or "status CODE".
func newMutableSite(t *testing.T, content pages) *mutableSite {
	site := &mutableSite{testSite: newTestSite(t, nil), pages: content}
	site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		defer site.mu.Unlock()
		body, found := site.pages[r.URL.Path]
		etag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body)))
		var status int
		if target, isRedirect := strings.CutPrefix(body, "redirect "); isRedirect {
			http.Redirect(w, r, target, http.StatusMovedPermanently)
		} else if _, err := fmt.Sscanf(body, "status %d", &status); err == nil {
			http.Error(w, "error", status)
		} else if !found {
			http.NotFound(w, r)
		} else if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
		} else {
			site.transferred = append(site.transferred, r.URL.Path)
			fmt.Fprint(w, body)
		}
	})
	return site
}

// update replaces pages, and deletes those whose text is empty.
func (s *mutableSite) update(changes pages) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, body := range changes {
		if s.pages[path] = body; body == "" {
			delete(s.pages, path)
		}
	}
	s.transferred = nil
}

// assertTransferred compares the distinct paths whose bodies were sent since the last update.
func (s *mutableSite) assertTransferred(t *testing.T, expected string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if actual := strings.Join(slices.Compact(slices.Sorted(slices.Values(s.transferred))), " "); actual != expected {
		t.Errorf("transferred %q, expected %q", actual, expected)
	}
}

// assertChanges compares the rows, as sorted NAME:CHANGE pairs.
func (result commandResult) assertChanges(expected string) commandResult {
	result.t.Helper()
	var changes []string
	for line := range strings.Lines(result.stdout) {
		var row struct{ Name, Change string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			result.t.Fatal(err)
		}
		changes = append(changes, row.Name+":"+row.Change)
	}
	if actual := strings.Join(slices.Sorted(slices.Values(changes)), " "); actual != expected {
		result.t.Errorf("got changes %q, expected %q: %s", actual, expected, result)
	}
	return result
}

func formatPage(names string, links ...string) string {
	return "<!doctype html>" + formatItems(strings.Fields(names)...) + formatLinks(links...)
}

func TestRecrawlTransfersOnlyChangedPages(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) { assertRecrawls(t, cli, "--state=state.db") })
}

func assertRecrawls(t *testing.T, cli *cliRunner, stateFlag string) {
	site := newMutableSite(t, pages{
		"/": formatPage("home", "/list", "/old", "/leaf"), "/list": formatPage("a b", "/deep"), "/deep": formatPage("deep"),
		"/old": "redirect /new", "/new": formatPage("new"), "/leaf": formatPage("leaf"),
	})
	crawl := func(flags ...string) commandResult {
		t.Helper()
		return cli.runCrawl(append([]string{site.URL, stateFlag, "--retries", "0"}, flags...)...)
	}
	crawl("--changes").assertExitCode(0).assertChanges("a:new b:new deep:new home:new leaf:new new:new")

	site.update(pages{"/deep": formatPage("deeper")})
	crawl("--print").assertExitCode(0).assertRowsUnordered("a b deep home leaf new")
	crawl().assertExitCode(0).assertRowsUnordered("a b deeper home leaf new").assertContains(`"url":"` + site.URL + `/new","requested_url":"` + site.URL + `/old"`)
	site.assertTransferred(t, "/deep")
	crawl("--print", "--changes").assertExitCode(0).assertChanges("deeper:changed")

	// The rows of a failed page are unknown, and the pages behind it are still reached.
	site.update(pages{"/list": "status 500", "/deep": formatPage("deepest")})
	crawl("--changes").assertExitCode(1).assertChanges("deepest:changed")

	// A page that is linked directly is the same page as when it was a redirect's target.
	site.update(pages{"/": formatPage("home", "/list", "/new", "/leaf"), "/list": formatPage("b c"), "/leaf": ""})
	crawl("--changes", "--max-failures", "1").assertExitCode(0).assertChanges("a:removed c:new deepest:removed leaf:removed")
	site.assertTransferred(t, "/ /list")

	site.update(nil)
	cli.writeFile("changes.jsonl", "stale")
	crawl("--changes", "--max-failures", "1", "--output", "changes.jsonl").assertExitCode(0)
	if site.assertTransferred(t, ""); cli.readFile("changes.jsonl") != "" {
		t.Errorf("an unchanged site gave %s", cli.readFile("changes.jsonl"))
	}
	crawl("--changes", "--depth", "0").assertExitCode(0).assertChanges("").assertContains("not listed as removed")
}

func TestRecrawlRendersScriptedPageAgain(t *testing.T) {
	t.Parallel()
	site := newMutableSite(t, pages{"/": "<!doctype html>" + addItemsScript + `<script>fetch("/data").then((r) => r.text()).then(add)</script>`, "/data": "old"})
	cli := newCLIRunner(t)
	cli.runCrawl(site.URL, "--state", "state.db").assertExitCode(0).assertRows("old")
	site.update(pages{"/data": "new"})
	cli.mustRun("crawl", "--state", "state.db").assertRows("new")
}

func TestRecrawlUsesLastmod(t *testing.T) {
	t.Parallel()
	formatSitemap := func(lastmods ...string) (sitemap string) {
		for i, lastmod := range lastmods {
			sitemap += fmt.Sprintf("<url><loc>/%d</loc><lastmod>%s</lastmod></url>", i, lastmod)
		}
		return "<urlset>" + sitemap + "</urlset>"
	}
	today := time.Now().Format(time.DateOnly)
	site := newMutableSite(t, pages{
		"/sitemap.xml": formatSitemap("2020-01-01", "2020-01-01", today),
		"/":            formatPage("home", "/0"), "/0": formatPage("same", "/linked"), "/1": formatPage("old"), "/2": formatPage("morning"), "/linked": formatPage("linked"),
	})
	cli := newCLIRunner(t).withFlags("--no-render", "--state", "state.db")
	cli.runCrawl(site.URL).assertExitCode(0)
	site.update(pages{"/sitemap.xml": formatSitemap("2020-01-01", "2020-01-02", today), "/1": formatPage("new"), "/2": formatPage("evening")})
	cli.runCrawl(site.URL).assertExitCode(0).assertRowsUnordered("evening home linked new same")
	if count := len(site.requestsTo("/0")); count != 1 {
		t.Errorf("a page with the same lastmod was requested %d times", count)
	}
}

func TestProfileCacheIsRevalidated(t *testing.T) {
	t.Parallel()
	site := newMutableSite(t, pages{"/data": "old", "/": "<!doctype html>" + formatItems("first") + addItemsScript + `<script>fetch("/data").then((r) => r.text()).then(add)</script>`})
	cached := newTestSite(t, nil)
	cached.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		site.ServeHTTP(w, r)
	})
	cli := newCLIRunner(t).withFlags("--profile", "shop")
	cli.runScrape(cached.urls("/"), itemFields...).assertExitCode(0).assertRows("first old")
	site.update(pages{"/data": "new"})
	cli.runScrape(cached.urls("/"), itemFields...).assertExitCode(0).assertRows("first new")
	site.assertTransferred(t, "/data")
}
