package extract

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A Field is one column of a row.
type Field struct {
	Name     string `json:"name"`
	Selector string `json:"selector,omitempty"` // relative to the item; default: the item itself
	// Attribute is read instead of the text. "html" and "markdown" give the element in that form.
	Attribute string   `json:"attribute,omitempty"`
	List      bool     `json:"list,omitzero"`     // every match, not only the first
	Filters   []string `json:"filters,omitempty"` // such as "number" or "regex:\d+", applied in order
	Fields    []Field  `json:"fields,omitempty"`  // if set, each match gives an object with these members
}

const xpathPrefix = "xpath="

// filterStartPattern matches the pipe before a filter, and the filter's name.
var filterStartPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\|\s*(?:number|integer|date|regex|json|jq)\s*(?:$|:|\|)`)
})

// ParseField reads NAME=SELECTOR@ATTRIBUTE | FILTER | …, where the attribute and the filters
// are optional. [] after the name makes a list. The selector "." is the item itself.
func ParseField(text string) (Field, error) {
	name, source, found := strings.Cut(text, "=")
	var f Field
	f.Name, f.List = strings.CutSuffix(strings.TrimSpace(name), "[]")
	f.Selector, f.Filters = splitFilters(source)
	if at := strings.LastIndex(f.Selector, "@"); at >= 0 && isAttributeName(f.Selector[at+1:]) && !continuesSelector(f.Selector[:at]) {
		f.Selector, f.Attribute = strings.TrimSpace(f.Selector[:at]), strings.ToLower(f.Selector[at+1:])
	}
	if !found || f.Name == "" || strings.ContainsAny(f.Name, "[]") || f.Selector == "" && f.Attribute == "" {
		return f, fmt.Errorf("%q is not a field; write NAME=SELECTOR for text (NAME=. for the item's own), NAME=SELECTOR@ATTRIBUTE for an attribute, or NAME[]=SELECTOR for a list", text)
	}
	if f.Selector == "." {
		f.Selector = ""
	}
	return f, nil
}

// continuesSelector reports whether an "@" after prefix is part of the selector.
func continuesSelector(prefix string) bool {
	if expression, isXPath := strings.CutPrefix(prefix, xpathPrefix); isXPath {
		return expression == "" || strings.ContainsAny(expression[len(expression)-1:], "/|= ")
	}
	return strings.HasSuffix(prefix, `\`)
}

func isAttributeName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:", r)
	})
}

// splitFilters splits only at a pipe that the name of a filter follows, because XPath, jq and patterns have pipes too.
func splitFilters(source string) (selector string, filters []string) {
	end := len(source)
	for _, index := range findTopLevel(source, '|') {
		if filterStartPattern().MatchString(source[index:]) {
			end = index
			break
		}
	}
	for start, i := end+1, end+1; i <= len(source); i++ {
		if i < len(source) && (source[i] != '|' || !filterStartPattern().MatchString(source[i:])) {
			continue
		}
		// In regex:time|date, the pipe is an alternation.
		if filter := strings.TrimSpace(source[start:i]); i == len(source) || source[i-1] == ' ' || !strings.HasPrefix(filter, "regex") {
			filters, start = append(filters, filter), i+1
		}
	}
	return strings.TrimSpace(source[:end]), filters
}

// findTopLevel returns the indexes of separator outside of quotes, brackets and escapes.
func findTopLevel(source string, separator byte) (indexes []int) {
	var quote byte
	for i, depth := 0, 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			indexes = append(indexes, i)
		}
	}
	return indexes
}
