package redact

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// The length classes of a pattern. The shorter it is, the more context a match requires.
const (
	minWordLength        = 3 // from here, it matches as a whole token in any text
	minSubstringLength   = 4 // from here, it matches inside a word
	minReformattedLength = 6 // from here, it matches with other separators, and inside a number
)

// A pattern is one folded encoding of a value.
type pattern struct {
	text   string
	labels []string // of the values that have this encoding
	// The number of adjacent Base64 characters that encode the remaining bits of the value.
	leadCount, trailCount int
}

// A patternSet finds any number of patterns in one pass, with a binary search at each candidate offset.
type patternSet struct {
	sorted []*pattern
	// bigrams has a bit for the first two bytes of each pattern.
	bigrams [256][4]uint64
}

func comparePattern(p *pattern, text string) int { return strings.Compare(p.text, text) }

// add inserts p with label, and returns the number of bytes by which the set grew.
func (s *patternSet) add(p pattern, label string) (size int) {
	const overhead = 128
	index, found := slices.BinarySearchFunc(s.sorted, p.text, comparePattern)
	if !found {
		s.sorted, size = slices.Insert(s.sorted, index, &p), len(p.text)+overhead
		if row := &s.bigrams[p.text[0]]; len(p.text) > 1 {
			row[p.text[1]/64] |= 1 << (p.text[1] % 64)
		} else {
			*row = [4]uint64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}
		}
	}
	if stored := s.sorted[index]; !slices.Contains(stored.labels, label) {
		stored.labels = append(stored.labels, label)
	}
	return size
}

// findPrefix returns the longest pattern that is a prefix of text, or nil.
func (s *patternSet) findPrefix(text string) *pattern {
	for text != "" {
		index, found := slices.BinarySearchFunc(s.sorted, text, comparePattern)
		if found {
			return s.sorted[index]
		} else if index == 0 {
			break
		}
		previous := s.sorted[index-1]
		if strings.HasPrefix(text, previous.text) {
			return previous
		}
		// Any pattern that is a prefix of text is also a prefix of its predecessor.
		length := 0
		for previous.text[length] == text[length] {
			length++
		}
		text = text[:length]
	}
	return nil
}

// findAll yields each occurrence of a pattern in text, folded by fold. Unless includeNested
// is set, it yields only the longest at each offset, so that many nested patterns cost no more than one.
func (s *patternSet) findAll(text string, fold func(rune) rune, includeNested bool) iter.Seq2[span, *pattern] {
	return func(yield func(span, *pattern) bool) {
		if len(s.sorted) == 0 {
			return
		}
		folded := strings.Map(fold, text)
		var offsets offsetMap
		for i := range len(folded) {
			if next := folded[min(i+1, len(folded)-1)]; s.bigrams[folded[i]][next/64]&(1<<(next%64)) == 0 {
				continue
			}
			for p := s.findPrefix(folded[i:]); p != nil; p = s.findPrefix(p.text[:len(p.text)-1]) {
				if offsets == nil {
					offsets = mapFoldedOffsets(fold, text)
				}
				if found := offsets.toSource(span{i, i + len(p.text)}); p.fitsContext(text, found) {
					if !yield(p.extend(text, found), p) {
						return
					} else if !includeNested {
						break
					}
				}
			}
		}
	}
}

// fitsContext reports whether the characters around s allow a match. They keep a short value from masking every page.
func (p *pattern) fitsContext(text string, s span) bool {
	if len(p.text) >= minReformattedLength {
		return true
	}
	charAt := func(index int) byte {
		if index < 0 || index >= len(text) {
			return ' '
		}
		return text[index]
	}
	before, after := charAt(s.start-1), charAt(s.end)
	switch {
	case isDigit(text[s.start]) && (isDigit(before) || before == '.' && isDigit(charAt(s.start-2))),
		isDigit(text[s.end-1]) && (isDigit(after) || after == '.' && isDigit(charAt(s.end+1))):
		return false // It is part of a longer number, or of an IP address.
	case len(p.text) >= minSubstringLength:
		return true
	case isAlphanumeric(before) || isAlphanumeric(after):
		return false
	case len(p.text) >= minWordLength:
		return true
	}
	prefix := findWordPrefix(text, s.start)
	isParameter := before == '=' && (after == '&' || strings.ContainsAny(prefix, "?&#"))
	isPathSegment := before == '/' && strings.Contains(prefix, "://")
	isFileName := after == '.' && isLetter(charAt(s.end+1))
	return isParameter || isPathSegment || isFileName
}

// findWordPrefix returns the part before index of the whitespace-delimited word at index.
func findWordPrefix(text string, index int) string {
	const maxLength = 4096 // keeps the scan linear
	prefix := text[max(0, index-maxLength):index]
	return prefix[strings.LastIndexAny(prefix, " \t\n")+1:]
}

// extend adds to s the Base64 characters that encode part of the value, and the padding.
func (p *pattern) extend(text string, s span) span {
	if p.leadCount > 0 && s.start > 0 && isBase64(text[s.start-1]) {
		s.start--
	}
	if p.trailCount > 0 {
		s.end += min(p.trailCount, countPrefix(text[s.end:min(len(text), s.end+1)], isBase64))
		s.end += countPrefix(text[s.end:min(len(text), s.end+2)], func(c byte) bool { return c == '=' })
	}
	return s
}

// A matcher finds values in any supported encoding.
type matcher struct {
	exact, reformatted patternSet
	size               int // in bytes
}

func (m *matcher) isEmpty() bool { return m.size == 0 }

// addValue adds value and its Base64 and hex encodings.
func (m *matcher) addValue(value, label string) {
	forms := []string{value, strings.ReplaceAll(url.QueryEscape(value), "+", "%20")}
	m.addText(value, label)
	if runes := []rune(value); slices.Max(runes) <= unicode.MaxLatin1 { // btoa and legacy forms encode one byte for each rune.
		latin1 := make([]byte, len(runes))
		for i, r := range runes {
			latin1[i] = byte(r)
		}
		forms = append(forms, string(latin1))
		m.addText(string(latin1), label)
	}
	if len(value) < minWordLength {
		return
	}
	if len(value) >= minReformattedLength {
		m.addPattern(pattern{text: hex.EncodeToString([]byte(value))}, label)
	}
	for _, form := range slices.Compact(forms) {
		for alignment := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, alignment), form...))
			// The characters at both ends also depend on the adjacent bytes.
			start, end := (alignment*8+5)/6, (alignment+len(form))*8/6
			if p := (pattern{text: encoded[start:end], leadCount: min(alignment, 1), trailCount: len(encoded) - end}); len(p.text) >= minReformattedLength {
				m.addPattern(p, label)
			} else if alignment == 0 {
				m.addPattern(pattern{text: encoded}, label)
			}
		}
	}
}

// addText adds text at each level of decoding, since a value can itself contain an escape.
func (m *matcher) addText(text, label string) {
	for _, level := range decodeLevels(text) {
		m.addPattern(pattern{text: level}, label)
	}
}

func (m *matcher) addPattern(p pattern, label string) {
	exact, reformatted := p, p
	exact.text, reformatted.text = strings.Map(foldCase, p.text), strings.Map(foldSeparators, p.text)
	isReformattable := len(reformatted.text) >= minReformattedLength
	if isReformattable {
		m.size += m.reformatted.add(reformatted, label)
	}
	if !isReformattable || exact.text != reformatted.text {
		m.size += m.exact.add(exact, label)
	}
}

// findAll yields each span of text that encodes a value. Spans are unordered, and can overlap.
func (m *matcher) findAll(text string, includeNested bool) iter.Seq2[span, *pattern] {
	return func(yield func(span, *pattern) bool) {
		if m.isEmpty() {
			return
		}
		levels := decodeLevels(text)
		offsets := make([]offsetMap, len(levels)) // computed at the first match
		for depth, level := range levels {
			for _, matches := range []iter.Seq2[span, *pattern]{m.exact.findAll(level, foldCase, includeNested), m.reformatted.findAll(level, foldSeparators, includeNested)} {
				for s, p := range matches {
					for i := depth - 1; i >= 0; i-- {
						if offsets[i] == nil {
							decodeEscapes(levels[i], &offsets[i])
						}
						s = offsets[i].toSource(s)
					}
					if !yield(s, p) {
						return
					}
				}
			}
		}
	}
}
