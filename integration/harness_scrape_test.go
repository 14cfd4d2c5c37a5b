package integration

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
)

var itemFields = []string{"--each", ".item", "--field", "name=.name"}

func formatItems(names ...string) (html string) {
	for _, name := range names {
		html += "<p class=item><b class=name>" + name + "</b></p>"
	}
	return html
}

// addItemsScript defines add(), which appends items to the page.
const addItemsScript = `<body><script>const add = (...names) => names.forEach((n) => document.body.insertAdjacentHTML("beforeend", "<p class=item><b class=name>" + n + "</b></p>"));</script>`

// forEachRenderMode runs a test with rendering and without.
func forEachRenderMode(t *testing.T, test func(t *testing.T, cli *cliRunner)) {
	t.Parallel()
	for name, flags := range map[string][]string{"rendered": nil, "unrendered": {"--no-render"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newCLIRunner(t).withFlags(flags...))
		})
	}
}

func (cli *cliRunner) runScrape(urls []string, flags ...string) commandResult {
	cli.t.Helper()
	return cli.run(slices.Concat([]string{"scrape"}, urls, flags)...)
}

// rowNames returns the name field of each row in stdout.
func (result commandResult) rowNames() (names []string) {
	result.t.Helper()
	for line := range strings.Lines(result.stdout) {
		var row struct{ Name string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			result.t.Fatalf("%v: %s", err, result)
		}
		names = append(names, row.Name)
	}
	return names
}

func (result commandResult) assertRows(names string) commandResult {
	result.t.Helper()
	if actual := strings.Join(result.rowNames(), " "); actual != names {
		result.t.Errorf("got rows %q, expected %q: %s", actual, names, result)
	}
	return result
}

// buildGzipBomb returns gzip data that inflates to 1 GiB. It repeats one deflate block for speed.
func buildGzipBomb() []byte {
	var compressed strings.Builder
	writer := gzip.NewWriter(&compressed)
	write := func() string {
		compressed.Reset()
		_, _ = io.WriteString(writer, strings.Repeat(" ", 1<<20))
		_ = writer.Flush()
		return compressed.String()
	}
	return []byte(write() + strings.Repeat(write(), 1023))
}
