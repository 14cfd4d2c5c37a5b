package integration

import "testing"

func TestPageWritesToClipboard(t *testing.T) {
	t.Parallel()
	newPageFixture(newCLIRunner(t).withPreset("hardened"), nil).runPageCase(t, "write only", `<button onclick="navigator.clipboard.writeText('link').then(() => log('written'), log)">Copy</button>
		<button onclick="navigator.clipboard.readText().then(log, error => log(error.name))">Read</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Copy")
		cli.mustRun("expect", "--text", "<written>")
		cli.mustRun("click", "Read")
		cli.mustRun("expect", "--text", "<NotAllowedError>")
	})
}
