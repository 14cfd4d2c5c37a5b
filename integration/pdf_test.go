package integration

import (
	"fmt"
	"net/http"
	"testing"
)

func TestTextReadsPDF(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": `<h1>Quarterly report</h1><p>Revenue grew by 12 %.<script>document.cookie = "user=ada"</script>`})
		cli = cli.withSession("s")
		cli.mustRun("pdf", "report.pdf", "--url", site.URL)
		document := cli.readFile("report.pdf")
		site.HandleFunc("/report", func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("user"); err != nil && r.URL.RawQuery != "public" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			w.Header().Set("Content-Type", "application/pdf")
			fmt.Fprint(w, document)
		})
		const expected = "Quarterly report\nRevenue grew by 12 %."
		cli.mustRun("evaluate", `document.body.textContent = "Another page"`)
		cli.mustRun("text", "--url", site.URL+"/report").assertStdout(expected)
		cli.mustRun("text").assertStdout(expected)
		cli.run("text", "css=p").assertExitCode(1).assertContains("a PDF has no elements")
		cli.mustRun("text", "--url", site.urlWithHost("localhost")+"/report?public").assertStdout(expected)
	})
}
