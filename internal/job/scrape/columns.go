package scrape

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/glass/extract"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/suggest"
)

const separators = "\t;,|"

var urlHeaderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[ _-])(ur[li]|link|href|loc|address|(web)?site|page|domain)(e?s)?$`)
})

// A layout locates the URL in a record of a list.
type layout struct {
	separator        rune // 0 if the URL is the whole line
	column           int
	columnCount      int
	hasHeader        bool
	isHeaderInferred bool // no column has a recognized name
}

func splitRecord(text string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
	cells, _ := reader.Read() // With lazy quotes, every line is a record.
	for i := range cells {
		// A quotation mark at only one end is part of the value, as in 12".
		if cells[i] = strings.TrimFunc(cells[i], isPadding); strings.HasPrefix(cells[i], `"`) && strings.Count(cells[i], `"`) <= 2 && strings.HasSuffix(cells[i], `"`) {
			cells[i] = unquote(cells[i])
		}
	}
	return cells
}

func unquote(text string) string { return strings.Trim(strings.TrimFunc(text, isPadding), `"`) }

// readRecord returns the cells of the first record, which spans several lines if a quoted cell does.
func (l layout) readRecord(lines []line) (cells []string, rest []line, err error) {
	const maxRecordLines = 100
	text, rest := lines[0].text, lines[1:]
	if l.separator == 0 {
		return []string{unquote(text)}, rest, nil
	}
	if strings.Count(text, `"`)%2 == 1 && l.opensQuote(text) {
		// The cell may hold blank lines and lines that start with #, so it is read from the source.
		var length, lineCount, quoteCount int
		for sourceLine := range strings.Lines(lines[0].source) {
			length, lineCount, quoteCount = length+len(sourceLine), lineCount+1, quoteCount+strings.Count(sourceLine, `"`)
			if quoteCount%2 == 0 || lineCount > maxRecordLines {
				break
			}
		}
		if quoteCount%2 == 1 {
			return nil, rest, errors.New("a quotation mark is never closed")
		}
		for text = lines[0].source[:length]; len(rest) > 0 && rest[0].number < lines[0].number+lineCount; {
			rest = rest[1:]
		}
	}
	cells = splitRecord(text, l.separator)
	if len(cells) > l.columnCount && strings.Join(cells[l.columnCount:], "") != "" {
		return nil, rest, fmt.Errorf("it has %d cells and the first line has %d; put quotes around a cell that holds %q", len(cells), l.columnCount, l.separator)
	}
	return cells, rest, nil
}

// getCell returns "" for a cell that a short record omits.
func getCell(cells []string, index int) string {
	if index >= len(cells) {
		return ""
	}
	return cells[index]
}

type keptColumn struct {
	name  string
	index int
}

func (l layout) findKeptColumns(header string, names []string) (columns []keptColumn, _ error) {
	cells := []string{unquote(header)}
	if l.separator != 0 {
		cells = splitRecord(header, l.separator)
	}
	for _, name := range names {
		if !l.hasHeader {
			return nil, fmt.Errorf("there is no column %q to keep; add a header line", name)
		}
		index := slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) })
		if index < 0 {
			return nil, suggest.Unknown("column", name, cells)
		}
		columns = append(columns, keptColumn{name, index})
	}
	return columns, nil
}

func selectMembers(cells []string, columns []keptColumn) (members []extract.Cell) {
	for _, column := range columns {
		members = append(members, extract.NewCell(column.name, getCell(cells, column.index)))
	}
	return members
}

func (l layout) opensQuote(text string) bool {
	return text[0] == '"' || strings.Contains(text, string(l.separator)+`"`)
}

func findLayout(lines []line, column string) (l layout, err error) {
	first := []string{unquote(lines[0].text)}
	for _, separator := range separators {
		if cells := splitRecord(strings.TrimSpace(lines[0].text), separator); len(cells) > len(first) {
			l.separator, first = separator, splitRecord(lines[0].text, separator)
		}
	}
	l.columnCount, l.hasHeader = len(first), !slices.ContainsFunc(first, isURL)
	namedIndexes := findIndexes(first, func(cell string) bool { return strings.EqualFold(cell, column) })
	switch {
	case column != "" && namedIndexes == nil:
		return l, suggest.Unknown("column", column, first)
	case column != "":
		l.column, l.hasHeader = namedIndexes[0], true
		return l, nil
	case !l.hasHeader:
		return findHeaderlessLayout(l, lines, first)
	}
	if exact := findIndexes(first, func(cell string) bool { return strings.EqualFold(cell, "url") }); len(exact) == 1 {
		l.column = exact[0]
		return l, nil
	}
	l.isHeaderInferred = !slices.ContainsFunc(first, urlHeaderPattern().MatchString)
	if l.isHeaderInferred && (len(lines) == 1 || strings.ContainsAny(lines[0].text, "/:")) {
		_, err = parseListURL(lines[0].text)
	} else if l.separator != 0 && len(lines) > 1 {
		l.column, err = findOnlyURLColumn(splitRecord(lines[1].text, l.separator))
	}
	return l, err
}

// findHeaderlessLayout distinguishes column separators from the commas that a URL may contain.
func findHeaderlessLayout(l layout, lines []line, first []string) (_ layout, err error) {
	if l.separator == 0 || trailingCommentPattern().MatchString(first[0]) {
		return layout{}, nil
	}
	l.column, err = findOnlyURLColumn(first)
	if l.separator == '\t' || !isURL(first[0]) || lines[0].text[0] == '"' || strings.Join(first[1:], "") == "" {
		return l, err
	}
	if len(lines) == 1 && err == nil || slices.ContainsFunc(lines, func(line line) bool { return !strings.ContainsRune(line.text, l.separator) }) {
		return layout{}, nil
	}
	return l, fmt.Errorf(`every line holds %q, which may end a URL or be part of it; add a header line: "url" if each line is one URL, or else the names of the columns`, l.separator)
}

func findOnlyURLColumn(cells []string) (int, error) {
	found := findIndexes(cells, func(cell string) bool { return strings.Contains(cell, "://") })
	if found == nil {
		found = findIndexes(cells, isURL)
	}
	if len(found) != 1 {
		return 0, remedy.Wrap(fmt.Errorf("%d columns look like URLs; add a header line, and select one column", len(found)), "", remedy.New(remedy.SetOption, "column"))
	}
	return found[0], nil
}

func findIndexes(cells []string, match func(string) bool) (found []int) {
	for i, cell := range cells {
		if match(cell) {
			found = append(found, i)
		}
	}
	return found
}
