package action

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/cmdline"
)

// A Call is one invocation of an action. All fields but Asker are serializable as JSON.
type Call struct {
	Action string          `json:"action"`
	Input  json.RawMessage `json:"input,omitempty"`
	PageFlags

	JSON    bool             `json:"json,omitempty"`    // the result as Data, not Text
	Dir     string           `json:"dir,omitempty"`     // the base of relative paths; default: the runner's
	Timeout cmdline.Duration `json:"timeout,omitzero"`  // default: the runner's
	Confirm []string         `json:"confirm,omitempty"` // one token each, for this call alone

	// IsOperatorText marks input that no page can have influenced, such as a script's literals.
	IsOperatorText bool `json:"operator_text,omitempty"`

	// Scripted marks a line of a script, which waits for a missing target until its timeout.
	Scripted bool `json:"scripted,omitempty"`

	Conversation string           `json:"conversation,omitempty"`
	Asker        capability.Asker `json:"-"`

	bound *boundAction // set by Parse, so that the input is decoded once; Input must not change afterwards
}

// PageFlags are the flags that every action on a page takes in addition to its input.
type PageFlags struct {
	URL string `json:"url,omitempty" help:"load this page first"`
}

// An Executor runs calls: a Runner, or a client of a session. Its errors are *Failure.
type Executor interface {
	Do(ctx context.Context, call Call) (Result, error)
}

// NewInputs returns new structs for package cmdline to fill, the action's own
// first, and a function that builds the validated call from them.
func (a *Action) NewInputs() (inputs []any, buildCall func() (Call, error)) {
	call := Call{Action: a.Name}
	input := reflect.New(a.input).Interface()
	if inputs = []any{input}; a.RequiresPage {
		inputs = append(inputs, &call.PageFlags)
	}
	var scope scopeFlag
	if a.TakesTarget() {
		inputs = append(inputs, &scope)
	}
	return inputs, func() (_ Call, err error) {
		if err := scope.apply(a, input); err != nil {
			return call, a.wrapUsageError(err)
		}
		if call.Input, err = json.Marshal(input); err == nil {
			call.bound, err = call.bind()
		}
		return call, a.wrapUsageError(err)
	}
}

// Parse turns the arguments after an action's name into a validated call. Flags
// that belong to the structs behind others are parsed into those.
func (a *Action) Parse(args []string, others ...any) (Call, error) {
	inputs, buildCall := a.NewInputs()
	if err := cmdline.Parse(args, append(inputs, others...)...); err != nil {
		return Call{Action: a.Name}, a.wrapUsageError(err)
	}
	return buildCall()
}

func (a *Action) wrapUsageError(err error) error {
	if err == nil {
		return nil
	}
	return UsageError(cmdline.WrapWithUsage(err, a.Name, a.Fields()))
}

// Validate returns the usage error of a call, without running it.
func (c Call) Validate() error {
	_, err := c.bind()
	return err
}

// Destination is the URL that the call opens first, or "".
func (c Call) Destination() string {
	if bound, err := c.bind(); err == nil {
		return cmp.Or(c.URL, bound.request.URL)
	}
	return c.URL
}

// bind decodes and validates the call's input, unless Parse has done so.
func (c Call) bind() (*boundAction, error) {
	if c.bound != nil {
		return c.bound, nil
	}
	a, err := Lookup(c.Action)
	if err != nil {
		return nil, err
	}
	bound, err := a.bind(c.Input)
	if err == nil && c.URL != "" {
		_, err = hostguard.ParseURL(c.URL)
	}
	if err != nil {
		return nil, UsageError(err)
	}
	return &bound, nil
}
