package action

import (
	"fmt"
	"reflect"
	"slices"

	"example.com/glass/browser"
	"example.com/glass/internal/base/cmdline"
)

// scopeFlag is the flag of every action that takes a target. It is short for writing SCOPE >> TARGET.
type scopeFlag struct {
	Within string `json:"within,omitempty" value:"TARGET" help:"look only in this target, or in the row, item or section with this text"`
}

// IsTargetField reports whether field is the target to which --within applies.
func IsTargetField(field cmdline.Field) bool { return field.Key == "target" || field.Key == "region" }

// TakesTarget reports whether the action has a target, and therefore takes --within.
func (a *Action) TakesTarget() bool { return slices.ContainsFunc(a.Fields(), IsTargetField) }

// apply restricts the targets in input to the scope.
func (f scopeFlag) apply(a *Action, input any) error {
	if f.Within == "" {
		return nil
	}
	scope, err := browser.ParseTarget(f.Within)
	if err != nil {
		return fmt.Errorf("--within: %w", err)
	}
	restrict := func(value reflect.Value) {
		// The action reports a malformed target, without quoting one that may be a password.
		if target, err := browser.ParseTarget(value.String()); err == nil {
			value.SetString(target.Within(scope).String())
		}
	}
	for _, field := range a.Fields() {
		switch value := field.In(reflect.ValueOf(input)); {
		case IsTargetField(field) && value.String() == "" && !field.Required:
			return fmt.Errorf("--within needs a %s to look for; to use the scope itself, give it as the %[1]s, such as 'role=row;name=Tea'", field.Key)
		case IsTargetField(field):
			restrict(value)
		case field.Key == "more":
			for i := 0; i < value.Len(); i += 2 {
				restrict(value.Index(i))
			}
		}
	}
	return nil
}
