package integration

import (
	"regexp"
	"strings"
)

var refPattern = regexp.MustCompile(`\be\d+\b`)

// readOutlineWithoutRefs returns the whole outline with each ref as "e", since refs depend on the session's earlier pages.
func readOutlineWithoutRefs(cli *cliRunner) string {
	cli.t.Helper()
	return refPattern.ReplaceAllString(cli.mustRun("observe", "--full").outlineBody(), "e")
}

func assertOutlineWithoutRefs(cli *cliRunner, expected string) {
	cli.t.Helper()
	if actual := readOutlineWithoutRefs(cli); actual != strings.TrimSpace(expected) {
		cli.t.Errorf("the outline is\n%s\nexpected\n%s", actual, strings.TrimSpace(expected))
	}
}
