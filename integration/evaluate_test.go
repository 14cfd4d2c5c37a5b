package integration

import "testing"

func TestEvaluateSerializesValues(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'"><h1 id=h>Hi</h1>
		<script>JSON.stringify = Array.prototype.map = Array.prototype.push = Object.keys = () => { throw "replaced" }</script>`})
	cli := newCLIRunner(t).withSession("s")
	cli.mustRun("navigate", site.URL)
	for code, expected := range map[string]string{
		`new Promise(resolve => setTimeout(resolve, 10, [1, {a: "b"}]))`: `[1,{"a":"b"}]`,
		`undefined`:                       "undefined",
		`null`:                            "null",
		`const a = {}; a.self = a; a`:     `{"self":"[circular]"}`,
		`document.querySelectorAll("h1")`: `["<h1 id=\"h\">Hi</h1>"]`,
		`document.querySelector("h1")`:    `<h1 id="h">Hi</h1>`,
		`() => 6 * 7`:                     "42",
		`const b = await 2; return b`:     "2",
		`[NaN, 1n, new Map([[1, 2]])]`:    `["NaN","1",[[1,2]]]`,
		`1 / 0`:                           "Infinity",
		`"a\ud800b\u001b[2J"`:             "a\ufffdb\ufffd[2J",
		`new DOMPoint(1, 2)`:              `{"x":1,"y":2,"z":0,"w":1}`,
		`({ when: new Date(0), window })`: `{"when":"1970-01-01T00:00:00.000Z","window":"[window]"}`,
	} {
		cli.mustRun("evaluate", code).assertStdout(expected)
	}
	cli.run("evaluate", "1;\nnull.x").assertExitCode(1).assertContains("TypeError", "line 2")
	cli.run("evaluate", "Promise.reject(new Error('no'))").assertExitCode(1).assertContains("Error: no")
	cli.run("evaluate", "1 +").assertExitCode(1).assertContains("SyntaxError")
	cli.mustRun("--json", "evaluate", `"\u202e"`).assertStdout(`{"value":"\u202e"}`)
	cli.mustRun("cdp", "Runtime.evaluate", `{"expression": "6*7"}`).assertContains(`"value":42`)
	cli.run("cdp", "No.such").assertExitCode(1).assertContains("No.such")
}
