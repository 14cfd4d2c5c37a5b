package page

import (
	"regexp"
	"strings"
	"sync"

	"example.com/glass/internal/base/sanitize"
)

var originPrefixPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w.:-]+/`) })

// TruncateText shortens text that has not been redacted yet. It cuts between
// words, or after a URL's origin, since a redactor would not match half a secret.
func TruncateText(text string, limit int) string {
	truncated := sanitize.Truncate(text, limit)
	if truncated == sanitize.Line(text) {
		return truncated
	}
	truncated = strings.TrimSuffix(truncated, "…")
	wholeWords := strings.TrimRightFunc(truncated, func(r rune) bool { return r > ' ' && r <= '~' && r != '"' })
	if prefix := originPrefixPattern().FindString(truncated[len(wholeWords):]); prefix != "" {
		return wholeWords + prefix + "…"
	}
	const cardCharacters = "0123456789 -"
	return strings.TrimRight(wholeWords, cardCharacters) + "…"
}
