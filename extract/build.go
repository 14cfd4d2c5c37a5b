package extract

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/html"
)

// ErrValue is wrapped by the error for a page whose content cannot be converted to rows.
var ErrValue = errors.New("cannot build its rows")

// A Result is what a page gave for a [Query].
type Result struct {
	Rows     []Row // none if nothing matched
	Next     Next
	Links    []Link
	Robots   string   // the directives of its robots meta tags
	Warnings []string // reasons why rows may be missing

	Refresh          Refresh
	Title            string
	HasPasswordField bool
}

// A builder converts the matches of one page.
type builder struct {
	*Program
	urls     *urlResolver
	redact   func(string) string
	warnings []string
}

// HasWaitForMatch reports whether Query.WaitFor, if it is set, matched in page.
func (p *Program) HasWaitForMatch(page Page) bool {
	return p.Query.WaitFor == "" || len(page.Matches[waitForIndex]) > 0
}

// Build converts what a backend matched to rows. redact, if it is not nil, masks secrets in the text that goes to
// a filter or to Markdown, which would disguise them. With an error that wraps [ErrValue], only Result.Rows is missing.
func (p *Program) Build(page Page, redact func(string) string) (result Result, err error) {
	if redact == nil {
		redact = func(text string) string { return text }
	}
	if redact(page.TestedText) != page.TestedText {
		return result, errors.New("the page holds a secret, which an XPath that tests text could reveal; use a CSS selector")
	}
	b := &builder{Program: p, urls: newURLResolver(page.BaseURL), redact: redact}
	result = Result{Next: b.readNext(page.Matches[nextIndex]), Title: collapseSpace(page.Title), HasPasswordField: page.HasPasswordField}
	b.readDirectives(page.Matches[metaIndex], &result)
	if p.Query.Links {
		if result.Links = b.readLinks(page.Matches[linksIndex]); result.Refresh.URL != "" {
			result.Links = append(result.Links, Link{URL: result.Refresh.URL})
		}
	}
	if result.Rows, err = b.buildRows(page); err != nil {
		result.Rows, err = nil, fmt.Errorf("%w: %w", ErrValue, err)
	}
	result.Warnings = b.warnings
	return result, err
}

func (b *builder) buildRows(page Page) (rows []Row, err error) {
	q, items := b.Query, page.Matches[ItemsIndex]
	switch {
	case q.SelectsWholePage():
		return b.buildPageRows(collapseSpace(page.Title), items)
	case q.ReadsJSON():
		rows, err = b.buildJSONRows(page)
	case q.Tables:
		rows, err = b.buildTableRows(items)
	default:
		rows, err = b.buildItemRows(items)
	}
	if err != nil {
		return nil, err
	}
	pageCells, err := b.buildRow(b.pageFields, page.Matches[pageFieldsIndex:])
	if err != nil {
		return nil, err
	}
	if q.JSONLD {
		list, warnings := readJSONLD(page.Matches[jsonLDIndex])
		pageCells, b.warnings = append(pageCells, Cell{"json_ld", list}), append(b.warnings, warnings...)
	}
	if q.Metadata {
		pageCells = append(pageCells, Cell{"metadata", b.readMetadata(collapseSpace(page.Title), page.Matches[metaIndex]).encode()})
	}
	if len(q.Fields) == 0 && !q.Tables && !q.ReadsJSON() {
		rows, pageCells = []Row{pageCells}, nil
	}
	if !slices.ContainsFunc(rows, Row.hasValue) {
		return nil, nil
	}
	for i := range rows {
		rows[i] = append(rows[i], pageCells...)
	}
	return rows, nil
}

func (b *builder) buildPageRows(title string, matches []Match) ([]Row, error) {
	if len(matches) == 0 {
		return nil, nil
	}
	markdown, err := b.readMarkdown(matches[0])
	if markdown == "" {
		return nil, err
	}
	return []Row{{NewCell("title", title), NewCell("markdown", markdown)}}, nil
}

func (b *builder) buildItemRows(items []Match) (rows []Row, err error) {
	rows = make([]Row, len(items))
	for i, item := range items {
		if len(item.Children) != len(b.fields) {
			return nil, errors.New("--each must select elements")
		}
		if rows[i], err = b.buildRow(b.fields, item.Children); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return rows, nil
}

func (b *builder) buildTableRows(roots []Match) (rows []Row, _ error) {
	number := 0
	for _, root := range roots {
		if root.Node == nil {
			continue
		}
		for _, table := range findDataTables(root.Node) {
			g, err := readTable(table)
			if err != nil {
				return nil, err
			}
			number++
			rows = append(rows, g.toRows(number, newNameSet(append(b.Query.Columns(), "table", "json_ld", "metadata")...))...)
		}
	}
	return rows, nil
}

func (b *builder) buildRow(fields []compiledField, matches [][]Match) (row Row, _ error) {
	row = make(Row, len(fields))
	for i := range fields {
		var values []jsontext.Value
		var err error
		for j := 0; err == nil && j < len(matches[i]); j++ {
			var value jsontext.Value
			if value, err = b.readValue(&fields[i], matches[i][j]); value != nil {
				values = append(values, value)
			}
		}
		if row[i], err = b.buildCell(&fields[i], values, err); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// readValue returns nil for an attribute that is absent.
func (b *builder) readValue(f *compiledField, m Match) (jsontext.Value, error) {
	name := f.Attribute
	switch {
	case m.Literal != nil:
		return m.Literal, nil
	case m.Attribute != "":
		name = m.Attribute
	case len(f.children) > 0 && len(m.Children) == len(f.children):
		row, err := b.buildRow(f.children, m.Children)
		return row.encode(), err
	case name == "markdown":
		markdown, err := b.readMarkdown(m)
		return encodeString(markdown), err
	case m.Node == nil:
		return nil, nil
	case name == "" || m.Node.Type == html.TextNode:
		return encodeString(Text(m.Node)), nil
	case name == "html":
		return encodeString(renderHTML(m.Node, b.urls)), nil
	}
	value, found := lookupAttribute(m.Node, name)
	if !found || name == "srcdoc" { // A frame's source holds the values of its fields.
		return nil, nil
	}
	if isURLAttribute(name) {
		value = b.urls.resolve(value)
	}
	return encodeString(value), nil
}

func (b *builder) readMarkdown(m Match) (string, error) {
	if m.Node == nil {
		return Markdown(b.redact(m.Markup))
	}
	return convertToMarkdown(m.Node, b.urls.resolve, b.redact)
}

// buildCell applies the filters of f to values, unless reading them gave err.
func (b *builder) buildCell(f *compiledField, values []jsontext.Value, err error) (Cell, error) {
	for i := 0; err == nil && i < len(f.filters); i++ {
		values, err = b.applyFilter(f.filters[i], values)
	}
	switch {
	case err != nil:
		return Cell{}, fmt.Errorf("field %q: %w", f.Name, err)
	case f.List:
		return Cell{f.Name, encodeList(values)}, nil
	case len(values) == 0:
		return NewNullCell(f.Name), nil
	case len(values) > 1:
		return Cell{}, fmt.Errorf("field %q has %d values; name it %s[] for a list", f.Name, len(values), f.Name)
	}
	return Cell{f.Name, values[0]}, nil
}

// applyFilter redacts each input, since an earlier filter may have decoded a secret.
func (b *builder) applyFilter(convert filter, values []jsontext.Value) (results []jsontext.Value, _ error) {
	for _, value := range values {
		if value.Kind() == 'n' {
			results = append(results, value)
			continue
		}
		value, err := mapJSONScalars(value, b.redact)
		if err != nil {
			return nil, err
		}
		outputs, err := convert(value)
		if err != nil {
			return nil, err
		}
		results = append(results, outputs...)
	}
	return results, nil
}
