package app

import (
	"regexp"
	"sync"

	"example.com/glass/capability"
)

var credentialNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:passw(?:or)?d\d?|passphrase|pwd|secret|token|api_?key|[cx]srf|nonce|cv[cv])\]?$`)
})

// RedactFields masks the body of a write for display. It also masks a field whose name shows that it is a credential.
func (r *Runtime) RedactFields(fields []capability.Field) (redacted []capability.Field) {
	for _, field := range fields {
		value := r.RedactArtifact(field.Value)
		if value == field.Value && value != "" && credentialNamePattern().MatchString(field.Name) {
			value = "[masked]"
		}
		redacted = append(redacted, capability.Field{Name: r.RedactSecrets(field.Name), Value: value})
	}
	return redacted
}

// redactWrite returns a copy of w for display.
func (r *Runtime) redactWrite(w capability.Write) *capability.Write {
	w.Target, w.Title = r.RedactArtifact(w.Target), r.RedactArtifact(w.Title)
	w.Fields, w.Endpoint = r.RedactFields(w.Fields), w.Endpoint.Redacted(r.RedactRecord)
	return &w
}
