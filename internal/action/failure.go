package action

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// A Failure is an error as it is reported to a user. It is serializable as JSON.
type Failure struct {
	Code exitcode.Code `json:"code"`
	// Reason is a stable code of package remedy.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Flags are the command-line arguments that a retry requires.
	Flags []string `json:"flags,omitempty"`
	// Approval is the id that `glass approve` takes.
	Approval string           `json:"approval,omitempty"`
	Notices  []browser.Notice `json:"notices,omitempty"`

	cause error
}

func (f *Failure) Error() string { return f.Message }
func (f *Failure) Unwrap() error { return f.cause }

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// UsageError marks err, unless it is nil, as bad usage or configuration.
func UsageError(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// ClassifyError converts any error to a Failure.
func ClassifyError(err error) *Failure {
	f := &Failure{Code: exitcode.Failed, Message: err.Error(), cause: err}
	if known, ok := errors.AsType[*Failure](err); ok {
		f.Code, f.Flags, f.Approval, f.Notices = known.Code, known.Flags, known.Approval, known.Notices
		f.Reason = cmp.Or(known.Reason, inferReason(err, f.Code))
		return f
	}
	remedies := remedy.Of(err)
	f.Message += cmdline.RemedyHint(remedies)
	f.Flags = cmdline.RemedyFlags(remedies)
	refusal, isRefusal := errors.AsType[*capability.Refusal](err)
	switch flags := strings.Join(f.Flags, " "); {
	case isRefusal && refusal.NeedsConfirmation:
		if f.Code, f.Approval = exitcode.Unconfirmed, refusal.ID; refusal.ID == "" {
			f.Message += "\nA person can confirm it at a terminal, or ahead of time with " + flags + "."
		}
	case isRefusal && flags != "":
		f.Code = exitcode.Denied
		f.Message += "\nThe operator can allow it by starting glass with " + flags + "."
	case isRefusal, hasErrorType[*hostguard.Block](err), hasErrorType[*robots.Refusal](err):
		f.Code = exitcode.Denied
	case hasErrorType[usageError](err), hasErrorType[*hostguard.ConfigError](err):
		f.Code = exitcode.BadUsage
	}
	f.Reason = cmp.Or(remedy.ReasonOf(err), inferReason(err, f.Code))
	return f
}

// inferReason returns the reason code of an error that declares none.
func inferReason(err error, code exitcode.Code) string {
	switch {
	case code == exitcode.Unconfirmed:
		return remedy.ConfirmationRequired
	case hasErrorType[*hostguard.Block](err):
		return remedy.HostBlocked
	case hasErrorType[*robots.Refusal](err):
		return remedy.RobotsDisallowed
	case code == exitcode.Denied:
		return remedy.CapabilityDenied
	case hasErrorType[*hostguard.ConfigError](err):
		return remedy.InvalidConfig
	case code == exitcode.BadUsage:
		return remedy.InvalidUsage
	case hasErrorType[*hostguard.DialError](err):
		return remedy.ConnectionFailed
	case errors.Is(err, browser.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return remedy.Timeout
	case errors.Is(err, context.Canceled):
		return remedy.Interrupted
	case hasErrorType[*fs.PathError](err):
		return remedy.FileError
	}
	return remedy.Failed
}

func hasErrorType[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
