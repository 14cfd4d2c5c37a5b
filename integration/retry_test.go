package integration

import "testing"

func TestMissingTargetFailsFast(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), pages{"/late": `<button onclick='setTimeout(() => this.textContent = "Next", 6000)'>Start</button>`})
	fixture.runPageCase(t, "idle", `<button>Continue</button>`, func(cli *cliRunner) {
		cli.run("click", "Continu now").assertExitCode(1).assertContains("nothing visible matches", `"Continue"`).assertNotContains("timed out")
		cli.run("click", "Absent", "--timeout", "3s").assertExitCode(1).assertContains("timed out after 3s", "attempts:")
	})
	fixture.runPageCase(t, "pending timer", `<button onclick='setTimeout(() => this.textContent = "Next", 4000)'>Start</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Start")
		cli.mustRun("click", "Next")
	})
	fixture.runPageCase(t, "attempt log", `<button onclick='setTimeout(() => { this.textContent = "Next"; this.disabled = true }, 2500)'>Start</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Start")
		cli.run("click", "Next", "--timeout", "4s").assertExitCode(1).assertContains("disabled\nattempts:", "s: nothing visible matches", "s: as above")
	})
	cli := newCLIRunner(t)
	cli.mustRun("run", cli.writeFile("late.glass", "navigate "+fixture.site.URL+"/late\nclick Start\nclick Next\n"))
}
