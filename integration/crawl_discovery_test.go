package integration

import (
	"fmt"
	"net/http"
	"testing"
)

func TestCrawlSkipsScriptsAndStyleSheets(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": "<p>Home" + formatLinks("/app.js", "/app.css", "/wiki/Node.js"), "/app.js": "let text", "/app.css": "p {}"})
		site.HandleFunc("/wiki/Node.js", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>A runtime") })
		cli.mustRun("crawl", site.URL).assertContains("2 rows from 4 pages", "2 skipped", "A runtime")
	})
}

func TestCrawlReadsFeedsAndToleratesMissingSitemaps(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/": formatItems("home"), "/rss": formatItems("rss"), "/atom": formatItems("atom"), "/soft-404": "<html><body>Not found</body></html>",
		"/robots.txt": "Sitemap: /gone.xml\nSitemap: /soft-404\nSitemap: /rss.xml\nSitemap: /atom.xml\n",
		"/rss.xml":    `<rss><channel><item><link>/rss</link></item></channel></rss>`,
		"/atom.xml":   `<feed><entry><link href="/atom"/></entry></feed>`,
	})
	cli := newCLIRunner(t).withFlags("--no-render")
	cli.runCrawl(site.URL).assertExitCode(0).assertRowsUnordered("atom home rss").assertContains("/gone.xml may have more rows: the sitemap is missing")
	cli.runCrawl(site.URL, "--sitemap", site.URL+"/gone.xml").assertExitCode(1).assertContains("HTTP 404")
}

func TestCrawlExtractsFromMatchingPagesOnly(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/": formatItems("teaser") + formatLinks("/list"), "/list": formatLinks("/product/1", "/moved"),
		"/product/1": formatItems("tea"), "/product/2": formatItems("coffee"),
	})
	site.Handle("/moved", http.RedirectHandler("/product/2", http.StatusFound))
	newCLIRunner(t).runCrawl(site.URL, "--no-render", "--extract-from", "/product/").
		assertExitCode(0).assertRowsUnordered("coffee tea").assertContains("2 rows from 4 pages").assertNotContains("no match")
}

func TestCrawlFollowsFramesAndMetaRefresh(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/":       `<iframe src=/frames></iframe><meta http-equiv=refresh content="600; url=/refreshed">`,
			"/frames": `<frameset><frame src=/menu></frameset>`, "/menu": formatLinks("/framed"),
			"/framed": formatItems("framed"), "/refreshed": formatItems("refreshed"),
		})
		cli.runCrawl(site.URL).assertExitCode(0).assertRowsUnordered("framed refreshed")
	})
}

func TestCrawlSkipsHeadingAnchorsOfRoutes(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<body><script>document.body.innerHTML = "<p class=item><b class=name>" + location.hash + "/</b></p>" + ({
		"": "<a href='#/guide'>a</a><h2 id=5><a href='#/product?id=5'>b</a></h2><a href='#/product?id=6'>c</a>",
		"#/guide": "<h2 id=install><a href='#/guide?id=install'>a</a></h2><a href='#/reference?id=options'>b</a>",
	}[location.hash] ?? "")</script>`})
	newCLIRunner(t).runCrawl(site.URL).assertExitCode(0).assertRowsUnordered("#/guide/ #/product?id=5/ #/product?id=6/ #/reference/ /")
}

func TestPoliteScrapeObeysMetaNoindex(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/open": formatItems("open"), "/closed": `<meta name=robots content=noindex>` + formatItems("closed")})
		cli.withPreset("polite").runScrape(site.urls("/open", "/closed"), itemFields...).assertRows("open").assertContains("noindex")
	})
}
