package sanitize

import (
	"fmt"
	"strings"
	"unicode"
)

// QuoteLines formats text for an approval prompt. Unlike Text it removes nothing:
// a carriage return ends a JavaScript comment, so it must be visible. Each line
// starts with prefix, so that it cannot be mistaken for glass's own output.
func QuoteLines(prefix, text string) string {
	var quoted strings.Builder
	quoted.WriteString(prefix)
	for _, r := range text {
		switch {
		case r == '\n':
			quoted.WriteString("\n" + prefix)
		case r == '\t', unicode.IsPrint(r) && sanitizeRune(r) == r:
			quoted.WriteRune(r)
		default:
			fmt.Fprintf(&quoted, "‹U+%04X›", r)
		}
	}
	return quoted.String()
}
