package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/endpoint"
)

// fieldPatterns is a rule's query or body: a glob for each field name. nil matches every request.
type fieldPatterns map[string]string

// matches compares in one matchMode. In exactMatch, every value of a named field must match, and no
// routing parameter may be left unnamed. In normalizedMatch, one value is enough, in any case.
func (p fieldPatterns) matches(fields []capability.Field, mode matchMode, isRouting func(name string) bool) bool {
	if p == nil {
		return true
	}
	normalize := func(text string) string { return text }
	if mode == normalizedMatch {
		normalize = strings.ToLower
	}
	for name, pattern := range p {
		g, matchCount, valueCount := newGlob(normalize(pattern)), 0, 0
		for _, field := range fields {
			if field.Name != name && (mode == exactMatch || endpoint.NormalizeName(field.Name) != endpoint.NormalizeName(name)) {
				continue
			}
			if valueCount++; g.matches(normalize(field.Value)) || g.matches(normalize(endpoint.GeneralizePath(field.Value))) {
				matchCount++
			}
		}
		if matchCount == 0 || mode == exactMatch && matchCount < valueCount {
			return false
		}
	}
	return mode == normalizedMatch || !slices.ContainsFunc(fields, func(field capability.Field) bool {
		return p[field.Name] == "" && field.Value != "" && isRouting(field.Name)
	})
}

// isWithin reports whether other matches all that p does.
func (p fieldPatterns) isWithin(other fieldPatterns) bool {
	for name, pattern := range other {
		if own, ok := p[name]; !ok || !newGlob(pattern).matches(newGlob(own).sample()) {
			return false
		}
	}
	return p != nil || other == nil
}

func (p fieldPatterns) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		pairs = append(pairs, fmt.Sprintf("%q = %q", name, p[name]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// hasContentConditions reports whether the rule compares more of a request than its method and path.
func (r Rule) hasContentConditions() bool { return r.Query != nil || r.Body != nil || r.GraphQL != "" }

// matchesContent compares the query, the body and the GraphQL operation.
func (r *rule) matchesContent(t *parsedRequest) bool {
	if r.Query != nil && (t.url.URL == nil || !r.Query.matches(capability.ParseQuery(t.url.RawQuery), t.mode, endpoint.IsQueryRouting)) {
		return false
	}
	w := t.Write
	switch {
	case r.Body == nil && r.GraphQL == "":
		return true
	case w == nil:
		return false
	case t.mode == normalizedMatch && w.Incomplete:
		return true // A restrictive rule covers a body that cannot be checked.
	case r.GraphQL != "" && (t.operation == "" || !newGlob(r.GraphQL).matches(t.operation)):
		return false
	case r.GraphQL == "" && t.mode == exactMatch && len(r.Body) == 0 && t.operation != "":
		return false // An operation's name selects a handler, as a routing parameter does.
	}
	return r.Body.matches(w.Fields, t.mode, endpoint.IsBodyRouting)
}

// matchesMethod lets a restrictive rule cover the method that is sent, as well as an override of it.
func (r *rule) matchesMethod(t *parsedRequest) bool {
	if r.Method == "" || r.Method == t.Method {
		return true
	}
	return t.mode == normalizedMatch && t.Write != nil && (r.Method == t.Write.WireMethod || slices.Contains(strings.Split(t.Method, "+"), r.Method))
}
