package integration

import "testing"

func TestTerminalPromptShowsTheBody(t *testing.T) {
	site, cli := newBankSession(t)
	cli.runInTerminal([]string{"n"}, "click", "Transfer").assertExitCode(3).assertContains("| amount = 1", "[e] endpoint")
	cli.mustHold("click", "Transfer")
	cli.runInTerminal([]string{"y"}, "click", "Transfer").assertExitCode(0).assertContains("<done /transfer>")
	cli.runInTerminal([]string{"e"}, "click", "Burst").assertExitCode(0)
	site.assertBodies(t, "/transfer", "amount=1&csrf_token=c5rf&pin=")
	site.assertBodies(t, "/burst", "same", "same", "same")
}
