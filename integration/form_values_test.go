package integration

import (
	"bytes"
	"strings"
	"testing"
)

// The page's script stores its values reversed, so that html does not show them as source text.
const filledForm = `<label id=l>Name <input id=name></label><button aria-labelledby="l name notes editor">x</button>
<textarea id=notes></textarea><div id=editor contenteditable><a href=/x></a></div><input type=hidden id=csrf>
<select id=pick><option>One<option selected>Two</select>
<input id=pw type=password aria-label=Key><input id=shown type=password><input id=card autocomplete=cc-number><input name=otp id=code>
<label>Security code <input id=third></label>
<script>
const fill = (id, backwards) => {
	const value = [...backwards].reverse().join(""), el = document.getElementById(id);
	if (el.matches("input")) el.setAttribute("value", el.dataset.initial = value); else (el.firstChild ?? el).textContent = value;
};
for (const id of ["name", "notes", "editor", "csrf"]) fill(id, "NIALP");
for (const id of ["pw", "shown", "card", "code", "third"]) fill(id, "HSUH");
shown.type = "text";
</script>`

func TestReadActionsDoNotExposeFormValues(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": filledForm})
	reads := [][]string{
		{"observe"}, {"observe", "--json"}, {"text"}, {"text", "--markdown"}, {"html"}, {"html", "css=#editor a"}, {"text", "css=#editor a"},
		{"observe", "--region", "css=#editor a"}, {"text", "css=input,textarea,a,div"}, {"text", "Nmae"},
	}
	t.Run("denied", func(t *testing.T) {
		t.Parallel()
		cli := newCLIRunner(t).withPreset("hardened").withSession("read")
		cli.mustRun("navigate", site.URL).assertContains(`textbox "Name" [e1] filled`, `textbox "Key" [e6] sensitive filled`)
		for _, read := range reads {
			cli.run(read...).assertNotContains("PLAIN", "HUSH", "selected", `value="Two"`)
		}
		cli.run("text", "text=PLAIN").assertExitCode(1)
		cli.mustRun("observe", "--search", "PLAIN").assertContains("match: 0")
		// Matching and non-matching selectors return the same error.
		for _, selector := range []string{`[value^=P]`, `[value^=Z]`, `[\76 alue^=P]`, `[*|VALUE^=P]`, `body:has([data-initial*=L])`, `option:checked`, `[selected]`} {
			cli.run("html", "css="+selector).assertExitCode(3).assertContains("read_form_values")
		}
		cli.mustRun("html", "css=input[name=otp]")
		cli.run("value", "label=Name").assertExitCode(3).assertContains("read_form_values")
	})
	t.Run("non-sensitive only", func(t *testing.T) {
		t.Parallel()
		cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "read_form_values").withSession("read")
		cli.mustRun("navigate", site.URL).assertContains(`value="PLAIN"`)
		for _, read := range reads {
			cli.run(read...).assertNotContains("HUSH")
		}
		cli.mustRun("value", "css=#editor").assertStdout("PLAIN")
		for _, id := range []string{"pw", "shown", "card", "code", "third"} {
			cli.run("value", "css=#"+id).assertExitCode(3).assertContains("read_sensitive_form_values").assertNotContains("HUSH")
		}
		cli.run("html", "css=#pw[value^=H]").assertExitCode(3)
	})
	t.Run("allowed", func(t *testing.T) {
		t.Parallel()
		cli := newCLIRunner(t).withSession("read")
		cli.mustRun("navigate", site.URL).assertNotContains("HUSH")
		cli.mustRun("html").assertContains("PLAIN").assertNotContains("HUSH")
		cli.mustRun("value", "Key").assertStdout("HUSH")
		cli.mustRun("evaluate", `pw.outerHTML = "<input id=pw value=" + pw.value + ">"`)
		cli.mustRun("observe").assertNotContains("HUSH")
	})
}

func TestScreenshotsMaskSensitiveFields(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/field": `<div id=h></div>` + strings.Repeat("<span></span>", 200) + `<script>
		h.attachShadow({mode:"closed"}).innerHTML = "<input autocomplete=cc-number style='caret-color:transparent' value=" + location.hash.slice(1) + ">"</script>`,
		// This frame paints the mask late, so its renderer shows the value for 400 ms more.
		"/slow": `<input id=card autocomplete=cc-number><script>card.value = location.hash.slice(1);
		new MutationObserver(() => requestAnimationFrame(() => { for (const end = Date.now() + 400; Date.now() < end;); })).observe(card, {attributes: true})</script>`})
	getURL := func(value string) string { return site.URL + "/" + value }
	for _, value := range []string{"1111", "8888"} {
		site.HandleFunc("/"+value, serveHTML(`<iframe src="`+site.urlWithHost("localhost")+`/field#`+value+`"></iframe><input name=cvv value=`+value+`>`))
		site.HandleFunc("/slow-"+value, serveHTML(`<iframe src="`+site.urlWithHost("localhost")+`/slow#`+value+`"></iframe>`))
	}
	captureScreenshot := func(cli *cliRunner, value string) string {
		cli.mustRun("screenshot", "screenshot.png", "--url", getURL(value))
		return cli.readFile("screenshot.png")
	}
	if cli := newCLIRunner(t).withSession("open"); captureScreenshot(cli, "1111") == captureScreenshot(cli, "8888") {
		t.Error("control failed: unmasked screenshots of different values are identical")
	}
	cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow-host", "localhost", "--policy-allow", "screenshot").withSession("covered")
	if captureScreenshot(cli, "slow-1111") != captureScreenshot(cli, "slow-8888") {
		t.Error("the screenshot shows a frame as it was before masking")
	}
	if captureScreenshot(cli, "1111") != captureScreenshot(cli, "8888") {
		t.Error("the screenshot depends on the sensitive values")
	}
	cli.mustRun("pdf", "page.pdf")
	// A PDF maps each glyph that it draws to its character, and needs a font only if it draws any.
	if pdf := []byte(cli.readFile("page.pdf")); !bytes.HasPrefix(pdf, []byte("%PDF")) || bytes.Contains(pdf, []byte("/ToUnicode")) {
		t.Error("page.pdf is not a PDF, or contains text although every field is masked")
	}
	cli.mustRun("html", "css=[name=cvv]").assertStdout(`<input name="cvv">`)
}

func TestFillDetectsChangeToPasswordType(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<input aria-label=First oninput="second.type = 'password'">
		<input aria-label=Second id=second oninput="echo.textContent = 'Got ' + value"><p id=echo></p>`})
	cli := newCLIRunner(t).withPreset("hardened").withSession("s")
	cli.mustRun("navigate", site.URL).assertContains(`textbox "Second" [e2]`).assertNotContains("sensitive")
	cli.mustRun("fill", "e1", "one", "e2", "hunter22").assertContains("+ Got ").assertNotContains("hunter22")
}

func TestInputActionsDoNotExposeFormValues(t *testing.T) {
	t.Parallel()
	const token = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.dozjgNryP4J3jVmNHl0w5N_XgL0n3I9PlFUP0THsR8U"
	cli := newCLIRunner(t).withPreset("hardened")
	fixture := newPageFixture(cli, nil)
	fixture.runPageCase(t, "reading", `<input aria-label=Note value=hush-note><input aria-label=Card autocomplete=cc-number value=hush-card>
		<input aria-label=Echo oninput="log(value)"><p>`+token, func(cli *cliRunner) {
		cli.mustRun("type", "!", "--target", "Note").assertNotContains("hush")
		cli.run("expect", "Note", "--value", "x").assertExitCode(3).assertContains("read_form_values").assertNotContains("hush")
		cli.run("expect", "Card", "--value", "hush-card").assertExitCode(3)
		cli.mustRun("press", "Control+a", "--target", "Card")
		cli.mustRun("press", "Control+c")
		for _, paste := range []string{"Control+v", "Control+Shift+V", "Shift+Insert"} {
			cli.run("press", paste, "--target", "Echo").assertExitCode(3).assertNotContains("hush")
		}
		cli.mustRun("click", "Echo", "--button", "middle").assertNotContains("hush")
		cli.mustRun("press", "Control+a", "--target", "Card")
		cli.run("drag", "Card", "Echo").assertNotContains("hush")
		cli.mustRun("text").assertNotContains("hush")
		cli.assertTimesOut("is not in the page", "expect", "--text", token[:12]).assertNotContains(token)
	})
	fixture.runPageCase(t, "a typed password", `<input aria-label=User><input aria-label=Password type=password id=p><button onclick="log(p.value)">Show</button>`, func(cli *cliRunner) {
		cli.mustRun("fill", "Password", "first-phrase")
		cli.mustRun("click", "Show").assertContains("[secret typed]").assertNotContains("first-phrase")
		cli.mustRun("type", "ada\tsecond-phrase", "--target", "User")
		cli.mustRun("click", "Show").assertNotContains("second-phrase")
	})
	fixture.mustRun("close")
	assertNotStored(t, cli, "first-phrase", "second-phrase")

	fixture = newPageFixture(newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "evaluate"), nil)
	fixture.runPageCase(t, "after evaluate", `<input aria-label=User><input aria-label=Password type=password>`, func(cli *cliRunner) {
		cli.mustRun("--policy-confirm", "evaluate", "evaluate", "1")
		cli.run("fill", "Password", "x").assertExitCode(3)
		cli.run("type", "ada\tx", "--target", "User").assertExitCode(3)
		cli.run("press", "x").assertExitCode(3)
		cli.mustRun("observe").assertNotContains("sensitive filled")
	})
}
