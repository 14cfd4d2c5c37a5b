package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/extract"
)

// ExtractInput specifies the data to extract from a page, for extract, scrape and crawl.
type ExtractInput struct {
	Each     string   `json:"each,omitempty" value:"SELECTOR" help:"CSS selector: one row for each match"`
	Field    []string `json:"field,omitempty" value:"NAME=SELECTOR" help:"name=.css, link=a@href, tags[]=.tag for a list, or price=.price | number"`
	Tables   bool     `json:"tables,omitempty" help:"the rows of tables"`
	JSONLD   bool     `json:"json_ld,omitempty" help:"the page's JSON-LD"`
	Metadata bool     `json:"metadata,omitempty" mcp:"-" help:"the page's title, language, canonical link and meta tags"`
	JSONPath string   `json:"json_path,omitempty" value:"PROGRAM" mcp:"-" help:"a jq program that gives one row for each output, from a JSON document"`
	WaitFor  string   `json:"wait_for,omitempty" value:"SELECTOR" mcp:"-" help:"wait until this matches"`
}

// ParseQuery converts the input to a query, which it does not validate.
func (in ExtractInput) ParseQuery() (extract.Query, error) {
	q := extract.Query{Each: in.Each, Tables: in.Tables, JSONLD: in.JSONLD, Metadata: in.Metadata, JSONPath: in.JSONPath, WaitFor: in.WaitFor}
	for _, text := range in.Field {
		field, err := extract.ParseField(text)
		if err != nil {
			return q, err
		}
		q.Fields = append(q.Fields, field)
	}
	return q, nil
}

func (in ExtractInput) validate() error {
	query, err := in.ParseQuery()
	return cmp.Or(err, query.Validate())
}

func init() {
	registerAction(Spec{
		Name: "extract", Group: Read, Zone: capability.Green, RequiresPage: true, PlainResult: true,
		Summary: "Extract rows of data as JSON lines",
		Example: "extract --each .item --field name=.name --field link=a@href --url example.com",
	}, runExtract)
}

func runExtract(ctx context.Context, e *callContext, in ExtractInput) (output, error) {
	query, _ := in.ParseQuery() // It has been validated.
	found, err := e.tab.Extract(ctx, query)
	switch {
	case errors.Is(err, browser.ErrSelector):
		return output{}, UsageError(err)
	case err != nil:
		return output{}, err
	case len(found.Rows) == 0:
		return output{}, errors.New(strings.Join(append([]string{query.DescribeNoMatch()}, found.Warnings...), "; "))
	}
	for _, warning := range found.Warnings {
		e.addNotice(browser.NoticeInfo, "rows may be missing: "+warning)
	}
	var lines strings.Builder
	for _, row := range found.Rows {
		// EncodeJSON masks each value separately, which keeps the line valid JSON.
		line, err := e.EncodeJSON(row)
		if err != nil {
			return output{}, err
		}
		lines.WriteString(string(line) + "\n")
	}
	return output{text: lines.String(), data: struct {
		Rows []extract.Row `json:"rows"`
	}{found.Rows}}, nil
}
