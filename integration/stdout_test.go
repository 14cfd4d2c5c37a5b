package integration

import (
	"os"
	"strings"
	"testing"
)

func TestClosedStdoutIsAnError(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	var stderr strings.Builder
	cmd := newCLIRunner(t).newCommand("navigate", newTestSite(t, pages{"/": "text"}).URL)
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "cannot write the result") {
		t.Errorf("%v: %s", cmd.ProcessState, &stderr)
	}
}
