package integration

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
)

// withoutChrome returns a runner whose commands fail if they start Chrome.
func (cli *cliRunner) withoutChrome() *cliRunner {
	return cli.withFlags("--chrome-path", cli.writeFile("not-chrome", ""))
}

func (result commandResult) assertLines(site *testSite, lines ...string) commandResult {
	result.t.Helper()
	return result.assertStdout(strings.ReplaceAll(strings.Join(lines, "\n"), "~", site.URL))
}

func serveContent(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}
}

const shopSpec = `version = 1
each = ".item"
next = "a.next"
require = ["price"]

[fields]
name = "a"
link = "a@href"
price = ".price | number"

[page_fields]
category = "h1"

[follow]
link = "link"

[follow.fields]
added = 'xpath=//dt[.="Added"]/following-sibling::dd | date:dmy'

[follow.fields.variants]
each = "li"
fields = { weight = ". | integer", code = "@data-code" }
`

func TestSpecFileJoinsDetailPages(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{
			"/1":      `<h1>Black</h1><p class=item><a href=assam>Assam</a> <b class=price>$1,204.50</b><p class=item><a href=gone>Gone</a> <b class=price>1</b></p><a class=next href=2>Next</a>`,
			"/2":      `<h1>Green</h1><p class=item><a href=sencha>Sencha</a> <b class=price>6,5 €</b><p class=item><a>Unlinked</a> <b class=price>2</b>`,
			"/assam":  `<dl><dt>Added<dd>01/02/2024</dl><ul><li data-code=a>100 g<li>250 g</ul>`,
			"/sencha": `<dl><dt>Added<dd>3 March 2024</dl>`,
		})
		cli.writeFile("shop.toml", shopSpec)
		expected := []string{
			`{"url":"~/1","name":"Assam","link":"~/assam","price":1204.50,"category":"Black","added":"2024-02-01","variants":[{"weight":100,"code":"a"},{"weight":250,"code":null}]}`,
			`{"url":"~/2","name":"Sencha","link":"~/sencha","price":6.5,"category":"Green","added":"2024-03-03","variants":[]}`,
			`{"url":"~/2","name":"Unlinked","link":null,"price":2,"category":"Green","added":null,"variants":null}`,
		}
		cli.runScrape(site.urls("/1"), "--spec", "shop.toml", "--concurrency", "1").assertExitCode(1).assertLines(site, expected...).
			assertContains("omitted 1 row whose detail page failed", "/gone: HTTP 404", "variants.code 1 of 2")
		cli.run("crawl", site.URL+"/2", "--depth", "0", "--spec", "shop.toml", "--state", "shop.db", "--max-null-rate", "variants=1").assertLines(site, expected[1:]...)
	})
}

func TestScrapeChecksRows(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": formatItems("a", "b") + `<p class=item><b class=name>c</b><i>1.234</i>`}), newCLIRunner(t).withoutChrome()
	for flags, expected := range map[string]struct {
		code int
		text string
	}{
		"--field v=i":                          {0, "null values: v 2 of 3"},
		"--field v=i --max-null-rate v=0.7":    {0, ""},
		"--field v=i --max-null-rate v=0.5":    {1, `"v" is null in 2 of 3 rows`},
		"--field v=i --require v":              {1, `"v" is required`},
		"--field v[]=u":                        {1, `"v" is null in every row`},
		"--field v=u --max-null-rate v=1":      {0, ""},
		"--field v=i|number":                   {1, `item 3: field "v": number cannot convert "1.234": it is ambiguous`},
		"--min-rows 4":                         {1, "gave 3 rows"},
		"--next a.next":                        {1, "matched on no page"},
		"--require nme":                        {2, "name"},
		"--max-null-rate name=10%":             {2, "a rate from 0 to 1"},
		"--render always --no-render=true":     {2, "contradicts"},
		"--json-path .a --field b=.b|jq:(":     {2, "not a valid jq program"},
		"--field v=xpath=//i --max-failures 0": {0, "v 2 of 3"},
	} {
		cli.runScrape(site.urls("/"), append(append(strings.Fields(flags), "--no-render"), itemFields...)...).assertExitCode(expected.code).assertContains(expected.text)
	}
}

func TestScrapeAgreesOnHTTP(t *testing.T) {
	site := newTestSite(t, pages{
		"/plain":   formatItems("plain"),
		"/refresh": `<meta http-equiv=refresh content="0; url=plain">` + formatItems("moved"),
		"/login":   `<title>Sign in</title><input type=password>` + formatItems("login"),
		"/shadow":  `<div class=item><template shadowrootmode=open><b class=name>in<slot></slot></b></template>side</div>`,
	})
	site.HandleFunc("/charset", serveContent("text/html", "<!--"+strings.Repeat(" ", 2000)+"--><meta charset=windows-1251>"+formatItems("\xd7\xe0\xe9")))
	site.HandleFunc("/xhtml", serveContent("application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body><p class="item"><b class="name">x</b></p></body></html>`))
	site.HandleFunc("/feed", serveContent("application/xml", `<feed><entry class="item"><title class="name">xml</title></entry></feed>`))
	site.HandleFunc("/encoded/{name}", func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		raw, _ := flate.NewWriter(&body, 1)
		writer := map[string]io.WriteCloser{"gzip": gzip.NewWriter(&body), "br": brotli.NewWriter(&body), "deflate": zlib.NewWriter(&body), "raw": raw}[r.PathValue("name")]
		fmt.Fprint(writer, formatItems(r.PathValue("name")))
		_ = writer.Close()
		w.Header().Set("Content-Encoding", strings.Replace(r.PathValue("name"), "raw", "deflate", 1))
		serveContent("text/html", body.String())(w, r)
	})
	site.HandleFunc("/set", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{`a[1]={"b":"é,c"}; Path=/`, "old=1; Path=/; Expires=Thursday, 01-Jan-1970 00:00:01 GMT"}
		w.Header().Set("Location", `\echo?q=a b`)
		w.WriteHeader(http.StatusFound)
	})
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		serveContent("text/html; charset=utf-8", formatItems(r.Header.Get("Cookie")+r.URL.RawQuery))(w, r)
	})
	site.HandleFunc("/orders", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) })
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		if strings.HasSuffix(t.Name(), "unrendered") {
			cli = cli.withoutChrome()
		}
		urls := site.urls("/refresh", "/shadow", "/charset", "/xhtml", "/feed", "/encoded/gzip", "/encoded/br", "/encoded/deflate", "/encoded/raw", "/set", "/orders")
		cli.runScrape(urls, itemFields...).assertExitCode(1).assertRows(`plain inside Чай x xml gzip br deflate raw a[1]={"b":"é,c"}q=a%20b`).
			assertContains("/orders: redirected to a sign-in page", "1 of 11 pages failed")
	})
}

func TestScrapeReadsJSON(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{
		"/app":    `<script>fetch("/other").then(() => fetch("/api/1")).then((r) => r.json()).then(() => fetch("/api/2")).then((r) => r.json())</script>`,
		"/broken": `<script>fetch("/api/missing/1")</script>`,
	}), newCLIRunner(t)
	site.HandleFunc("/other", serveContent("application/json", `{"items":[{"name":"other"}]}`))
	site.HandleFunc("/api/{page}", func(w http.ResponseWriter, r *http.Request) {
		serveContent("application/json", `{"items":[{"name":"é`+r.PathValue("page")+`","id":12345678901234567890}]}`)(w, r)
	})
	for _, mode := range []string{"always", "never"} {
		cli.runScrape(site.urls("/api/1"), "--json-path", ".items[]", "--render", mode).assertExitCode(0).assertLines(site, `{"url":"~/api/1","id":12345678901234567890,"name":"é1"}`)
	}
	capture := []string{"--capture", "/api/*", "--json-path", ".items[]", "--field", "name=.name"}
	cli.runScrape(site.urls("/app", "/app", "/broken"), append(capture, "--concurrency", "1")...).assertExitCode(1).assertRows("é1 é2 é1 é2").assertContains("failed with HTTP 404")
	cli.withPreset("hardened").runScrape(site.urls("/app"), capture...).assertExitCode(3).assertContains("read_response_bodies").assertRows("")
}

func TestSpecFileSubmits(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/2": formatItems("second")}), newCLIRunner(t).withoutChrome()
	site.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html>", formatItems(r.FormValue("q")+strings.Join(r.Form["size"], "")), "<a href=2>Next</a>")
	})
	site.HandleFunc("POST /api", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = io.Copy(w, r.Body)
	})
	site.HandleFunc("POST /down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	cli.writeFile("form.toml", "version = 1\nnext = 'a'\n[submit.form]\nq = 'é&'\nsize = [1, 2]")
	cli.writeFile("json.toml", "version = 1\njson_path = '.filter'\nurls = ['"+site.URL+"/api']\nsubmit.json = { filter = { name = 'tea' } }")
	cli.runScrape(site.urls("/search", "/down"), append(itemFields, "--spec", "form.toml")...).assertExitCode(1).assertRows("é&12 second")
	cli.runScrape(nil, "--spec", "json.toml").assertExitCode(0).assertRows("tea")
	cli.withPreset("hardened").runScrape(nil, "--spec", "json.toml").assertExitCode(3).assertContains("submit")
	cli.runScrape(nil, "--spec", "json.toml", "--dry-run").assertContains("filter.name = tea").assertRows("")
	if apiCount, downCount := len(site.requestsTo("/api")), len(site.requestsTo("/down")); apiCount != 1 || downCount != 1 {
		t.Errorf("got %d and %d requests, expected one each", apiCount, downCount)
	}
}

func TestRenderAutoRereadsAfterMismatch(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, nil)
	site.HandleFunc("/{kind}/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		page := formatItems(r.PathValue("id"))
		if r.PathValue("kind") == "changing" && id > 5 {
			page = formatItems("stale") + `<script>document.querySelector(".name").textContent = ` + r.PathValue("id") + `</script>`
		}
		serveHTML(page)(w, r)
	})
	var urls, names []string
	for _, kind := range []string{"static", "changing"} {
		for id := range 9 {
			urls, names = append(urls, fmt.Sprint(site.URL, "/", kind, "/", id)), append(names, strconv.Itoa(id))
		}
	}
	newCLIRunner(t).runScrape(urls, append(itemFields, "--render", "auto", "--concurrency", "1")...).assertExitCode(0).assertRows(strings.Join(names, " "))
	if count := len(site.requestsTo("/static/5")); count != 1 {
		t.Errorf("a page between two samples was requested %d times", count)
	}
}

func TestScrollReadsRecycledRowsAndLazyFields(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		// Every value is repeated, so only its position identifies a row.
		"/recycled": `<div id=list style="height:200px;overflow:auto"><div style="height:1200px;position:relative">` +
			strings.Repeat(`<p class=item style="position:absolute;margin:0;height:40px"><b class=name></b></p>`, 7) + `</div></div><script>(list.onscroll = () => {
			for (let i = Math.min(23, Math.floor(list.scrollTop / 40)), end = i + 7; i < end; i++) {
				const row = document.querySelectorAll(".item")[i % 7]; row.style.top = i * 40 + "px"; row.firstChild.textContent = i % 3
			}
		})()</script>`,
		"/lazy": strings.Repeat(`<p class=item style="height:500px"><b class=name>tbd</b></p>`, 6) + `<script>(onscroll = () => {
			document.querySelectorAll(".name").forEach((el, i) => { const { top } = el.getBoundingClientRect(); if (top < innerHeight) el.textContent = top < 0 ? "" : i })
		})()</script>`,
	})
	newCLIRunner(t).runScrape(site.urls("/recycled", "/lazy"), "--each", ".item", "--field", `name=.name | regex:\d`, "--scroll").
		assertExitCode(0).assertRows(strings.Repeat("0 1 2 ", 10) + "0 1 2 3 4 5")
}

func TestRenderedTextFollowsStyleSheets(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{
		"/": `<style>.gap i { margin-right: 1em } .off { display: none }</style><p class=gap><i>10</i><i>20</i></p><p id=price>$19<sup>99</sup></p>
			<div role=tabpanel class=off><pre data-lang=sh>brew<i class=off>never</i></pre></div><details><summary>Why</summary>Because</details><p class=off>never`,
		"/frames": `<frameset><frame src=/></frameset>`,
	}), newCLIRunner(t)
	cli.runScrape(site.urls("/"), "--field", "a=.gap", "--field", "b=#price").assertLines(site, `{"url":"~/","a":"10 20","b":"$19^99"}`)
	cli.runScrape(site.urls("/frames")).assertExitCode(0).assertContains(`*10 20*\n\n$19^99\n\n`+"```sh"+`\nbrew\n`, `Why\n\nBecause`).assertNotContains("never")
	strict := cli.withPreset("hardened")
	strict.runScrape(site.urls("/")).assertExitCode(0).assertNotContains("brew", "Because")
	strict.runScrape(site.urls("/"), "--field", "a=xpath=string(//pre)").assertExitCode(1).assertNotContains("brew")
}

func TestXPathCannotTestFormValues(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": `<p>Tea<input value=Oslo><textarea>Bergen</textarea>`})
		for _, expression := range []string{"//p[input[starts-with(@*, 'O')]]", "string(//p)"} {
			cli.withPreset("hardened").runScrape(site.urls("/"), "--field", "v=xpath="+expression).assertExitCode(3).assertContains("read_form_values").assertRows("")
		}
	})
}

func TestScrapeReadsPDF(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		const content = "BT /F 12 Tf 20 200 Td (Assam <4.50>) Tj ET"
		site := newTestSite(t, nil)
		site.HandleFunc("/prices", serveContent("application/pdf", fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Courier>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>`, len(content), content)))
		cli.runScrape(site.urls("/prices")).assertExitCode(0).assertContains(`"markdown":"Assam &lt;4.50&gt;"`)
	})
}
