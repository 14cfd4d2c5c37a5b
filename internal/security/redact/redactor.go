// Package redact masks secrets and the values of sensitive fields in all text that leaves glass.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	sensitiveLabel = "typed"
	overflowMarker = "[masked: too many sensitive values]"
	// maxSensitiveSize bounds the memory for sensitive values. It holds about 30,000 passwords.
	maxSensitiveSize = 32 << 20
	// maxChunkLength bounds the time to compare one pattern. A longer sensitive value is matched in chunks.
	maxChunkLength = 256
)

// A Redactor is safe for concurrent use. The zero value masks nothing until a value is added.
//
// Secrets are masked first and sensitive values last. A caller or a page chooses sensitive
// values, and could otherwise split another mask, or probe a secret with a value that overlaps it.
type Redactor struct {
	// MaskTokens makes Redact also mask text that looks like a token or a card number.
	MaskTokens bool

	mu        sync.RWMutex
	secrets   matcher
	sensitive matcher
	markers   []string // of the secrets

	readable atomic.Pointer[Redactor] // see AddReadableValue
}

func formatMarker(label string) string { return "[secret " + label + "]" }

// AddSecret masks value, which the operator declared, as "[secret name]".
func (r *Redactor) AddSecret(value, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value = strings.TrimSpace(value); value != "" {
		r.secrets.addValue(value, name)
		if marker := formatMarker(name); !slices.Contains(r.markers, marker) {
			r.markers = append(r.markers, marker)
		}
	}
}

// AddSensitiveValue masks value, which was typed or found in a sensitive field. No value is ever evicted.
func (r *Redactor) AddSensitiveValue(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(value) > maxSensitiveSize {
		r.sensitive.size = maxSensitiveSize
	}
	runes := []rune(strings.TrimSpace(value))
	for end := len(runes); end > 0 && !r.isFull(); end -= maxChunkLength {
		start := max(0, end-maxChunkLength)
		chunk := string(runes[start:min(len(runes), start+maxChunkLength)])
		r.sensitive.addValue(chunk, sensitiveLabel)
		// The earlier passes can replace a part of chunk, and the remainder must still match.
		withoutSecrets := r.maskMatches(&r.secrets, chunk, nil)
		r.sensitive.addText(withoutSecrets, sensitiveLabel)
		r.sensitive.addText(maskTokens(withoutSecrets), sensitiveLabel)
	}
}

// IsFull reports whether the sensitive values have reached their memory limit. Redact then masks all text.
func (r *Redactor) IsFull() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.isFull()
}

func (r *Redactor) isFull() bool { return r.sensitive.size >= maxSensitiveSize }

// IsActive reports whether Redact can change any text.
func (r *Redactor) IsActive() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.MaskTokens || !r.secrets.isEmpty() || !r.sensitive.isEmpty()
}

// Redact masks text that comes from a page.
func (r *Redactor) Redact(text string) string {
	if text != "" && r.IsFull() {
		return overflowMarker
	}
	return r.maskAll(text, r.MaskTokens, nil)
}

// RedactValues masks secrets and sensitive values, but not text that only looks like a token.
func (r *Redactor) RedactValues(text string) string { return r.maskAll(text, false, nil) }

// RedactRecord is RedactArtifact for the audit log, approvals and refusals, where a person must see the
// destination of a call: a sensitive value that could be a part of a route does not mask a host or a path.
func (r *Redactor) RedactRecord(text string) string {
	text = r.maskAll(text, false, isRoute)
	if readable := r.readable.Load(); readable != nil {
		return readable.RedactRecord(text)
	}
	return text
}

// RedactSecrets masks only secrets. It is for text of which the caller must not be able to hide any part.
func (r *Redactor) RedactSecrets(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.maskMatches(&r.secrets, text, nil)
}

// FindSecrets returns the names of the secrets that text contains, in any encoding that Redact masks.
func (r *Redactor) FindSecrets(text string) (names []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, p := range r.secrets.findAll(text, true) {
		for _, name := range p.labels {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// ContainsSensitiveValue reports whether text contains a whole sensitive value. Values
// shorter than minSubstringLength are ignored: they are ordinary page numbers and ids too.
func (r *Redactor) ContainsSensitiveValue(text string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, p := range r.sensitive.findAll(text, false) {
		if len(p.text) >= minSubstringLength {
			return true
		}
	}
	return false
}

func (r *Redactor) maskAll(text string, includeTokens bool, isExempt func(string, span) bool) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if text = r.maskMatches(&r.secrets, text, nil); includeTokens {
		text = maskTokens(text)
	}
	return r.maskMatches(&r.sensitive, text, isExempt)
}

// maskMatches replaces each group of overlapping or adjacent matches of m with one marker. isExempt may be nil.
func (r *Redactor) maskMatches(m *matcher, text string, isExempt func(string, span) bool) string {
	type match struct {
		span
		label string
	}
	var matches []match
	for s, p := range m.findAll(text, false) {
		if last := len(matches) - 1; last >= 0 && matches[last].start <= s.start && s.end <= matches[last].end {
			continue
		}
		if !r.overlapsMarker(text, s) && (isExempt == nil || !isExempt(text, s)) {
			matches = append(matches, match{s, p.labels[0]})
		}
	}
	if matches == nil {
		return text
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var masked strings.Builder
	end := 0
	for _, next := range matches {
		if next.start > end || masked.Len() == 0 {
			masked.WriteString(text[end:next.start])
			masked.WriteString(formatMarker(next.label))
		}
		end = max(end, next.end)
	}
	return masked.String() + text[end:]
}

// overlapsMarker reports whether s is a marker, or starts or ends inside one. Skipping such matches makes masking idempotent.
func (r *Redactor) overlapsMarker(text string, s span) bool {
	builtIn := []string{formatMarker(sensitiveLabel), jwtMarker, hexMarker, tokenMarker, cardMarker}
	for _, markers := range [][]string{builtIn, r.markers} {
		for _, marker := range markers {
			isInside := func(index int) bool {
				return strings.Contains(text[max(0, index-len(marker)+1):min(len(text), index+len(marker)-1)], marker)
			}
			if text[s.start:s.end] == marker || isInside(s.start) || isInside(s.end) {
				return true
			}
		}
	}
	return false
}

// isRoute reports whether s is in the host or path of a URL or file, and is not clearly a credential.
func isRoute(text string, s span) bool {
	prefix, value := findWordPrefix(text, s.start), text[s.start:s.end]
	if strings.ContainsAny(prefix, "?#") {
		return false
	}
	isRouteChar := func(c byte) bool { return isBase64URL(c) && (c < 'A' || c > 'Z') || c == '.' || c == ':' }
	isPlain := countPrefix(value, isRouteChar) == len(value) && measureCard(value) == 0
	inPath := strings.Contains(prefix, "/") || strings.HasPrefix(strings.TrimPrefix(text[s.end:], ":"), "/")
	return inPath && isPlain || strings.Contains(value, "/") && (inPath || s.start == 0 || value[0] == '/' || strings.Contains(value, "://"))
}
