package integration

import (
	"slices"
	"strings"
	"testing"
)

const reactPackages = "react@19.3.1 react-dom@19.3.1"

// widgetPackages lists the npm packages that each page in testdata/widgets/pages imports.
var widgetPackages = map[string]string{
	"ace":          "ace-builds@1.45.2",
	"ag-grid":      "ag-grid-community@37.0.0",
	"antd":         reactPackages + " antd@6.7.5",
	"codemirror5":  "codemirror5@npm:codemirror@5.65.21",
	"codemirror6":  "codemirror@6.0.2 @codemirror/lang-python@6.2.1",
	"flatpickr":    "flatpickr@4.6.13",
	"imask":        "imask@7.6.1",
	"input-otp":    reactPackages + " input-otp@1.5.0",
	"jquery-ui":    "jquery@4.1.0 jquery-ui@1.14.2",
	"monaco":       "monaco-editor@0.58.0",
	"mui":          reactPackages + " @mui/material@9.6.0 @mui/x-date-pickers@9.20.0 @emotion/react@11.14.0 @emotion/styled@11.14.1 dayjs@1.12.0",
	"prosemirror":  "prosemirror-view@1.46.0 prosemirror-state@1.4.4 prosemirror-schema-basic@1.2.5 prosemirror-example-setup@1.2.4",
	"quill":        "quill@2.0.3",
	"radix":        reactPackages + " radix-ui@1.10.3",
	"react-select": reactPackages + " react-select@5.10.2",
	"sortable":     "sortablejs@1.15.7",
	"xterm":        "@xterm/xterm@6.0.0",
}

// newWidgetSite serves each named page of widgetPackages at /NAME.
func newWidgetSite(t *testing.T, names ...string) *testSite {
	var packages, entryPoints []string
	content := pages{}
	for _, name := range names {
		packages = append(packages, strings.Fields(widgetPackages[name])...)
		entryPoints = append(entryPoints, "./testdata/widgets/pages/"+name)
		content["/"+name] = `<!doctype html><meta charset=utf-8><title>` + name + `</title><link rel=stylesheet href=/bundles/` + name + `.css>` +
			`<main></main><script src=/bundles/` + name + `.js></script>`
	}
	slices.Sort(packages)
	site := newTestSite(t, content)
	site.Handle("/bundles/", bundlePages(t, slices.Compact(packages), entryPoints...))
	return site
}

// assertWidgetState expects the state that the page's library reports for the widget name to equal expected.
func (cli *cliRunner) assertWidgetState(name, expected string) {
	cli.t.Helper()
	cli.mustRun("evaluate", `"[" + getState("`+name+`") + "]"`).assertStdout("[" + expected + "]")
}
