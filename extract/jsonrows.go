package extract

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
)

// ErrNotHTML is wrapped by the error for a document in which selectors cannot match.
var ErrNotHTML = errors.New("it is not HTML or XML")

// NewJSONPage returns the page for a JSON or JSON Lines document. A query for the whole page gives it as a code block.
func (p *Program) NewJSONPage(source, pageURL string) (Page, error) {
	if !p.Query.ReadsJSON() || p.Query.Each != "" || p.Query.Capture != "" {
		return p.NewTextPage("", "<pre><code class=language-json>"+escapeMarkup(source)+"</code></pre>", pageURL)
	}
	page := Page{BaseURL: pageURL, Matches: make([][]Match, len(p.Selections))}
	page.Matches[ItemsIndex] = []Match{{Literal: encodeString(source)}}
	return page, nil
}

// NewTextPage returns the page for a document that has no elements of its own. markup is its text as HTML.
func (p *Program) NewTextPage(title, markup, pageURL string) (Page, error) {
	page := Page{BaseURL: pageURL, Title: title, Matches: make([][]Match, len(p.Selections))}
	if !p.Query.SelectsWholePage() {
		return page, ErrNotHTML
	}
	page.SetMarkup(markup)
	return page, nil
}

// SetMarkup sets the HTML that a query for the whole page converts.
func (page Page) SetMarkup(markup string) { page.Matches[ItemsIndex] = []Match{{Markup: markup}} }

func (b *builder) buildJSONRows(page Page) (rows []Row, _ error) {
	var sources []string
	for _, response := range page.JSON {
		sources = append(sources, string(response))
	}
	for _, m := range page.Matches[ItemsIndex] {
		source, _ := decodeString(m.Literal)
		if m.Node != nil {
			source = Text(m.Node)
		}
		sources = append(sources, source)
	}
	if sources == nil && b.Query.Each == "" && b.Query.Capture == "" {
		b.warnings = append(b.warnings, "the page is not JSON; select the element that holds the JSON with --each, or a response with --capture")
	}
	for _, source := range sources {
		documents, err := parseLenientJSON(source)
		for i := 0; err == nil && i < len(documents); i++ {
			rows, err = b.appendJSONRows(rows, documents[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (b *builder) appendJSONRows(rows []Row, document jsontext.Value) ([]Row, error) {
	document, err := mapJSONScalars(document, b.redact)
	if err != nil {
		return nil, err
	}
	items, err := b.jsonPath.run(document)
	for _, item := range items {
		row, err := b.buildJSONRow(b.fields, item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows, err
}

func (b *builder) buildJSONRow(fields []compiledField, item jsontext.Value) (row Row, err error) {
	if len(fields) == 0 {
		if item.Kind() != '{' {
			return Row{{"value", item}}, nil
		}
		err = row.UnmarshalJSON(item)
		names := newNameSet(b.Query.Columns()...)
		for i := range row {
			row[i].Name = names.addUnique(row[i].Name)
		}
		return row, err
	}
	row = make(Row, len(fields))
	for i := range fields {
		f := &fields[i]
		values, err := f.path.run(item)
		// In a list field, .tags is the same as .tags[].
		if f.List && len(values) == 1 && strings.ContainsRune("[n", rune(values[0].Kind())) {
			values, err = splitList(values[0])
		}
		for j := 0; err == nil && j < len(values) && len(f.children) > 0; j++ {
			var child Row
			child, err = b.buildJSONRow(f.children, values[j])
			values[j] = child.encode()
		}
		if row[i], err = b.buildCell(f, values, err); err != nil {
			return nil, err
		}
	}
	return row, nil
}
