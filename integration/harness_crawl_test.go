package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func (cli *cliRunner) runCrawl(args ...string) commandResult {
	cli.t.Helper()
	return cli.run(slices.Concat([]string{"crawl"}, args, itemFields)...)
}

// assertRowsUnordered compares the sorted row names with names, which is space-separated.
func (result commandResult) assertRowsUnordered(names string) commandResult {
	result.t.Helper()
	if actual := strings.Join(slices.Sorted(slices.Values(result.rowNames())), " "); actual != names {
		result.t.Errorf("got rows %q, expected %q: %s", actual, names, result)
	}
	return result
}

func formatLinks(urls ...string) (html string) {
	for _, address := range urls {
		html += `<a href="` + address + `">link</a>`
	}
	return html
}

// A treeSite is a site of numbered pages with two rows each. Several pages link to the same URL.
type treeSite struct {
	*testSite
	size   int
	served atomic.Int64
}

func newTreeSite(t testing.TB, size int, content pages) *treeSite {
	site := &treeSite{testSite: newTestSite(t, content), size: size}
	site.HandleFunc("/page/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		site.served.Add(1)
		fmt.Fprint(w, "<!doctype html>", formatItems(fmt.Sprint(n, "a"), fmt.Sprint(n, "b")))
		for _, next := range []int{2*n + 1, 2*n + 2, 2*n + 3, 0} {
			fmt.Fprint(w, formatLinks(fmt.Sprint("/page/", next%size)))
		}
	})
	return site
}

// assertAllTreeRows expects every row of site exactly once.
func (result commandResult) assertAllTreeRows(site *treeSite) {
	result.t.Helper()
	counts := map[string]int{}
	for _, name := range result.rowNames() {
		counts[name]++
	}
	for n := range site.size {
		if a, b := counts[fmt.Sprint(n, "a")], counts[fmt.Sprint(n, "b")]; a != 1 || b != 1 || len(counts) != 2*site.size {
			result.t.Fatalf("the rows of page %d occur %d and %d times, expected once; %d distinct names; stderr: %s", n, a, b, len(counts), result.stderr)
		}
	}
}
