package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestJobKeepsColumnsAndListsFailures(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"scrape"}, {"crawl", "--depth", "0", "--concurrency", "1"}} {
		site := newMutableSite(t, pages{"/old": "redirect /tea", "/tea": formatPage("tea"), "/coffee": "status 500"})
		cli := newCLIRunner(t).withFlags(slices.Concat(command, itemFields, []string{"--no-render", "--retries", "0"})...)
		expand := strings.NewReplacer("~", site.URL).Replace
		cli.writeFile("list.csv", expand("sku,name,url\n007,Green,~/old\n8,Black,~/coffee\n"))
		cli.run("--urls", "list.csv", "--keep", "sku", "--keep", "name", "--failures", "failed.jsonl").assertExitCode(1).
			assertStdout(expand(`{"url":"~/tea","requested_url":"~/old","name":"tea","sku":"007","input_name":"Green"}`))

		site.update(pages{"/coffee": formatPage("coffee")})
		cli.run("--urls", "failed.jsonl", "--failures", "failed.jsonl").assertExitCode(2).assertContains("would overwrite")
		cli.writeFile("again.jsonl", "stale")
		cli.mustRun("--urls", "failed.jsonl", "--keep", "sku", "--failures", "again.jsonl").assertStdout(expand(`{"url":"~/coffee","name":"coffee","sku":"8"}`))
		if failures := cli.readFile("again.jsonl"); failures != "" {
			t.Errorf("a job without failures listed %q", failures)
		}

		cli.mustRun("--urls", "list.csv", "--format", "csv").assertStdout(expand("url,name\n~/tea,tea\n~/coffee,coffee"))
		cli.mustRun("--urls", "list.csv", "--format", "csv", "--keep", "requested_url").assertStdout(expand("url,requested_url,name\n~/tea,~/old,tea\n~/coffee,~/coffee,coffee"))
		cli.run(site.URL, "--keep", "sku").assertExitCode(2).assertContains("--urls FILE")
	}
}

func TestCrawlSavesMarkdownFiles(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<title>Home "page"</title><h1>Home</h1>` + formatLinks("/guide", "/Guide", "/guide?page=2"), "/guide": "<h1>lower</h1>", "/Guide": "<h1>upper</h1>"})
	cli := newCLIRunner(t)
	names := map[string]bool{}
	for line := range strings.Lines(cli.mustRun("crawl", site.URL, "--no-render", "--output-dir", "out/pages").stdout) {
		var row map[string]string
		if err := json.Unmarshal([]byte(line), &row); err != nil || row["markdown"] != "" {
			t.Fatalf("got row %s, %v", line, err)
		}
		names[strings.ToLower(row["markdown_file"])] = true
		if content := cli.readFile(row["markdown_file"]); !strings.HasPrefix(content, fmt.Sprintf("---\nurl: %q\ntitle: %q\n---\n\n# ", row["url"], row["title"])) {
			t.Errorf("%s holds %q", row["markdown_file"], content)
		}
	}
	if len(names) != 4 {
		t.Errorf("got files %v, expected 4", names)
	}
	cli.run("scrape", site.URL, "--no-render", "--each", "h1", "--output-dir", "out").assertExitCode(2).assertContains(`no "markdown" field`)
}

func TestScrapeDownloadsLinkedFiles(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/":       `<p class=item><a href=/files/report.pdf>a</a><a href=/files/data.csv>b</a><p class=item><a href=/files/report.pdf>c</a><p class=item>none`,
		"/broken": `<p class=item><a href=/missing.pdf>a</a><a href="file:///etc/hostname">b</a>`,
	})
	var transferCount atomic.Int32
	site.HandleFunc("/files/{name}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-Modified-Since") == "" {
			transferCount.Add(1)
		}
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("content of "+r.PathValue("name")))
	})
	cli := newCLIRunner(t)
	flags := []string{"--no-render", "--each", ".item", "--field", "first=a@href", "--field", "all[]=a@href", "--download", "first", "--download", "all", "--output-dir", "files"}
	type row struct {
		First string   `json:"first_file"`
		All   []string `json:"all_file"`
	}
	for range 2 {
		result := cli.runScrape(site.urls("/"), flags...).assertExitCode(0)
		result.stdout = "[" + strings.ReplaceAll(strings.TrimSpace(result.stdout), "\n", ",") + "]"
		rows := decodeJSON[[]row](result)
		if len(rows) != 3 || rows[0].First != rows[1].First || filepath.Ext(rows[0].First) != ".pdf" || rows[2].First != "" ||
			cli.readFile(rows[0].First) != "content of report.pdf" || cli.readFile(rows[0].All[1]) != "content of data.csv" || transferCount.Load() != 2 {
			t.Errorf("got %d transfers, and rows %+v", transferCount.Load(), rows)
		}
	}
	cli.runScrape(site.urls("/broken"), flags...).assertExitCode(1).assertContains("cannot download "+site.URL+"/missing.pdf: HTTP 404", `"all_file":[null,null]`)
	cli.runScrape(site.urls("/"), "--no-render", "--each", "a", "--download", "link", "--output-dir", "files").assertExitCode(2).assertContains(`no field "link"`)

	strict := newCLIRunner(t).withPreset("hardened")
	strict.runScrape(site.urls("/"), flags...).assertExitCode(3).assertContains("download")
	if entries, _ := os.ReadDir(filepath.Join(strict.dir, "files")); len(entries) > 0 {
		t.Errorf("a denied download left %v", entries)
	}
}
