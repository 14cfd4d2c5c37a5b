// Package sanitize escapes untrusted text for terminals, shells and JSON.
package sanitize

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text replaces terminal escapes and other control characters, and removes the
// invisible characters that reorder or hide text. Newlines and tabs stay.
func Text(text string) string { return strings.Map(sanitizeRune, text) }

func sanitizeRune(r rune) rune {
	switch {
	case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		return r
	case r == '\u2028', r == '\u2029', r == '\u0085':
		return ' '
	case r == '\r', unicode.Is(unicode.Bidi_Control, r), r >= 0xe0000 && r <= 0xe007f:
		return -1
	case unicode.IsControl(r):
		return unicode.ReplacementChar
	}
	return r
}

// Line is Text on one line, with each run of white space as one space.
func Line(text string) string {
	return Text(strings.Join(strings.Fields(text), " "))
}

// Truncate applies Line and keeps at most limit characters, appending "…" if it removed any.
func Truncate(text string, limit int) string {
	text = Line(text)
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// ShellQuote quotes text so that a POSIX shell reads it as one literal word.
func ShellQuote(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@,+%", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// JSON encodes value on one line. Characters that Text would replace or remove
// are written as \u escapes, so the encoding is lossless and safe for a terminal.
func JSON(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	encoded := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if utf8.Valid(encoded) && !bytes.ContainsFunc(encoded, func(r rune) bool { return sanitizeRune(r) != r }) {
		return encoded, nil
	}
	var escaped []byte
	for _, r := range string(encoded) {
		if sanitizeRune(r) == r {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped, nil
}
