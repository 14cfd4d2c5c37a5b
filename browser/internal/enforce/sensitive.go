package enforce

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// A Redactor masks secrets and sensitive values in text.
type Redactor interface {
	// Redact returns text with everything that must not be shown masked.
	Redact(text string) string
	// AddSensitiveValue has Redact mask the value of a password, card or one-time-code field.
	AddSensitiveValue(value string)
	// AddReadableValue is called instead where policy lets the caller read such a value. It belongs in no log or report.
	AddReadableValue(value string)
}

// sensitiveDataState keeps the caller's JavaScript and a filled sensitive field
// out of the same browser, where sensitive values may never be read. Frames,
// openers and history all carry values between documents, so it is never reset.
type sensitiveDataState struct {
	mu        sync.Mutex
	evaluated bool
	filled    bool
	// inputOrigins has the origins into whose sensitive fields the caller has entered each text.
	inputOrigins map[string][]string
	personInputs []string // see AddPersonInput
}

// ProtectsSensitiveValues reports whether the policy never allows reading a sensitive field.
func (e *Enforcer) ProtectsSensitiveValues() bool {
	return e.config.Gate.Verdict(capability.Request{Capability: capability.ReadSensitiveFormValues}) == capability.Never
}

// Redact masks text from a page.
func (e *Enforcer) Redact(text string) string {
	if e.config.Redactor == nil {
		return text
	}
	return e.config.Redactor.Redact(text)
}

// HasRedactor reports whether Redact can change a text.
func (e *Enforcer) HasRedactor() bool { return e.config.Redactor != nil }

// AddSensitiveValue passes the value of a sensitive field to the Redactor.
func (e *Enforcer) AddSensitiveValue(value string) {
	switch {
	case value == "" || !e.HasRedactor():
	case e.ProtectsSensitiveValues():
		e.config.Redactor.AddSensitiveValue(value)
	default:
		e.config.Redactor.AddReadableValue(value)
	}
}

// CollectSensitiveValues has the current values of the sensitive fields in doc masked, before input
// can submit them. It covers prefilled and reformatted values. A nil doc stands for all documents of tab.
func (e *Enforcer) CollectSensitiveValues(ctx context.Context, tab *page.Tab, doc *page.Document) error {
	if !e.HasRedactor() || !e.ProtectsSensitiveValues() {
		return nil
	}
	docs := []*page.Document{doc}
	if doc == nil {
		docs = tab.Documents()
	}
	var group errgroup.Group
	for _, each := range docs {
		group.Go(func() error {
			callCtx, isOptional := ctx, doc == nil && !each.Frame().IsMain()
			if isOptional { // An unresponsive frame cannot process input either.
				var cancel context.CancelFunc
				callCtx, cancel = context.WithTimeout(ctx, page.FrameTimeout)
				defer cancel()
			}
			values, err := each.Call(callCtx, injected.ReadSensitiveValues, injected.None{})
			for _, value := range values {
				e.AddSensitiveValue(value)
			}
			if isOptional {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

// RequirePaste gates pasting. glass cannot see the clipboard, and a page may
// echo it, so a paste counts as reading any field.
func RequirePaste(ctx context.Context, tab *page.Tab) error {
	for _, c := range []capability.Capability{capability.ReadSensitiveFormValues, capability.ReadFormValues} {
		if err := tab.Require(ctx, capability.Request{Capability: c, Detail: "paste from the clipboard"}); err != nil {
			return fmt.Errorf("pasting could carry a field's value into view, so use fill or type: %w", err)
		}
	}
	return nil
}

func newSensitiveDataRefusal(reason string) error {
	return &capability.Refusal{
		Request: capability.Request{Capability: capability.ReadSensitiveFormValues},
		Reason:  reason + ", and a script could read such a value; use a separate session for each",
	}
}

// RequireEvaluate gates the caller's JavaScript, by any route.
func (e *Enforcer) RequireEvaluate(ctx context.Context, tab *page.Tab, code string) error {
	request := capability.Request{Capability: capability.Evaluate, Detail: code}
	if !e.ProtectsSensitiveValues() || e.config.Gate.Verdict(request) <= capability.Deny {
		err := tab.Require(ctx, request)
		if err == nil {
			e.MarkEvaluated()
		}
		return err
	}
	// The check runs before the approval so as not to waste one, and after it because that takes time.
	if err := e.checkNoSensitiveValue(ctx, false); err != nil {
		return err
	}
	if err := tab.Require(ctx, request); err != nil {
		return err
	}
	return e.checkNoSensitiveValue(ctx, true)
}

func (e *Enforcer) checkNoSensitiveValue(ctx context.Context, willEvaluate bool) error {
	filled := false
	for _, tab := range e.pages.Tabs() {
		scan, err := ScanSensitiveFields(ctx, tab, false)
		if err != nil {
			return err
		}
		filled = filled || scan.Filled
	}
	s := &e.sensitive
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.filled = s.filled || filled; s.filled {
		return newSensitiveDataRefusal("a password, card or one-time-code field has been filled in this session")
	}
	s.evaluated = s.evaluated || willEvaluate
	return nil
}

// CheckSensitiveInput must pass before any text goes into a sensitive field.
func (e *Enforcer) CheckSensitiveInput() error {
	if !e.ProtectsSensitiveValues() {
		return nil
	}
	s := &e.sensitive
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.evaluated {
		return newSensitiveDataRefusal("this field holds a password, card or one-time code, evaluate has run in this session")
	}
	s.filled = true
	return nil
}
