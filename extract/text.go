package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text returns the text of n on one line, without hidden descendants and form
// values. The text of a pre or a script element keeps its line breaks.
func Text(n *html.Node) string {
	w := textWriter{isPreformatted: n.DataAtom == atom.Pre || n.DataAtom == atom.Script}
	if n.Type == html.TextNode {
		w.writeText(n.Data)
	}
	w.writeChildren(n)
	return strings.TrimFunc(w.text.String(), isSpace)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// A separator tracks the boundaries since the last character, and decides what they put before the next one.
type separator struct {
	last    rune // 0 at the start
	pending boundary
}

func (s *separator) addBoundary(b boundary) { s.pending |= b }

// takeSeparator returns the text to put before next, and clears the pending boundary.
func (s *separator) takeSeparator(next rune) string {
	pending := s.pending
	s.pending = noBoundary
	switch isInNumber := unicode.IsDigit(s.last) && unicode.IsDigit(next); {
	case pending == noBoundary || s.last == 0 || isSpace(s.last) || isSpace(next):
	case pending >= spaceBoundary:
		return " "
	case isInNumber && pending&superscriptBoundary != 0:
		return "^"
	case isInNumber && pending&subscriptBoundary != 0:
		return "_"
	case isInNumber, pending&gapBoundary != 0 && isAlphanumeric(s.last) && isAlphanumeric(next):
		return " "
	}
	return ""
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

type textWriter struct {
	separator
	text           strings.Builder
	isPreformatted bool
}

func (w *textWriter) writeChildren(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.TextNode {
			w.writeText(n.Data)
		}
		if n.Type != html.ElementNode {
			continue
		}
		switch l := getLayout(n); {
		case l.isHidden:
		case isFormField(n):
			w.addBoundary(spaceBoundary)
		case w.isPreformatted && n.DataAtom == atom.Br:
			w.writeText("\n")
		default:
			w.addBoundary(l.start)
			w.writeChildren(n)
			w.addBoundary(l.end)
		}
	}
}

func (w *textWriter) writeText(text string) {
	if w.isPreformatted && text != "" {
		if w.pending >= lineBoundary && w.last != 0 && w.last != '\n' && text[0] != '\n' {
			w.text.WriteByte('\n')
		}
		w.text.WriteString(text)
		w.last, _ = utf8.DecodeLastRuneInString(text)
		w.pending = noBoundary
		return
	}
	for _, r := range text {
		if isSpace(r) {
			w.addBoundary(spaceBoundary)
			continue
		}
		if w.pending != noBoundary {
			w.text.WriteString(w.takeSeparator(r))
		}
		w.text.WriteRune(r)
		w.last = r
	}
}

func collapseSpace(text string) string { return strings.Join(strings.FieldsFunc(text, isSpace), " ") }
