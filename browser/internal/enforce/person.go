package enforce

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// MarkEvaluated records that the caller's own code has run in the browser.
func (e *Enforcer) MarkEvaluated() {
	e.sensitive.mu.Lock()
	defer e.sensitive.mu.Unlock()
	e.sensitive.evaluated = true
}

// HasEvaluated reports whether the caller's own code has run in the browser.
func (e *Enforcer) HasEvaluated() bool {
	e.sensitive.mu.Lock()
	defer e.sensitive.mu.Unlock()
	return e.sensitive.evaluated
}

// BeginPersonInput must pass before a person's text reaches a page. From then on, every preset protects sensitive values as a strict one does.
func (e *Enforcer) BeginPersonInput() error {
	switch {
	case !e.HasRedactor():
		return errors.New("the text was not sent, because Options.Redactor is nil and nothing could mask it")
	case e.HasEvaluated():
		return errors.New("the text was not sent: evaluate or cdp has run in this session, and a script could record it; use a new session")
	}
	for _, c := range []capability.Capability{capability.ReadSensitiveFormValues, capability.RawCDP} {
		e.config.Gate.Forbid(c, "takeover", "it could reveal what a person has typed")
	}
	return e.CheckSensitiveInput()
}

// AddPersonInput has text, which a person typed in a page of pageOrigin, masked in all output.
func (e *Enforcer) AddPersonInput(pageOrigin, text string) {
	e.MarkCredentialSent(pageOrigin)
	e.AddSensitiveValue(text)
	s := &e.sensitive
	s.mu.Lock()
	defer s.mu.Unlock()
	if text = normalizeText(text); text != "" && !slices.Contains(s.personInputs, text) {
		s.personInputs = append(s.personInputs, text)
	}
}

func normalizeText(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}

func (e *Enforcer) listPersonInputs() []string {
	e.sensitive.mu.Lock()
	defer e.sensitive.mu.Unlock()
	return e.sensitive.personInputs // It is only appended to.
}

func (e *Enforcer) containsPersonInput(text string) bool {
	const minSubstringLength = 4 // A shorter input is on most pages by chance.
	inputs := e.listPersonInputs()
	if inputs != nil {
		text = normalizeText(text)
	}
	return slices.ContainsFunc(inputs, func(input string) bool {
		return text == input || len(input) >= minSubstringLength && strings.Contains(text, input)
	})
}

// CheckPersonInputIsHidden refuses a capture of a page that displays a person's text outside its masked fields.
func (e *Enforcer) CheckPersonInputIsHidden(ctx context.Context, tab *page.Tab) error {
	if e.listPersonInputs() == nil {
		return nil
	}
	for _, doc := range tab.Documents() {
		text, err := doc.Call(ctx, injected.ReadUnmaskedText, injected.None{})
		if err != nil {
			return err
		}
		if e.containsPersonInput(text) {
			return &capability.Refusal{
				Request: capability.Request{Capability: capability.Screenshot}, Verdict: capability.Deny, Code: remedy.SecretBlocked,
				Reason: "the page shows text that a person typed; observe and text mask it",
			}
		}
	}
	return nil
}
