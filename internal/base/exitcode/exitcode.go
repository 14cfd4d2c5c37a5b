// Package exitcode defines the exit codes of glass. They are stable.
package exitcode

// A Code is an exit code. Zero is success.
type Code int

// The exit codes of a failure.
const (
	Failed      Code = 1 // the action or an assertion failed
	BadUsage    Code = 2 // the command or the configuration is invalid
	Denied      Code = 3 // the policy denied the call
	Unconfirmed Code = 4 // the call needs a confirmation, and no approver was available
)
