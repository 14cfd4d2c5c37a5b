package enforce

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// OpaqueOrigin is the origin of a sandboxed document. It may receive no secret.
const OpaqueOrigin = "null"

// HasSecrets reports whether the browser has secrets, or text that a person typed, to keep whole.
func (e *Enforcer) HasSecrets() bool {
	return e.config.CheckSecrets != nil || e.listPersonInputs() != nil
}

// ContainsSecret reports whether text holds a secret, in any encoding that is redacted, or text that a person typed.
func (e *Enforcer) ContainsSecret(text string) bool {
	return e.containsPersonInput(text) || e.config.CheckSecrets != nil && e.config.CheckSecrets(OpaqueOrigin, []byte(text)) != nil
}

// AddSensitiveInput is AddSensitiveValue for text that the caller has entered in doc, and binds it to that origin.
func (e *Enforcer) AddSensitiveInput(doc *page.Document, text string) {
	const minLength = 6 // A shorter text occurs in unrelated URLs by chance.
	if text == "" {     // doc may then be nil.
		return
	}
	e.MarkCredentialSent(doc.Origin())
	if e.AddSensitiveValue(text); len(text) < minLength || !e.ProtectsSensitiveValues() {
		return
	}
	s := &e.sensitive
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inputOrigins == nil {
		s.inputOrigins = map[string][]string{}
	}
	if !slices.Contains(s.inputOrigins[text], doc.Origin()) {
		s.inputOrigins[text] = append(s.inputOrigins[text], doc.Origin())
	}
}

// checkSensitiveInputOrigins requires expose_secret for a URL that takes sensitive
// input to another origin. A body needs no such check, since it needs submit.
func (e *Enforcer) checkSensitiveInputOrigins(ctx context.Context, r *pausedRequest) error {
	destination, exposed := hostguard.Origin(r.url), false
	e.sensitive.mu.Lock()
	for text, origins := range e.sensitive.inputOrigins {
		decodedQuery, _ := url.QueryUnescape(r.url.RawQuery) // A malformed query is matched as it is.
		exposed = exposed || !slices.Contains(origins, destination) && strings.Contains(r.Request.URL+"\n"+r.url.Path+"\n"+decodedQuery, text)
	}
	e.sensitive.mu.Unlock()
	if !exposed {
		return nil
	}
	defer r.initiator.Operation.PauseTimeout()()
	return e.config.Gate.Require(ctx, capability.Request{
		Capability: capability.ExposeSecret, Origin: destination, URL: r.Request.URL, Detail: "the URL holds a password or card that was entered on another origin",
	})
}

// checkSecretOrigins refuses a request, or a redirect of one, that takes a secret to an origin that may not have it.
func (e *Enforcer) checkSecretOrigins(ctx context.Context, r *pausedRequest) error {
	if e.config.CheckSecrets == nil {
		return nil
	}
	var body []byte
	for _, part := range r.Request.BodyParts {
		body = append(body, part.Bytes...)
	}
	data := [][]byte{[]byte(r.Request.URL), body}
	for name, value := range r.Request.Headers {
		data = append(data, []byte(name+": "+value))
	}
	origin := hostguard.Origin(r.url)
	err := e.config.CheckSecrets(origin, data...)
	if err != nil {
		e.config.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindBlock, Host: r.url.Host, Method: r.Request.Method, Detail: err.Error()})
	}
	return err
}
