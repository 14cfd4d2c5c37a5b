// Package action declares everything that glass can do to a page, and runs it.
// An action is declared once, in its own file; its flags, script line, MCP
// tool and reference entry all derive from that.
package action

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/suggest"
)

// A Group is a heading in help.
type Group int

// The groups, in the order that help shows them.
const (
	Go Group = iota
	Read
	Act
	Other
)

func (g Group) String() string { return [...]string{"go", "read", "act", "other"}[g] }

// A Spec is the static description of an action.
type Spec struct {
	Name    string
	Summary string
	Example string // its arguments after "glass"
	Group   Group
	Zone    capability.Zone
	// RequiredCapability is a capability that every call requires.
	RequiredCapability capability.Capability
	// RequiresPage marks an action on the current page, which therefore takes --url.
	RequiresPage bool
	// SetsValue marks an action that sets a field's value, which the outline may omit.
	SetsValue bool
	// PlainResult marks result text as data, which must not be mixed with notices.
	PlainResult bool
}

// An Action is one declared operation.
type Action struct {
	Spec
	input reflect.Type
	bind  func(input json.RawMessage) (boundAction, error)
}

// boundAction is an action with its validated input.
type boundAction struct {
	action    *Action
	canonical []byte
	request   capability.Request
	run       func(context.Context, *callContext) (output, error)
}

// An input may implement validator to reject what its tags cannot express. That
// is a usage error, detected before Chrome starts.
type validator interface{ validate() error }

// An input may implement describer to give the gate the call's destination,
// the detail for an approval, or a different zone.
type describer interface{ describe() capability.Request }

var registry []*Action

// registerAction adds an action. In is a struct with the tags of package cmdline.
func registerAction[In any](spec Spec, run func(context.Context, *callContext, In) (output, error)) {
	a := &Action{Spec: spec, input: reflect.TypeFor[In]()}
	a.bind = func(encoded json.RawMessage) (bound boundAction, err error) {
		bound.action = a
		var in In
		if err := a.decode(encoded, &in); err != nil {
			return bound, err
		}
		if v, ok := any(in).(validator); ok {
			if err := v.validate(); err != nil {
				return bound, err
			}
		}
		if d, ok := any(in).(describer); ok {
			bound.request = d.describe()
		}
		bound.run = func(ctx context.Context, e *callContext) (output, error) { return run(ctx, e, in) }
		bound.canonical, err = json.Marshal(in)
		return bound, err
	}
	registry = append(registry, a)
}

func (a *Action) decode(encoded json.RawMessage, in any) error {
	var members map[string]json.RawMessage
	if len(encoded) > 0 && json.Unmarshal(encoded, &members) != nil {
		return errors.New("the input must be a JSON object")
	}
	fields := a.Fields()
	var keys []string
	for _, field := range fields {
		keys = append(keys, field.Key)
	}
	for key := range members {
		if !slices.Contains(keys, key) {
			return suggest.Unknown("input", key, keys)
		}
	}
	for _, field := range fields {
		member, isPresent := members[field.Key]
		if isPresent = isPresent && !bytes.Equal(member, []byte("null")); !isPresent && field.Required {
			return fmt.Errorf("%s is missing", field.Key)
		}
		if value := field.In(reflect.ValueOf(in)); isPresent {
			if err := json.Unmarshal(member, value.Addr().Interface()); err != nil {
				return fmt.Errorf("%s: %w", field.Key, formatTypeError(err))
			}
			if err := checkEnum(field, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func formatTypeError(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		expected := map[reflect.Kind]string{
			reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Slice: "a list of strings",
		}[mismatch.Type.Kind()]
		return fmt.Errorf("it takes %s, not this %s", cmp.Or(expected, "a string"), mismatch.Value)
	}
	return err
}

func checkEnum(field cmdline.Field, value reflect.Value) (err error) {
	switch value := value.Interface().(type) {
	case string:
		if value != "" {
			return field.CheckEnum(value)
		}
	case []string:
		for _, item := range value {
			err = cmp.Or(err, field.CheckEnum(item))
		}
	}
	return err
}

// All lists the actions by group, then by name.
func All() []*Action {
	return slices.SortedFunc(slices.Values(registry), func(a, b *Action) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
}

// Names lists the actions' names.
func Names() (names []string) {
	for _, a := range All() {
		names = append(names, a.Name)
	}
	return names
}

// Lookup finds an action by its name, or by its tool's name.
func Lookup(name string) (*Action, error) {
	for _, a := range registry {
		if a.Name == strings.ReplaceAll(name, "_", "-") {
			return a, nil
		}
	}
	return nil, UsageError(suggest.Unknown("action", name, Names()))
}

// Fields describes the action's input.
func (a *Action) Fields() []cmdline.Field { return cmdline.Fields(a.input) }

// computeSchemaDigest hashes the input schema. Stored grants expire when it changes.
func (a *Action) computeSchemaDigest() string {
	digest := sha256.New()
	for _, field := range a.Fields() {
		fmt.Fprintln(digest, field.Key, field.Type, field.Required, field.Enum)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}
