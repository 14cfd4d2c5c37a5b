// Package endpoint defines which parts of a request select a server's handler, and which are only its data.
package endpoint

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// IDPlaceholder replaces each id in a generalized path.
const IDPlaceholder = "{id}"

var idPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\d+|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-fA-F]{12,}|(?:[a-z]+_)?[0-9A-Za-z]{20,})$`)
})

// IsID reports whether a path segment is a number, a UUID, a hash or a long random string.
func IsID(segment string) bool {
	return strings.ContainsAny(segment, "0123456789") && idPattern().MatchString(segment)
}

// GeneralizePath replaces each segment of path that is an id with [IDPlaceholder].
func GeneralizePath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if IsID(segment) {
			segments[i] = IDPlaceholder
		}
	}
	return strings.Join(segments, "/")
}

var (
	actionParameters = []string{"action", "action2", "_action", "act", "do", "op", "method"}
	pathParameters   = []string{"route", "_route", "rest_route", "controller", "module", "handler"}
	// In a body, these are more often the names of text fields.
	queryActionParameters = []string{"cmd", "command", "func", "function", "operation", "task"}
	queryPathParameters   = []string{"r", "endpoint"}
)

// NormalizeName returns a parameter's name as the most lenient server reads it. To PHP, "rest.route" is "rest_route".
func NormalizeName(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '.' || c == ' ' {
			return '_'
		}
		return unicode.ToLower(c)
	}, name)
}

// IsQueryAction reports whether the query parameter name conventionally holds an operation.
func IsQueryAction(name string) bool {
	name = NormalizeName(name)
	return slices.Contains(actionParameters, name) || slices.Contains(queryActionParameters, name)
}

// IsQueryRouting reports whether the query parameter name conventionally selects a handler, as a path does.
func IsQueryRouting(name string) bool {
	return IsBodyRouting(name) || IsQueryAction(name) || slices.Contains(queryPathParameters, NormalizeName(name))
}

// IsBodyRouting is [IsQueryRouting] for a field of a body.
func IsBodyRouting(name string) bool {
	name = NormalizeName(name)
	return slices.Contains(actionParameters, name) || slices.Contains(pathParameters, name)
}
