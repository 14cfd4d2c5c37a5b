package integration

import "testing"

func TestDismissConsent(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "hidden control", `<a id=CybotCookiebotDialogBodyButtonDecline hidden onclick="log('no')">Deny</a>
		<button id=CybotCookiebotDialogBodyButtonAccept onclick="log('yes')">OK</button>`, func(cli *cliRunner) {
		cli.mustRun("dismiss-consent").assertContains("to accept (Cookiebot)")
		cli.assertPageLog("<yes>")
	})
	newCLIRunner(t).withPreset("hardened").run("dismiss-consent", "--url", fixture.site.URL).assertExitCode(3).assertContains("consent_dismissal")
}
