package integration

import (
	"html"
	"strings"
	"testing"
)

func TestTruncationDoesNotExposeSecretPrefix(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<input aria-label=Key oninput="console.log({key:value});console.log('x '.repeat(980)+value);
		alert('y '.repeat(130)+value);location='app:'+'z'.repeat(550)+value">`})
	cli := newCLIRunner(t).withEnv("KEY="+strings.Repeat("zebra.", 30)).withFlags("--secret", "KEY@"+site.URL).withSession("s")
	cli.mustRun("navigate", site.URL)
	cli.mustRun("fill", "Key", "--from-secret", "KEY").assertContains("y y…").assertNotContains("zebra")
	cli.mustRun("console").assertContains("{key: (long text)}", "x x…").assertNotContains("zebra")
}

func TestSecretIsOriginBoundAndRedacted(t *testing.T) {
	t.Parallel()
	const secret, secretPrefix = `Zq9xw "&<> ünïque/=`, "Zq9xw"
	site := newTestSite(t, pages{
		"/": fixturePrelude + `<form action=/welcome><input aria-label=Key name=k id=k oninput="log(value);document.title=value;console.log(value)">
			<button>Sign in</button></form><input aria-label=Short maxlength=4><iframe id=f></iframe><script>f.src=location.href.replace("127.0.0.1","localhost")+"frame"</script>`,
		"/frame":   `<input aria-label=Foreign>`,
		"/welcome": fixturePrelude + `<script>log(location.search)</script>`,
	})
	home := newCLIRunner(t).withEnv("KEY=" + secret)
	cli := home.withFlags("--secret", "KEY@"+site.URL).withSession("s")
	cli.mustRun("navigate", site.URL)
	cli.run("fill", "Foreign", "--from-secret", "KEY").assertExitCode(3).assertContains("declared for " + site.URL + " only")
	cli.mustRun("expect", "Foreign", "--value", "")
	cli.run("fill", "Key", "--from-secret", "KYE").assertExitCode(2).assertContains("KEY")
	cli.run("fill", "Short", "--from-secret", "KEY").assertExitCode(1).assertNotContains("Zq9x")
	cli.mustRun("fill", "Key", "--from-secret", "KEY").assertContains("[secret KEY]", "sensitive filled").assertNotContains(secretPrefix)
	cli.assertTimesOut("is not in the page", "expect", "--text", "<Zq9").assertNotContains(secretPrefix)
	for _, command := range [][]string{
		{"observe"}, {"observe", "--json"}, {"html"}, {"text", "--markdown"}, {"value", "Key"}, {"console"}, {"evaluate", "k.value"},
		{"click", "Sign in"}, {"network"}, {"tabs"},
	} {
		cli.mustRun(command...).assertNotContains(secretPrefix)
	}
	if requests := site.requestsTo("/welcome"); len(requests) != 1 {
		t.Errorf("the form was sent %d times", len(requests))
	}
	cli.mustRun("evaluate", "new URL(location).searchParams.get('k').length").assertStdout("19")
	cli.mustRun("navigate", site.urlWithHost("localhost"))
	cli.run("fill", "Key", "--from-secret", "KEY").assertExitCode(3).assertNotContains(secretPrefix)
	cli.mustRun("close")
	assertNotStored(t, home, secretPrefix)
}

func TestEscapedSecretIsRedacted(t *testing.T) {
	t.Parallel()
	const secret = "*tulip_|[e1]&marrow*"
	site := newTestSite(t, pages{"/": `<table><tr><td>Cell ` + html.EscapeString(secret) + `</table><button>` + html.EscapeString(secret) + `</button>`})
	cli := newCLIRunner(t).withEnv("WORD="+secret).withFlags("--secret", "WORD@"+site.URL).withSession("read")
	for _, read := range [][]string{{"navigate", site.URL}, {"text", "--markdown"}, {"html"}, {"text", "Celll"}} {
		cli.run(read...).assertNotContains("tulip", "marrow")
	}
	cli.mustRun("observe").assertContains("| Cell ")
}

func TestStrictPresetsMaskPageText(t *testing.T) {
	t.Parallel()
	const key = "9e107d9d372bb6826bd81d3542a419d6"
	site := newTestSite(t, pages{"/": `<p>Key ` + key + ` <p>Card 4111 1111 1111 1111 <a href="/` + key + `">File</a>
		<button>` + strings.Repeat("word ", 13) + key + `</button><button>word</button>`})
	cli := newCLIRunner(t).withPreset("hardened").withSession("read")
	cli.mustRun("navigate", site.URL).assertContains("Key [masked hex]", "Card [masked card]").assertNotContains(key)
	cli.mustRun("text", "--markdown").assertContains("[masked hex]", site.URL+"/"+key)
	cli.run("text", "css=button").assertExitCode(1).assertNotContains(key[:6])
	cli.mustRun("observe", "--search", key[:6]).assertContains("match: 0")
	cli.run("text", "text=Key "+key[:6]).assertExitCode(1)
	cli.mustRun("text", "text=Key").assertStdout("Key [masked hex]")
	newCLIRunner(t).withPreset("hardened").mustRun("--no-mask", "text", "--url", site.URL).assertContains(key)
}
