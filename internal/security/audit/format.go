package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

// FormatLine formats r as one line that is safe to print on a terminal.
func FormatLine(r Record) string {
	return fmt.Sprintf("%s  %-10s  %-10s  %s", r.Time.Local().Format("2006-01-02 15:04:05"), sanitize.Line(r.Session), r.Kind,
		joinNonEmpty("  ", formatSubject(r.Event), formatLocation(r.Event), formatOutcome(r.Event)))
}

// Columns are the parts of a line that follow its kind.
type Columns struct {
	Subject  string `json:"subject"`
	Location string `json:"location"`
	Outcome  string `json:"outcome"`
}

// FormatColumns returns the parts of FormatLine, for a table.
func FormatColumns(e capability.Event) Columns {
	return Columns{formatSubject(e), formatLocation(e), formatOutcome(e)}
}

func formatSubject(e capability.Event) string {
	if e.Kind == capability.KindCall {
		return e.Action + "(" + e.Shape + ")"
	}
	return cmp.Or(string(e.Capability), e.Action)
}

func formatLocation(e capability.Event) string {
	text := joinNonEmpty(" ", e.Method, cmp.Or(e.URL, e.Host, e.Origin), e.Path)
	if e.Endpoint != nil {
		text = sanitize.Line(capability.Request{Method: e.Method, URL: e.URL, Write: &capability.Write{Endpoint: *e.Endpoint}}.FormatWrite())
	}
	if e.Private != "" {
		text += " at the private address " + sanitize.Line(e.Private)
	}
	if e.Method != "" && e.Origin != "" && !strings.HasPrefix(e.URL, e.Origin+"/") {
		text += " from " + sanitize.Line(e.Origin)
	}
	if e.From != "" {
		text += " from " + sanitize.Line(e.From)
	}
	if e.Title != "" {
		text += fmt.Sprintf(" %q", sanitize.Truncate(e.Title, 120))
	}
	return text
}

func formatOutcome(e capability.Event) string {
	text := joinNonEmpty(" ", e.Verdict, e.Result)
	if e.Source != "" {
		text += " (" + e.Source + ")"
	}
	if e.By != "" {
		text = joinNonEmpty(", ", text, "by "+e.By)
	}
	if e.Kind == capability.KindCall && e.Conversation != "" {
		text = joinNonEmpty(", ", text, "in conversation "+e.Conversation)
	}
	return joinNonEmpty(": ", text, e.Detail)
}

func joinNonEmpty(separator string, parts ...string) string {
	for i, part := range parts {
		parts[i] = sanitize.Line(part)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
