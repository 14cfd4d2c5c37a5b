package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/preset"
)

// backendQueries use every kind of selection. Each is --each, followed by fields.
var backendQueries = [][]string{
	{"", "title=title", "headings[]=h1, h2, h3", "images[]=img@src", "html=p@html"},
	{"p, li", "text=.", "link=a@href", "first=> :first-child:not(input)", "next=+ :not(input)", "markdown=@markdown"},
	{"h2", "section[]=~ p:nth-of-type(2n) b", "parent=xpath=name(..)", "before[]=xpath=preceding-sibling::p[1]"},
	{"xpath=//ul", "count=xpath=count(li)", "links[]=xpath=//a/@href", "last=xpath=li[last()]/text()"},
	{"div:not([hidden]):has(pre), pre", "code=."},
}

func listBackendQueries(t *testing.T) []extract.Query {
	queries := []extract.Query{{Links: true, Next: "li > a"}, {Tables: true}, {JSONLD: true, Metadata: true}}
	for _, sources := range backendQueries {
		query := extract.Query{Each: sources[0]}
		for _, source := range sources[1:] {
			field, err := extract.ParseField(source)
			if err != nil {
				t.Fatal(err)
			}
			query.Fields = append(query.Fields, field)
		}
		queries = append(queries, query)
	}
	return queries
}

// generatePage returns HTML with hidden parts, spans, shadow roots and unclosed tags.
func generatePage(random *rand.Rand) string {
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	var generate func(depth int) string
	generate = func(depth int) (markup string) {
		for range 1 + random.IntN(4) {
			if depth == 0 || random.IntN(3) == 0 {
				markup += choose("tea", "19", " é ", "\n", "&lt;&amp;&nbsp;", "<br>", "<!-- note -->", "<input name=q>", "<img src=a.png alt=A>", "<template><p>inert</template>")
				continue
			}
			attributes := choose("", "", "", "", " hidden", ` style="display:block"`, ` style="display:inline-block"`, ` style="margin:0 4px"`, ` style="display:none"`)
			wrapper := choose("<div%s>%s</div>", "<p%s>%s", "<span%s>%s</span>", "<b%s>%s</b>", "<sup%s>%s</sup>", "<h2%s id=h>%s</h2>", "<pre%s>%s</pre>",
				"<ul%s><li>%s<li>last</ul>", `<a%s href="../é?a=b c#d">%s</a>`, "<table%s><tr><th colspan=2>Name<tr><td rowspan=2>%s<td>1<tr><td>2</table>",
				"<x-card%s><template shadowrootmode=open><p>in<slot></slot></p></template>%s</x-card>")
			markup += fmt.Sprintf(wrapper, attributes, generate(depth-1))
		}
		return markup
	}
	return "<!doctype html><meta charset=utf-8><title>Generated  page</title><meta name=description content=Teas><body>" + generate(4) + generate(4)
}

func formatExtraction(extraction browser.Extraction, err error) []string {
	lines := []string{fmt.Sprint(err, extraction.Next, extraction.Robots)}
	for _, row := range extraction.Rows {
		line, _ := json.Marshal(row)
		lines = append(lines, string(line))
	}
	for _, link := range extraction.Links {
		lines = append(lines, fmt.Sprint(link))
	}
	return lines
}

// assertBackendsAgree compares the rows that cascadia and Chrome give for each page. With isRendered, Chrome also renders it.
func assertBackendsAgree(t *testing.T, content pages, isRendered bool) {
	ctx, site := context.Background(), newTestSite(t, content)
	b, err := browser.Launch(ctx, browser.Options{Preset: preset.Dev})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	tab, err := b.Tab(ctx)
	if err != nil {
		t.Fatal(err)
	}
	fetcher, rowCount := b.NewFetcher(nil), 0
	for path, markup := range content {
		source := browser.Source{URL: site.URL + path, Data: []byte(markup)}
		if isRendered {
			if err := tab.Navigate(ctx, source.URL); err != nil {
				t.Fatal(err)
			}
		}
		for i, query := range listBackendQueries(t) {
			extractor, err := browser.NewExtractor(query)
			if err != nil {
				t.Fatal(err)
			}
			expected := formatExtraction(extractor.ExtractSource(ctx, fetcher, source))
			results := map[string][]string{"parsed": formatExtraction(extractor.ExtractSourceInTab(ctx, tab, source))}
			// Rendered Markdown also depends on what is drawn.
			if isRendered && !query.SelectsWholePage() && !strings.Contains(fmt.Sprint(query), "markdown") {
				results["rendered"] = formatExtraction(tab.Extract(ctx, query))
			}
			rowCount += len(expected) - 1
			for backend, actual := range results {
				if difference := describeFirstDifference(actual, expected); difference != "" {
					t.Errorf("%s, query %d, %s by Chrome: %s", path, i, backend, difference)
				}
			}
		}
	}
	if t.Logf("compared %d rows and links", rowCount); rowCount < 10*len(content) {
		t.Error("the queries matched too little")
	}
}

func describeFirstDifference(actualLines, expectedLines []string) string {
	actual, expected := strings.Join(actualLines, "\n"), strings.Join(expectedLines, "\n")
	if actual == expected {
		return ""
	}
	index := 0
	for index < min(len(actual), len(expected)) && actual[index] == expected[index] {
		index++
	}
	index = max(0, index-80)
	return fmt.Sprintf("\n     got %.200q\nexpected %.200q", actual[index:], expected[index:])
}

func TestBackendsAgreeOnGeneratedPages(t *testing.T) {
	t.Parallel()
	content := pages{}
	for seed := range uint64(20) {
		content[fmt.Sprint("/pages/", seed)] = generatePage(rand.New(rand.NewPCG(seed, 0)))
	}
	assertBackendsAgree(t, content, true)
}

func TestBackendsAgreeOnRealPages(t *testing.T) {
	data := os.Getenv("GLASS_TESTDATA")
	if data == "" {
		t.Skip("GLASS_TESTDATA is not set")
	}
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(data, "pages", "*.html"))
	if len(files) == 0 {
		t.Fatalf("%s has no pages", data)
	}
	content := pages{}
	for _, file := range files {
		markup, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		content["/"+filepath.Base(file)] = string(markup)
	}
	assertBackendsAgree(t, content, false)
}
