package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// notePrefix starts the lines that glass adds to an outline.
const notePrefix = "-- "

// toVisibleRune maps r to its appearance: -1 if it has no glyph, and ' ' for any space.
// Joiners and variation selectors stay in the output, so patterns are matched against this form.
func toVisibleRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

// escapeRefs escapes page text that looks like a ref: "[e3]" becomes "[\e3]".
func escapeRefs(text string) string {
	var b strings.Builder
	copied := 0
	for i := range len(text) {
		if (text[i] == '[' || text[i] == '(') && startsWithRef(text[i+1:]) {
			b.WriteString(text[copied : i+1])
			b.WriteByte('\\')
			copied = i + 1
		}
	}
	if copied == 0 {
		return text
	}
	return b.String() + text[copied:]
}

func startsWithRef(text string) bool {
	isInvisible := func(r rune) bool { return toVisibleRune(r) < 0 }
	rest, found := strings.CutPrefix(strings.TrimLeftFunc(text, isInvisible), "e")
	rest = strings.TrimLeftFunc(rest, isInvisible)
	if !found || rest == "" || !isDigit(rest[0]) {
		return false
	}
	// A commit hash such as e64abca is not a ref.
	rest = strings.TrimLeft(rest, "0123456789")
	return rest == "" || rest[0] < 'a' || rest[0] > 'f'
}

// encloseInBrackets puts page text in square brackets, and escapes refs.
func encloseInBrackets(text string) string { return escapeRefs("[" + text + "]") }

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)

// quoteText puts text, whose refs are already escaped, in double quotes.
func quoteText(text string) string {
	if strings.ContainsAny(text, "\"\n") || strings.HasSuffix(text, `\`) {
		text = quoteEscaper.Replace(text)
	}
	return `"` + text + `"`
}

// escapeLine prefixes a backslash to a line of page text that looks like a node, a note, a row or a header.
func escapeLine(line string) string {
	visible := strings.Map(toVisibleRune, line)
	word, rest, _ := strings.Cut(strings.TrimLeft(visible, " "), " ")
	rest = strings.TrimLeft(rest, " ")
	looksLikeNode := kindOf(word) > textKind && (rest == "" || rest[0] == '"' || rest[0] == '[' || (word == "heading" && hasHeadingLevel(rest)))
	if looksLikeNode || word+" " == notePrefix || word == "|" || isLabel(word) || strings.Contains(visible, " · http") {
		return `\` + line
	}
	return line
}

// hasHeadingLevel matches the "h2:" of a heading that contains controls.
func hasHeadingLevel(text string) bool {
	return len(text) > 2 && text[0] == 'h' && isDigit(text[1]) && text[2] == ':'
}

// isLabel matches the lower-case "word:" prefix with which results report dialogs, blocked requests and similar events.
func isLabel(word string) bool {
	name, ok := strings.CutSuffix(word, ":")
	return ok && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
}
