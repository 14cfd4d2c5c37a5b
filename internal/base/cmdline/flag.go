package cmdline

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/urfave/cli/v2"

	"example.com/glass/internal/base/suggest"
)

// A Flag is a field of one struct, as a flag of urfave/cli.
type Flag struct {
	Field
	names    []string
	value    reflect.Value
	lastText *string // nil until the flag is set
	err      error   // of the last Set, which package flag would reword
	next     *Flag   // another struct's flag of the same name
}

// A FlagSet is the flags of one command.
type FlagSet []*Flag

// Bind returns the flags that set the structs behind inputs.
func Bind(inputs ...any) (flags FlagSet) {
	for _, input := range inputs {
		value := reflect.ValueOf(input)
		for _, field := range Fields(value.Type().Elem()) {
			flags = append(flags, &Flag{Field: field, names: []string{field.Flag}, value: field.In(value)})
		}
	}
	return flags
}

// Names implements cli.Flag.
func (f *Flag) Names() []string { return f.names }

// IsSet implements cli.Flag.
func (f *Flag) IsSet() bool { return f.lastText != nil }

// IsVisible implements cli.VisibleFlag.
func (f *Flag) IsVisible() bool { return true }

// String implements cli.Flag: it is the flag's row in help.
func (f *Flag) String() string { return f.Synopsis() + "\t" + f.Description() }

// Apply implements cli.Flag.
func (f *Flag) Apply(set *flag.FlagSet) error {
	if defined := set.Lookup(f.Flag); defined != nil {
		first := defined.Value.(flagValue).Flag
		f.next, first.next = first.next, f
	} else {
		set.Var(flagValue{f}, f.Flag, "")
	}
	return nil
}

// flagValue is the flag.Value that sets a Flag and all others of its name.
type flagValue struct{ *Flag }

func (flagValue) String() string { return "" }

func (v flagValue) Set(text string) (err error) {
	for f := v.Flag; f != nil && err == nil; f = f.next {
		err = f.setValue(text)
	}
	return err
}

// setValue rejects a second, different value, so that no later argument overrides an earlier --policy.
func (f *Flag) setValue(text string) error {
	name := "--" + f.Flag
	if f.Positional {
		name = f.ValueName
	}
	switch {
	case f.IsSet() && *f.lastText != text && !f.isRepeatable():
		f.err = fmt.Errorf("%s is given twice, as %q and as %q; keep one", name, *f.lastText, text)
	case text == "" && !f.Positional && f.Type.Kind() != reflect.Pointer:
		f.err = fmt.Errorf("%s has an empty value; give it a %s, or omit it", name, f.ValueName)
	case f.Positional && f.CheckEnum(text) != nil:
		f.err = suggest.Unknown("argument", text, f.Enum)
	default:
		if err := cmp.Or(f.CheckEnum(text), assignText(f.value, text)); err != nil {
			f.err = fmt.Errorf("%s: %w", name, err)
		}
	}
	f.lastText = &text
	return f.err
}

// CLIFlags returns the flags for a cli.Command.
func (s FlagSet) CLIFlags() []cli.Flag {
	flags := make([]cli.Flag, len(s))
	for i, f := range s {
		flags[i] = f
	}
	return flags
}

// Fields returns the field of each flag.
func (s FlagSet) Fields() (fields []Field) {
	for _, f := range s {
		fields = append(fields, f.Field)
	}
	return fields
}

// Lookup returns the flag that an argument such as --name or -o=value names, or nil.
func (s FlagSet) Lookup(arg string) *Flag {
	name, _, isFlag := FlagName(arg)
	if index := slices.IndexFunc(s, func(f *Flag) bool { return name == f.Flag || name == f.Alias }); isFlag && index >= 0 {
		return s[index]
	}
	return nil
}

// explainError returns the error of the flag that made parsing fail with err.
func (s FlagSet) explainError(err error) error {
	for _, f := range s {
		if f.err != nil {
			return f.err
		}
	}
	return err
}

// setRemaining sets the fields that no flag has set, from the environment and the positional arguments.
func (s FlagSet) setRemaining(positional []string) error {
	for _, f := range s {
		if text := os.Getenv(f.Env); !f.IsSet() && text != "" {
			if err := f.setValue(text); err != nil {
				return fmt.Errorf("%s: %w", f.Env, err)
			}
		}
		for ; f.Positional && len(positional) > 0 && (!f.IsSet() || f.isRepeatable()); positional = positional[1:] {
			if err := f.setValue(positional[0]); err != nil {
				return err
			}
		}
		if f.Required && !f.IsSet() {
			return fmt.Errorf("%s is missing", f.ValueName)
		}
	}
	if len(positional) > 0 {
		return fmt.Errorf("%q is one argument too many; it needs a flag, or quotes if it is part of a text", positional[0])
	}
	return nil
}
