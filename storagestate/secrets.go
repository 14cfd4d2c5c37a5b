package storagestate

import (
	"encoding/json/jsontext"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"example.com/glass/internal/base/credential"
)

// ListSecrets returns the values in s that may authenticate a user, including those inside JSON.
// It omits preferences and identifiers such as "en", "true" or a URL, which pages show legitimately.
func (s *State) ListSecrets() (secrets []string) {
	for _, c := range s.Cookies {
		value := strings.Trim(c.Value, `"`)
		if decoded, err := url.PathUnescape(value); err == nil && isJSONContainer(decoded) {
			value = decoded
		}
		secrets = appendSecrets(secrets, value, c.HTTPOnly || credential.IsName(c.Name), true)
	}
	for _, o := range s.Origins {
		for _, item := range o.LocalStorage {
			secrets = appendSecrets(secrets, strings.Trim(item.Value, `"`), credential.IsName(item.Name), !isIdentifierName(item.Name))
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// appendSecrets appends value if it is a secret, or else the secrets among the strings of its JSON.
func appendSecrets(secrets []string, value string, hasCredentialName, mayBeToken bool) []string {
	const minLength, minPlainWordLength = 8, 16
	if isJSONContainer(value) {
		return appendJSONSecrets(secrets, value)
	}
	value = strings.TrimPrefix(value, "Bearer ")
	isWord := len(value) < minPlainWordLength && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case len(value) < minLength, isWord, strings.Contains(value, "://"), strings.HasPrefix(value, "data:"):
		return secrets
	case hasCredentialName && !strings.Contains(value, " ") && !isEmailAddress(value),
		mayBeToken && credential.IsToken(value) && !credential.IsUUID(value):
		return append(secrets, value)
	}
	return secrets
}

// appendJSONSecrets judges each string by its own key, since an application's cache holds much page text.
func appendJSONSecrets(secrets []string, text string) []string {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var key string
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return secrets
		}
		if token.Kind() != '"' {
			continue
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 {
			key = token.String()
		} else {
			secrets = appendSecrets(secrets, token.String(), credential.IsName(key), !isIdentifierName(key))
		}
	}
}

func isJSONContainer(text string) bool {
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) &&
		jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// isIdentifierName reports whether a key names the id of a record, which pages show in their links.
func isIdentifierName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), "s")
	return strings.HasSuffix(name, "id") || strings.HasSuffix(name, "sha") || strings.HasSuffix(name, "hash")
}

func isEmailAddress(value string) bool {
	_, domain, found := strings.Cut(value, "@")
	return found && strings.Contains(domain, ".") && !credential.IsToken(value)
}
