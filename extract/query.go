// Package extract turns HTML nodes and JSON values into rows and Markdown.
//
// [Compile] converts a [Query] to a [Program], which lists the selectors to
// match. A backend matches them and returns a [Page] of nodes, and
// [Program.Build] applies the rules for text, tables, links and types to it.
// [Program.Select] is the backend for a parsed [Document]; package browser has
// the one for Chrome.
package extract

import (
	"errors"
	"fmt"
	"slices"
)

// A Query specifies what to extract from a page. A selector is CSS, which reaches into open
// shadow roots, or XPath after "xpath=". The zero Query gives the page's title and Markdown.
type Query struct {
	Each       string // one row for each match; default: one row for the page
	Fields     []Field
	PageFields []Field // matched in the whole page, and added to every row
	Tables     bool    // one row for each row of a table; Each selects the tables
	JSONLD     bool
	Metadata   bool
	// JSONPath is a jq program that gives one row for each output. Its input is a JSON
	// document, or the text of each match of Each. The selectors of Fields are then jq too.
	JSONPath string
	// Capture is a URL pattern. The page's own responses that match it are the input of JSONPath.
	Capture string

	WaitFor string // the page is not ready until this matches
	Next    string // selects the control that leads to the next page
	Links   bool   // also list the page's links
	Scrolls int    // the maximum number of scrolls for more rows
}

// Validate reports what is wrong with a query. Only a backend can check its selectors.
func (q Query) Validate() error {
	_, err := Compile(q)
	return err
}

func (q Query) validateOptions() error {
	switch {
	case q.Tables && len(q.Fields) > 0:
		return errors.New("--tables takes its columns from the table, so it cannot have a --field; use --each tr for rows of your own")
	case q.Tables && q.ReadsJSON():
		return errors.New("--tables cannot be combined with --json-path or --capture")
	case q.Capture != "" && q.Each != "":
		return errors.New("--capture takes its items from --json-path, so it cannot have --each")
	}
	return validateNames(q.Columns())
}

func validateNames(names []string) error {
	for i, name := range names {
		if name == "url" {
			return errors.New(`a field cannot be named "url", which holds the page's address; name it "link"`)
		}
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("two fields are named %q; rename one", name)
		}
	}
	return nil
}

func (q Query) withDefaults() Query {
	if q.Capture != "" && q.JSONPath == "" {
		q.JSONPath = `if type == "array" then .[] else . end`
	}
	if q.Each != "" && len(q.Fields) == 0 && !q.Tables && !q.ReadsJSON() {
		q.Fields = []Field{{Name: "text"}}
	}
	return q
}

// ReadsJSON reports whether the items of q are JSON values.
func (q Query) ReadsJSON() bool { return q.JSONPath != "" || q.Capture != "" }

// SelectsWholePage reports whether q gives the page's title and Markdown.
func (q Query) SelectsWholePage() bool {
	return q.Each == "" && len(q.Fields)+len(q.PageFields) == 0 && !q.Tables && !q.JSONLD && !q.Metadata && !q.ReadsJSON()
}

// Columns names the cells of a row, except those that a table or a JSON object gives.
func (q Query) Columns() (names []string) {
	if q.SelectsWholePage() {
		return []string{"title", "markdown"}
	}
	for _, field := range slices.Concat(q.withDefaults().Fields, q.PageFields) {
		names = append(names, field.Name)
	}
	if q.JSONLD {
		names = append(names, "json_ld")
	}
	if q.Metadata {
		names = append(names, "metadata")
	}
	return names
}

// DescribeNoMatch describes what a page lacks when it gives no rows.
func (q Query) DescribeNoMatch() string {
	switch {
	case q.Tables:
		return "no table with rows was found"
	case q.Capture != "":
		return fmt.Sprintf("no response that matches %q has an item", q.Capture)
	case q.JSONPath != "":
		return fmt.Sprintf("%q selects no item, or no field matches in one", q.JSONPath)
	case q.Each != "":
		return fmt.Sprintf("nothing matches %q, or no field matches inside it", q.Each)
	case len(q.Fields)+len(q.PageFields) > 0:
		return "no field matches anything"
	case q.JSONLD:
		return "the page has no valid JSON-LD"
	case q.Metadata:
		return "the page has no metadata"
	}
	return "the page has no text"
}
