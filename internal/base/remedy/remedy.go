// Package remedy lets a library error carry a stable reason code and the
// changes that would get past it, without naming a command-line flag.
//
// An error takes part by having either or both of these methods, which a
// program in another module can assert without importing this package:
//
//	ReasonCode() string
//	Remedies() []struct{ Kind, Value string }
package remedy

import (
	"errors"
	"slices"
)

// A Remedy is one change of configuration. Kind is one of the constants below,
// and Value is its parameter, or empty if the operator must choose it.
// It is an alias, so that the same type can be written in any module.
type Remedy = struct{ Kind, Value string }

// The kinds of remedy.
const (
	AllowHost       = "allow_host"       // Value is a host pattern
	AllowPrivate    = "allow_private"    // Value is an address prefix
	AllowCapability = "allow_capability" // Value is a capability
	Confirm         = "confirm"          // Value is CAPABILITY[@ORIGIN]
	TrustProxy      = "trust_proxy"      // let the upstream proxy resolve host names
	DisableSandbox  = "disable_sandbox"  // run Chrome without its sandbox
	RaiseTimeout    = "raise_timeout"
	TrustCA         = "trust_ca"
	SetBasicAuth    = "set_basic_auth"
	SetChromePath   = "set_chrome_path"
	SetOption       = "set_option"   // Value is an input's JSON name, such as max_scrolls
	UnsetOption     = "unset_option" // Value is an input's JSON name, such as no_render
)

// New returns the remedy of a kind with a value.
func New(kind, value string) Remedy { return Remedy{Kind: kind, Value: value} }

type annotatedError struct {
	error
	reason   string
	remedies []Remedy
}

func (e *annotatedError) Unwrap() error      { return e.error }
func (e *annotatedError) ReasonCode() string { return e.reason }
func (e *annotatedError) Remedies() []Remedy { return slices.Clone(e.remedies) }

// Wrap adds a reason code and remedies to err, and keeps its text. It returns
// nil for a nil err. An empty reason, or no remedies, keeps those of err.
func Wrap(err error, reason string, remedies ...Remedy) error {
	if err == nil {
		return nil
	}
	if reason == "" {
		reason = ReasonOf(err)
	}
	if len(remedies) == 0 {
		remedies = Of(err)
	}
	return &annotatedError{err, reason, remedies}
}

// NewError returns an error with a reason code, such as a package's sentinel.
func NewError(reason, message string, remedies ...Remedy) error {
	return Wrap(errors.New(message), reason, remedies...)
}

// ReasonOf returns the outermost reason code in err's tree, or "".
func ReasonOf(err error) string {
	if coded, ok := errors.AsType[interface {
		error
		ReasonCode() string
	}](err); ok {
		return coded.ReasonCode()
	}
	return ""
}

// Of returns the outermost remedies in err's tree. A retry needs all of them.
func Of(err error) []Remedy {
	if remediable, ok := errors.AsType[interface {
		error
		Remedies() []Remedy
	}](err); ok {
		return remediable.Remedies()
	}
	return nil
}
