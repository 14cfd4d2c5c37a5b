package integration

import (
	"strconv"
	"strings"
	"testing"
)

// sampleCode has what editors rewrite as it is typed: indentation, a dedent, brackets, quotes, a tab and a blank line.
const sampleCode = "def run(items):\n    if items[0] == \"ą\":\n\t\treturn {'a': (1,\n  2)}\n\nelse_value = None"

// widgetTasks drive the pages of testdata/widgets by refs and names, and assert each library's own state.
var widgetTasks = map[string]func(cli *cliRunner, page commandResult){
	"ace": func(cli *cliRunner, page commandResult) {
		driveCodeEditor(cli, findRefOnLine(page, "textbox"), "Source")
	},
	"ag-grid":      driveGrid,
	"antd":         driveAntDesign,
	"codemirror5":  driveCodeMirror5,
	"codemirror6":  func(cli *cliRunner, _ commandResult) { driveCodeEditor(cli, "Source", "Source") },
	"flatpickr":    driveFlatpickr,
	"imask":        driveInputMask,
	"input-otp":    driveCodeInput,
	"jquery-ui":    driveJQueryUI,
	"monaco":       driveMonaco,
	"mui":          driveMUI,
	"prosemirror":  driveRichTextEditor,
	"quill":        driveRichTextEditor,
	"radix":        driveRadix,
	"react-select": driveReactSelect,
	"sortable":     driveSortable,
	"xterm":        driveTerminal,
}

func driveWidgets(t *testing.T, names ...string) {
	site, cli := newWidgetSite(t, names...), newCLIRunner(t).withSession("widgets")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			widgetTasks[name](cli.withTest(t), cli.withTest(t).mustRun("navigate", site.URL+"/"+name))
		})
	}
}

// TestWidgets covers one small library of each kind. TestSoakWidgets covers all of them.
func TestWidgets(t *testing.T) {
	t.Parallel()
	driveWidgets(t, "codemirror5", "imask", "react-select", "sortable")
}

// assertEffect runs an action on the widget name, and expects its state to become expected.
func (cli *cliRunner) assertEffect(expected, action, name string, args ...string) {
	cli.t.Helper()
	cli.mustRun(append([]string{action, name}, args...)...)
	cli.assertWidgetState(name, expected)
}

// assertSelectsGuinea selects a label that other labels contain, twice.
func (cli *cliRunner) assertSelectsGuinea(name string) {
	cli.t.Helper()
	cli.assertEffect("Guinea", "select", name, "Guinea")
	cli.assertEffect("Guinea", "select", name, "Guinea")
}

func (cli *cliRunner) assertSelectsColors() {
	cli.t.Helper()
	cli.assertEffect("Red,Blue", "select", "Colors", "Red", "Blue")
	cli.assertEffect("Red,Blue", "select", "Colors", "Red")
}

func (cli *cliRunner) assertExpandsOnce(name, expandedState, collapsedState string) {
	cli.t.Helper()
	target := findRefOnLine(cli.mustRun("observe"), name)
	for _, step := range [][2]string{{"expand", expandedState}, {"expand", expandedState}, {"collapse", collapsedState}, {"collapse", collapsedState}} {
		cli.mustRun(step[0], target)
		cli.assertWidgetState(name, step[1])
	}
}

func driveCodeEditor(cli *cliRunner, target, name string) {
	const typedCode = "\nif x:\n    y()\nz"
	cli.mustRun("type", "first", "--target", target)
	cli.assertWidgetState(name, "def old():\n    return 1\nfirst")
	cli.mustRun("fill", target, sampleCode)
	cli.assertWidgetState(name, sampleCode)
	cli.mustRun("type", typedCode, "--target", target)
	cli.assertWidgetState(name, sampleCode+typedCode)
	longCode := strings.Repeat("  line = 1\n", 300)
	cli.mustRun("fill", target, longCode)
	cli.assertWidgetState(name, longCode)
	cli.mustRun("fill", target, "")
	cli.assertWidgetState(name, "")
	cli.mustRun("click", target)
	cli.mustRun("type", "f(")
	cli.assertWidgetState(name, "f(")
}

func driveMonaco(cli *cliRunner, _ commandResult) {
	driveCodeEditor(cli, "Source", "Source")
	driveCodeEditor(cli, "Legacy", "Legacy")
}

func driveCodeMirror5(cli *cliRunner, _ commandResult) {
	driveCodeEditor(cli, "Source", "Source")
	cli.assertTimesOut("is read-only", "fill", "Locked", "x")
}

func driveRichTextEditor(cli *cliRunner, _ commandResult) {
	const story = "Dear Ąda,\n\n  indented <b>&amp;\nlast"
	cli.assertEffect(story, "fill", "Story", story)
	cli.mustRun("type", " word\nnext", "--target", "Story")
	cli.assertWidgetState("Story", story+" word\nnext")
	cli.assertEffect("", "fill", "Story", "")
}

func driveTerminal(cli *cliRunner, _ commandResult) {
	cli.run("fill", "Terminal input", "ls").assertExitCode(1).assertContains("use `type`")
	cli.mustRun("type", "echo \"a b\"\n", "--target", "Terminal input").assertContains(`echo`)
	cli.mustRun("press", "Control+c")
	cli.assertWidgetState("received", `"echo \"a b\"\r\u0003"`)
}

func driveReactSelect(cli *cliRunner, _ commandResult) {
	for _, name := range []string{"Country", "Remote", "Plain"} {
		cli.assertSelectsGuinea(name)
	}
	cli.assertSelectsColors()
	cli.run("select", "Plain", "Guin").assertExitCode(1).assertContains(`has no option "Guin"`, `"Albania"`)
	cli.assertWidgetState("Plain", "Guinea")
}

func driveAntDesign(cli *cliRunner, _ commandResult) {
	cli.assertSelectsGuinea("Country")
	cli.assertSelectsGuinea("Searchable")
	cli.assertEffect("Albania", "fill", "Country", "Albania")
	cli.assertSelectsColors()
	cli.assertEffect("2027-03-09", "fill", "Due", "2027-03-09")
	cli.assertEffect("7", "fill", "Quantity", "7")
	cli.run("fill", "Quantity", "25").assertExitCode(1).assertContains(`expected "25", actual "10"`)
	cli.assertEffect("73", "fill", "Volume", "73")
	cli.assertEffect("true", "check", "Dark mode")
	cli.assertEffect("true", "check", "Agree")
	cli.mustRun("fill", "Character 1 of 4", "4821")
	cli.assertWidgetState("code", "4821")
	cli.assertExpandsOnce("Shipping", "shipping", "")
	cli.assertExpandsOnce("Fruit", "fruit", "")
	cli.mustRun("click", "role=tab;name=Billing")
	cli.assertWidgetState("tab", "billing")
}

func driveMUI(cli *cliRunner, _ commandResult) {
	cli.assertSelectsGuinea("Country")
	cli.assertSelectsColors()
	cli.assertSelectsGuinea("Destination")
	cli.run("select", "Destination", "Atlantis").assertExitCode(1).assertContains(`has no option "Atlantis"`)
	cli.assertWidgetState("Destination", "Guinea")
	cli.assertEffect("2027-03-09", "fill", "Due", "2027-03-09")
	cli.assertEffect("1999-12-31", "fill", "Due", "12/31/1999")
	cli.assertEffect("73", "fill", "Volume", "73")
	cli.assertEffect("true", "check", "Agree")
	cli.assertExpandsOnce("Shipping", "true", "false")
}

func driveRadix(cli *cliRunner, _ commandResult) {
	cli.assertSelectsGuinea("Country")
	cli.assertEffect("735", "fill", "Volume", "735")
	cli.run("fill", "Volume", "12").assertExitCode(1).assertContains(`expected "12", actual "10"`)
	cli.assertEffect("true", "check", "Agree")
	cli.assertExpandsOnce("Shipping", "shipping", "")
	cli.assertExpandsOnce("Actions", "true", "false")
	cli.mustRun("click", "role=tab;name=Billing")
	cli.assertWidgetState("tab", "billing")
	for _, code := range []string{"4821", "9035"} {
		cli.mustRun("fill", "Character 1 of 4", code)
		cli.assertWidgetState("code", code)
	}
}

func driveJQueryUI(cli *cliRunner, page commandResult) {
	cli.mustRun("select", findRefOnLine(page, "combobox"), "Guinea")
	cli.assertWidgetState("Country", "Guinea")
	cli.assertSelectsGuinea("Destination")
	cli.assertEffect("2026-03-09", "fill", "Due", "2026-03-09")
	cli.assertEffect("2027-12-31", "fill", "Due", "12/31/2027")
	cli.assertEffect("7", "fill", "Quantity", "7")
	cli.assertExpandsOnce("Shipping", "1", "false")
	cli.mustRun("click", "role=tab;name=Billing")
	cli.assertWidgetState("tab", "1")
	cli.mustRun("drag", "text=Alpha", "text=Gamma", "--position", "before")
	cli.assertWidgetState("order", "Beta,Alpha,Gamma")
	cli.mustRun("drag", "text=Gamma", "text=Beta", "--position", "before")
	cli.assertWidgetState("order", "Gamma,Beta,Alpha")
}

func driveFlatpickr(cli *cliRunner, _ commandResult) {
	for _, date := range []string{"2027-01-31", "1984-02-29"} {
		cli.assertEffect(date, "fill", "Due", date)
	}
	cli.run("fill", "Due", "2028-01-01").assertExitCode(1).assertContains("does not offer that date")
	cli.assertEffect("2026-10-02", "fill", "Start", "2026-10-02")
}

func driveInputMask(cli *cliRunner, _ commandResult) {
	cli.assertEffect("15551234567", "fill", "Phone", "5551234567")
	cli.assertEffect("14440001111", "fill", "Phone", "(444) 000-1111")
	cli.run("fill", "Phone", "555123456789").assertExitCode(1).assertContains(`actual "+1 (555) 123-4567"`)
	cli.assertEffect("AB1234", "fill", "Serial", "ab-1234")
	cli.run("fill", "Serial", "1234").assertExitCode(1).assertContains("did not keep the value")
	cli.assertEffect("1234.5", "fill", "Amount", "1234.5")
}

func driveCodeInput(cli *cliRunner, _ commandResult) {
	cli.assertEffect("482105", "fill", "Code", "482105")
	cli.assertEffect("900011", "fill", "Code", "900011")
	cli.run("fill", "Code", "abcdef").assertExitCode(1).assertContains("did not keep the value")
}

func driveSortable(cli *cliRunner, _ commandResult) {
	for _, step := range []struct{ source, position, destination, list, expected string }{
		{"Alpha", "after", "Beta", "Backlog", "Beta,Alpha,Gamma,Delta"},
		{"Beta", "before", "Delta", "Backlog", "Alpha,Gamma,Beta,Delta"},
		{"Delta", "before", "Omega", "Done", "Delta,Omega"},
		{"One", "before", "Four", "Queue", "Two,Three,One,Four"},
		{"Four", "after", "Two", "Queue", "Two,Four,Three,One"},
	} {
		cli.mustRun("drag", "text="+step.source, "text="+step.destination, "--position", step.position)
		cli.assertWidgetState(step.list, step.expected)
	}
}

func driveGrid(cli *cliRunner, _ commandResult) {
	cli.mustRun("scroll", "text=Item 3", "bottom").assertContains("Item 999")
	cli.mustRun("click", "text=Note 999", "--count", "2")
	cli.mustRun("fill", "role=textbox", "checked")
	cli.mustRun("press", "Enter")
	cli.assertWidgetState("lastNote", "checked")
	for _, index := range []int{997, 998} {
		cli.mustRun("check", "role=checkbox", "--within", "Item "+strconv.Itoa(index))
	}
	cli.assertWidgetState("selected", "Item 997,Item 998")
	cli.mustRun("click", "text=Note")
	cli.assertWidgetState("sort", "note asc")
}
