package redact

import (
	"encoding/hex"
	"html"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEscapeDepth is the number of nested escapes that are decoded.
const maxEscapeDepth = 6

// A span is a byte range of a text.
type span struct{ start, end int }

// An offsetMap has, for each byte of a transformed text, the span of the source that produced it.
type offsetMap []span

func (m *offsetMap) add(source span, byteCount int) {
	for i := 0; m != nil && i < byteCount; i++ {
		*m = append(*m, source)
	}
}

func (m offsetMap) toSource(s span) span { return span{m[s.start].start, m[s.end-1].end} }

// decodeLevels returns text, followed by the result of each further decoding of its escapes.
func decodeLevels(text string) []string {
	levels := []string{text}
	for len(levels) <= maxEscapeDepth && strings.ContainsAny(text, `%&\`) {
		decoded := decodeEscapes(text, nil)
		if decoded == text {
			break
		}
		levels, text = append(levels, decoded), decoded
	}
	return levels
}

// decodeEscapes decodes one level of URL, HTML, JSON and Markdown escapes. Encoders differ
// in which characters they escape, and can be mixed, so no library decoder fits. offsets may be nil.
func decodeEscapes(text string, offsets *offsetMap) string {
	decoded := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		replacement, width := text[i:i+1], 1
		if c := text[i]; c == '%' || c == '&' || c == '\\' {
			replacement, width = decodeEscape(text[i:])
		}
		decoded = append(decoded, replacement...)
		offsets.add(span{i, i + width}, len(replacement))
		i += width
	}
	return string(decoded)
}

// decodeEscape decodes the escape at the start of text. If there is none, it returns the first byte.
func decodeEscape(text string) (decoded string, width int) {
	const maxEntityLength = 12
	if octets := decodeHex(text, "%", 1); octets != nil {
		return string(octets), len("%00")
	}
	if high := decodeHex(text, `\u`, 2); high != nil {
		const unitWidth = len(`\u0000`)
		r := rune(high[0])<<8 | rune(high[1])
		if low := decodeHex(text[unitWidth:], `\u`, 2); low != nil && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, rune(low[0])<<8|rune(low[1]))), 2 * unitWidth
		}
		return string(r), unitWidth
	}
	if text[0] == '&' {
		entity := text[:1+strings.IndexByte(text[:min(len(text), maxEntityLength)], ';')]
		if decoded := html.UnescapeString(entity); utf8.RuneCountInString(decoded) == 1 {
			return decoded, len(entity)
		}
	} else if text[0] == '\\' && len(text) > 1 {
		if strings.Contains("nrt", text[1:2]) {
			return " ", 2
		} else if !isAlphanumeric(text[1]) {
			return text[1:2], 2
		}
	}
	return text[:1], 1
}

// decodeHex returns the byteCount bytes whose hex digits follow prefix at the start of text, or nil.
func decodeHex(text, prefix string, byteCount int) []byte {
	if digits, ok := strings.CutPrefix(text, prefix); ok && len(digits) >= 2*byteCount {
		if octets, err := hex.DecodeString(digits[:2*byteCount]); err == nil {
			return octets
		}
	}
	return nil
}

// foldCase ignores case, which CSS can change, and the difference between whitespace and a form's "+".
func foldCase(r rune) rune {
	if r == '+' || unicode.IsSpace(r) {
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// foldSeparators is foldCase that also drops the characters that reformatting adds or replaces.
func foldSeparators(r rune) rune {
	switch r = foldCase(r); {
	case r == ' ', r == '-', r == '_', r == '.', r == '/', r == '\\', r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Pd):
		return -1
	}
	return r
}

// mapFoldedOffsets returns the offsetMap of strings.Map(fold, text).
func mapFoldedOffsets(fold func(rune) rune, text string) (offsets offsetMap) {
	for i := 0; i < len(text); {
		r, width := utf8.DecodeRuneInString(text[i:])
		offsets.add(span{i, i + width}, utf8.RuneLen(fold(r)))
		i += width
	}
	return offsets
}
