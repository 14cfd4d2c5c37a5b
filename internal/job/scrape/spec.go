package scrape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/suggest"
)

// The values of ExtractionSpec.Render.
const (
	renderAlways = "always"
	renderNever  = "never"
	renderAuto   = "auto"
)

// ExtractionSpec defines the rows of a page. A crawl stores it.
type ExtractionSpec struct {
	action.ExtractInput
	Capture    string `json:"capture,omitempty" value:"URL_PATTERN" help:"take rows from the page's own JSON responses that match, such as /api/*"`
	Next       string `json:"next,omitempty" value:"SELECTOR" help:"the link or button that leads to the next page"`
	Scroll     bool   `json:"scroll,omitempty" help:"scroll until an endless list has ended"`
	MaxScrolls int    `json:"max_scrolls,omitempty" value:"N" help:"the most scrolls on one page (default 100)"`
	Render     string `json:"render,omitempty" enum:"always|never|auto" help:"auto skips rendering where samples show that it changes no row (default always)"`
	NoRender   bool   `json:"no_render,omitempty" help:"read the HTML as it is served, without Chrome; the same as --render never"`
	Images     bool   `json:"images,omitempty" help:"load images, media and fonts"`

	// Only a spec file sets the rest.
	Fields     []extract.Field      `json:"fields,omitempty" flag:"-"`
	PageFields []extract.Field      `json:"page_fields,omitempty" flag:"-"`
	Follow     *Follow              `json:"follow,omitempty" flag:"-"`
	Submit     *browser.RequestBody `json:"submit,omitempty" flag:"-"`
}

// A Follow joins the fields of a detail page to the row that links to it.
type Follow struct {
	LinkField string          `json:"link"`
	Fields    []extract.Field `json:"fields"`
	WaitFor   string          `json:"wait_for,omitempty"`
	Follow    *Follow         `json:"follow,omitempty"` // from a field of the detail page
}

// listFields returns the fields of f and of the pages that it leads to.
func (f *Follow) listFields() []extract.Field {
	if f == nil {
		return nil
	}
	return slices.Concat(f.Fields, f.Follow.listFields())
}

// Normalize gives the equivalent ways to select a render mode one form, so that they name the same stored crawl.
func (s *ExtractionSpec) Normalize() error {
	needsHTTP := s.NoRender || s.Submit != nil
	if needsHTTP && s.Render != "" && s.Render != renderNever {
		return action.UsageError(fmt.Errorf("--render %s contradicts --no-render, and submit, which sends its request without Chrome", s.Render))
	}
	if s.NoRender = needsHTTP || s.Render == renderNever; s.Render != renderAuto {
		s.Render = ""
	}
	return nil
}

// CheckForCrawl rejects what a crawl cannot do, because it stores each page's rows at once and may request a page twice.
func (s ExtractionSpec) CheckForCrawl() error {
	if s.Render == renderAuto || s.Submit != nil {
		return action.UsageError(errors.New("a crawl supports neither --render auto nor submit; use glass scrape"))
	}
	return nil
}

// Query validates the spec, and converts it to a query.
func (s ExtractionSpec) Query() (extract.Query, error) {
	q, err := s.ParseQuery()
	q.Next, q.Capture, q.Fields, q.PageFields = s.Next, s.Capture, slices.Concat(s.Fields, q.Fields), s.PageFields
	switch {
	case s.NoRender && (s.Scroll || s.Images || s.Capture != ""):
		err = remedy.NewError("", "scrolling, capturing responses and loading images require rendering", remedy.New(remedy.UnsetOption, "no_render"))
	case s.MaxScrolls < 0 || s.MaxScrolls > 0 && !s.Scroll:
		err = remedy.NewError("", "the scroll limit must be positive, and requires scrolling", remedy.New(remedy.SetOption, "scroll"))
	case s.Scroll:
		q.Scrolls = cmp.Or(s.MaxScrolls, 100)
	}
	return q, action.UsageError(cmp.Or(err, q.Validate(), s.Follow.validate(q.Columns())))
}

// validate checks f against the columns that its rows already have.
func (f *Follow) validate(columns []string) error {
	if f == nil {
		return nil
	}
	if !slices.Contains(columns, f.LinkField) {
		return fmt.Errorf("follow.link: %w", suggest.Unknown("field", f.LinkField, columns))
	}
	for _, field := range f.Fields {
		if slices.Contains(columns, field.Name) {
			return fmt.Errorf("two fields are named %q; rename the one under follow", field.Name)
		}
		columns = append(columns, field.Name)
	}
	return cmp.Or(f.toQuery().Validate(), f.Follow.validate(columns))
}

func (f *Follow) toQuery() extract.Query { return extract.Query{Fields: f.Fields, WaitFor: f.WaitFor} }

// ConfigureBrowser disables the resources that the spec does not need.
func (s ExtractionSpec) ConfigureBrowser(o *browser.Options) { o.SkipImages = !s.Images }
