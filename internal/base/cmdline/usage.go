package cmdline

import (
	"fmt"
	"strings"
)

// Usage returns a command's name with its arguments, such as "screenshot [FILE]".
func Usage(name string, fields []Field) string {
	for _, f := range fields {
		if f.Positional {
			name += " " + f.Synopsis()
		}
	}
	return name
}

// WrapWithUsage appends the usage line of a command to err.
func WrapWithUsage(err error, name string, fields []Field) error {
	usage := Usage(name, fields)
	for _, f := range fields {
		if !f.Positional {
			usage += " [" + f.Synopsis() + "]"
		}
	}
	if len(usage) > maxUsageLength {
		usage = Usage(name, fields) + " [flags]; `glass help " + name + "` lists them"
	}
	return fmt.Errorf("%w\nusage: glass %s", err, usage)
}

const maxUsageLength = 160

// Synopsis returns the field's syntax, such as --count N.
func (f Field) Synopsis() string {
	value := f.ValueName
	if f.Enum != nil {
		value = strings.Join(f.Enum, "|")
	}
	if f.isRepeatable() && f.Positional {
		value += "..."
	}
	switch {
	case f.Required:
		return value
	case f.Positional:
		return "[" + value + "]"
	case f.IsSwitch():
		return "--" + f.Flag
	}
	return "--" + f.Flag + " " + value
}

// Description returns the field's help text, with its environment variable and whether it is repeatable.
func (f Field) Description() string {
	text := f.Help
	if f.isRepeatable() && !f.Positional {
		text += " (repeatable)"
	}
	if f.Env != "" {
		text += " (or " + f.Env + ")"
	}
	return text
}
