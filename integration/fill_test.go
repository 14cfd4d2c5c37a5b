package integration

import (
	"testing"
)

func TestFormControlInput(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	const inputLogger = `<script>oninput=e=>log(e.target.value??e.target.innerText.trim())</script>`
	fixture.runPageCase(t, "input types", `<input aria-label=Name value=old><input aria-label=Day type=date><input aria-label=Level type=range>
		<input aria-label=Amount type=number><textarea aria-label=Note>old</textarea><div aria-label=Story contenteditable><b>old</b></div>`+inputLogger, func(cli *cliRunner) {
		cli.mustRun("fill", "Name", "ąč 漢字 👩‍💻", "Day", "2027-01-31", "Level", "70", "Amount", "12.5", "Note", "new", "Story", "once")
		cli.mustRun("text", "css=#out").assertContains("<ąč 漢字 👩", "<2027-01-31><70><12.5><new><once>")
		cli.mustRun("fill", "Note", "a\nb", "Name", "")
		cli.mustRun("value", "Note").assertStdout("a\nb")
		cli.mustRun("expect", "Name", "--value", "")
		cli.mustRun("fill", "Name", "")
		cli.run("fill", "Day", "31/01/2027").assertExitCode(1).assertContains("such as 2027-01-31")
		cli.run("fill", "Level", "101").assertExitCode(1).assertContains("from 0 to 100")
		cli.run("fill", "Amount", "lots").assertExitCode(1).assertContains("takes a number")
		cli.run("fill", "Name", "a\nb").assertExitCode(1).assertContains("one line")
		cli.run("fill", "Name", "Ada", "Lovelace").assertExitCode(2).assertContains("put quotes")
		cli.mustRun("value", "Day").assertStdout("2027-01-31")
	})
	fixture.runPageCase(t, "errors", `<input aria-label=Fixed readonly><input aria-label=Off disabled><input aria-label=Short maxlength=3 value=ab>
		<input aria-label=Resetting oninput="value=''"><button>Go</button><input aria-label=File type=file>`, func(cli *cliRunner) {
		cli.assertTimesOut("is read-only", "fill", "Fixed", "x")
		cli.assertTimesOut("is disabled", "type", "x", "--target", "Off")
		cli.run("fill", "Short", "abcd").assertExitCode(1).assertContains("at most 3 characters")
		cli.run("type", "cd", "--target", "Short").assertExitCode(1).assertContains("at most 3 characters")
		cli.mustRun("press", "End", "--target", "Short")
		cli.run("type", "cd").assertExitCode(1).assertContains("the focused field takes at most 3")
		cli.mustRun("value", "Short").assertStdout("ab")
		cli.run("fill", "Resetting", "x").assertExitCode(1).assertContains(`did not keep the value: expected "x", actual ""`)
		cli.run("fill", "Go", "x").assertExitCode(1).assertContains("is not a field")
		path := cli.writeFile("private.txt", "x")
		cli.run("fill", "File", path).assertExitCode(1).assertContains("use `upload`")
		cli.run("type", path, "--target", "File").assertExitCode(1).assertContains("use `upload`")
		cli.mustRun("click", "File").assertContains("asked for a file")
		cli.mustRun("expect", "File", "--value", "")
	})
	fixture.runPageCase(t, "focus moves to a frame", `<input aria-label=Search id=a><iframe srcdoc="<p>Elsewhere"></iframe>
		<script>a.addEventListener("focus",()=>setTimeout(()=>frames[0].focus()),{once:true})</script>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Search", "tides").assertContains(`value="tides"`)
	})
	fixture.runPageCase(t, "focus moves away", `<input aria-label=Search id=a><button>Search</button><input aria-label=Other id=b>
		<script>a.addEventListener("focus",()=>setTimeout(()=>b.focus()),{once:true})</script>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Search", "x")
		cli.mustRun("value", "label=Search").assertStdout("x")
		cli.mustRun("expect", "Other", "--value", "")
	})
	fixture.runPageCase(t, "keys", `<input aria-label=First><form onsubmit="log('sent');return false"><input aria-label=Second type=email value=a@b></form>
		<script>onkeydown=e=>{e.key.length>1&&e.key!="Shift"&&log(e.key+(e.shiftKey?"^":""))}</script>`, func(cli *cliRunner) {
		cli.mustRun("type", ".c", "--target", "Second")
		cli.mustRun("value", "Second").assertStdout("a@b.c")
		cli.mustRun("press", "enter")
		cli.mustRun("press", "Shift+Tab")
		cli.assertPageLog("<Enter><sent><Tab^>")
		cli.mustRun("type", "old")
		cli.mustRun("press", "Control+A")
		cli.mustRun("type", "Ąą č漢😀+")
		cli.mustRun("press", "Shift+1")
		cli.mustRun("value", "First").assertStdout("Ąą č漢😀+!")
		cli.mustRun("press", "Ctrl+a")
		cli.mustRun("press", "Ctrl+c")
		cli.mustRun("fill", "Second", "")
		cli.mustRun("press", "Ctrl+v", "--target", "Second")
		cli.mustRun("value", "Second").assertContains("漢")
		cli.run("press", "Entr").assertExitCode(2).assertContains("enter")
	})
	fixture.runPageCase(t, "select", `<select aria-label=Size><option value=2>1<option value=1>2<option value=xl>Extra  large<option disabled>Huge</select>
		<select aria-label=Tags multiple><option>a<option>b<option>c</select>
		<div role=combobox aria-label=Fruit id=f onclick="l.hidden=false">Pick</div><div id=l role=listbox hidden><p role=option onclick="log('pear');f.innerText=innerText">Pear</p></div>`+inputLogger, func(cli *cliRunner) {
		cli.mustRun("select", "Size", "2")
		cli.mustRun("select", "Size", "xl")
		cli.mustRun("select", "Fruit", "pear")
		cli.assertPageLog("<1><xl><pear>")
		cli.assertTimesOut(`its options: "1", "2", "Extra large"`, "select", "Size", "Huge")
		cli.run("select", "Size", "1", "2").assertExitCode(1).assertContains("takes one option")
		cli.mustRun("select", "Tags", "a", "c")
		cli.mustRun("value", "Tags").assertStdout("a, c")
	})
	fixture.runPageCase(t, "check", `<label><input type=checkbox hidden>Hidden <a href=/away>terms and conditions of sale</a></label>
		<p><input type=checkbox aria-label=Clear style="opacity:0"><label><input type=radio>Radio</label>
		<input type=checkbox aria-label=Stuck onclick="return false"><p role=switch aria-checked=false onclick="this.ariaChecked=this.ariaChecked=='false'">Dark</p>`, func(cli *cliRunner) {
		for _, box := range []string{"role=checkbox;name=Hidden", "Clear", "Dark"} {
			cli.mustRun("check", box).assertContains("checked")
			cli.mustRun("check", box).assertStdout("no visible change")
			cli.mustRun("uncheck", box)
			cli.mustRun("value", box).assertStdout("false")
		}
		cli.mustRun("fill", "Radio", "true").assertContains("checked")
		cli.run("uncheck", "Radio").assertExitCode(1).assertContains("radio button")
		cli.run("check", "Stuck").assertExitCode(1).assertContains("expected checked=true, actual checked=false")
	})
}
