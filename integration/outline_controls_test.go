package integration

import (
	"strings"
	"testing"
)

// listenScript defines listen(selector, type), which logs the id of each match when it gets that event.
const listenScript = `<script>const listen = (selector, type = "click") => document.querySelectorAll(selector).forEach(el => el.addEventListener(type, () => log(el.id)))</script>`

func TestOutlineFindsControls(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "listeners", listenScript+`<div id=app><h2>Trip</h2><div id=bag>Add a bag</div><p>Read the <span id=terms>terms</span> first.
		<div id=keys tabindex=-1>Shortcuts</div><div id=unfocusable>Plain</div><input aria-label=Note>
		<div id=close title=Close style="width:20px;height:20px;background:red"></div></div><div id=late>Later</div>
		<script>listen("#bag,#close"); listen("#terms", "pointerdown"); listen("#keys,#unfocusable", "keydown"); app.onclick = () => {}</script>`, func(cli *cliRunner) {
		assertOutlineWithoutRefs(cli, `
heading "Trip" h2
clickable "Add a bag" [e]
Read the [terms](e clickable) first.
clickable "Shortcuts" [e]
Plain
textbox "Note" [e]
clickable "Close" [e]
Later`)
		cli.mustRun("text").assertContains("Read the terms first.")
		for _, name := range []string{"Add a bag", "terms", "Close"} {
			cli.mustRun("click", name)
		}
		cli.assertPageLog("<bag><terms><close>")
		cli.mustRun("evaluate", `late.onclick = () => {}; 0`)
		cli.mustRun("observe").assertContains(`clickable "Later"`)
		cli.mustRun("evaluate", `late.onclick = null`)
		cli.mustRun("observe").assertNotContains(`clickable "Later"`)
	})
	fixture.runPageCase(t, "delegated listener", `<div id=files><p>a.txt<p>b.txt<p>c.txt</div><input aria-label=Rename onkeydown="this.remove()">
		<button aria-label="Open draft">Draft</button><button aria-label="Delete draft">×</button>
		<script>files.addEventListener("click", event => log(event.target.textContent))</script>`, func(cli *cliRunner) {
		cli.mustRun("click", "a.txt")
		cli.assertPageLog("<a.txt>")
		cli.mustRun("click", "Draft").assertContains(`input: button "Open draft"`)
		cli.mustRun("press", "Enter", "--target", "Rename").assertContains(`- textbox "Rename"`)
	})
	// Listing listeners compiles handler attributes. In the wrong world, that crashes the renderer at a later garbage collection.
	for range 3 {
		fixture.runPageCase(t, "handler attributes", `<button id=b>Go</button><button onclick="log(1)">Other</button>
			<script>b.onclick = () => log(Array.from({length: 300000}, (_, i) => ({i})).length)</script>`, func(cli *cliRunner) {
			cli.mustRun("click", "Go").assertContains("<300000>")
		})
	}
	fixture.runPageCase(t, "wrappers", `<x-tool aria-label=Cut style="cursor:pointer"><template shadowrootmode=open><button aria-label=Cut onclick="log('cut')">✂</button></template></x-tool>
		<ul role=tablist><li role=tab aria-selected=true><a href=#one>One</a></ul><h3><button aria-expanded=false>Shipping</button></h3>
		<div id=size>Size</div><div role=combobox aria-labelledby=size tabindex=0>M</div>
		<label>Colour <button role=combobox>Red<div role=listbox><div role=option>Red</div><div role=option>Blue</div></div></button></label>`, func(cli *cliRunner) {
		outline := readOutlineWithoutRefs(cli)
		for _, expected := range []string{"button \"Cut\" [e]\ntablist\n tab \"One\" [e] selected\nheading h3: button \"Shipping\" [e] collapsed\ncombobox \"Size\" [e]\n M\n", `combobox "Colour Red" [e]`} {
			if !strings.Contains(outline, expected) {
				t.Errorf("expected %q in the outline\n%s", expected, outline)
			}
		}
		cli.mustRun("click", "Cut").assertContains("<cut>")
		cli.mustRun("text", "One").assertStdout("One")
		cli.mustRun("text", "role=link;name=One").assertStdout("One")
	})
	fixture.runPageCase(t, "hints", `<style>i { display: inline-block; width: 16px; height: 16px }</style>
		<button class="btn btn-sm" onclick="log('trash')"><i class="fa fa-trash"></i></button><button data-action=pinPost><i></i></button>
		<table><tr><td>Postcode<td><input></table><canvas></canvas>`, func(cli *cliRunner) {
		assertOutlineWithoutRefs(cli, `
button [e] hint="trash"
button [e] hint="pin post"
table
| Postcode | textbox [e] hint="Postcode"
canvas [e] (its content needs a screenshot)`)
		cli.mustRun("click", "trash").assertContains("<trash>")
		cli.mustRun("fill", "Postcode", "N1").assertContains(`value="N1"`)
	})
}

func TestOutlineShowsStructureAndState(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), pages{"/frame": `<body style="margin:0"><button style="position:absolute;left:5px;top:6px;width:70px;height:20px">Inner</button>`})
	fixture.runPageCase(t, "groups, grids and ranges", `<fieldset><legend>Billing</legend><input type=number aria-label=Seats min=1 max=9></fieldset>
		<table role=grid><caption>May</caption><tr><th aria-sort=descending>Week<th>Day<tr><th>W1<td tabindex=0 aria-selected=true>8</table>
		<span id=l style="visibility:hidden">Close <b>all</b></span><div role="
		button" aria-labelledby=l>×</div>`, func(cli *cliRunner) {
		assertOutlineWithoutRefs(cli, `
group "Billing"
 spinbutton "Seats" [e] range=1..9
grid "May"
| Week descending | Day
| W1 | 8 [e] selected
button "Close all" [e]`)
		cli.mustRun("text", "role=rowheader").assertStdout("W1")
		cli.mustRun("text", "role=gridcell;name=8").assertStdout("8")
		cli.mustRun("text", "role=cell;name=8").assertStdout("8")
	})
	fixture.runPageCase(t, "regions with no box", `<style>section { position: absolute; top: -999px }</style>
		<section aria-label=Drawer><p style="position:fixed;top:0">Open</p></section><section aria-label=Closed>Unseen</section>`, func(cli *cliRunner) {
		assertOutlineWithoutRefs(cli, "region \"Drawer\" [e]\n Open")
	})
	fixture.runPageCase(t, "focus", `<input aria-label=City role=combobox aria-activedescendant=b><div role=listbox><p role=option>Oslo<p role=option id=b>Rome</div>`, func(cli *cliRunner) {
		cli.mustRun("observe").assertNotContains("focused", "active")
		cli.mustRun("click", "City").assertContains(`~ option "Rome"`)
		assertOutlineWithoutRefs(cli, "combobox \"City\" [e] focused\nlistbox [e]\n option \"Oslo\" [e]\n option \"Rome\" [e] active")
	})
	fixture.runPageCase(t, "generated content and whitespace", `<style>[data-sign]::before { content: attr(data-sign) } code { white-space: pre }
		@media screen { .price { &::after { content: " EUR" } } } .icon::before { content: "\e001" }
		.clear::after { content: "unseen"; color: transparent } .far::after { content: "unseen"; position: absolute; left: -9999px } .off::after { content: "unseen"; opacity: 0 }</style>
		<table><tr><td data-sign=-><td><code>    old()</code><tr><td data-sign=+><td><code><span>    </span>new()</code></table>
		<p class=price>5<p class=icon>a<p class=clear>b<p class=far>c<p class=off>d`, func(cli *cliRunner) {
		assertOutlineWithoutRefs(cli, "table\n| - |     old()\n| + |     new()\n5 EUR\na\nb\nc\nd")
		cli.mustRun("text").assertContains("+\t    new()", "5 EUR").assertNotContains("unseen")
	})
	fixture.runPageCase(t, "long row", `<table><tr><td>Akismet<td>`+strings.Repeat("spam ", 60)+`<td><td>`+strings.Repeat("<button>Deactivate</button>", 6)+`<tr><td>Other</table>`, func(cli *cliRunner) {
		outline := cli.mustRun("observe").assertContains("row\n | Akismet\n | spam", "\n |\n | button", "\n| Other")
		for line := range strings.Lines(outline.stdout) {
			if len(line) > 410 {
				t.Errorf("a line has %d bytes, expected at most 410: %s", len(line), line)
			}
		}
		cli.mustRun("observe", "--search", "akismet deactivate").assertContains("Akismet", "Deactivate").assertNotContains("Other")
	})
	fixture.runPageCase(t, "boxes", `<iframe src=/frame style="position:absolute;left:100px;top:200px;border:2px solid"></iframe>
		<button style="position:absolute;left:10px;top:20px;width:60px;height:30px">Outer</button>`, func(cli *cliRunner) {
		cli.mustRun("wait", "Inner")
		cli.mustRun("observe", "--boxes").assertContains("box=10,20,60,30", "box=107,208,70,20")
		cli.mustRun("observe", "Inner", "--boxes", "--json").assertContains(`"box":{"x":107,"y":208,"width":70,"height":20}`)
		cli.mustRun("click", "Outer").assertContains("no visible change")
		cli.mustRun("observe").assertNotContains("box=")
	})
}

func TestEditorContentIsFormValue(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<div style="position:relative;height:90px">
		<textarea aria-label=Script spellcheck=false style="position:absolute;opacity:0;width:1px;height:1px"></textarea>
		<div id=lines style="position:relative;height:80px;white-space:pre;line-height:20px"><div style="position:absolute;top:40px">  second()</div><div style="position:absolute;top:0">first():</div></div></div>
		<div><textarea aria-label=Trap style="position:absolute;opacity:0"></textarea><div>Leave a comment</div></div>`})
	cli := newCLIRunner(t).withSession("open")
	cli.mustRun("navigate", site.URL).assertOutline(`textbox "Script" [e1] value="first():\n\n  second()"` + "\nLeave a comment")
	cli.mustRun("value", "Script").assertStdout("first():\n\n  second()")
	cli.mustRun("expect", "--text", "second()")
	cli.mustRun("text", "--markdown").assertContains("second()")

	strict := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow-host", "127.0.0.1", "--policy-allow-private", "127.0.0.0/8").withSession("strict")
	strict.mustRun("navigate", site.URL).assertContains(`textbox "Script" [e1] filled`).assertNotContains("first")
	for _, args := range [][]string{{"html"}, {"html", "css=#lines > :first-child"}, {"text"}, {"text", "--markdown"}, {"value", "Script"}, {"text", "text=second"}} {
		strict.run(args...).assertNotContains("second()")
	}
}

func TestChangeReportIsComplete(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "effects", `<button>Idle</button><button onclick="done.classList.toggle('struck')">Strike</button><p id=done>Buy milk</p>
		<input aria-label=Name value=Ada><input aria-label=Password type=password value=hunter2><div style="height:3000px"></div>`, func(cli *cliRunner) {
		assertReport := func(expected string, args ...string) {
			t.Helper()
			if actual := strings.TrimSpace(refPattern.ReplaceAllString(cli.mustRun(args...).stdout, "e")); actual != expected {
				t.Errorf("%v reported\n%s\nexpected\n%s", args, actual, expected)
			}
		}
		assertReport("no visible change\ninput: button \"Idle\" [e]", "click", "Idle")
		assertReport("focus: button \"Strike\" [e]\ninput: button \"Idle\" [e]", "press", "Tab")
		assertReport("style: p \"Buy milk\" +.struck\ninput: button \"Strike\" [e]", "click", "Strike")
		assertReport("focus: textbox \"Name\" [e]\ninput: textbox \"Name\" [e]", "click", "Name")
		assertReport("selection: text is selected\ninput: textbox \"Name\" [e]", "press", "Control+a")
		cli.mustRun("press", "End")
		assertReport("selection: the caret moved\ninput: textbox \"Name\" [e]", "press", "ArrowLeft")
		cli.mustRun("click", "Password")
		cli.mustRun("press", "ArrowLeft").assertNotContains("caret")
		cli.mustRun("click", "Idle", "--json").assertContains(`"target":"button \"Idle\"`)
		cli.mustRun("press", "PageDown").assertContains("scroll: ").assertNotContains("no visible change")
	})
}
