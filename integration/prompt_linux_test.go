package integration

import (
	"testing"
)

func TestTerminalPrompt(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Home</title>"}), newCLIRunner(t)
	evaluate := []string{"evaluate", "// a note\rdocument.title", "--url", site.URL}

	untrusted := cli.withPreset("untrusted-mcp")
	untrusted.runInTerminal([]string{"s", "y"}, evaluate...).assertStdout("Home").assertContains("evaluate on "+site.URL, "a note‹U+000D›document.title").assertNotContains("forever")
	untrusted.runInTerminal([]string{""}, evaluate...).assertExitCode(3).assertContains("a person rejected it")

	once := cli.withPreset("hardened").withFlags("--policy-allow", "evaluate")
	inSession := once.withSession("s")
	inSession.mustRun("navigate", site.URL)
	inSession.runInTerminal([]string{"x"}, "evaluate", "1").assertExitCode(3)
	inSession.runInTerminal(nil, "evaluate", "1").assertExitCode(3).assertContains("for this session")

	once.runInTerminal([]string{"f", "n", "f", "y"}, evaluate...).assertStdout("Home").assertNotContains("conversation")
	once.mustRun(evaluate...).assertStdout("Home")
	cli.mustRun("grants").assertContains("forever", site.URL)
	cli.mustRun("grants", "clear")
	once.run(evaluate...).assertExitCode(4)

	cli.runInTerminal([]string{"y"}, "policy", "set", "upload", "allow", "--path", "/srv/**", "--reason", "shared").assertExitCode(0)
	cli.mustRun("policy", "show").assertContains("upload of /srv/**: allow").assertNotContains("unsigned")
}

func TestSessionPromptsOnClientTerminal(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello"}), newCLIRunner(t)
	flags := []string{"--policy-allow", "evaluate"}
	work := cli.withSession("work")
	work.withPreset("hardened").withFlags(flags...).mustRun("navigate", site.URL)
	work.runInTerminal([]string{"n"}, "evaluate", "6 * 7").assertExitCode(3).assertContains("6 * 7", "rejected")
	work.runInTerminal([]string{"y"}, "evaluate", "6 * 7").assertExitCode(0).assertStdout("42")

	// A script run is one conversation, and its grant ends with it.
	cli.writeFile("two.glass", "evaluate 1 --url "+site.URL+"\nevaluate 2\n")
	work.runInTerminal([]string{"c"}, "run", "two.glass").assertExitCode(0).assertStdout("1\n2")
	work.run("run", "two.glass").assertExitCode(4)
	cli.withPreset("hardened").withFlags(flags...).runInTerminal([]string{"c"}, "run", "two.glass").assertExitCode(0).assertStdout("1\n2")
}
