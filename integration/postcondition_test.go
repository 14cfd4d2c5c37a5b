package integration

import (
	"testing"
)

// assertPostconditionFails runs a command, and expects the reason postcondition_failed and a message that contains texts.
func (cli *cliRunner) assertPostconditionFails(args []string, texts ...string) commandResult {
	cli.t.Helper()
	return cli.withFlags("--json").run(args...).assertExitCode(1).assertContains("postcondition_failed").assertContains(texts...)
}

func TestFillPostconditions(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "reformatting", `<input aria-label=Field id=f><script>f.oninput = () => f.value = formats[f.value]
		const formats = {"5551234567": "+1 (555) 123-4567", "1234.5": "$1,234.50", "ab12": "AB-12", "2027-01-02": "Jan 2, 2027", "1/5/2027": "01/05/2027", "70": "70 kg",
			"7": "127", "12.5": "125", "-5": "5", "1234": "12.34", "a@b.c": "ab.c", "abcdef": "abcd", "2027-01-31": "20/27/0131"}</script>`, func(cli *cliRunner) {
		for _, text := range []string{"5551234567", "1234.5", "ab12", "2027-01-02", "1/5/2027", "70"} {
			cli.mustRun("fill", "Field", text)
		}
		for text, actual := range map[string]string{"7": "127", "12.5": "125", "-5": "5", "1234": "12.34", "a@b.c": "ab.c", "abcdef": "abcd", "2027-01-31": "20/27/0131"} {
			cli.run("fill", "--", "Field", text).assertExitCode(1).assertContains(`expected "` + text + `", actual "` + actual + `"`)
		}
	})
	fixture.runPageCase(t, "blur", `<input aria-label=Age type=number onblur="value=Math.min(value,99)"><input aria-label=Name id=n>
		<input aria-label=Password type=password oninput="value=value.slice(0,6)">
		<script>n.addEventListener("change", () => n.value = n.value.slice(0, 3))</script>`, func(cli *cliRunner) {
		cli.assertPostconditionFails([]string{"fill", "Age", "120"}, `actual \"99\"`)
		cli.assertPostconditionFails([]string{"fill", "Name", "Grace"}, `actual \"Gra\"`)
		cli.mustRun("fill", "Age", "4")
		cli.mustRun("type", "2")
		cli.mustRun("value", "Age").assertStdout("42")
		cli.assertPostconditionFails([]string{"fill", "Password", "correct-horse"}, "not shown").assertNotContains("correc")
	})
	fixture.runPageCase(t, "caret and keys", `<input aria-label=Price value=30 onfocus="requestAnimationFrame(()=>this.setSelectionRange(1,1))" onkeydown="this.setSelectionRange(1,1)">
		<input aria-label=Search onkeyup="log(value)"><input aria-label=Born placeholder=DD.MM.YYYY>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Price", "8", "Search", "tides", "Born", "1990-07-04").assertContains(`value="8"`, "<tides>", `value="04.07.1990"`)
	})
	const boxes = `<p><input aria-label=First size=1><input size=1><input size=1><p>Phone <input aria-label=Area maxlength=3>-<input maxlength=4 id=line>
		<p>Counts <input aria-label=Left size=1 class=n><input aria-label=Right size=1 class=n>
		<script>oninput = ({target}) => { if (target.size == 1 && !target.className) { target.value = target.value.at(-1); target.nextElementSibling?.focus() } }</script>
		<button onclick="log([...document.querySelectorAll('input')].map(input => input.value))">Show</button>`
	fixture.runPageCase(t, "segments", boxes, func(cli *cliRunner) {
		cli.mustRun("fill", "First", "305", "Area", "555-0142", "Left", "12")
		cli.mustRun("fill", "First", "917")
		cli.run("fill", "Area", "5550").assertExitCode(1).assertContains("at most 3 characters")
		cli.mustRun("click", "Show").assertContains("<9,1,7,555,0142,12,>")
	})
	fixture.runPageCase(t, "slider", `<p role=slider id=s aria-label=Zoom tabindex=0 aria-valuemin=0 aria-valuemax=90 aria-valuenow=30>zoom</p>
		<script>s.onkeydown = ({key}) => s.ariaValueNow = +s.ariaValueNow + ({ArrowRight: 3, ArrowLeft: -3}[key] ?? 0)</script>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Zoom", "87").assertContains(`value="87"`)
		cli.mustRun("fill", "Zoom", "6").assertContains(`value="6"`)
		cli.run("fill", "Zoom", "91").assertExitCode(1).assertContains("from 0 to 90; nothing was entered")
		cli.assertPostconditionFails([]string{"fill", "Zoom", "10"}, `actual \"9\"`)
	})
	fixture.runPageCase(t, "EditContext", `<div id=e role=textbox aria-label=Code tabindex=0 style="height:40px"></div><script>e.editContext = new EditContext({text: "old"})
		e.onkeydown = ({ctrlKey, key}) => { if (ctrlKey && key == "a") e.editContext.updateSelection(0, e.editContext.text.length) }
		e.editContext.ontextupdate = () => log(e.editContext.text)</script>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Code", "new")
		cli.assertPageLog("<new>")
	})
	fixture.runPageCase(t, "type", `<form onsubmit="log('sent');return false"><input aria-label=Digits oninput="value=value.replace(/\D/g,'')"></form><input aria-label=Day type=date>
		<textarea aria-label=Script onkeydown="if(event.key=='Enter'){document.execCommand('insertText',false,'\n    ');return false}"></textarea>`, func(cli *cliRunner) {
		cli.assertPostconditionFails([]string{"type", "1x2\n", "--target", "Digits"}, `actual \"12\"`).assertNotContains("<sent>")
		cli.mustRun("type", "3\n").assertContains("<sent>")
		cli.assertPageLog("<sent>")
		cli.mustRun("type", "2027-03-09", "--target", "Day").assertContains(`value="2027-03-09"`)
		cli.mustRun("type", "if a:\n  b\nc", "--target", "Script")
		cli.mustRun("value", "Script").assertStdout("if a:\n  b\nc")
	})
}

func TestFillSecretIntoSegments(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": fixturePrelude + `<p><input aria-label=Code maxlength=1 value=0><input maxlength=1><input maxlength=1><input maxlength=1></p>
		<button onclick="log([...document.querySelectorAll('input')].map(input => input.value).join('') == 7000 + 315)">Verify</button>`})
	cli := newCLIRunner(t).withEnv("CODE=7315").withFlags("--secret", "CODE@"+site.URL).withSession("code")
	cli.mustRun("navigate", site.URL)
	cli.mustRun("fill", "Code", "--from-secret", "CODE").assertNotContains(`value="7"`)
	cli.mustRun("click", "Verify").assertContains("<true>")
}

func TestFillRevealsNoUnreadableValue(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t).withPreset("untrusted-mcp"), nil)
	fixture.runPageCase(t, "guesses", `<input aria-label=Password type=password value=swordfish oninput="value='swordfish'">`, func(cli *cliRunner) {
		for _, guess := range []string{"swordfish", "mackerel"} {
			cli.assertPostconditionFails([]string{"fill", "Password", guess}, "not shown")
		}
	})
}

func TestSelectPostconditions(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "native", `<select aria-label=Town onchange="log(value)"><option>None<option value=il>Springfield<option value=ma>Springfield<option value=x>Salem<option value=x>Salem</select>
		<select aria-label=Plan onchange="selectedIndex=0"><option>Free<option>Paid</select>`, func(cli *cliRunner) {
		cli.run("select", "Town", "Springfield").assertExitCode(1).assertContains("2 options", `"il"`, `"ma"`)
		cli.mustRun("select", "Town", "ma")
		cli.mustRun("select", "Town", "ma")
		cli.mustRun("select", "Town", "Salem")
		cli.assertPageLog("<ma><x>")
		cli.assertPostconditionFails([]string{"select", "Plan", "Paid"}, `actual \"Free\"`)
		cli.assertTimesOut("use `select`", "click", "Paid")
	})
	const widgets = `<ul role=listbox aria-label=Other><li role=option onclick="log('wrong')">Row 7</ul>
		<button role=combobox aria-label=Row id=b aria-controls=l onclick="l.hidden=false;render()">Choose</button>
		<div role=listbox id=l hidden style="height:100px;overflow:auto" onscroll="render()"><div id=rows style="height:2000px;position:relative"></div></div>
		<script>const getLabel = index => index == 3 ? "Row 2" : "Row " + (index < 2 ? 70 + index : index)
		const render = () => { const first = Math.floor(l.scrollTop / 20); rows.innerHTML = [0, 1, 2, 3, 4, 5].map(i => first + i).filter(i => i < 100)
			.map(i => "<div role=option style='position:absolute;top:" + i * 20 + "px'>" + getLabel(i) + "</div>").join("") }
		l.onclick = ({target}) => { l.hidden = true; log(target.textContent); if (target.textContent != "Row 9") b.textContent = target.textContent }
		onkeydown = ({key}) => { if (key == "Escape") l.hidden = true }</script>`
	fixture.runPageCase(t, "search field in the popup", `<button role=combobox aria-label=Owner id=b aria-controls=p onclick="p.hidden=false;q.focus()">Nobody</button>
		<div id=p hidden><input id=q aria-label=Search><div id=l role=listbox onclick="b.textContent=event.target.textContent;p.hidden=true"></div></div>
		<script>q.oninput = () => setTimeout(() => l.innerHTML = ["Adam", "Ada"].filter(name => name.includes(q.value)).map(name => "<p role=option>" + name).join(""), 200)</script>`, func(cli *cliRunner) {
		cli.mustRun("select", "Owner", "Ada")
		cli.mustRun("text", "css=#b").assertStdout("Ada")
	})
	fixture.runPageCase(t, "value drawn elsewhere", `<div role=combobox aria-label=Reviewer aria-controls=l onclick="l.hidden=false">Edit</div><p id=chosen></p>
		<div id=l role=listbox hidden><p role=option onclick="l.title=textContent">Grace</div>
		<script>onkeydown = () => { l.hidden = true; chosen.textContent = l.title }</script>`, func(cli *cliRunner) {
		cli.mustRun("select", "Reviewer", "Grace").assertContains("+ Grace")
	})
	fixture.runPageCase(t, "virtual list", widgets, func(cli *cliRunner) {
		cli.run("select", "role=combobox", "Row 2").assertExitCode(1).assertContains("2 options", "at position 3", "at position 4")
		for _, label := range []string{"Row 7", "Row 7", "row 98"} {
			cli.mustRun("select", "role=combobox", label)
		}
		cli.assertPostconditionFails([]string{"select", "role=combobox", "Row 9"}, `actual \"Row 98\"`)
		cli.assertPageLog("<Row 7><Row 98><Row 9>")
	})
}

func TestStatePostconditions(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "check", `<p role=switch aria-checked=false onclick="log('click');setTimeout(()=>this.ariaChecked=true,400)">Slow</p>
		<div onclick="this.innerHTML=this.innerHTML"><input type=checkbox aria-label=Rendered></div>`, func(cli *cliRunner) {
		cli.mustRun("check", "Slow").assertContains("checked")
		cli.assertPostconditionFails([]string{"check", "Rendered"}, "expected checked=true")
		cli.assertPageLog("<click>")
	})
	fixture.runPageCase(t, "expand", `<details ontoggle="log(open)"><summary>Terms</summary>Body</details><button aria-expanded=false>Stuck</button><button>Plain</button>
		<div role=tree><div role=treeitem tabindex=0 aria-expanded=false onkeydown="this.ariaExpanded=event.key=='ArrowRight'">Folder</div></div>`, func(cli *cliRunner) {
		for _, action := range []string{"expand", "expand", "collapse", "collapse"} {
			cli.mustRun(action, "Terms")
		}
		cli.assertPageLog("<true><false>")
		cli.mustRun("expand", "Folder").assertContains("expanded")
		cli.assertPostconditionFails([]string{"expand", "Stuck"}, "expected expanded=true")
		cli.run("expand", "Plain").assertExitCode(1).assertContains("no expanded or collapsed state")
	})
	fixture.runPageCase(t, "press with an effect", `<button onmousedown="this.insertAdjacentHTML('beforebegin','<p style=height:60px>Added</p>');log('press')">Add</button>`, func(cli *cliRunner) {
		cli.assertPostconditionFails([]string{"click", "Add"}, "the press was not repeated")
		cli.assertPageLog("<press>")
	})
}

func TestPointerLocations(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "coordinates", `<canvas id=c aria-label=Board role=img style="position:absolute;left:100px;top:200px"></canvas>
		<script>for (const type of ["mousedown", "mouseup"]) c.addEventListener(type, event => log(event.offsetX + "," + event.offsetY))
		c.addEventListener("mousemove", event => log("over " + event.offsetX), {once: true})</script>`, func(cli *cliRunner) {
		cli.mustRun("hover", "--x", "105", "--y", "210")
		cli.mustRun("click", "css=#c", "--x", "10", "--y", "20")
		cli.mustRun("drag", "css=#c", "--x", "1", "--y", "2", "--to-x", "150", "--to-y", "260")
		cli.assertPageLog("<over 5><10,20><10,20><1,2><50,60>")
		cli.run("click", "css=#c", "--x", "300", "--y", "0").assertExitCode(1).assertContains("does not contain that offset")
		cli.run("drag", "css=#c").assertExitCode(2).assertContains("a destination")
		cli.run("drag", "css=#c", "--to-x", "1", "--to-y", "1", "--position", "after").assertExitCode(2)
	})
	fixture.runPageCase(t, "drag with no effect", `<p>Card</p><p>Wall</p><div><canvas></canvas></div>`, func(cli *cliRunner) {
		cli.mustRun("drag", "css=canvas", "css=canvas", "--x", "1", "--y", "1", "--to-x", "90", "--to-y", "50").assertContains("not verified")
		cli.assertPostconditionFails([]string{"drag", "text=Card", "text=Wall"}, "nothing moved")
		cli.assertPostconditionFails([]string{"drag", "text=Card", "text=Wall", "--position", "after"}, "is not directly after")
	})
	fixture.runPageCase(t, "wrapped link", `<div role=tab style="display:inline-block;border:9px solid;padding:9px"><a href=#b onclick="log('link')">Bills</a></div>`, func(cli *cliRunner) {
		cli.mustRun("click", "role=tab").assertContains("<link>")
	})
	fixture.runPageCase(t, "root that cannot scroll", `<style>body{overflow:hidden}</style><div style="height:100vh;overflow:auto"><p style="height:5000px;margin:0">Long</p></div>`, func(cli *cliRunner) {
		cli.mustRun("scroll", "down").assertContains("scrolled to 648 of 4280")
	})
}
