package capability

import (
	"cmp"
	"slices"

	"example.com/glass/internal/base/remedy"
)

// A Refusal is the error for a request that was not allowed.
type Refusal struct {
	Request Request
	Verdict Verdict
	Reason  string
	Source  string // the preset, rule or limit that decided
	Code    string // see [Refusal.ReasonCode]

	// NeedsConfirmation is set when an approval would allow the request, but no approver was available.
	NeedsConfirmation bool
	// ID names the pending question, for [Gate.Answer].
	ID string
	// Held is set when the request is a paused write, which an approval sends.
	Held bool

	remedies   []remedy.Remedy
	isCanceled bool
}

func newRefusal(r Request, d Decision, reason string) *Refusal {
	return &Refusal{Request: r, Verdict: d.Verdict, Reason: reason, Source: d.Source, Code: d.Code, remedies: d.Remedies}
}

// Error names the request, the verdict, its source and its reason, and on a second line any pending question.
func (r *Refusal) Error() string {
	text := r.Request.String()
	switch {
	case r.NeedsConfirmation:
		text += " needs a person's confirmation"
	case r.Verdict == Never:
		text += " is never allowed"
	default:
		text += " is denied"
	}
	if r.Source != "" {
		text += " (" + r.Source + ")"
	}
	if r.Reason != "" {
		text += ": " + r.Reason
	}
	if r.ID != "" && r.Held {
		text += "\nThe request is held, and a person can send it with `glass approve " + r.ID + "`. " +
			"Repeat the same call for the outcome; it sends nothing twice. Other input cancels the request."
	} else if r.ID != "" {
		text += "\nA person can run `glass approve " + r.ID + "`; then repeat the same call."
	}
	return text
}

// ReasonCode returns a stable identifier of the cause, such as "capability_denied".
func (r *Refusal) ReasonCode() string {
	if r.NeedsConfirmation {
		return remedy.ConfirmationRequired
	}
	return cmp.Or(r.Code, remedy.CapabilityDenied)
}

// Remedies returns the changes that a retry needs, or nil if none would help.
func (r *Refusal) Remedies() []remedy.Remedy {
	if r.NeedsConfirmation {
		return []remedy.Remedy{remedy.New(remedy.Confirm, r.Request.Subject())}
	}
	return slices.Clone(r.remedies)
}

// IsSessionWide reports whether a panic stop or a limit caused the refusal. It then
// applies to the whole session, and a job should end instead of continuing with its next page.
func (r *Refusal) IsSessionWide() bool {
	return r.Code == remedy.Stopped || r.Code == remedy.RateLimited
}
