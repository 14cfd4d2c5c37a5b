package integration

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestDownloadOverTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<a href=/huge.bin download>Huge</a>`})
	site.HandleFunc("/huge.bin", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(5<<30))
		_, _ = w.Write(make([]byte, 1<<16))
		blockUntilDisconnect(w, r)
	})
	cli := newCLIRunner(t)
	cli.run("download", "Huge", "--url", site.URL).assertExitCode(1).assertContains("limit of 4 GiB")
	if entries, _ := os.ReadDir(cli.dir); len(entries) > 0 {
		t.Errorf("the working directory has %v, expected nothing", entries)
	}
}

func TestConsoleOutputIsBounded(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<button onclick="console.log('x'.repeat(2e6)); console.log('after')">Large</button>
		<button onclick="setInterval(console.log, 0, 'x'.repeat(4e6))">Flood</button>`})
	cli := newCLIRunner(t).withSession("console")
	cli.mustRun("click", "Large", "--url", site.URL)
	cli.mustRun("console").assertContains("larger than 1 MiB", "after")
	output := cli.run("click", "Flood").stderr
	waitUntil(t, "the page is stopped", func() bool {
		result := cli.run("text")
		output += result.stdout + result.stderr
		return result.exitCode != 0
	})
	if !strings.Contains(output, "64 MiB to the console") {
		t.Errorf("the output does not name the limit:\n%s", output)
	}
	cli.mustRun("reload").assertContains("Flood")
}
