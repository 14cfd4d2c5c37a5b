package daemon

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/preset"
)

// Flags are a command's flags that configure its session.
type Flags struct {
	Settings    action.Settings  `json:"settings"`
	IdleTimeout cmdline.Duration `json:"idle_timeout,omitzero"`
	Dir         string           `json:"dir"`           // the base of their relative paths
	Off         []string         `json:"off,omitempty"` // the switches given as false
}

// flagValues maps each flag that is set to its canonical values. A boolean flag has none.
type flagValues map[string][]string

func (f Flags) getValues() flagValues {
	flags := flagValues{}
	if f.IdleTimeout > 0 {
		flags["idle-timeout"] = []string{time.Duration(f.IdleTimeout).String()}
	}
	for _, field := range cmdline.Fields(reflect.TypeFor[action.Settings]()) {
		value := field.In(reflect.ValueOf(f.Settings))
		if value.IsZero() {
			continue
		}
		var values []string
		switch value := value.Interface().(type) {
		case bool:
		case []string:
			values = slices.Clone(value)
		default:
			values = []string{fmt.Sprint(value)}
		}
		for i, value := range values {
			values[i] = f.canonicalizeValue(field, value)
		}
		slices.Sort(values)
		flags[field.Flag] = slices.Compact(values)
	}
	return flags
}

func (f Flags) canonicalizeValue(field cmdline.Field, value string) string {
	switch {
	case field.Flag == "policy":
		if p, known := preset.Lookup(value); known {
			return p.Name
		}
	case field.Flag == "chrome-path" && filepath.Base(value) == value: // found through PATH
	case (field.ValueName == "FILE" || field.ValueName == "DIRECTORY") && !filepath.IsAbs(value):
		return filepath.Join(f.Dir, value)
	}
	return value
}

// withoutCredentials returns the flags without the values that may be credentials.
func (g flagValues) withoutCredentials() flagValues {
	redacted := flagValues{}
	for flag, values := range g {
		redacted[flag] = slices.Clone(values)
		for i, value := range values {
			if (flag == "header" || flag == "basic-auth") && !strings.Contains(value, "${") {
				redacted[flag][i] = "…"
			}
		}
	}
	return redacted
}

func (g flagValues) names() (names []string) {
	for flag := range g {
		names = append(names, flag)
	}
	slices.Sort(names)
	return names
}

// formatArgs returns flags as command-line arguments.
func (g flagValues) formatArgs(flags ...string) (args []string) {
	for _, flag := range flags {
		values, set := g[flag]
		if set && len(values) == 0 {
			args = append(args, "--"+flag)
		}
		for _, value := range values {
			args = append(args, "--"+flag, value)
		}
	}
	return args
}

func (g flagValues) formatAllArgs() []string { return g.formatArgs(g.names()...) }

// FormatCommand joins args so that they can be pasted into a shell.
func FormatCommand(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = sanitize.ShellQuote(sanitize.Text(arg))
	}
	return strings.Join(quoted, " ")
}

// checkFlagsMatch rejects a command whose flags differ from the session's.
func checkFlagsMatch(name string, session flagValues, command Flags) error {
	requested := command.getValues()
	for _, flag := range slices.Concat(requested.names(), command.Off) {
		sessionValues, set := session[flag]
		requestedValues, on := requested[flag]
		if set == on && slices.Equal(sessionValues, requestedValues) {
			continue
		}
		return action.UsageError(fmt.Errorf("session %q runs with %s, but this command has %s. A session's flags are fixed when it starts:\n"+
			"leave the flag out, use another session, or end this one with `glass --session %[1]s close`", name,
			cmp.Or(FormatCommand(session.withoutCredentials().formatArgs(flag)...), "no --"+flag), cmp.Or(FormatCommand(requested.withoutCredentials().formatArgs(flag)...), "--"+flag+"=false")))
	}
	return nil
}

// FormatArgs returns the flags as command-line arguments, with absolute paths.
func (f Flags) FormatArgs() []string { return f.getValues().formatAllArgs() }
