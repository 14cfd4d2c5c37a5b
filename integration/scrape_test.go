package integration

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestScrapeReadsFields(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/shop": `<base href="/goods/"><input name=q>
			<div class=item><a href="1">Tea <i hidden>no</i>&amp;<br>cake<script>0</script></a><i>hot</i><i>new</i><p>very <b>good</b></div>
			<div class=item id=second><a href="2">=1+1</a></div>`})
		site.HandleFunc("/latin", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=windows-1252")
			fmt.Fprint(w, "<div class=item><a>caf\xe9</a></div>")
		})
		fields := []string{"--each", ".item", "--field", "name=a", "--field", "link=a@href", "--field", "tags[]=> i", "--field", "id=@id", "--field", "note=p@markdown"}
		cli.runScrape(site.urls("/shop", "/latin"), fields...).assertExitCode(0).assertContains("3 rows from 2 pages").assertStdout(strings.ReplaceAll(
			`{"url":"~/shop","name":"Tea & cake","link":"~/goods/1","tags":["hot","new"],"id":null,"note":"very **good**"}
{"url":"~/shop","name":"=1+1","link":"~/goods/2","tags":[],"id":"second","note":null}
{"url":"~/latin","name":"café","link":null,"tags":[],"id":null,"note":null}`, "~", site.URL))

		cli.stdin = site.URL + "/shop\n"
		cli.runScrape(nil, "--each", ".item a", "--output", "rows.csv").assertExitCode(0)
		if actual, expected := cli.readFile("rows.csv"), strings.ReplaceAll("url,text\n~/shop,Tea & cake\n~/shop,'=1+1\n", "~", site.URL); actual != expected {
			t.Errorf("got CSV %q, expected %q", actual, expected)
		}
	})
}

func TestScrapeReadsPagesTablesAndLinkedData(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": `<title>Tides</title><meta name=description content=Wet><link rel=canonical href=/tides>
			<script type="application/ld+json">{"gtin": 12345678901234567890}</script><script type="application/ld+json">{broken</script>
			<h1>Tides</h1><p hidden>unseen</p><a href=more>More</a>
			<table><tr><th rowspan=2>Port<th colspan=2>Height<tr><th>low<th>high<tr><td rowspan=2>Hull<td>1<td>7<tr><td colspan=2>none</table>`})
		cli.runScrape(site.urls("/")).assertExitCode(0).assertContains(`"title":"Tides","markdown":"# Tides\n\n[More](`+site.URL+`/more)`).assertNotContains("unseen", "gtin")
		pageColumns := `,"json_ld":[{"gtin":12345678901234567890}],"metadata":{"title":"Tides","canonical":"~/tides","description":"Wet"}}`
		cli.runScrape(site.urls("/"), "--tables", "--json-ld", "--metadata").assertExitCode(0).assertStdout(strings.ReplaceAll(
			`{"url":"~/","table":1,"Port":"Hull","Height low":"1","Height high":"7"`+pageColumns+"\n"+
				`{"url":"~/","table":1,"Port":"Hull","Height low":"none","Height high":"none"`+pageColumns, "~", site.URL))
	})
}

func TestScrapeWaitsForPendingWork(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/chained":  addItemsScript + `<script>fetch("/wait/0").then(() => { add("a"); return fetch("/wait/300") }).then((r) => r.text()).then(() => add("b"))</script>`,
		"/slow":     addItemsScript + `<script>add("c"); fetch("/wait/2900").then(() => add("d"))</script>`,
		"/timers":   addItemsScript + `<script>add("e"); setTimeout(() => { add("f"); setTimeout(() => add("g"), 300) }, 300)</script>`,
		"/frames":   addItemsScript + `<script>add("h"); let n = 0; (function step() { ++n < 6 ? requestAnimationFrame(step) : add("i") })()</script>`,
		"/observer": addItemsScript + `<script>add("o"); new IntersectionObserver((_, o) => { o.disconnect(); setTimeout(() => add("p"), 100) }).observe(document.body)</script>`,
		"/leaves":   `<script>requestAnimationFrame(() => setTimeout(() => location.replace(location.href.replace("127.0.0.1", "localhost").replace("leaves", "frames")), 100))</script>`,
		"/late":     addItemsScript + `<script>setTimeout(() => add("j"), 2300)</script>`,
		"/moves":    `<script>location.replace("/shadow")</script>`,
		"/shadow":   `<div><template shadowrootmode=open>` + formatItems("k") + `</template></div>`,
		"/streams":  addItemsScript + `<script>add("l"); new EventSource("/events"); alert("hello")</script><img src=/never><video src=/never></video>`,
		"/damaged":  addItemsScript + `<script>add("m"); fetch("/down").then(() => {})</script>`,
		"/override": addItemsScript + `<script>add("n"); JSON.stringify = document.querySelectorAll = Array.prototype.map = null</script>`,
	})
	site.HandleFunc("/wait/{ms}", func(_ http.ResponseWriter, r *http.Request) {
		wait, _ := time.ParseDuration(r.PathValue("ms") + "ms")
		time.Sleep(wait)
	})
	site.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		blockUntilDisconnect(w, r)
	})
	site.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	newCLIRunner(t).runScrape(site.urls("/chained", "/slow", "/timers", "/frames", "/late", "/moves", "/streams", "/damaged", "/override", "/observer", "/leaves"), append(itemFields, "--wait-for", ".item")...).
		assertExitCode(0).assertRows("a b c d e f g h i j k l m n o p h i").assertContains("/damaged may have more rows", "502")
	if len(site.requestsTo("/never")) > 0 {
		t.Error("an image or a video was loaded")
	}
}

// A page that renders asynchronously must be waited for, even after several that do not.
func TestScrapeWaitsForAsyncPageAfterStaticPages(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/usual":   addItemsScript + `<script>add("u")</script>`,
		"/app":     addItemsScript + `<script>const show = () => add(location.hash.slice(2)); show(); onhashchange = () => setTimeout(show, 900)</script>`,
		"/timer":   addItemsScript + `<script>add("a"); setTimeout(() => add("b"), 200)</script>`,
		"/visible": addItemsScript + `<script>add("c", "d"); document.hidden ? (document.onvisibilitychange = () => add("e")) : add("e")</script>`,
	})
	newCLIRunner(t).runScrape(site.urls("/usual", "/usual", "/usual", "/usual", "/visible", "/app#/x", "/app#/y", "/timer"), append(itemFields, "--concurrency", "1")...).
		assertExitCode(0).assertRows("u u u u c d e x y a b")
}

func TestScrapePagination(t *testing.T) {
	t.Parallel()
	const growingList = `<style>.item { height: 400px; margin: 0 }</style><script>let n = 0; const more = () => n < 9 && add(++n, ++n, ++n); more();`
	site := newTestSite(t, pages{
		"/1":       formatItems("a") + `<li class=next><a href=2>Next</a>`,
		"/2":       formatItems("b") + `<a class=next href=1>Round again</a>`,
		"/more":    addItemsScript + `<button class=next onclick="setTimeout(() => n < 2 && add('m' + ++n), 100)">More</button><script>let n = 0; add("m0")</script>`,
		"/endless": addItemsScript + growingList + `onscroll = () => innerHeight + scrollY > document.body.scrollHeight - 50 && fetch("/1").then(more)</script>`,
		"/virtual": addItemsScript + `<style>.item { position: absolute } body { height: 2000px }</style><script>(onscroll = () => {
			document.querySelectorAll(".item").forEach((el) => el.remove());
			for (let i = Math.max(0, Math.floor(scrollY / 400) - 1), end = Math.min(i + 4, 5); i < end; i++) { add("v" + i); document.body.lastChild.style.top = i * 400 + "px" }
		})()</script>`,
	})
	newCLIRunner(t).runScrape(site.urls("/1", "/more"), append(itemFields, "--next", ".next")...).assertExitCode(0).assertRows("a b m0 m1 m2")
	newCLIRunner(t).runScrape(site.urls("/endless", "/virtual"), append(itemFields, "--scroll")...).
		assertExitCode(0).assertRows("1 2 3 4 5 6 7 8 9 v0 v1 v2 v3 v4").assertNotContains("warning")
}

func TestScrapeReportsEveryFailure(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/good": formatItems("good"), "/empty": "<p>Nothing here", "/file.zip": "PK\x03\x04"})
		var attemptCount atomic.Int32
		site.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) {
			if attemptCount.Add(1) == 1 {
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, formatItems("busy"))
		})
		site.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
		site.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
		site.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "99999")
			fmt.Fprint(w, formatItems("half"), strings.Repeat(" ", 5000))
		})

		cli.runScrape(append(site.urls("/good", "/cut", "/empty", "/missing", "/loop", "/broken", "/file.zip"), site.urlWithHost("localhost")+"/busy"), itemFields...).assertExitCode(1).assertRows("good busy").
			assertContains(`/empty: nothing matches ".item"`, "/missing: HTTP 404", "redirects", "500 Internal Server Error (tried 3 times)", "not a web page", "6 of 8 pages failed")
		if busy := site.requestsTo("/busy"); len(busy) != 2 || busy[1].receivedAt.Sub(busy[0].receivedAt) < 2*time.Second {
			t.Errorf("Retry-After was ignored: %v", busy)
		}
		if n := len(site.requestsTo("/missing")); n != 1 {
			t.Errorf("a 404 URL was requested %d times", n)
		}
		cli.runScrape(site.urls("/good", "/empty"), append(itemFields, "--max-failures", "1")...).assertExitCode(0).assertContains("1 failed")
	})
}

func TestScrapeLimitsResponseSize(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		const gigabyte = 1 << 30
		site := newTestSite(t, pages{"/good": formatItems("good")})
		var sent atomic.Int64
		writeLargeBody := func(w io.Writer) {
			block := []byte("<!--" + strings.Repeat(" ", 1<<20) + "-->")
			for total := 0; total < gigabyte; total += len(block) {
				if _, err := w.Write(block); err != nil {
					return
				}
				sent.Add(int64(len(block)))
			}
		}
		site.HandleFunc("/huge", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			writeLargeBody(w)
		})
		site.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(buildGzipBomb())
		})
		cli.runScrape(site.urls("/huge", "/bomb", "/good"), append(itemFields, "--concurrency", "1")...).assertExitCode(1).assertRows("good").
			assertContains("/huge: the page is larger than the limit of 16 MiB", "/bomb: the page is larger than the limit of 16 MiB")
		if sent.Load() > gigabyte/4 {
			t.Errorf("glass read %d MiB of a response", sent.Load()>>20)
		}
	})
}

func TestScrapeRunsBeforeScript(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, nil)
		site.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("as"), HttpOnly: true})
			fmt.Fprint(w, "<p>Welcome")
		})
		site.HandleFunc("/private/", func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie("user"); err == nil {
				fmt.Fprint(w, formatItems(cookie.Value+r.Header.Get("X-Team")))
			}
		})
		cli.writeFile("login.glass", "navigate "+site.URL+"/login?as=${USER}\nclose\n")
		cli.runScrape(site.urls("/private/1", "/private/2", "/private/3"), append(itemFields, "--before", "login.glass", "--var", "USER=ada", "--header", "X-Team: 7")...).
			assertExitCode(0).assertRows("ada7 ada7 ada7")
	})
}

func TestScrapeEnforcesPolicy(t *testing.T) {
	forEachRenderMode(t, func(t *testing.T, cli *cliRunner) {
		other := newTestSite(t, pages{"/": formatItems("outside")})
		site := newTestSite(t, pages{"/form": `<div class=item><b class=name>key_12*3456</b><input id=city value=Oslo data-copy=Oslo><textarea>Bergen</textarea><input type=password value=hunter2></div>`})
		site.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.urlWithHost("localhost"), http.StatusFound)
		})
		strict := cli.withPreset("hardened").withEnv("KEY=key_12*3456").withFlags("--secret", "KEY@"+site.URL)

		strict.runScrape(site.urls("/form", "/away"), "--each", ".item", "--field", "text=.", "--field", "html=@html", "--field", "md=@markdown").
			assertExitCode(3).assertContains("1 row", "localhost").assertNotContains("Oslo", "Bergen", "hunter2", "3456", "outside")
		if len(other.requestsTo("/")) > 0 {
			t.Error("a redirect left the allowed hosts")
		}
		for _, fieldSpec := range []string{"v=#city@data-copy", "v=.item:has([value^=O]) b"} {
			strict.runScrape(site.urls("/form"), "--field", fieldSpec).assertExitCode(3).assertContains("read_form_values").assertNotContains("Oslo")
		}
		strict.withFlags("--policy-allow", "read_form_values").runScrape(site.urls("/form"), "--field", "v[]=input@value").assertExitCode(3).assertContains("read_sensitive_form_values").assertNotContains("hunter2")
	})
}

func TestScrapeExampleJob(t *testing.T) {
	t.Parallel()
	job, err := os.ReadFile("../examples/github-actions-scrape.yml")
	if err != nil {
		t.Fatal(err)
	}
	_, command, _ := strings.Cut(string(job), "run: >")
	command, _, _ = strings.Cut(command, "- uses:")
	site, cli := newTestSite(t, pages{"/": `<p class=item><a class=name href=tea>Tea</a><i class=price>4.50</i>`}), newCLIRunner(t)
	cli.writeFile("urls.txt", "\xff\xfe"+strings.Join(strings.Split("url\r\n"+site.URL+"\r\n", ""), "\x00")+"\x00") // as Excel's "Unicode text"
	cli.mustRun(strings.Fields(command)[1:]...)
	if actual, expected := cli.readFile("rows.csv"), fmt.Sprintf("url,name,price,link\n%s/,Tea,4.50,%[1]s/tea\n", site.URL); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
