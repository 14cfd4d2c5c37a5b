package integration

import (
	"bufio"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestAuditEscapesPageText(t *testing.T) {
	t.Parallel()
	const title = `</td></table><script>document.title='owned'</script><img src=/x onerror=alert(1)>`
	site, cli := newTestSite(t, pages{"/": "<title>" + title + "\x1b[2J\u202e</title>Hello"}), newCLIRunner(t)
	followCommand := cli.newCommand("audit", "--follow", "--kind", "denial")
	lines, _ := followCommand.StdoutPipe()
	if err := followCommand.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = followCommand.Process.Kill(), followCommand.Wait() }()

	cli.mustRun("navigate", site.URL)
	site.HandleFunc("/search", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<title>", r.FormValue("q"), "</title>") })
	cli.mustRun("navigate", site.URL+"/search?q=in-query")
	cli.mustRun("evaluate", "'typed-text'", "--url", site.URL+"/?token=in-query")
	cli.withPreset("ci").run("cdp", "Browser.getVersion", "{}", "--url", site.URL).assertExitCode(3)
	if line, _ := bufio.NewReader(lines).ReadString('\n'); !strings.Contains(line, "raw_cdp") {
		t.Errorf("audit --follow printed %q", line)
	}
	cli.mustRun("audit").assertContains("evaluate(code:string)", "<script>").assertNotContains("\x1b", "\u202e")
	cli.mustRun("audit", "--json").assertContains(`"hash"`).assertNotContains("typed-text", "in-query", "\x1b")
	cli.mustRun("audit", "--kind", "call", "--action", "evaluate", "--since", "1d").assertNotContains("navigate")
	cli.run("audit", "--since", "yesterday-ish").assertExitCode(2)

	cli.mustRun("audit", "report", "report.html")
	inspect := "[document.title, document.querySelectorAll('script, img, link, a').length, document.body.innerText].join('|')"
	cli.mustRun("evaluate", inspect, "--url", "file://"+filepath.Join(cli.dir, "report.html")).assertContains("glass audit report|0|", title, "the chain holds")
}
