package script

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A segment is a substring of a word. Variables are not expanded in a literal one.
type segment struct {
	text    string
	literal bool
}

// A word is one argument, without its quotes and before variable expansion.
type word []segment

func (w word) String() string {
	var text strings.Builder
	for _, p := range w {
		text.WriteString(p.text)
	}
	return text.String()
}

// A statement is one command in the source.
type statement struct {
	line   int
	source string
	words  []word
	err    error
}

type lexer struct {
	text   string
	offset int
}

// lex splits text into statements. After a syntax error it resumes at the next line.
func lex(text string) (all []statement) {
	l := &lexer{text: text}
	for line := 1; l.offset < len(text); {
		start := l.offset
		s := l.readStatement()
		if end := strings.IndexByte(text[l.offset:], '\n'); end >= 0 {
			l.offset += end + 1
		} else {
			l.offset = len(text)
		}
		if s.line = line; s.err != nil || len(s.words) > 0 {
			all = append(all, s)
		}
		line += strings.Count(text[start:l.offset], "\n")
	}
	return all
}

func (l *lexer) remaining() string { return l.text[l.offset:] }

// readStatement reads up to the end of the line, a comment or a syntax error.
func (l *lexer) readStatement() (s statement) {
	for start := l.offset; ; {
		l.skipSpace()
		rest := l.remaining()
		if rest == "" || rest[0] == '\n' {
			return s
		}
		if rest[0] == '#' {
			if next, _ := utf8.DecodeRuneInString(rest[1:]); len(s.words) > 0 && len(rest) > 1 && next != '#' && !unicode.IsSpace(next) {
				s.err = errors.New("a word that starts with # may be a comment or a value; put a space after the #, or quotes around the value")
			}
			return s
		}
		w, err := l.readWord()
		if s.err = err; err != nil {
			return s
		}
		s.words, s.source = append(s.words, w), strings.TrimSpace(l.text[start:l.offset])
	}
}

func (l *lexer) skipSpace() {
	for {
		l.offset = len(l.text) - len(strings.TrimLeftFunc(l.remaining(), func(r rune) bool { return r != '\n' && unicode.IsSpace(r) }))
		// Spaces after the backslash are invisible, so they are ignored.
		after, found := strings.CutPrefix(l.remaining(), `\`)
		if after = strings.TrimLeft(after, " \t"); !found || after != "" && after[0] != '\n' {
			return
		}
		l.offset = min(len(l.text), len(l.text)-len(after)+1)
	}
}

func (l *lexer) readWord() (w word, err error) {
	start := l.offset
	for l.offset < len(l.text) && err == nil {
		switch r, size := utf8.DecodeRuneInString(l.remaining()); {
		case unicode.IsSpace(r), strings.HasPrefix(l.remaining(), "\\\n"):
			return w, checkUnquoted(l.text[start:l.offset])
		case r == '\'', r == '"':
			w, err = l.readQuoted(w, l.offset == start || strings.ContainsRune(`'"}=`, rune(l.text[l.offset-1])))
		case r == '\\':
			w = append(w, l.readEscape(` '"#$\`))
		default:
			end := strings.IndexFunc(l.remaining()[size:], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"\`, r) })
			if end < 0 {
				end = len(l.remaining()) - size
			}
			w = append(w, segment{text: l.remaining()[:size+end]})
			l.offset += size + end
		}
	}
	if err != nil {
		return nil, err
	}
	return w, checkUnquoted(l.text[start:])
}

// checkUnquoted rejects shell operators and typographic quotes.
func checkUnquoted(source string) error {
	switch source {
	case "&&", "||", "|", ";", ">", ">>", "<", "&":
		return fmt.Errorf("a script is not a shell, so %s does not work; write one command on a line, or put it in quotes", source)
	}
	if first, _ := utf8.DecodeRuneInString(source); strings.ContainsRune("“”„‘’", first) {
		return fmt.Errorf(`%c is a typographic quote; use " or '`, first)
	}
	return nil
}

// readEscape reads a backslash. Before a character that is not escapable it is literal, as in a Windows path.
func (l *lexer) readEscape(escapable string) segment {
	l.offset++
	if l.offset < len(l.text) && strings.IndexByte(escapable, l.text[l.offset]) >= 0 {
		l.offset++
	}
	return segment{l.text[l.offset-1 : l.offset], true}
}

// readQuoted reads up to the closing quote. A quote that follows a letter cannot
// span lines, so that two apostrophes never quote the commands between them.
func (l *lexer) readQuoted(w word, spansLines bool) (word, error) {
	quoteOffset, quote := l.offset, l.remaining()[:1]
	delimiters := quote
	if quote == `"` {
		delimiters += `\`
	}
	if !spansLines {
		delimiters += "\n"
	}
	for l.offset++; ; {
		end := strings.IndexAny(l.remaining(), delimiters)
		if end < 0 || l.text[l.offset+end] == '\n' {
			l.offset = quoteOffset
			return nil, fmt.Errorf(`unterminated %s; for the literal character, write \%[1]s or use the other kind of quote around it`, quote)
		}
		w = append(w, segment{l.remaining()[:end], quote == "'"})
		if l.offset += end; l.text[l.offset] != '\\' {
			l.offset++
			return w, nil
		}
		w = append(w, l.readEscape(`"$\`))
	}
}
