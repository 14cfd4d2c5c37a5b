package script

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/glass/browser"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/sanitize"
)

// minSubstringLength is the minimum length of sensitive text that is replaced
// inside other text. Shorter text would match by chance.
const minSubstringLength = 4

// An exporter converts recorded calls to the lines of a script.
type exporter struct {
	sensitive []variable          // longest first, so that no value is split by its own substring
	names     map[variable]string // of those that the script uses
	counts    map[string]int      // by kind
	lines     []string
	export    Export
}

func newExporter(sensitive []variable) *exporter {
	return &exporter{
		sensitive: slices.SortedStableFunc(slices.Values(sensitive), func(a, b variable) int { return len(b.value) - len(a.value) }),
		names:     map[variable]string{},
		counts:    map[string]int{},
		export:    Export{Vars: []string{}},
	}
}

func (w *exporter) writeCall(step recordedCall) {
	a, _ := action.Lookup(step.call.Action) // It has run.
	var input map[string]jsontext.Value
	_ = json.Unmarshal(step.call.Input, &input) // An action may have no input.
	var arguments, flags []string
	needsSeparator, hasOmittedPositional := false, false
	for _, field := range a.Fields() {
		given := decodeValues(input[field.Key], field)
		hasOmittedPositional = hasOmittedPositional || field.Positional && given == nil // Later arguments would shift to its index.
		for i, value := range given {
			if !isTypedText(field, i) && field.Key != "code" {
				value = w.replaceRef(step, value)
			}
			// The flag would apply to the other targets of fill too.
			if target, err := browser.ParseTarget(value); err == nil && action.IsTargetField(field) && input["more"] == nil {
				scope, inner := target.Split()
				if !scope.IsZero() {
					value, flags = inner.String(), append(flags, formatFlag("within", scope.String(), w.quoteWord(scope.String(), false))...)
				}
			}
			source := w.formatValue(field, i, value)
			_, _, looksLikeFlag := cmdline.FlagName(value)
			switch {
			case field.IsSwitch():
				flags = append(flags, "--"+field.Flag)
			case field.Positional && !hasOmittedPositional:
				arguments, needsSeparator = append(arguments, source), needsSeparator || looksLikeFlag || value == "--"
			default:
				flags = append(flags, formatFlag(field.Flag, value, source)...)
			}
		}
	}
	if step.call.URL != "" {
		flags = append(flags, "--url", w.quoteWord(step.call.URL, false))
	}
	if step.call.Timeout > 0 && input["timeout"] == nil {
		flags = append(flags, "--timeout", time.Duration(step.call.Timeout).String())
	}
	words := slices.Concat([]string{a.Name}, arguments, flags)
	if needsSeparator {
		words = slices.Concat([]string{a.Name}, flags, []string{"--"}, arguments)
	}
	line := strings.Join(words, " ")
	if sanitized := sanitize.Text(line); sanitized != line {
		line = sanitized
		w.addWarning(a.Name + " had control characters, which a script cannot hold; pass that text with --var")
	}
	w.lines = append(w.lines, line)
}

// formatFlag returns the words of a flag. source is value as the script has it.
func formatFlag(name, value, source string) []string {
	if strings.HasPrefix(value, "-") {
		return []string{"--" + name + "=" + source}
	}
	return []string{"--" + name, source}
}

// replaceRef returns the selector that a ref resolved to, or else value. It warns of a target that may not replay.
func (w *exporter) replaceRef(step recordedCall, value string) string {
	selector, isRef := step.targets[strings.TrimSpace(value)]
	switch {
	case isRef && selector == "":
		w.addWarning(value + " has no name or selector of its own; replace it with a target")
	case strings.HasPrefix(selector, "css=") && strings.Contains(selector, ":nth-of-type("):
		w.addWarning(value + " has no unique name, so the next line selects it by position; check it when the page changes")
	}
	return cmp.Or(selector, value)
}

// formatValue formats the value at index of a field.
func (w *exporter) formatValue(field cmdline.Field, index int, value string) string {
	if field.Key == "code" {
		return w.quoteCode(value)
	}
	return w.quoteWord(value, isTypedText(field, index))
}

// isTypedText reports whether the value at index of a field is typed text, not a target.
func isTypedText(field cmdline.Field, index int) bool {
	return slices.Contains([]string{"text", "key", "value", "options"}, field.Key) || field.Key == "more" && index%2 == 1
}

// quoteWord quotes text, and replaces sensitive substrings with variables.
func (w *exporter) quoteWord(text string, isTyped bool) string {
	for _, v := range w.sensitive {
		before, after, found := strings.Cut(text, v.value)
		if !found || len(v.value) < minSubstringLength && (!isTyped || text != v.value) {
			continue
		}
		source := "${" + w.getVariableName(v) + "}"
		if before != "" {
			source = w.quoteWord(before, false) + source
		}
		if after != "" {
			source += w.quoteWord(after, false)
		}
		return source
	}
	return sanitize.ShellQuote(text)
}

func (w *exporter) quoteCode(code string) string {
	for _, v := range w.sensitive {
		if len(v.value) >= minSubstringLength && strings.Contains(code, v.value) {
			name := "vars." + w.getVariableName(v)
			for _, quote := range []string{`"`, "'", "`"} {
				code = strings.ReplaceAll(code, quote+v.value+quote, name)
			}
			if strings.Contains(code, v.value) {
				code = strings.ReplaceAll(code, v.value, name)
				w.addWarning("the code had sensitive text inside a longer string; correct the code around " + name)
			}
		}
	}
	return sanitize.ShellQuote(code)
}

// getVariableName numbers the variables of each kind in the order that the script uses them.
func (w *exporter) getVariableName(v variable) string {
	if w.names[v] == "" {
		name := v.kind
		if w.counts[v.kind]++; w.counts[v.kind] > 1 {
			name += fmt.Sprint("_", w.counts[v.kind])
		}
		w.names[v], w.export.Vars = name, append(w.export.Vars, name)
	}
	return w.names[v]
}

func (w *exporter) addWarning(text string) {
	w.lines = append(w.lines, "# TODO: "+sanitize.Line(text))
	w.export.Warnings = append(w.export.Warnings, sanitize.Line(text))
}

func (w *exporter) buildExport(flags string) Export {
	words := []string{"# Run it with: glass run FILE"}
	for _, name := range w.export.Vars {
		words = append(words, "--var "+name+"=…")
	}
	header := strings.Join(words, " ")
	if flags != "" {
		header += "\n# The session had: " + sanitize.Line(flags)
	}
	w.export.Script = header + "\n" + strings.Join(w.lines, "\n") + "\n"
	return w.export
}
