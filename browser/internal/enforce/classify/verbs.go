package classify

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/glass/capability"
	"example.com/glass/internal/base/endpoint"
)

// A verbClass specifies where a word indicates a change of state. Each class counts wherever the earlier ones do.
type verbClass int

const (
	// actionVerb counts in the value of an action parameter. In a path it usually names a form or an article.
	actionVerb verbClass = iota + 1
	// segmentVerb also counts as a whole path segment.
	segmentVerb
	// destructiveVerb also counts as one of two words in a segment, and as the name of a parameter.
	destructiveVerb
)

var verbClasses = sync.OnceValue(func() map[string]verbClass {
	classes := map[string]verbClass{}
	for class, words := range map[verbClass]string{
		actionVerb: `add append archive assign block clone copy create dismiss duplicate empty execute flush import insert install
			kill mark patrol pin promote reboot rebuild replace restart run set shutdown start stop sync upgrade upload watch write`,
		segmentVerb: `accept approve ban cancel clear close confirm decline downvote drop enable follow like lock merge move pay publish
			reject rename reopen resend reset save send spam star submit subscribe toggle transfer truncate update upvote vote`,
		destructiveVerb: `activate deactivate del delete destroy disable erase logoff logout purge remove restore revert revoke rollback
			signout trash unapprove unarchive unban unblock undelete unfollow uninstall unlike unlink unlock unpin unpublish
			unspam unstar unsubscribe untrash unwatch wipe`,
	} {
		for word := range strings.FieldsSeq(words) {
			classes[word] = class
		}
	}
	return classes
})

// findStateChange returns what in a URL indicates that a request changes state, or "".
func findStateChange(u *url.URL, query []capability.Field, isNavigation bool) string {
	if verb := findPathVerb(u.Path, len(query) > 0); verb != "" {
		return fmt.Sprintf("it has credentials, and its path has the verb %q", verb)
	}
	for _, field := range query {
		var verb string
		switch name := strings.ToLower(field.Name); {
		case isNavigation && isCSRFParameter(name):
			return "it has credentials and an anti-CSRF parameter"
		case endpoint.IsQueryAction(name):
			verb = findVerb(splitWords(field.Value), actionVerb)
		case endpoint.IsQueryRouting(name):
			verb = findPathVerb(field.Value, false)
		case verbClasses()[name] == destructiveVerb:
			verb = name
		}
		if verb != "" {
			return fmt.Sprintf("it has credentials, and its query has the verb %q", verb)
		}
	}
	return ""
}

// findPathVerb examines the last segment of urlPath that is not an id.
func findPathVerb(urlPath string, hasArguments bool) string {
	for _, segment := range slices.Backward(strings.Split(urlPath, "/")) {
		if segment, _, _ = strings.Cut(segment, ";"); segment == "" || endpoint.IsID(segment) {
			continue
		}
		extension := path.Ext(segment)
		if !slices.Contains([]string{"", ".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".cfm", ".do", ".action", ".json"}, strings.ToLower(extension)) {
			return "" // a static file, such as delete.svg
		}
		switch words := splitWords(strings.TrimSuffix(segment, extension)); {
		case len(words) == 1 && hasArguments && (words[0] == "add" || words[0] == "set"):
			return words[0]
		case len(words) == 1:
			return findVerb(words, segmentVerb)
		case len(words) == 2:
			return findVerb(words, destructiveVerb)
		}
		return ""
	}
	return ""
}

// findVerb returns the first of words, or else their concatenation as in "log out", that has at least minClass.
func findVerb(words []string, minClass verbClass) string {
	for _, word := range append(words, strings.Join(words, "")) {
		if verbClasses()[word] >= minClass {
			return word
		}
		// WordPress and MediaWiki join the words, as in "trashcomment".
		for _, prefix := range []string{"delete", "remove", "trash", "approve", "spam", "unspam", "untrash", "unapprove"} {
			if suffix, ok := strings.CutPrefix(word, prefix); ok && minClass == actionVerb && len(suffix) > len("ed") {
				return prefix
			}
		}
	}
	return ""
}

// splitWords splits snake_case, kebab-case and camelCase into lower-case words.
func splitWords(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range text {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

// isCSRFParameter takes a lower-case name. It excludes "nonce" and "state", which every OpenID sign-in has.
func isCSRFParameter(name string) bool {
	return strings.Contains(name, "csrf") || strings.Contains(name, "xsrf") || strings.HasSuffix(name, "nonce") && name != "nonce" ||
		slices.Contains([]string{"authenticity_token", "_token", "form_key", "form_token", "sesskey", "atl_token", "__requestverificationtoken"}, name)
}
