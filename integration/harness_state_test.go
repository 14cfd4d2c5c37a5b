package integration

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// listedSession is an entry of `glass sessions --json`.
type listedSession struct {
	Name, Preset, URL, Ended string
	PID                      int
}

func (cli *cliRunner) listSessions() []listedSession {
	cli.t.Helper()
	return decodeJSON[struct{ Sessions []listedSession }](cli.mustRun("sessions", "--json")).Sessions
}

// listSessionFiles returns the session files in GLASS_HOME.
func (cli *cliRunner) listSessionFiles() []string {
	files, _ := filepath.Glob(filepath.Join(cli.home, "sessions", "[^.]*"))
	return files
}

// assertNotStored expects none of texts in the decrypted audit log, GLASS_HOME or the working directory.
func assertNotStored(t *testing.T, cli *cliRunner, texts ...string) {
	t.Helper()
	plain := *cli
	plain.flags = nil
	plain.mustRun("audit", "--json").assertContains("fill").assertNotContains(texts...)
	for _, root := range []string{cli.home, cli.dir} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil // A closing session removes its files.
			}
			content, _ := os.ReadFile(path)
			for _, text := range texts {
				if strings.Contains(string(content), text) {
					t.Errorf("%s contains %q", path, text)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
