package integration

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

const controlsPage = `<title>Sign in</title><h1>Sign in</h1>
<form><label>Email <input name=email required></label><input name=firstChild type=hidden><input name=getAttribute type=hidden>
<label><input type=checkbox checked style="display:none">Remember me</label>
<select aria-label=Plan><option>Free<option selected>Paid</select>
<input type=date title=Born><input type=file hidden aria-label=Photo><button disabled>Continue</button></form>
<p>No account? <a href=/register>Register</a> in a minute.
<div style="cursor:pointer">Open <b>menu</b></div>
<button><svg width=9 height=9><title>Close</title></svg></button>
<details><summary>More</summary>Folded away</details>
<ol><li>One<ul><li>Inner</ul><li>Two</ol>
<table><tr><th>Item<th>Do<tr><td>Tea<td><button>Remove</button><tr><td>Milk<td><button>Remove</button></table>
<script>JSON.stringify = Array.prototype.map = Element.prototype.getAttribute = document.querySelectorAll = getComputedStyle = null</script>`

func TestOutlineAndTargets(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": controlsPage})
		cli = cli.withSession("read")
		cli.mustRun("navigate", site.URL).assertOutline(`
heading "Sign in"
textbox "Email" [e1] required
checkbox "Remember me" [e2] checked
combobox "Plan" [e3] value="Paid" options: "Free" "Paid"
textbox "Born" [e4] date
file "Photo" [e5] hidden
button "Continue" [e6] disabled
No account? [Register](e7) in a minute.
clickable "Open menu" [e8]
button "Close" [e9]
button "More" [e10] collapsed
1. One
 - Inner
2. Two
table
| Item | Do
| Tea | button "Remove" [e11]
| Milk | button "Remove" [e12]`)
		cli.mustRun("observe", "--json").assertContains(`{"role":"link","name":"Register","ref":"e7","url":"` + site.URL + `/register"}`)
		cli.mustRun("observe", "--region", "role=table").assertContains("| Tea | button \"Remove\" [e11]").assertNotContains("Register")
		cli.mustRun("observe", "--search", "milk").assertContains("| Item | Do\n| Milk").assertNotContains("Tea")
		for _, target := range []string{"e7", "[e7]", "register", "role=link;name=Register", "text=Register", "css=p > a"} {
			cli.mustRun("text", target).assertStdout("Register")
		}
		cli.mustRun("text", "text=account? Register").assertStdout("No account? Register in a minute.")
		cli.mustRun("value", "label=Plan").assertStdout("Paid")
		cli.mustRun("value", "Remember me").assertStdout("true")

		cli.run("text", "Remove").assertExitCode(1).assertContains("2 elements", `button "Remove" [e11] in "Tea Remove"`, "[e12]")
		cli.run("text", "Contineu").assertExitCode(1).assertContains(`button "Continue" [e6]`)
		cli.run("text", "css=p >>> a").assertExitCode(1).assertContains("not a CSS selector")
		cli.run("text", "role=buton").assertExitCode(2).assertContains(`did you mean "button"`)
		cli.run("value", "Register").assertExitCode(1).assertContains("not a form field")
		cli.run("text", "e999").assertExitCode(1).assertContains("not a ref")
		cli.mustRun("evaluate", `setTimeout(() => document.body.append("Late words"), 400)`)
		cli.mustRun("text", "text=late words").assertContains("Late words")
		cli.mustRun("evaluate", `document.links[0].outerHTML += ""`)
		cli.run("text", "e7").assertExitCode(1).assertContains("e7 is gone")
		cli.mustRun("reload").assertNotContains("[e1]")
		cli.run("text", "e1").assertExitCode(1).assertContains("e1 is gone")
	})
}

func TestReadingCrossesShadowRootsAndFrames(t *testing.T) {
	t.Parallel()
	const shadowHosts = `<div id=a><b slot=s>slotted</b><i>unslotted</i></div><x-b id=b></x-b><div id=c></div><script>
		a.attachShadow({mode:"open"}).innerHTML = "<button>Open</button><slot name=s></slot>";
		const outer = b.attachShadow({mode:"closed"}); outer.innerHTML = "<button>Closed</button><p></p>";
		outer.lastChild.attachShadow({mode:"closed"}).innerHTML = "<input aria-label=Nested value=deep>";
		c.attachShadow({mode:"closed"}).innerHTML = "<button>Plain host</button>"</script>`
	site := newTestSite(t, pages{
		"/inner": `<button id=far>Far</button>` + shadowHosts,
		"/large": strings.Repeat("<p>filler", 400) + shadowHosts,
		"/mixed": `<div id=a><b>light</b></div><script>a.attachShadow({mode:"closed"}).innerHTML = "<slot></slot><button>Beside</button>"</script>`,
	})
	site.HandleFunc("/frames", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'none'; style-src 'none'")
		_, _ = io.WriteString(w, `<p>Before<iframe title=Other src="`+site.urlWithHost("localhost")+`/inner"></iframe><iframe srcdoc="<p>Near"></iframe>
			<iframe hidden srcdoc="Unseen"></iframe>After`)
	})
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("navigate", site.URL+"/frames").assertOutline(`
Before
frame "Other" [e1]
 button "Far" [e2]
 button "Open" [e3]
 slotted
 button "Closed" [e4]
 textbox "Nested" [e5] value="deep"
 button "Plain host" [e6]
frame [e7]
 Near
After`)
	cli.run("text", "css=button").assertExitCode(1).assertContains("4 elements")
	cli.mustRun("evaluate", `document.querySelector("[srcdoc]").srcdoc = "<p>Nearer"`)
	cli.mustRun("text", "text=Nearer").assertStdout("Nearer")
	cli.mustRun("value", "Nested").assertStdout("deep")
	cli.mustRun("html", "css=#far").assertStdout(`<button id="far">Far</button>`)
	cli.mustRun("text", "--markdown").assertContains("Before", "Closed", "Near", "After").assertNotContains("unslotted", "Unseen")
	cli.mustRun("observe", "--full", "--url", site.URL+"/large").assertContains(`"Closed"`, `"Nested"`, `"Plain host"`)
	cli.mustRun("navigate", site.URL+"/mixed").assertContains("light", `button "Beside"`)
}

// On a large page, the search for a name skips most of it. Each name has a duplicate that the prefilter must not skip.
func TestDuplicateNamesOnLargePage(t *testing.T) {
	t.Parallel()
	duplicates := map[string]string{
		"Split":  `<a href=#>Sp<i hidden>x</i><b>lit</b></a>`,
		"Point":  `<div style="cursor:pointer"><b>Po</b><b>int</b></div>`,
		"Alt":    `<a href=#><img alt=Alt width=9 height=9></a>`,
		"Aria":   `<a href=# aria-label=Aria>?</a>`,
		"Titled": `<a href=# title=Titled> </a>`,
		"Drawn":  `<style>.drawn::before { content: "Drawn" }</style><a href=# class=drawn></a>`,
		"Far":    `<textarea id=far>x</textarea></div><div><label for=far>Far</label>`,
		"Café":   "<a href=#>CAFE\u0301</a>",
		"Shadow": `<div><template shadowrootmode=open><p><a href=#>Shadow</a></template>x</div>`,
		"Framed": `<iframe srcdoc="<a href=#>Framed</a>">x</iframe>`,
	}
	page := `<meta charset=utf-8><button id=one>Alone</button><table><tr id=row><td>Green<td>tea</table>` + strings.Repeat("<p>0 <b>1</b>", 600)
	for name, duplicate := range duplicates {
		page += "<button>" + name + "</button><div>" + duplicate + "</div>"
	}
	site := newTestSite(t, pages{"/": page})
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("navigate", site.URL)
	for name := range duplicates {
		cli.run("html", name).assertExitCode(1).assertContains("2 elements")
	}
	cli.mustRun("html", "alone").assertContains(`id="one"`)
	cli.mustRun("html", "role=row;name=Green tea").assertContains(`id="row"`)
}

func TestLargePageOutlineIsTruncated(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/article": "<nav><a href=/>Home</a></nav><main><p>Start " + strings.Repeat("many words without a break ", 40_000) + "finish",
		"/table":   `<table style="table-layout:fixed;width:400px"><tr><td>Start` + strings.Repeat("<tr><td>row", 50_000) + "<tr><td>finish",
		"/deep": `<body>Start<script>let at = document.body;
			for (let i = 0; i < 5000; i++) { at = at.appendChild(document.createElement("div")); at.role = "list" }
			at.append("finish")</script>`,
	})
	cli := newCLIRunner(t).withSession("read")
	for _, path := range []string{"/article", "/table", "/deep"} {
		outline := cli.mustRun("navigate", site.URL+path).assertContains("Start")
		if len(outline.stdout) > 10_000 {
			t.Errorf("the outline of %s has %d bytes, expected at most 10000", path, len(outline.stdout))
		}
		cli.mustRun("observe", "--search", "finish").assertContains("finish")
	}
	cli.mustRun("text", "--markdown").assertContains("finish")
}
