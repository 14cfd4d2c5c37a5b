package cli

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/textfile"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/job/script"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/workspace"
)

type runInput struct {
	File         string   `json:"file" arg:"required" help:"a script, or - for standard input"`
	Var          []string `json:"var,omitempty" value:"NAME=VALUE" help:"the value of ${NAME}; NAME alone reads the environment"`
	JUnit        string   `json:"junit,omitempty" value:"FILE" help:"write a report for CI"`
	Screenshot   string   `json:"screenshot,omitempty" value:"FILE" help:"the path of a failure's screenshot (default: a new file in the current directory)"`
	NoScreenshot bool     `json:"no_screenshot,omitempty" help:"save no screenshot of a failure"`
}

func init() {
	register(command{name: "run", group: "jobs", summary: "Run a file of actions, one per line", example: "run login.glass --var USER=ada --junit report.xml"}, runScript)
}

func runScript(ctx context.Context, inv *invocation, in runInput) error {
	inv.redactVariableValues(in.Var)
	junit, err := inv.createJUnit(in)
	if err != nil {
		return err
	}
	report, err := inv.executeScript(ctx, in)
	if err != nil && len(report.Outcomes) == 0 {
		report.StartFailure = action.ClassifyError(err)
	}
	if junit != nil {
		_, writeErr := junit.Write(report.JUnit(inv.getRedactor().RedactArtifact))
		err = errors.Join(err, writeErr, junit.Close())
	}
	if inv.JSON && report.StartFailure == nil {
		inv.hasPrintedFailure = true // The report includes the failure.
		err = errors.Join(err, inv.printJSON(newRunJSON(report)))
	}
	return err
}

// createJUnit opens the report first, so that an invalid path fails before the run and no stale report remains.
func (inv *invocation) createJUnit(in runInput) (*os.File, error) {
	if in.JUnit == "" {
		return nil, nil
	}
	if strings.EqualFold(filepath.Ext(in.JUnit), ".glass") || sameFile(in.JUnit, in.File) {
		return nil, action.UsageError(fmt.Errorf("--junit would overwrite the script %s; name a report, such as report.xml", in.JUnit))
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	// The report must also record a policy that fails to load, so that case is confined.
	config := workspace.Config{Root: inv.Workspace, Dir: dir, Confined: true}
	if p, err := policy.Load(inv.Flags, dir); err == nil {
		config.Confined, config.PolicyFiles, config.Opens, config.Check = p.Preset.Strict, p.Files(), p.AllowsPath, p.CheckPath
	}
	files, err := workspace.New(config)
	if err != nil {
		return nil, action.UsageError(err)
	}
	path, err := files.Allow(dir, in.JUnit, "extract")
	if err != nil {
		return nil, err
	}
	file, err := files.Create(path, "extract")
	if err != nil {
		return nil, action.UsageError(fmt.Errorf("--junit: %w", err))
	}
	return file, nil
}

func (inv *invocation) readScript(in runInput) (*script.Script, error) {
	vars, err := script.ParseVars(in.Var)
	if err != nil {
		return nil, action.UsageError(err)
	}
	if in.File != "-" {
		return script.Load(in.File, vars)
	}
	text, err := textfile.Read(inv.stdin, "standard input", script.MaxSize)
	if err != nil {
		return nil, action.UsageError(err)
	}
	return script.Parse("stdin", text, vars)
}

// executeScript runs the script of in, and prints its progress and failure artifacts.
func (inv *invocation) executeScript(ctx context.Context, in runInput) (script.Report, error) {
	report := script.Report{Script: script.Script{Name: in.File}}
	s, err := inv.readScript(in)
	if err != nil {
		return report, err
	}
	executor, done, err := inv.openExecutor(ctx)
	if err != nil {
		return report, err
	}
	defer done()
	options := script.ReportOptions{ScreenshotPath: in.chooseScreenshotPath(s.Name), Redact: inv.getRedactor().RedactArtifact}
	if client, ok := executor.(*daemon.Client); ok {
		options.Redact = func(text string) string {
			return client.Redact(context.WithoutCancel(ctx), inv.redactor.RedactArtifact(text))
		}
	}
	options.Options = script.Options{
		Asker: inv.newAsker(), Timeout: inv.Timeout, JSON: inv.JSON,
		Before: func(step script.Step) {
			fmt.Fprintf(inv.stderr, "%d> %s\n", step.Line, sanitize.Truncate(step.Source, 200))
		},
		After: func(outcome script.Outcome) {
			if !inv.JSON && outcome.SkipReason != "" {
				fmt.Fprintln(inv.stderr, "skipped:", sanitize.Truncate(outcome.SkipReason, 500))
			}
			if !inv.JSON && outcome.Failure == nil {
				inv.printActionResult(outcome.Action, outcome.Result)
			}
		},
	}
	report, err = s.RunWithReport(ctx, executor, options)
	if outline := report.Artifacts.Outline; outline != "" && !inv.JSON {
		fmt.Fprintf(inv.stderr, "The page at the failure:\n%s\n", outline)
	}
	if path := report.Artifacts.Screenshot; path != "" {
		fmt.Fprintln(inv.stderr, "A screenshot is in", sanitize.Line(path))
	}
	return report, err
}

func (in runInput) chooseScreenshotPath(scriptName string) string {
	if in.NoScreenshot {
		return ""
	} else if in.Screenshot != "" {
		return in.Screenshot
	}
	stem := strings.TrimSuffix(filepath.Base(scriptName), filepath.Ext(scriptName)) + "-failure"
	for n, path := 2, stem+".png"; ; n, path = n+1, fmt.Sprintf("%s-%d.png", stem, n) {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// redactVariableValues removes the values of variables from retry hints, which appear in CI logs.
func (inv *invocation) redactVariableValues(assignments []string) {
	for _, assignment := range assignments {
		name, _, hasValue := strings.Cut(assignment, "=")
		for i, arg := range inv.args {
			if flag, found := strings.CutSuffix(arg, assignment); hasValue && found && (flag == "" || flag == "--var=") {
				inv.args[i] = flag + name + "=…"
			}
		}
	}
}

type runJSON struct {
	OK    bool            `json:"ok"`
	Steps []stepJSON      `json:"steps"`
	Error *action.Failure `json:"error,omitempty"` // of the last step
	script.FailureArtifacts
}

type stepJSON struct {
	Line         int            `json:"line"`
	Command      string         `json:"command"`
	Milliseconds int64          `json:"ms"`
	Result       jsontext.Value `json:"result,omitempty"`
	Skipped      string         `json:"skipped,omitempty"` // why an optional step did nothing
}

func newRunJSON(report script.Report) runJSON {
	run := runJSON{FailureArtifacts: report.Artifacts}
	for _, outcome := range report.Outcomes {
		run.Steps = append(run.Steps, stepJSON{outcome.Line, outcome.Source, outcome.Duration.Milliseconds(), outcome.Result.JSON(), outcome.SkipReason})
		run.OK, run.Error = outcome.Failure == nil, outcome.Failure
	}
	return run
}
