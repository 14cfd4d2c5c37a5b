package outline

import (
	"strings"
	"unicode/utf8"

	"example.com/glass/internal/base/sanitize"
)

// sanitizeLine converts page text to one line with no control characters.
func sanitizeLine(text string) string {
	if text == "" {
		return ""
	}
	return strings.Join(strings.Fields(strings.Map(normalizeInvisible, sanitize.Line(text))), " ")
}

// normalizeInvisible removes invisible characters that do not affect shaping, and maps blank glyphs to a space.
func normalizeInvisible(r rune) rune {
	switch r {
	case '\u00ad', '\u200b', '\u2060', '\ufeff':
		return -1
	case '\u115f', '\u1160', '\u2800', '\u3164', '\uffa0':
		return ' '
	}
	return r
}

// cutAtWordBoundary returns at most limit bytes of text. It prefers a word boundary, and never
// splits a group of digits, so that masking still matches each part.
func cutAtWordBoundary(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i := limit - 1; i > 0; i-- {
		if text[i] == ' ' && !isDigit(text[i-1]) {
			return text[:i+1]
		}
	}
	for limit > 1 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

const tokenCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+/=- "

func truncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	retained := cutAtWordBoundary(text, limit)
	if !strings.HasSuffix(retained, " ") {
		// Masking would not match the prefix of a secret, so a partial word is removed.
		retained = strings.TrimRight(retained, tokenCharacters)
	}
	return strings.TrimSpace(retained) + "…"
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
