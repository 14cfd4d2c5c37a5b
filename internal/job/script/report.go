package script

import (
	"context"
	"slices"
	"strings"
	"sync"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
)

// A Report is the result of one run.
type Report struct {
	Script    Script // without steps, if it could not be parsed
	Outcomes  []Outcome
	Artifacts FailureArtifacts
	// StartFailure is the failure that prevented the script from starting.
	StartFailure *action.Failure
}

// ReportOptions configure [Script.RunWithReport]. Before and After are required.
type ReportOptions struct {
	Options
	// Redact masks the secrets and sensitive values that are known when it is called.
	Redact func(string) string
	// ScreenshotPath is where the screenshot of a failure is saved; empty saves none.
	ScreenshotPath string
}

// RunWithReport is [Script.Run], with failure artifacts and redacted sources. Whether typed text is
// sensitive is known only once it is typed, so Before is called after a step that types text.
func (s *Script) RunWithReport(ctx context.Context, executor action.Executor, options ReportOptions) (Report, error) {
	report := Report{Script: Script{Name: s.Name, Steps: slices.Clone(s.Steps)}}
	redactSources := sync.OnceFunc(func() {
		for i, step := range s.Steps {
			report.Script.Steps[i] = step.redact(options.Redact, i < len(report.Outcomes) && report.Outcomes[i].hasSucceeded())
		}
	})
	runOptions := options.Options
	runOptions.Before = func(step Step) {
		if step.Action.Name == "close" {
			redactSources() // A closed session can no longer redact.
		}
		if !step.typesText() {
			options.Before(step.redact(options.Redact, false))
		}
	}
	runOptions.After = func(outcome Outcome) {
		if outcome.typesText() {
			options.Before(outcome.redact(options.Redact, outcome.hasSucceeded()))
		}
		if options.After(outcome); !options.JSON {
			outcome.Result = action.Result{} // Only the JSON report includes results.
		}
		report.Outcomes = append(report.Outcomes, outcome)
	}
	err := s.Run(ctx, executor, runOptions)
	// A usage error, such as a flag that contradicts the session, is unrelated to the page.
	if err != nil && ctx.Err() == nil && action.ClassifyError(err).Code != exitcode.BadUsage {
		report.Artifacts = collectFailureArtifacts(ctx, executor, options.ScreenshotPath)
		if report.Artifacts.Outline != "" { // The session is running, so it can redact.
			stepFailure, runFailure := report.Outcomes[len(report.Outcomes)-1].Failure, action.ClassifyError(err)
			for _, text := range []*string{&report.Artifacts.Outline, &stepFailure.Message, &runFailure.Message} {
				*text = options.Redact(*text)
			}
			err = runFailure
		}
	}
	redactSources()
	for i := range report.Outcomes {
		report.Outcomes[i].Step = report.Script.Steps[i]
	}
	return report, err
}

func (s Step) typesText() bool { return s.Action.Name == "fill" || s.Action.Name == "type" }

// redact returns the step with a source that is safe to print. It omits all arguments if text was not
// typed successfully, and so has unknown sensitivity, or if escapes hide a masked value from redactText.
func (s Step) redact(redactText func(string) string, hasSucceeded bool) Step {
	hidesMaskedValue := func(w word) bool {
		text := w.String()
		return !strings.Contains(s.Source, text) && redactText(text) != text
	}
	if s.typesText() && !hasSucceeded || slices.ContainsFunc(s.words, hidesMaskedValue) {
		s.Source = s.Action.Name + " …"
	} else {
		s.Source = redactText(s.Source)
	}
	return s
}
