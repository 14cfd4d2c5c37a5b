package cli

import (
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/textfile"
	"example.com/glass/internal/job/scrape"
)

type specFlag struct {
	SpecFile string `json:"spec,omitempty" value:"FILE" help:"read the job's fields, detail pages and assertions from this TOML file"`
}

// applySpecFile completes the flags from the file of --spec, if there is one, and normalizes them.
func (inv *invocation) applySpecFile(f specFlag, spec *scrape.ExtractionSpec, assertions *scrape.Assertions, urls *urlFlags) error {
	if f.SpecFile == "" {
		return spec.Normalize()
	}
	runner, err := inv.newLocalRunner(runnerMode{})
	if err != nil {
		return err
	}
	input, err := runner.OpenFile(f.SpecFile)
	if err != nil {
		return action.UsageError(err)
	}
	defer input.Close()
	text, err := textfile.Read(input, f.SpecFile, scrape.MaxSpecSize)
	if err != nil {
		return action.UsageError(err)
	}
	file, err := scrape.ParseSpecFile(text, f.SpecFile)
	if err != nil {
		return action.UsageError(err)
	}
	if file.ApplyTo(spec, assertions); urls.Arguments == nil && urls.URLs == "" {
		urls.Arguments = file.URLs
	}
	return spec.Normalize()
}
