// Package capability decides what a browser may do. A [Policy] maps each
// [Request] to a [Verdict], and [Gate.Require] alone enforces it: it denies, prompts,
// consumes tokens and records events. Zero values deny.
package capability

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/glass/internal/base/remedy"
)

// A Capability is a permission that a policy can deny.
type Capability string

// The capabilities.
const (
	Attach                  Capability = "attach"
	PersistentProfile       Capability = "persistent_profile"
	Evaluate                Capability = "evaluate"
	Upload                  Capability = "upload"
	Download                Capability = "download"
	Screenshot              Capability = "screenshot"
	RawCDP                  Capability = "raw_cdp"
	ReadFormValues          Capability = "read_form_values"
	ReadSensitiveFormValues Capability = "read_sensitive_form_values"
	ConsentDismissal        Capability = "consent_dismissal"
	DeclaredAgentIdentity   Capability = "declared_agent_identity"
	Submit                  Capability = "submit"
	ReadStorage             Capability = "read_storage"
	ExposeSecret            Capability = "expose_secret"
	CrossOriginData         Capability = "cross_origin_data"
	StorageState            Capability = "storage_state"
	ReadResponseBodies      Capability = "read_response_bodies"
	MockNetwork             Capability = "mock_network"
)

// All lists the capabilities in the order of the preset table.
func All() []Capability {
	return []Capability{
		Attach, PersistentProfile, Evaluate, Upload, Download, Screenshot, RawCDP, ReadFormValues,
		ReadSensitiveFormValues, ConsentDismissal, DeclaredAgentIdentity, Submit, ReadStorage, ExposeSecret,
		CrossOriginData, StorageState, ReadResponseBodies, MockNetwork,
	}
}

// Names lists the names of the capabilities.
func Names() []string {
	var names []string
	for _, c := range All() {
		names = append(names, string(c))
	}
	return names
}

// Lookup finds a capability by name, in any case and with - for _.
func Lookup(name string) (Capability, bool) {
	c := Capability(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"))
	return c, slices.Contains(All(), c)
}

// A Request describes an action or a use of a capability, before it happens.
type Request struct {
	Capability Capability `json:"capability,omitempty"` // empty: the action itself
	Action     string     `json:"action,omitempty"`     // default: from the Call
	Zone       Zone       `json:"zone,omitempty"`       // the action's; default: from the Call
	Origin     string     `json:"origin,omitempty"`     // of the page; for navigate, of the destination
	From       string     `json:"from,omitempty"`       // of cross_origin_data: the signed-in sites that were read
	Tab        string     `json:"tab,omitempty"`
	Method     string     `json:"method,omitempty"` // of a submit
	URL        string     `json:"url,omitempty"`    // where a submit or a navigation goes
	Path       string     `json:"path,omitempty"`   // a local file: absolute, with symlinks resolved
	Detail     string     `json:"detail,omitempty"` // such as the whole script: shown in questions, never recorded
	Write      *Write     `json:"write,omitempty"`  // of a submit
}

// Subject returns the name of the capability, or else the action.
func (r Request) Subject() string { return cmp.Or(string(r.Capability), r.Action) }

// String describes the request briefly, without its Detail or a query string.
func (r Request) String() string {
	text := r.Subject()
	switch {
	case r.From != "":
		return text + " from " + r.From + " to " + r.Origin
	case r.Method != "":
		text += " (" + r.FormatWrite() + ")"
	case r.Path != "":
		text += " (" + r.Path + ")"
	case r.URL != "" && r.Origin != "" && strings.HasPrefix(stripURL(r.URL), r.Origin+"/"):
		return text + " to " + stripURL(r.URL)
	}
	if r.Origin != "" {
		text += " on " + r.Origin
	}
	return text
}

// isReadOnly reports whether the request only reads the page.
func (r Request) isReadOnly() bool {
	if r.Capability == "" {
		return r.Zone == Green
	}
	return slices.Contains([]Capability{Screenshot, ReadFormValues, ReadSensitiveFormValues, ReadStorage}, r.Capability)
}

// A Decision is a verdict and its source.
type Decision struct {
	Verdict  Verdict         `json:"verdict"`
	Reason   string          `json:"reason,omitempty"`
	Source   string          `json:"source,omitempty"`   // the preset, flag, or file and line that decided
	Code     string          `json:"-"`                  // the reason code of a refusal; the default is capability_denied
	Remedies []remedy.Remedy `json:"-"`                  // for Deny: the changes that together would allow the request
	Grace    time.Duration   `json:"grace_ns,omitempty"` // for Ask: how long an approval lasts for the same tab and origin
	Forced   bool            `json:"forced,omitempty"`   // for Ask and AskOnce: the operator has approved in advance
}

// A Policy is a pure function from a request to a decision.
type Policy interface {
	Decide(Request) Decision
}

// A StaticPolicy can tell in advance that it allows a whole class of requests.
type StaticPolicy interface {
	// AlwaysAllows reports whether policy allows every request with r's subject
	// and zone. It must return false unless policy has the receiver's own type:
	// a type that embeds the receiver inherits this method but may override Decide.
	AlwaysAllows(policy Policy, r Request) bool
}
