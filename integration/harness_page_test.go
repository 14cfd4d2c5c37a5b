package integration

import (
	"fmt"
	"image"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// fixturePrelude defines log(), whose output appears in the page's outline.
const fixturePrelude = `<!doctype html><title>Fixture</title><p id=out></p>
<script>const $ = s => document.querySelector(s), log = text => { $("#out").textContent += "<" + text + ">" }</script>`

// A pageFixture loads a sequence of test pages in one session.
type pageFixture struct {
	*cliRunner
	site      *testSite
	pageCount int
}

func newPageFixture(cli *cliRunner, content pages) *pageFixture {
	return &pageFixture{cliRunner: cli.withSession("fixture"), site: newTestSite(cli.t, content)}
}

// runPageCase serves body at a new path, navigates to it, and runs test as a subtest.
func (fixture *pageFixture) runPageCase(t *testing.T, name, body string, test func(cli *cliRunner)) {
	fixture.pageCount++
	path := fmt.Sprintf("/case%d", fixture.pageCount)
	fixture.site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, fixturePrelude, body)
	})
	t.Run(name, func(t *testing.T) {
		cli := fixture.withTest(t)
		cli.mustRun("navigate", fixture.site.URL+path)
		test(cli)
	})
}

// assertPageLog expects the concatenated output of log() to equal expected.
func (cli *cliRunner) assertPageLog(expected string) {
	cli.t.Helper()
	cli.mustRun("text", "css=#out").assertStdout(expected)
}

// assertTimesOut runs a command and expects a timeout error that contains reason.
func (cli *cliRunner) assertTimesOut(reason string, args ...string) (result commandResult) {
	cli.t.Helper()
	// Under load, the short timeout can expire before the first attempt finishes.
	for _, limit := range []string{"300ms", "4s"} {
		if result = cli.withFlags("--timeout", limit).run(args...).assertExitCode(1); strings.Contains(result.stderr, reason) {
			break
		}
	}
	return result.assertContains("timed out", reason)
}

// findRefOnLine returns the ref that follows text on the first outline line that contains it.
func findRefOnLine(result commandResult, text string) string {
	result.t.Helper()
	for line := range strings.Lines(result.stdout) {
		if _, rest, found := strings.Cut(line, text); found {
			if _, ref, found := strings.Cut(rest, "[e"); found {
				return "e" + ref[:strings.Index(ref, "]")]
			}
		}
	}
	result.t.Fatalf("no ref after %q in: %s", text, result)
	return ""
}

// findRefAfter returns the first ref that follows text in an outline.
func (result commandResult) findRefAfter(text string) string {
	result.t.Helper()
	_, rest, _ := strings.Cut(result.stdout, text)
	ref := regexp.MustCompile(`\be\d+\b`).FindString(rest)
	if ref == "" {
		result.t.Fatalf("no ref after %q in: %s", text, result)
	}
	return ref
}

// outlineBody returns an outline without its first line, which names the page.
func (result commandResult) outlineBody() string {
	_, body, _ := strings.Cut(strings.TrimSpace(result.stdout), "\n")
	return body
}

func (result commandResult) assertOutline(expected string) {
	result.t.Helper()
	if expected = strings.TrimSpace(expected); result.outlineBody() != expected {
		result.t.Errorf("expected the outline\n%s\nfrom %s", expected, result)
	}
}

func (cli *cliRunner) takeScreenshot(args ...string) image.Image {
	cli.t.Helper()
	cli.mustRun(append([]string{"screenshot", "screenshot.png"}, args...)...)
	screenshot, _, err := image.Decode(strings.NewReader(cli.readFile("screenshot.png")))
	if err != nil {
		cli.t.Fatal(err)
	}
	return screenshot
}
