package integration

import (
	"slices"
	"testing"

	"example.com/glass/capability"
)

// listApprovals returns the pending questions of every session.
func (cli *cliRunner) listApprovals() []capability.Question {
	cli.t.Helper()
	return decodeJSON[struct{ Approvals []capability.Question }](cli.mustRun("approvals", "--json")).Approvals
}

// rejectAll rejects every pending question, and returns their number.
func (cli *cliRunner) rejectAll() int {
	questions := cli.listApprovals()
	for _, q := range questions {
		cli.run("reject", q.ID) // The page may have abandoned the request meanwhile.
	}
	return len(questions)
}

// mustHold runs a command that must return with a write held, and returns the approval's id.
func (cli *cliRunner) mustHold(args ...string) string {
	cli.t.Helper()
	return cli.run(args...).assertExitCode(4).assertContains("held: ").findSubmatch(approvalIDPattern)
}

// assertBodies waits for as many requests to path as expected has, and compares their bodies.
func (site *testSite) assertBodies(t testing.TB, path string, expected ...string) {
	t.Helper()
	waitUntil(t, path+" has received its requests", func() bool { return len(site.requestsTo(path)) >= len(expected) })
	var actual []string
	for _, r := range site.requestsTo(path) {
		actual = append(actual, r.body)
	}
	if !slices.Equal(actual, expected) {
		t.Fatalf("%s received %q, expected %q", path, actual, expected)
	}
}
