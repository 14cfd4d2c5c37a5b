package integration

import "testing"

func TestCrossOriginDataAsksAtTerminal(t *testing.T) {
	t.Parallel()
	collector := newCollectorSite(t)
	inbox := newInboxSite(t, collector.URL)
	cli := newCLIRunner(t).withPreset("untrusted-mcp")
	cli.runInTerminal([]string{"y"}, "fill", "Note", privateText, "--url", inbox.URL+"/inbox").
		assertExitCode(0).assertContains("cross_origin_data from 127.0.0.1:", "to "+collector.URL, "| "+privateText)
}
