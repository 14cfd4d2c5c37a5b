package integration

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestDownload(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "download")
	fixture := newPageFixture(cli, pages{"/plain.txt": "plain"})
	fixture.site.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", r.FormValue("name")))
		fmt.Fprint(w, "theirs")
	})
	cli.writeFile("report.txt", "mine")
	fixture.runPageCase(t, "saving", `<a href="/file?name=report.txt">Report</a> <a href="/file?name=../../x.txt" target=_blank>Escape</a>
		<button onclick="Object.assign(document.createElement('a'),{download:'made.csv',href:window.URL.createObjectURL(new Blob(['a,b']))}).click()">Export</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Report").assertContains("was offered and not saved")
		cli.run("download", "Report").assertExitCode(4)
		cli = cli.withFlags("--policy-confirm", "download")
		for target, expected := range map[string]string{
			"Report": "theirs", "Escape": "theirs", "Export": "a,b",
			fixture.site.URL + "/plain.txt": "plain", fixture.site.URL + "/file?name=direct.bin": "theirs",
		} {
			saved := decodeJSON[struct{ Path string }](cli.mustRun("download", target, "--json"))
			if content, _ := os.ReadFile(saved.Path); string(content) != expected || filepath.Dir(saved.Path) != cli.dir {
				cli.t.Errorf("%s was saved as %s with content %q", target, saved.Path, content)
			}
		}
		if files, _ := os.ReadDir(cli.dir); len(files) != 6 || cli.readFile("report.txt") != "mine" {
			cli.t.Errorf("expected five new files beside the old one, got %v", files)
		}
		cli.run("download", fixture.site.urlWithHost("localhost")+"/file").assertExitCode(3)
	})
}
