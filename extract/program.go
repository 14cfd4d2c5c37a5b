package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// The indexes of the page-level selections in Program.Selections and Page.Matches.
// Those of Query.PageFields follow them.
const (
	// ItemsIndex is the index of the selection whose matches give the rows.
	ItemsIndex = iota
	waitForIndex
	nextIndex
	linksIndex
	metaIndex
	jsonLDIndex
	pageFieldsIndex
)

// A Program is a compiled [Query]. It is safe for concurrent use.
type Program struct {
	Query Query // with its defaults
	// Selections are what a backend matches in a document. An element is nil if Query does not need it.
	Selections []*Selection
	Capture    *regexp.Regexp // nil unless Query.Capture is set

	fields, pageFields []compiledField
	jsonPath           *jqProgram
}

type compiledField struct {
	Field
	path     *jqProgram // instead of a selection, if the item is JSON
	filters  []filter
	children []compiledField
}

// Compile checks a query, and compiles its selectors and filters.
func Compile(q Query) (*Program, error) {
	q = q.withDefaults()
	if err := q.validateOptions(); err != nil {
		return nil, err
	}
	p := &Program{Query: q, Selections: make([]*Selection, pageFieldsIndex)}
	var c compiler
	if q.Capture != "" {
		p.Capture, c.err = CompileURLPattern(q.Capture)
	}
	var fieldSelections, pageSelections []*Selection
	p.fields, fieldSelections = c.compileFields(q.Fields, q.ReadsJSON())
	p.pageFields, pageSelections = c.compileFields(q.PageFields, false)
	p.Selections = append(p.Selections, pageSelections...)
	if q.ReadsJSON() {
		p.jsonPath = c.compileJQ(q.JSONPath)
	}
	p.Selections[ItemsIndex] = c.compileItems(q, fieldSelections)
	for _, s := range append(pageSelections, p.Selections[ItemsIndex]) {
		if s != nil {
			s.GivesCells = true
		}
	}
	if q.WaitFor != "" {
		p.Selections[waitForIndex] = c.compile(Selection{Selector: q.WaitFor})
	}
	if q.Next != "" {
		link := c.compile(Selection{Selector: "a[href]", Attributes: []string{"href"}})
		p.Selections[nextIndex] = c.compile(Selection{
			Selector: q.Next, Content: ContentStyle, Attributes: []string{"href", "class", "disabled", "aria-disabled"},
			Ancestors: "[href],[disabled],[aria-disabled],.disabled", Children: []*Selection{link},
		})
	}
	if q.Links {
		p.Selections[linksIndex] = c.compile(Selection{
			Selector: "a,area,iframe,frame", All: true, SkipsFields: true, Attributes: []string{"href", "src", "rel", "id"}, Ancestors: "h1,h2,h3,h4,h5,h6",
		})
	}
	p.Selections[metaIndex] = c.compile(Selection{
		Selector: selectMeta(q.Metadata), All: true, IsUnchecked: true,
		Attributes: []string{"name", "property", "content", "http-equiv", "rel", "href", "lang"}, Ancestors: "noscript",
	})
	if q.JSONLD {
		p.Selections[jsonLDIndex] = c.compile(Selection{Selector: `script[type*="application/ld+json" i]`, All: true, IsUnchecked: true, Content: ContentSource})
	}
	return p, c.err
}

func selectMeta(isMetadata bool) string {
	if isMetadata {
		return "html,link,meta"
	}
	return "meta"
}

// ReadySelection returns the selection that must match before the page has any row, or nil.
func (p *Program) ReadySelection() *Selection {
	items := p.Selections[ItemsIndex]
	candidates := []*Selection{p.Selections[waitForIndex], items}
	if items != nil {
		candidates = append(candidates, items.Children...)
	}
	for _, s := range slices.Concat(candidates, p.Selections[pageFieldsIndex:]) {
		if s != nil && s.Selector != "" {
			return s
		}
	}
	return nil
}

// A compiler keeps its first error.
type compiler struct{ err error }

func (c *compiler) compile(s Selection) *Selection {
	c.err = cmp.Or(c.err, s.compile())
	return &s
}

func (c *compiler) compileJQ(source string) *jqProgram {
	program, err := compileJQ(source)
	c.err = cmp.Or(c.err, err)
	return program
}

func (c *compiler) compileItems(q Query, fields []*Selection) *Selection {
	switch {
	case q.Capture != "":
		return nil
	case q.ReadsJSON() && q.Each == "":
		return c.compile(Selection{Content: ContentJSONDocument})
	case q.ReadsJSON():
		return c.compile(Selection{Selector: q.Each, All: true, Content: ContentText})
	case q.Tables:
		return c.compile(Selection{Selector: cmp.Or(q.Each, "table"), All: true, IsOutermost: true, Content: ContentText})
	case q.SelectsWholePage():
		return c.compile(Selection{Content: ContentPage})
	}
	return c.compile(Selection{Selector: q.Each, All: true, Children: fields})
}

func (c *compiler) compileFields(fields []Field, isJSON bool) (compiled []compiledField, selections []*Selection) {
	for i, field := range fields {
		f := compiledField{Field: field}
		if slices.ContainsFunc(fields[:i], func(other Field) bool { return other.Name == field.Name }) {
			c.err = cmp.Or(c.err, fmt.Errorf("two fields are named %q; rename one", field.Name))
		}
		for _, source := range field.Filters {
			filter, err := compileFilter(source)
			if f.filters = append(f.filters, filter); err != nil {
				c.err = cmp.Or(c.err, fmt.Errorf("field %q: %w", field.Name, err))
			}
		}
		s := Selection{Selector: field.Selector, All: field.List}
		f.children, s.Children = c.compileFields(field.Fields, isJSON)
		switch {
		case isJSON && field.Attribute != "":
			c.err = cmp.Or(c.err, errors.New("a field of a JSON item is a jq program, and has no @attribute; write a key with @ as .[\"@type\"]"))
		case isJSON:
			f.path = c.compileJQ(cmp.Or(field.Selector, "."))
		case len(field.Fields) > 0:
		case field.Attribute == "":
			s.Content = ContentText
		case field.Attribute == "html":
			s.Content = ContentHTML
		case field.Attribute == "markdown":
			s.Content = ContentMarkdown
		default:
			s.Attributes = []string{field.Attribute}
		}
		if compiled = append(compiled, f); !isJSON {
			selections = append(selections, c.compile(s))
		}
	}
	return compiled, selections
}
