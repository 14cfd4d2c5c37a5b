// Package script reads and runs files of glass commands, and writes one from
// the calls of a session.
package script

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/textfile"
)

// MaxSize is the maximum size of a script, in bytes.
const MaxSize = 1 << 20

// maxExpansionSize is the maximum number of bytes that variable expansion adds.
const maxExpansionSize = 16 << 20

// maxReportedErrors limits the error message for a file that is not a script.
const maxReportedErrors = 50

// A Script is a validated list of calls.
type Script struct {
	Name  string
	Steps []Step
}

// A Step is one command of a script.
type Step struct {
	Line   int
	Source string // as written, so without the values of variables
	Action *action.Action
	Call   action.Call
	// Optional indicates that the run continues if the target or condition of this step is missing.
	Optional bool

	words []word
}

// lineFlags are the global flags that one line can have.
type lineFlags struct {
	Timeout  cmdline.Duration `json:"timeout,omitzero" value:"TIME"`
	Optional bool             `json:"optional,omitempty"`
}

// Load reads and validates the script in a file.
func Load(path string, vars Vars) (*Script, error) {
	text, err := textfile.ReadFile(path, MaxSize)
	if err != nil {
		return nil, action.UsageError(err)
	}
	return Parse(path, text, vars)
}

// Parse validates a whole script. Its error lists each invalid line.
func Parse(name, text string, vars Vars) (*Script, error) {
	if vars.estimateExpansionSize(text) > maxExpansionSize {
		return nil, action.UsageError(fmt.Errorf("the variables add more than the limit of %d MiB to %s; use them less often, or split it", maxExpansionSize>>20, name))
	}
	s := &Script{Name: name}
	var messages []string
	statements := lex(text)
	for i, statement := range statements {
		step, err := parseStep(statement, vars)
		if err == nil && step.Action.Name == "close" && i < len(statements)-1 {
			err = errors.New("close shuts down the browser, so it can only be the last command")
		}
		if err == nil {
			s.Steps = append(s.Steps, step)
		} else if len(messages) < maxReportedErrors {
			messages = append(messages, fmt.Sprintf("%s:%d: %s", name, statement.line, vars.formatError(statement, err)))
		} else {
			messages = append(messages, "and more; check that this file is a script")
			break
		}
	}
	switch {
	case messages != nil:
		return nil, action.UsageError(fmt.Errorf("%s has errors, so nothing was run:\n%s", name, strings.Join(messages, "\n")))
	case s.Steps == nil:
		return nil, action.UsageError(fmt.Errorf("%s has no commands; write one on a line, such as `navigate example.com`", name))
	}
	return s, nil
}

// formatError returns err on one line, with each quoted variable value replaced by its reference.
func (v Vars) formatError(s statement, err error) string {
	message := err.Error()
	for _, w := range s.words {
		if name := v.findVariable(w); name != "" {
			expanded, _ := v.expand(w)
			message = strings.ReplaceAll(message, strconv.Quote(expanded), strconv.Quote(w.String()))
		}
	}
	return sanitize.Truncate(strings.ReplaceAll(message, "\n", "; "), 500)
}

func parseStep(s statement, vars Vars) (step Step, err error) {
	if s.err != nil {
		return step, s.err
	}
	words := s.words
	if strings.EqualFold(words[0].String(), "glass") && len(words) > 1 {
		words = words[1:]
	}
	name := words[0].String()
	if flag, _, isFlag := cmdline.FlagName(name); isFlag {
		return step, fmt.Errorf("a line starts with its action; a flag for the whole run, such as --%s, goes on `glass run`", flag)
	}
	step = Step{Line: s.line, Source: s.source, words: s.words}
	if step.Action, err = action.Lookup(strings.ToLower(name)); err != nil {
		return step, err
	}
	args, err := expandArguments(step.Action, words[1:], vars)
	if err != nil {
		return step, err
	}
	var flags lineFlags
	step.Call, err = step.Action.Parse(args, &flags)
	step.Call.Timeout, step.Optional = flags.Timeout, flags.Optional
	return step, err
}

// expandArguments classifies words as flags or positional arguments before it expands
// variables, so that no value can change the classification.
func expandArguments(a *action.Action, words []word, vars Vars) ([]string, error) {
	var flags, arguments []string
	for onlyArguments := false; len(words) > 0; words = words[1:] {
		source := words[0].String()
		name, hasValue, isFlag := cmdline.FlagName(source)
		if source == "--" && !onlyArguments {
			onlyArguments = true
			continue
		}
		if onlyArguments || !isFlag {
			argument, err := vars.expandArgument(a, "", words[0])
			if err != nil {
				return nil, err
			}
			arguments = append(arguments, argument)
			continue
		}
		isSwitch, known := lookupFlag(a, name)
		switch {
		case !known && isRunFlag(name):
			return nil, fmt.Errorf("--%s applies to the whole run, so it goes on `glass run` and not on a line", name)
		case !known:
			return []string{"--" + name}, nil // The parser suggests a similar flag.
		}
		w := words[0]
		if !hasValue && !isSwitch && len(words) > 1 && !strings.HasPrefix(words[1].String(), "--") {
			words = words[1:]
			w = slices.Concat(w, word{{"=", true}}, words[0])
		} else if !hasValue && !isSwitch {
			return []string{"--" + name}, nil // The parser reports the missing value.
		}
		flag, err := vars.expandArgument(a, name, w)
		if err != nil {
			return nil, err
		}
		flags = append(flags, flag)
	}
	return slices.Concat(flags, []string{"--"}, arguments), nil
}

// expandArgument expands a positional argument or the value of flag, as code or as text.
func (v Vars) expandArgument(a *action.Action, flag string, w word) (string, error) {
	switch {
	case flag == "code", a.Name == "evaluate" && flag == "":
		return v.expandCode(w)
	case a.Name == "cdp" && flag != "url" && flag != "timeout" && v.findVariable(w) != "":
		return "", errors.New("cdp takes no variables, since a value could change its method or parameters")
	}
	return v.expand(w)
}

func lookupFlag(a *action.Action, name string) (isSwitch, known bool) {
	for _, field := range a.Fields() {
		if field.Flag == name || field.Alias == name {
			return field.IsSwitch(), true
		}
	}
	return name == "optional", name == "optional" || name == "timeout" || name == "url" && a.RequiresPage || name == "within" && a.TakesTarget()
}

func isRunFlag(flag string) bool {
	return slices.Contains([]string{"session", "json", "policy-confirm", "var"}, flag) ||
		slices.ContainsFunc(cmdline.Fields(reflect.TypeFor[action.Settings]()), func(f cmdline.Field) bool { return f.Flag == flag })
}
