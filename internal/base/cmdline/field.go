// Package cmdline derives flags, arguments and help from tagged structs, so
// that an input is declared once for the command line, scripts and MCP.
//
// A field's flag is its json name with - for _. The other tags are:
//
//	help:"…"        the description
//	value:"NAME"    the value's placeholder in help
//	arg:"required"  it is also positional; or "optional"
//	enum:"a|b"      the allowed values
//	env:"NAME"      the environment variable with the default
//	alias:"o"       another name for its flag
//	mcp:"-"         it is not offered over MCP
package cmdline

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/glass/internal/base/suggest"
)

// A Field is one member of an input struct.
type Field struct {
	Key        string // its name in JSON
	Flag       string
	Alias      string
	Help       string
	ValueName  string
	Env        string
	Enum       []string
	Positional bool
	Required   bool
	NotForMCP  bool
	Type       reflect.Type

	index []int
}

// Fields lists the tagged fields of a struct type, those of embedded structs included.
// A field with the tag flag:"-" is stored, and is no flag.
func Fields(input reflect.Type) []Field {
	visible := reflect.VisibleFields(input)
	fields := make([]Field, 0, len(visible))
	for _, f := range visible {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" || key == "-" || f.Tag.Get("flag") == "-" {
			continue
		}
		field := Field{
			Key: key, Flag: strings.ReplaceAll(key, "_", "-"), Alias: f.Tag.Get("alias"), Help: f.Tag.Get("help"),
			ValueName: cmp.Or(f.Tag.Get("value"), strings.ToUpper(key)), Env: f.Tag.Get("env"),
			Positional: f.Tag.Get("arg") != "", Required: f.Tag.Get("arg") == "required", NotForMCP: f.Tag.Get("mcp") == "-",
			Type: f.Type, index: f.Index,
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, "|")
		}
		fields = append(fields, field)
	}
	return fields
}

// In returns the field's value in a struct, or in the struct behind a pointer.
func (f Field) In(input reflect.Value) reflect.Value {
	return reflect.Indirect(input).FieldByIndex(f.index)
}

// IsSwitch reports whether the flag takes no value.
func (f Field) IsSwitch() bool { return f.Type.Kind() == reflect.Bool }

func (f Field) isRepeatable() bool { return f.Type.Kind() == reflect.Slice }

// CheckEnum rejects a text that is not in the field's Enum.
func (f Field) CheckEnum(text string) error {
	if f.Enum != nil && !slices.Contains(f.Enum, text) {
		return suggest.Unknown(f.Flag, text, f.Enum)
	}
	return nil
}

func assignText(value reflect.Value, text string) (err error) {
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	switch target := value.Addr().Interface().(type) {
	case *string:
		*target = text
	case *[]string:
		*target = append(*target, text)
	case *Duration:
		return target.UnmarshalText([]byte(text))
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%q is not true or false", text)
		}
	case *int:
		if *target, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); err != nil || *target-*target != 0 {
			return fmt.Errorf("%q is not a number", text)
		}
	default:
		panic("cmdline: no flag can set a " + value.Type().String())
	}
	return nil
}

// Duration is a time.Duration in text form, such as 500ms or 30s. Its qualified
// name is part of the schema digest that grants store, so it must not be renamed.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a time with its unit, such as 500ms, 30s or 2m", text)
	}
	*d = Duration(parsed)
	return nil
}
