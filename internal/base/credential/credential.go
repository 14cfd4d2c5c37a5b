// Package credential recognizes the names and values of session cookies and access tokens.
package credential

import (
	"slices"
	"strings"
)

// IsName reports whether the name of a cookie, header, parameter or storage key suggests that it authenticates a user.
func IsName(name string) bool {
	name = strings.NewReplacer("-", "", "_", "", "authoriz", "auth", "author", "").Replace(strings.ToLower(name))
	containsAny := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	if containsAny("csrf", "xsrf", "forgery") { // Anonymous visitors get these too.
		return false
	}
	return strings.HasSuffix(name, "sid") ||
		containsAny("sess", "auth", "token", "jwt", "login", "loggedin", "remember", "secret", "password", "apikey", "credential", "identity", "signature")
}

// IsToken reports whether value looks randomly generated: it has an alphanumeric
// run of 16 characters with a letter and a digit, or it is a UUID.
func IsToken(value string) bool {
	const minRunLength = 16
	if strings.ContainsAny(value, " \t\n") {
		return false
	}
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isDigit(r) && !isLetter(r) }) {
		if len(run) >= minRunLength && strings.ContainsFunc(run, isDigit) && strings.ContainsFunc(run, isLetter) {
			return true
		}
	}
	return IsUUID(value)
}

// IsUUID reports whether value has the form of a UUID.
func IsUUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && strings.Trim(strings.ToLower(value), "0123456789abcdef-") == ""
}

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
