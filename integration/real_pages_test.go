package integration

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"example.com/glass/outline"
)

// TestRealPageCoverage compares the outline with Chrome's own accessibility tree and text.
func TestRealPageCoverage(t *testing.T) {
	data := os.Getenv("GLASS_TESTDATA")
	if data == "" {
		t.Skip("GLASS_TESTDATA is not set")
	}
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(data, "pages", "*.html"))
	if len(files) == 0 {
		t.Fatalf("%s has no pages", data)
	}
	site := newTestSite(t, nil)
	site.HandleFunc("/{page}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline'")
		http.ServeFile(w, r, filepath.Join(data, "pages", r.PathValue("page")))
	})
	cli := newCLIRunner(t).withPreset("dev").withFlags("--policy-allow-host", "127.0.0.1").withSession("pages")
	for _, file := range files {
		name := filepath.Base(file)
		page := decodeJSON[struct{ Outline []*outline.Node }](cli.mustRun("observe", "--full", "--json", "--url", site.URL+"/"+name))
		var listed []string
		for n := range (&outline.Node{Children: page.Outline}).All() {
			listed = append(listed, formatControl(n.Role, n.Name))
			for _, option := range n.Options {
				listed = append(listed, formatControl("option", option))
			}
		}
		assertCoverage(t, name+": links and controls", listed, listChromeControls(cli))

		// Brackets and refs can occur inside a word, as in "[cat](e1)s".
		outlineText := linkMarkup.ReplaceAllString(cli.mustRun("observe", "--full").outlineBody(), "")
		visible := cli.mustRun("evaluate", "document.body.innerText").stdout
		assertCoverage(t, name+": words of the outline", splitWords(outlineText), splitWords(visible))
		// A closed <select> does not draw its options, though innerText has them.
		visible = cli.mustRun("evaluate", `document.querySelectorAll("select").forEach(s => s.remove()); document.body.innerText`).stdout
		assertCoverage(t, name+": words of the text", splitWords(cli.mustRun("text").stdout), splitWords(visible))
	}
}

var linkMarkup = regexp.MustCompile(`\]\(e\d+[^)]*\)`)

func splitWords(text string) []string {
	text = strings.NewReplacer("[", "", "]", "", "\u00ad", "").Replace(strings.ToLower(text))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func formatControl(role, name string) string {
	return role + " " + strings.Join(strings.Fields(name), " ")
}

func listChromeControls(cli *cliRunner) (controls []string) {
	type value struct{ Value string }
	tree := decodeJSON[struct {
		Nodes []struct {
			Ignored    bool
			Role, Name value
		}
	}](cli.mustRun("cdp", "Accessibility.getFullAXTree", "{}"))
	for _, n := range tree.Nodes {
		role := n.Role.Value
		switch role {
		case "doc-noteref", "doc-backlink", "doc-biblioref", "doc-glossref":
			role = "link"
		case "DisclosureTriangle":
			role = "button"
		case "link", "button", "checkbox", "radio", "switch", "tab", "menuitem", "option", "textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton":
		default:
			continue
		}
		if !n.Ignored {
			controls = append(controls, formatControl(role, n.Name.Value))
		}
	}
	return controls
}

// assertCoverage expects actual to contain 98% of expected, counting duplicates.
func assertCoverage(t *testing.T, description string, actual, expected []string) {
	t.Helper()
	remaining := map[string]int{}
	for _, item := range actual {
		remaining[item]++
	}
	var missing []string
	for _, item := range expected {
		if remaining[item]--; remaining[item] < 0 {
			missing = append(missing, item)
		}
	}
	report := t.Logf
	if len(expected) == 0 || len(missing)*100 > len(expected)*2 {
		report = t.Errorf
	}
	report("%s: %d of %d; missing %q", description, len(expected)-len(missing), len(expected), missing[:min(len(missing), 8)])
}
