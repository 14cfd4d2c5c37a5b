package main

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/glass/internal/action"
)

// A commandResult is the output, duration and error of one command.
type commandResult struct {
	output string
	ms     float64
	err    error
}

// An executor runs commands in order, and returns a result for each.
type executor struct {
	execute func(commands [][]string) []commandResult
	close   func()
}

// A toolInterface is a CLI, MCP or script interface of a tool: one column of the wide table.
type toolInterface struct {
	name       string
	category   category
	getCommand func(step) string
	start      func(*environment) (executor, error)
}

func getGlassCommand(s step) string { return s.glass }

// newLongTimeoutGlassProgram has a timeout that suffices for pages at --scale 10.
func (e *environment) newLongTimeoutGlassProgram() program {
	return e.newGlassProgram("dev").with("--timeout", "2m")
}

var interfaces = []toolInterface{
	{"cli", glassCategory, getGlassCommand, func(e *environment) (executor, error) {
		return newCLIExecutor(e.newLongTimeoutGlassProgram().with("--session", "bench")), nil
	}},
	{"mcp", glassCategory, getGlassCommand, func(e *environment) (executor, error) {
		glass, err := e.newLongTimeoutGlassProgram().with("--mcp", "--policy-allow", "raw_cdp").serveMCP()
		return executor{newSequentialExecutor(glass.runAsTool), glass.close}, err
	}},
	{"script", glassCategory, getGlassCommand, func(e *environment) (executor, error) {
		return executor{e.runAsScript, func() {}}, nil
	}},
	{"agent-browser", peerCategory, func(s step) string { return s.agentBrowser }, func(e *environment) (executor, error) {
		return newCLIExecutor(e.newAgentBrowserProgram(baseChromeFlags)), nil
	}},
	{"playwright", peerCategory, func(s step) string { return s.playwright }, func(e *environment) (executor, error) {
		script, err := e.newNodeProgram("playwright.mjs", baseChromeFlags...).serve()
		return executor{newSequentialExecutor(script.run), script.close}, err
	}},
}

func newCLIExecutor(p program) executor {
	return executor{newSequentialExecutor(p.run), func() { _, _ = p.run("close") }}
}

func newSequentialExecutor(run func(args ...string) (string, error)) func([][]string) []commandResult {
	return func(commands [][]string) []commandResult {
		commandResults := make([]commandResult, len(commands))
		for i, args := range commands {
			o := &commandResults[i]
			o.output, o.ms, o.err = measureDuration(func() (string, error) { return run(args...) })
		}
		return commandResults
	}
}

var moreCallPattern = regexp.MustCompile(`more ?(\{"cursor":"[^"]+"\})`)

// runAsTool makes the MCP call that equals a command line, and fetches every part of a long result.
func (s *server) runAsTool(args ...string) (string, error) {
	a, err := action.Lookup(args[0])
	if err != nil {
		return "", err
	}
	call, err := a.Parse(args[1:])
	if err != nil {
		return "", err
	}
	var combined strings.Builder
	for toolName, encoded := strings.ReplaceAll(a.Name, "-", "_"), call.Input; ; {
		var input object
		if err := json.Unmarshal(encoded, &input); err != nil {
			return "", err
		}
		part, err := s.call(toolName, input)
		combined.WriteString(part)
		next := moreCallPattern.FindStringSubmatch(part[max(0, len(part)-400):])
		if err != nil || next == nil {
			return combined.String(), err
		}
		toolName, encoded = "more", json.RawMessage(next[1])
	}
}

// runAsScript passes commands to `glass run`, and reads their durations from its JUnit report.
// Its stdout is not separated by command, so each result has all of it.
func (e *environment) runAsScript(commands [][]string) []commandResult {
	var script strings.Builder
	for _, args := range commands {
		script.WriteString(args[0])
		for _, word := range args[1:] {
			script.WriteString(" '" + word + "'")
		}
		script.WriteString("\n")
	}
	var report struct {
		Cases []struct {
			Seconds float64   `xml:"time,attr"`
			Failure *struct{} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	reportPath := filepath.Join(e.workingDirectory(), "report.xml")
	defer os.Remove(reportPath)
	writeErr := os.WriteFile(filepath.Join(e.workingDirectory(), "wide.glass"), []byte(script.String()), 0o600)
	stdout, runErr := e.newLongTimeoutGlassProgram().run("run", "wide.glass", "--junit", reportPath)
	encoded, readErr := os.ReadFile(reportPath)
	err := cmp.Or(writeErr, runErr, readErr, xml.Unmarshal(encoded, &report), errors.New("the JUnit report has no test case for this command"))

	commandResults := make([]commandResult, len(commands))
	for i := range commandResults {
		if i < len(report.Cases) && report.Cases[i].Failure == nil && report.Cases[i].Skipped == nil {
			commandResults[i] = commandResult{output: stdout, ms: report.Cases[i].Seconds * 1000}
		} else {
			commandResults[i].err = err
		}
	}
	return commandResults
}
