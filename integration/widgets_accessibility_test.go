package integration

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/glass/outline"
)

// TestWidgetNamesMatchChrome covers two small libraries. TestSoakWidgetNamesMatchChrome covers all of them.
func TestWidgetNamesMatchChrome(t *testing.T) {
	t.Parallel()
	assertNamesMatchChrome(t, "jquery-ui", "quill")
}

// assertNamesMatchChrome expects the outline of each widget page to have every control of Chrome's accessibility tree, with its role and name.
func assertNamesMatchChrome(t *testing.T, names ...string) {
	site := newWidgetSite(t, names...)
	cli := newCLIRunner(t).withPreset("dev").withFlags("--policy-allow-host", "127.0.0.1").withSession("names")
	for _, name := range names {
		cli.mustRun("navigate", site.URL+"/"+name)
		page := decodeJSON[struct{ Outline []*outline.Node }](cli.mustRun("observe", "--full", "--json"))
		counts := map[string]int{}
		for n := range (&outline.Node{Children: page.Outline}).All() {
			counts[formatControl(n.Role, n.Name)]++
			if n.Role == "tab" && n.URL != "" { // The link in a tab has no node of its own.
				counts[formatControl("link", n.Name)]++
			}
		}
		// Ant Design draws the buttons of a spin button only under the pointer.
		expected := slices.DeleteFunc(listChromeControls(cli), func(control string) bool { return name == "antd" && strings.HasSuffix(control, "crease Value") })
		for _, control := range expected {
			counts[control]--
		}
		maps.DeleteFunc(counts, func(_ string, count int) bool { return count >= 0 })
		t.Logf("%s: %d controls", name, len(expected))
		// Chrome gives no control role to a sortable list or to plain editable content.
		if len(counts) > 0 || len(expected) == 0 && name != "sortable" && name != "prosemirror" {
			t.Errorf("%s: of Chrome's %d controls, the outline lacks: %s", name, len(expected), strings.Join(slices.Sorted(maps.Keys(counts)), "; "))
		}
	}
}
