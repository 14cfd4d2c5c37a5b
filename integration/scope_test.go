package integration

import (
	"fmt"
	"strings"
	"testing"
)

const scopesPage = `<script>onclick = ({target}) => target.id && log(target.id)</script><button id=bulk>Delete</button>
<table><tr><td>Item 10<td><button id=ten>Delete</button><tr><td>Green tea<td><button id=green>Delete</button>
<tr><td><a href=#>Tea</a><td><input aria-label=Count id=count><input aria-label=Note><td><button id=tea>Delete row</button><tr><td>Locked<td></table>
<ul><li>Fruit <button id=fruit>Delete</button><ul><li>Apple <button id=apple>Delete</button></ul></ul>
<div><div class=odd><b>Soup</b><i>sold out</i></div><div class=even><b>Salad</b><span><button id=salad>Order</button></span></div></div>
<h2>Billing</h2><p><button id=billing>Edit</button><h2>Empty</h2><h2>Shipping</h2><p><button id=shipping>Edit</button>
<fieldset><legend>Card</legend><button id=card>Delete</button><a href=# id=next>Next >> page</a></fieldset>
<iframe title=Cart srcdoc="<button onclick='parent.out.append(&quot;<framed>&quot;)'>Delete</button>"></iframe>`

func TestTargetWithinScope(t *testing.T) {
	t.Parallel()
	newPageFixture(newCLIRunner(t), nil).runPageCase(t, "scopes", scopesPage, func(cli *cliRunner) {
		var expectedLog string
		for _, c := range []struct{ scope, target, id string }{
			{"Green tea", "Delete", "green"}, {"Tea", "Delete", "tea"}, {"item 10", "css=button", "ten"}, {"role=row;name=Green", "text=Delete", "green"},
			{"Fruit", "Delete", "fruit"}, {"Fruit >> Apple", "Delete", "apple"}, {"Salad", "Order", "salad"}, {"Billing", "Edit", "billing"},
			{"role=heading;name=Shipping", "Edit", "shipping"}, {"Card", "Delete", "card"}, {"css=fieldset", `"Next >> page"`, "next"}, {"Cart", "Delete", "framed"},
		} {
			cli.mustRun("click", c.target, "--within", c.scope)
			expectedLog += "<" + c.id + ">"
		}
		cli.mustRun("click", "Apple >> Delete")
		// None of these scopes has the target, though a neighbour does.
		for scope, target := range map[string]string{"Locked": "Delete", "Item 1": "Delete", "Soup": "Order", "Empty": "Edit"} {
			cli.mustRun("expect", target, "--within", scope, "--count", "0")
		}
		cli.assertPageLog(expectedLog + "<apple>")

		cli.mustRun("fill", "Count", "2", "Note", "loose", "--within", "Tea").assertContains(`value="2"`, `value="loose"`)
		cli.run("text", "Delete", "--within", "Locked").assertExitCode(1).assertContains(`"Delete" within "Locked"`)
		cli.run("text", "Delete", "--within", "Absent").assertExitCode(1).assertContains(`the scope "Absent"`)
		cli.run("text", "Delete", "--within", "role=table").assertExitCode(1).assertContains("2 elements", `in "Green tea Delete"`)
		cli.run("text", "--within", "Tea").assertExitCode(2).assertContains("--within needs a target")
	})
}

func TestAmbiguityListsEveryMatchWithContext(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	for i := range 15 {
		fmt.Fprintf(&page, "<div><div>Dish %d</div><button>Add</button></div>", i)
	}
	newPageFixture(newCLIRunner(t), nil).runPageCase(t, "dishes", page.String(), func(cli *cliRunner) {
		cli.run("click", "Add").assertExitCode(1).assertContains("15 elements", `after "Dish 0"`, `after "Dish 14"`, ">>")
	})
}

func TestExportUsesScopesAndToggles(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<details><summary>Filters</summary>None</details><ul><li>Tea <button>Add</button><li>Milk <button>Add</button></ul>
		<p><button>Vote</button><button>Vote</button>`})
	cli := newCLIRunner(t).withSession("export")
	cli.mustRun("navigate", site.URL)
	for _, ref := range []string{"e1", "e3", "e5", "e1"} {
		cli.mustRun("click", ref)
	}
	exported := cli.mustRun("export").assertContains("expand 'role=button;name=Filters'\nclick 'role=button;name=Add' --within Milk\n# TODO: e5 has no unique name",
		"button:nth-of-type(2)'\ncollapse 'role=button;name=Filters'")
	cli.writeFile("task.glass", exported.stdout)
	cli.mustRun("run", "task.glass")
}

func TestOptionalScriptLine(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<button onclick="this.textContent = 'Done'">Accept</button><button>Twice</button><button>Twice</button>`})
	cli := newCLIRunner(t)
	cli.writeFile("a.glass", "navigate "+site.URL+"\nclick Accept --optional --timeout 20s\nclick --optional Accept\nexpect --text Done\n")
	cli.mustRun("run", "a.glass", "--junit", "a.xml").assertContains("skipped: ")
	if report := cli.readFile("a.xml"); !strings.Contains(report, `failures="0" errors="0" skipped="1"`) {
		t.Errorf("expected one skipped step in %s", report)
	}
	cli.writeFile("b.glass", "navigate "+site.URL+"\nclick Twice --optional\n")
	cli.run("run", "b.glass", "--no-screenshot").assertExitCode(1).assertContains("2 elements")
}
