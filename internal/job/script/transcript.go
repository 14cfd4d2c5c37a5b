package script

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/security/redact"
)

// maxRecordedCalls bounds the memory of a long session.
const maxRecordedCalls = 2000

// A Transcript records the successful calls of a session, to export them as a script.
type Transcript struct {
	mu        sync.Mutex
	steps     []recordedCall
	size      int
	overflow  bool
	sensitive []variable
	held      *heldCall
}

// recordedCall is a call, with the selector that each of its refs resolved to.
type recordedCall struct {
	call    action.Call
	targets map[string]string
}

// A heldCall returned with a write held. It is a step of the script once that write has been sent.
type heldCall struct {
	recordedCall
	approval string
	browser  *browser.Browser
}

// recordHeldCall records t.held if its write has been sent.
func (t *Transcript) recordHeldCall() {
	isSent := t.held != nil && slices.ContainsFunc(t.held.browser.Writes(), func(w browser.WriteRecord) bool {
		return w.Approval == t.held.approval && w.Outcome == capability.WriteSent
	})
	if isSent {
		t.recordCall(t.held.recordedCall)
		t.held = nil
	}
}

// A variable replaces sensitive text in the exported script.
type variable struct{ kind, value string }

// Do runs a call, and records it.
func (t *Transcript) Do(ctx context.Context, runner *action.Runner, call action.Call) (action.Result, error) {
	var trace browser.Trace
	_, before := runner.PageIdentity()
	result, err := runner.Do(browser.WithTrace(ctx, &trace), call)
	_, after := runner.PageIdentity()

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.overflow {
		return result, err
	}
	for ref, selector := range trace.Targets {
		trace.Targets[ref] = runner.Redact(selector) // It is text from the page.
	}
	t.recordSensitiveInput(call, trace) // Even a failed call can show which text is sensitive.
	t.recordHeldCall()
	switch refusal, isRefusal := errors.AsType[*capability.Refusal](err); {
	case result.IsRepeat: // The held call stands for it.
	case isRefusal && refusal.Held:
		if t.held == nil || t.held.approval != refusal.ID {
			t.held = &heldCall{recordedCall{call, trace.Targets}, refusal.ID, runner.RunningBrowser()}
		}
	case err == nil && call.Action != "observe":
		t.recordCall(recordedCall{replaceToggleClick(call, trace), trace.Targets})
	case call.URL != "" && (err == nil || before != after):
		input, _ := json.Marshal(action.PageFlags{URL: call.URL}) // It holds only a string.
		t.recordCall(recordedCall{call: action.Call{Action: "navigate", Input: input}})
	}
	return result, err
}

// replaceToggleClick returns expand or collapse for a plain click that did that, so that a replay does not depend on the initial state.
func replaceToggleClick(call action.Call, trace browser.Trace) action.Call {
	var input struct {
		Target string `json:"target"`
	}
	if call.Action != "click" || json.Unmarshal(call.Input, &input, json.RejectUnknownMembers(true)) != nil {
		return call
	}
	if trace.HasExpanded {
		call.Action = "expand"
	} else if trace.HasCollapsed {
		call.Action = "collapse"
	}
	return call
}

func (t *Transcript) recordCall(step recordedCall) {
	step.call.Asker = nil
	var input struct {
		URL string `json:"url"`
		Tab string `json:"tab"`
	}
	_ = json.Unmarshal(step.call.Input, &input) // Most inputs have no URL.
	for _, url := range []string{input.URL, input.Tab, step.call.URL} {
		t.recordCredentials(url)
	}
	t.steps, t.size = append(t.steps, step), t.size+len(step.call.Input)
	if len(t.steps) > maxRecordedCalls || len(t.sensitive) > maxRecordedCalls || t.size > MaxSize/2 {
		t.steps, t.sensitive, t.overflow = nil, nil, true
	}
}

// recordSensitiveInput adds variables for text that call entered into sensitive
// fields, and for text in any field that looks like a token or a card number.
func (t *Transcript) recordSensitiveInput(call action.Call, trace browser.Trace) {
	var input struct {
		Text string   `json:"text"`
		Key  string   `json:"key"`
		More []string `json:"more"`
	}
	_ = json.Unmarshal(call.Input, &input) // Most inputs have none of these.
	sensitive := trace.Sensitive
	if call.Action != "fill" && len(sensitive) > 0 { // It was typed key by key.
		sensitive = []string{input.Text, input.Key}
	}
	for _, text := range append(input.More, input.Text) {
		if redact.HasToken(text) {
			sensitive = append(sensitive, text)
		}
	}
	for _, text := range sensitive {
		t.addVariable("SECRET", text)
	}
}

var credentialPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[?&#](?:[\w-]*(?:token|secret|password|signature|apikey)|(?:[\w-]*[_-])?(?:key|sig|auth|otp|pwd))=([^&#]+)|//[^/:@]*:([^/?#]+)@`)
})

// recordCredentials adds variables for the password and the credential parameters of url.
func (t *Transcript) recordCredentials(url string) {
	for _, match := range credentialPattern().FindAllStringSubmatch(url, -1) {
		t.addVariable("TOKEN", match[1]+match[2])
	}
}

func (t *Transcript) addVariable(kind, value string) {
	if value == "" || len(t.sensitive) > maxRecordedCalls || slices.ContainsFunc(t.sensitive, func(v variable) bool { return v.value == value }) {
		return
	}
	t.sensitive = append(t.sensitive, variable{kind, value})
}

// An Export is a session as a script.
type Export struct {
	Script string   `json:"script"`
	Vars   []string `json:"vars"` // the variables that the script requires
	// Warnings name the lines that will not replay as they are.
	Warnings []string `json:"warnings,omitempty"`
}

// Export writes the calls so far. Flags are those of the session, for a comment.
func (t *Transcript) Export(flags string) (Export, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.recordHeldCall(); {
	case t.overflow:
		return Export{}, fmt.Errorf("this session has run more than export keeps (%d commands, or %d KiB); repeat the task in a new session", maxRecordedCalls, MaxSize>>11)
	case len(t.steps) == 0:
		return Export{}, errors.New("no command has succeeded in this session yet, so there is nothing to export")
	}
	w := newExporter(t.sensitive)
	for _, step := range t.steps {
		w.writeCall(step)
	}
	return w.buildExport(flags), nil
}

// decodeValues returns a field's JSON value as command-line values.
func decodeValues(encoded jsontext.Value, field cmdline.Field) []string {
	var list []string
	var text string
	switch {
	case len(encoded) == 0, string(encoded) == "null":
		return nil
	case json.Unmarshal(encoded, &list) == nil:
		return list
	case json.Unmarshal(encoded, &text) != nil:
		text = string(encoded) // a number or a boolean
	}
	if text == "" && !field.Required && field.Type.Kind() != reflect.Pointer {
		return nil
	}
	return []string{text}
}
