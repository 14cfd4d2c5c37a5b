package integration

import (
	"io"
	"net/http"
	"testing"
	"time"
)

// frameworkTasks drive the applications of testdata/frameworks by refs alone,
// with no wait: each result must already include the effect of its action.
var frameworkTasks = map[string]func(cli *cliRunner, page commandResult){"react": driveListApp, "vue": driveListApp, "lit": driveListApp, "quill": driveEditorApp}

func driveListApp(cli *cliRunner, page commandResult) {
	name := findRefOnLine(page, `textbox "Name"`)
	cli.mustRun("fill", name, "Ąda", findRefOnLine(page, `"Day"`), "2027-01-31")
	cli.mustRun("select", findRefOnLine(page, `"Size"`), "Large")
	cli.mustRun("check", findRefOnLine(page, `"Urgent"`)).assertContains("checked")
	added := cli.mustRun("click", findRefOnLine(page, `button "Add"`)).assertContains("Ąda/2027-01-31/Large/true")
	cli.mustRun("uncheck", findRefOnLine(page, `"Urgent"`))
	cli.mustRun("type", "Bo\n", "--target", name).assertContains("Bo/2027-01-31/Large/false")
	cli.mustRun("click", findRefOnLine(added, `button "Remove Ąda"`)).assertContains("Ąda/2027")
	cli.mustRun("observe").assertContains("Remove Bo").assertNotContains("Ąda")
}

func driveEditorApp(cli *cliRunner, page commandResult) {
	editor := findRefOnLine(page, "textbox")
	cli.mustRun("fill", editor, "Dear Ąda,")
	cli.mustRun("type", "\nthis is ", "--target", editor)
	cli.mustRun("click", findRefOnLine(page, `button "bold"`))
	cli.mustRun("type", "urgent")
	cli.mustRun("click", findRefOnLine(page, `button "Save"`)).assertContains("Dear Ąda,¶this is *urgent*¶")
}

func newFrameworkSite(t *testing.T) *testSite {
	packages := []string{"react@19.3.1", "react-dom@19.3.1", "vue@3.5.49", "lit@3.3.3", "quill@2.0.3"}
	content := pages{}
	for name := range frameworkTasks {
		content["/"+name] = `<!doctype html><link rel=stylesheet href=/bundles/quill.css><main></main><script src=/bundles/` + name + `.js></script>`
	}
	site := newTestSite(t, content)
	site.Handle("/bundles/", bundlePages(t, packages, "testdata/frameworks/*"))
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond)
		_, _ = io.Copy(w, r.Body)
	})
	return site
}

func driveFrameworks(t *testing.T, cli *cliRunner, site *testSite) {
	for name, task := range frameworkTasks {
		t.Run(name, func(t *testing.T) { task(cli.withTest(t), cli.withTest(t).mustRun("navigate", site.URL+"/"+name)) })
	}
}

func TestFrameworks(t *testing.T) {
	t.Parallel()
	driveFrameworks(t, newCLIRunner(t).withSession("apps"), newFrameworkSite(t))
}
