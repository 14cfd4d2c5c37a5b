package scrape

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/sanitize"
)

// MaxListSize is the maximum size of a URL list, in bytes.
const MaxListSize = 64 << 20

const maxErrors = 10 // reported for one list

// A List is the URLs in a file.
type List struct {
	URLs []string
	// Kept has one element for each URL, if any column is kept.
	Kept  [][]extract.Cell
	Notes []string // the parser's assumptions
}

// ParseList reads one URL per line, or one column of a CSV or of JSON Lines, which column may name. It also
// returns the columns that keep names. Blank lines and # comments are ignored. name identifies the text in errors.
func ParseList(text, name, column string, keep ...string) (list List, err error) {
	const maxTitleLines = 3
	lines := readContentLines(text)
	if len(lines) == 0 {
		return list, fmt.Errorf("%s holds no URL; write one to a line", name)
	}
	if strings.HasPrefix(strings.TrimSpace(lines[0].text), "{") {
		return parseJSONLines(lines, name, cmp.Or(column, "url"), keep)
	}
	if first := strings.Join(strings.Fields(lines[0].text), ""); first == "[" || strings.HasPrefix(first, "[{") || strings.HasPrefix(first, `["`) {
		return list, fmt.Errorf("%s is a JSON array; convert it to JSON Lines, as with jq -c '.[]'", name)
	}
	for range maxTitleLines {
		if len(lines) < 3 || !isTitle(lines[0].text) || !isTitle(lines[1].text) || hasURLHeader(lines[0].text) {
			break
		}
		list.Notes = append(list.Notes, fmt.Sprintf("%s, line %d: skipped %q as a title", name, lines[0].number, sanitize.Truncate(lines[0].text, 60)))
		lines = lines[1:]
	}
	layout, err := findLayout(lines, column)
	var keptColumns []keptColumn
	if err == nil {
		keptColumns, err = layout.findKeptColumns(lines[0].text, keep)
	}
	if err != nil {
		return list, fmt.Errorf("%s, line %d: %w", name, lines[0].number, err)
	}
	if layout.isHeaderInferred {
		list.Notes = append(list.Notes, fmt.Sprintf("%s, line %d: skipped %q as a header", name, lines[0].number, sanitize.Truncate(lines[0].text, 60)))
	}
	if layout.hasHeader {
		lines = lines[1:]
	}
	var lineErrors []error
	for len(lines) > 0 && len(lineErrors) < maxErrors {
		number := lines[0].number
		var cells []string
		var rawURL string
		if cells, lines, err = layout.readRecord(lines); err == nil {
			rawURL, err = parseListURL(getCell(cells, layout.column))
		}
		if err != nil {
			lineErrors = append(lineErrors, fmt.Errorf("%s, line %d: %w", name, number, err))
		}
		if list.URLs = append(list.URLs, rawURL); keep != nil {
			list.Kept = append(list.Kept, selectMembers(cells, keptColumns))
		}
	}
	if len(list.URLs) == 0 {
		lineErrors = append(lineErrors, fmt.Errorf("%s holds a header and no URL", name))
	}
	return list, errors.Join(lineErrors...)
}

// isTitle reports whether a line contains nothing that resembles a URL.
func isTitle(text string) bool {
	return !strings.Contains(text, "://") && !slices.ContainsFunc(splitAtAnySeparator(text), isURL)
}

func hasURLHeader(text string) bool {
	return slices.ContainsFunc(splitAtAnySeparator(text), func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), "url") })
}

func splitAtAnySeparator(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators+`"`, r) })
}

type line struct {
	number int
	text   string
	source string // from the start of the line to the end of the list
}

func readContentLines(list string) (lines []line) {
	number, offset := 0, 0
	for text := range strings.Lines(list) {
		source := list[offset:]
		number, offset = number+1, offset+len(text)
		text = strings.TrimFunc(text, func(r rune) bool { return r != '\t' && isPadding(r) })
		content := strings.TrimFunc(text, func(r rune) bool { return isPadding(r) || strings.ContainsRune(separators, r) })
		if content != "" && content[0] != '#' && (lines != nil || !strings.EqualFold(content, "sep=")) {
			lines = append(lines, line{number, text, source})
		}
	}
	return lines
}

func isPadding(r rune) bool {
	const endOfFile = 0x1a // as DOS marks it
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == endOfFile
}

var (
	trailingCommentPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s+#.*`) })
	secondURLPattern       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\shttps?://`) })
)

// parseListURL is stricter than an address bar: a single word is a typo, not a host.
func parseListURL(text string) (string, error) {
	if strings.Contains(text, "#") {
		text = trailingCommentPattern().ReplaceAllString(text, "")
	}
	text = strings.TrimFunc(text, isPadding)
	if text == "" {
		return "", errors.New("its URL is empty; fill it in, or remove the line")
	}
	u, err := hostguard.ParseURL(text)
	switch {
	case strings.ContainsRune(text, unicode.ReplacementChar):
		return "", errors.New("it has a character that is not UTF-8; save the file as UTF-8")
	case strings.ContainsAny(text, " \t") && secondURLPattern().MatchString(text):
		return "", errors.New("it has text before its URL, or several URLs; write one to a line")
	case err == nil && u.Scheme == "file":
	case err != nil, !IsWeb(u), !strings.Contains(text, "://") && (u.User != nil || !isPlausibleHost(u.Hostname(), text)):
		return "", fmt.Errorf("%q is not a web address; correct it, or put # before it", sanitize.Truncate(text, 80))
	}
	return u.String(), nil
}

// isPlausibleHost distinguishes a host from a word, a price or a date.
func isPlausibleHost(host, input string) bool {
	if !strings.ContainsFunc(host, unicode.IsLetter) {
		return strings.HasPrefix(input, host) || strings.HasPrefix(input, "[")
	}
	return strings.ContainsAny(host, ".:") || host == "localhost" || strings.HasPrefix(strings.ToLower(input), host+":")
}

func isURL(text string) bool {
	_, err := parseListURL(text)
	return err == nil
}
