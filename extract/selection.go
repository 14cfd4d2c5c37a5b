package extract

import (
	"encoding/json/jsontext"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"example.com/glass/internal/base/suggest"
)

// Content is the part of a matched element that a backend must return, besides its attributes.
type Content string

// The values of Content.
const (
	ContentNone         Content = ""
	ContentStyle        Content = "style"    // its display and cursor, in a style attribute
	ContentText         Content = "text"     // its flat tree, with each element's layout in a style attribute
	ContentSource       Content = "source"   // its text, hidden or not
	ContentHTML         Content = "html"     // its flat tree, with all attributes
	ContentMarkdown     Content = "markdown" // its flat tree, or else Match.Markup
	ContentPage         Content = "page"     // as ContentMarkdown, with frames
	ContentJSONDocument Content = "json"     // the source of a JSON document, as Match.Literal; no match in other documents
)

// A Selection tells a backend what to match, relative to a document or to a match of the parent selection.
type Selection struct {
	Selector    string `json:"selector"` // empty for the scope itself
	IsXPath     bool   `json:"isXPath,omitzero"`
	All         bool   `json:"all,omitzero"`         // every match, not only the first
	GivesCells  bool   `json:"givesCells,omitzero"`  // it selects the items, or a page-level field
	IsOutermost bool   `json:"isOutermost,omitzero"` // omit a match that is inside another
	SkipsFields bool   `json:"skipsFields,omitzero"` // omit a match that is inside a form field
	// IsUnchecked is set for a built-in selector that cannot match or test a form field.
	IsUnchecked bool `json:"isUnchecked,omitzero"`
	// LeavesScope is set for CSS in which a sibling combinator follows :scope.
	LeavesScope bool `json:"leavesScope,omitzero"`

	Content    Content  `json:"content"`
	Attributes []string `json:"attributes"`
	// Ancestors is a CSS selector. The ancestors that match it, with their Attributes, are reachable from Match.Node.
	Ancestors string       `json:"ancestors,omitzero"`
	Children  []*Selection `json:"children"`

	// TestedAttributes and TestsText name the data that can change the result, and that a
	// selector could so reveal without returning it. The attribute "*" stands for all.
	TestedAttributes []string `json:"testedAttributes"`
	TestsText        bool     `json:"testsText,omitzero"`

	css             cascadia.Matcher // nil if only a browser can match Selector
	usesScope       bool
	siblingDistance int // how many following siblings can hold a match; negative for all
	xpath, xmlXPath *xpathProgram
}

// A Match is one result of a [Selection]. One of Node, Literal and Markup is set, unless only its Children are needed.
type Match struct {
	Node      *html.Node     // an element, or a text node
	Attribute string         // the attribute of Node that an XPath selected
	Literal   jsontext.Value // a value to which no rule applies, such as that of a form field
	Markup    string         // HTML to convert to Markdown
	Children  [][]Match      // for each of Selection.Children
}

// A Page is what a backend found for [Program.Selections].
type Page struct {
	BaseURL          string
	Title            string
	HasPasswordField bool
	Matches          [][]Match // for each selection
	// TestedText is the page's text and attribute values that an XPath tested.
	TestedText string
	// JSON holds the responses for Query.Capture.
	JSON [][]byte
}

var (
	unknownFilterPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\|\s+([\w-]+)`) })
	cssAttributePattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\s*([\w:-]+)`) })
	pseudoClassPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:^|[^\\]):+([a-z-]+)`) })
	complexHasPattern     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i):has\([^)]*[\s>+~(]|[!#]=|/\*`) })
	stringLiteralPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
	siblingOfScopePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^:scope\s*[+~]`) })
)

// portablePseudoClasses have the same meaning in cascadia and in a browser.
const portablePseudoClasses = " scope root not has first-child last-child only-child nth-child nth-last-child " +
	"first-of-type last-of-type only-of-type nth-of-type nth-last-of-type "

// scopeAttribute marks the scope element while cascadia, which has no :scope, matches.
const scopeAttribute = "glass-scope"

func (s *Selection) compile() error {
	s.Selector = strings.TrimPrefix(strings.TrimSpace(s.Selector), "css=")
	if s.Selector, s.IsXPath = strings.CutPrefix(s.Selector, xpathPrefix); s.IsXPath {
		return s.compileXPath()
	}
	if s.Selector == "" {
		return nil
	}
	for _, index := range findTopLevel(s.Selector, '|') {
		if match := unknownFilterPattern().FindStringSubmatch(s.Selector[index:]); match != nil {
			return suggest.Unknown("filter", match[1], filterNames)
		}
	}
	s.anchorToScope()
	bare := stringLiteralPattern().ReplaceAllString(s.Selector, `""`)
	for _, match := range cssAttributePattern().FindAllStringSubmatch(s.Selector, -1) {
		s.TestedAttributes = append(s.TestedAttributes, strings.ToLower(match[1]))
	}
	if strings.Contains(s.Selector, `\`) && strings.Contains(s.Selector, "[") {
		s.TestedAttributes = []string{"*"}
	}
	isPortable := !complexHasPattern().MatchString(bare) && !slices.ContainsFunc(pseudoClassPattern().FindAllStringSubmatch(bare, -1), func(match []string) bool {
		return !strings.Contains(portablePseudoClasses, " "+match[1]+" ")
	})
	s.usesScope = strings.Contains(bare, ":scope")
	if s.siblingDistance = strings.Count(bare, "+"); strings.Contains(bare, "~") {
		s.siblingDistance = -1
	}
	source := mapOutsideStrings(s.Selector, func(part string) string { return strings.ReplaceAll(part, ":scope", "["+scopeAttribute+"]") })
	if group, err := cascadia.ParseGroup(source); err == nil && isPortable {
		s.css = group
	}
	return nil
}

// anchorToScope writes :scope before each selector of the list that starts with a combinator.
func (s *Selection) anchorToScope() {
	var parts []string
	start := 0
	for _, end := range append(findTopLevel(s.Selector, ','), len(s.Selector)) {
		part := strings.TrimSpace(s.Selector[start:end])
		if strings.IndexAny(part, ">+~") == 0 {
			part = ":scope " + part
		}
		parts, start = append(parts, part), end+1
		s.LeavesScope = s.LeavesScope || siblingOfScopePattern().MatchString(part)
	}
	for i, part := range parts {
		// The other selectors of the list must still match only inside the scope.
		if s.LeavesScope && !strings.HasPrefix(part, ":scope") {
			parts[i] = ":scope " + part
		}
	}
	s.Selector = strings.Join(parts, ", ")
}

// mapOutsideStrings applies convert to the parts of source that are not quoted.
func mapOutsideStrings(source string, convert func(string) string) string {
	var result strings.Builder
	start := 0
	for _, bounds := range stringLiteralPattern().FindAllStringIndex(source, -1) {
		result.WriteString(convert(source[start:bounds[0]]) + source[bounds[0]:bounds[1]])
		start = bounds[1]
	}
	return result.String() + convert(source[start:])
}

// NeedsBrowser reports whether [Program.Select] cannot match one of the selectors.
func (p *Program) NeedsBrowser() bool { return needsBrowser(p.Selections) }

func needsBrowser(selections []*Selection) bool {
	return slices.ContainsFunc(selections, func(s *Selection) bool {
		return s != nil && (s.Selector != "" && s.css == nil && s.xpath == nil || needsBrowser(s.Children))
	})
}
