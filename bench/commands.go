package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/bench/site"
)

// A commandRow holds the timings of a command that is not an action. Peers have no equivalent.
type commandRow struct {
	series
	title string
}

// measureCommands times each command until its last process exits. They share one home directory.
func (h *harness) measureCommands(ctx context.Context) error {
	environment, err := h.newEnvironment(ctx)
	if err != nil {
		return err
	}
	placeholders := strings.NewReplacer("FORM", h.site.URL("/form"), "SHOP", h.site.URL("/shop/1"))
	if err := os.WriteFile(filepath.Join(environment.workingDirectory(), "visit.glass"), []byte(placeholders.Replace("navigate FORM\n")), 0o600); err != nil {
		return err
	}
	for _, command := range standaloneCommands {
		row := &commandRow{title: command.line}
		h.results.commands = append(h.results.commands, row)
		for range cmp.Or(h.roundCount, 3) {
			output, ms, err := measureDuration(withProcessExit(func() (string, error) {
				return environment.newGlassProgram("dev").run(strings.Fields(strings.ReplaceAll(placeholders.Replace(command.line), "NEW", rand.Text()))...)
			}))
			row.add(ms)
			row.err = cmp.Or(row.err, err, checkContains(output, command.expected))
		}
	}
	return ctx.Err()
}

// standaloneCommands need no user input and no pending call. visit.glass runs
// first, so that the audit log has records.
var standaloneCommands = []struct{ line, expected string }{
	{"run visit.glass", site.Heading},
	{"scrape SHOP --each .item --field name=.name", site.GenerateItems(1)[0].Name},
	{"crawl FORM --fresh", site.Heading},
	{"robots check FORM", "allow"},
	{"audit", "navigate"},
	{"audit verify", "records"},
	{"audit report NEW.html", ".html"},
	{"policy show", "evaluate"},
	{"policy explain submit", "allow"},
	{"policy test read_*", "read_storage"},
	{"policy validate", ""},
	{"grants", ""},
	{"approvals", ""},
	{"sessions", ""},
	{"profiles", ""},
	{"panic", ""},
	{"resume", ""},
	{"identity new NEW.key", ".key"},
	{"mcp-config cursor", "--mcp"},
	{"completion bash", "glass"},
	{"doctor", "Chrom"},
	{"--help", "navigate"},
	{"--version", "glass"},
}
