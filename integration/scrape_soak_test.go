//go:build soak

package integration

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"example.com/glass/bench/framework"
)

func TestSoakScrapeFrameworkBuilds(t *testing.T) {
	const runCount = 20
	sites, err := framework.Serve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var urls []string
	var expected []framework.Row
	for _, site := range sites {
		urls, expected = append(urls, site.URLs...), append(expected, site.Rows...)
	}
	for run := range runCount {
		result := newCLIRunner(t).runScrape(urls, "--each", framework.ItemSelector, "--field", "name="+framework.NameSelector, "--field", "price="+framework.PriceSelector, "--retries", "0")
		var actual []framework.Row
		if err := json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(result.stdout), "\n", ",")+"]"), &actual); err != nil {
			t.Fatalf("run %d: %v: %s", run, err, result)
		}
		for index, row := range expected {
			if index >= len(actual) || actual[index] != row {
				t.Fatalf("run %d: %s gave %v, expected %v\n%s", run, urls[index/framework.RowsPerPage], actual[min(index, len(actual)):min(index+1, len(actual))], row, result.stderr)
			}
		}
		if !slices.Equal(actual, expected) {
			t.Fatalf("run %d: got %d rows, expected %d", run, len(actual), len(expected))
		}
		result.assertExitCode(0).assertNotContains("warning")
	}
}
