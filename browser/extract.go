package browser

import (
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"sync"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/extract"
	"example.com/glass/internal/base/remedy"
)

var (
	// ErrSelector is wrapped by the error for a selector that is neither CSS nor XPath.
	ErrSelector = errors.New("is not a valid CSS selector or XPath")
	// ErrSelectorTimeout is wrapped by the error for a page on which [extract.Query].WaitFor matches nothing.
	ErrSelectorTimeout = errors.New("did not appear")
)

// An Extraction is what a page gave for a query.
type Extraction struct {
	extract.Result
	// IsStatic is set if the rows depend on nothing but the page's own response: no script ran, and it has no frame.
	IsStatic bool
}

// An Extractor runs one query on any number of pages. It is safe for concurrent use.
type Extractor struct {
	program *extract.Program
	query   extract.Query
	// selections and readySelection are those of program, in JSON.
	selections, readySelection jsontext.Value
	*extractorTabs
}

type extractorTabs struct {
	mu   sync.Mutex
	tabs map[*Tab]*extractorTabState
}

// NewExtractor checks a query, and compiles it.
func NewExtractor(q extract.Query) (*Extractor, error) {
	return (&Extractor{extractorTabs: &extractorTabs{tabs: map[*Tab]*extractorTabState{}}}).WithQuery(q)
}

// WithQuery returns an Extractor for another query, which can use the tabs of x.
func (x *Extractor) WithQuery(q extract.Query) (*Extractor, error) {
	program, err := extract.Compile(q)
	if err != nil {
		return nil, err
	}
	other := &Extractor{program: program, query: program.Query, extractorTabs: x.extractorTabs}
	if other.selections, err = jsonv2.Marshal(program.Selections); err == nil {
		other.readySelection, err = jsonv2.Marshal(program.ReadySelection())
	}
	return other, err
}

// Extract reads rows from the page, once it has rendered what the query is
// about. Reading a form field needs the same capability as [Tab.Value].
func (t *Tab) Extract(ctx context.Context, q extract.Query) (Extraction, error) {
	x, err := NewExtractor(q)
	if err != nil {
		return Extraction{}, err
	}
	return x.readWithScrolling(ctx, t, afterIdle)
}

// Extract is [Tab.Extract] for a page that [Tab.Load] has just loaded.
func (x *Extractor) Extract(ctx context.Context, t *Tab) (Extraction, error) {
	return x.readWithScrolling(ctx, t, afterLoad)
}

// ExtractAgain is Extract after an input action, whose effect may take a timer to show.
func (x *Extractor) ExtractAgain(ctx context.Context, t *Tab) (Extraction, error) {
	return x.readWithScrolling(ctx, t, afterInput)
}

// isMissingSelector reports whether Query.WaitFor fails a page. It does not if links
// are collected: a site's index pages lead to the rows, and have none.
func (x *Extractor) isMissingSelector(hasMatch bool) bool {
	return !hasMatch && x.query.WaitFor != "" && !x.query.Links
}

// build converts the matches in a page. With an error that wraps [extract.ErrValue], it still returns the links.
func (x *Extractor) build(b *Browser, matches extract.Page, isStatic bool) (Extraction, error) {
	result, err := x.program.Build(matches, b.enforcer.Redact)
	if !x.program.HasWaitForMatch(matches) {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%q %v", x.query.WaitFor, ErrSelectorTimeout))
	}
	return Extraction{result, isStatic}, err
}

// A matchRequest has the per-call fields of a request. Extractor.selectNodes adds the query.
type matchRequest struct {
	injected.MatchRequest
	origin string // of Source
}

// selectNodes runs the page script, and gives it what it turns out to need.
func (x *Extractor) selectNodes(ctx context.Context, t *Tab, request matchRequest) (injected.MatchResult, error) {
	doc, err := t.page.MainDocument(ctx)
	if err != nil {
		return injected.MatchResult{}, err
	}
	request.Selections, request.ReadySelection, request.Collapsed = x.selections, x.readySelection, t.getCollapsedSelector()
	request.VisibleOnly = t.browser.options.VisibleTextOnly
	request.LocatesItems = x.query.Scrolls > 0 && x.query.Each != "" && !x.query.Tables && !x.query.ReadsJSON()
	x.withTab(t, func(state *extractorTabState) {
		if state.scriptDocument != doc && (!state.background || request.Source != nil) {
			state.scriptDocument = doc
			doc.LoadScript(injected.ExtractionScript())
		}
	})
	for needed := map[string]bool{}; ; {
		result, err := callSelectNodes(ctx, doc, request.MatchRequest)
		switch {
		case err != nil || result.Error == "":
			return result, err
		case result.Error == "hidden":
			return result, fmt.Errorf("the XPath %q gives a string, from which hidden text cannot be omitted; select nodes instead", result.Detail)
		case result.Error == "syntax" || needed[result.Error]:
			return result, remedy.Wrap(fmt.Errorf("%q %w", result.Detail, ErrSelector), remedy.InvalidSelector)
		}
		if needed[result.Error] = true; result.Error == "library" {
			doc.LoadLibrary()
			continue
		}
		sensitive := result.Error == "sensitive"
		need := enforce.NewValueRequest(doc, sensitive)
		if request.Source != nil {
			need.Origin = request.origin
		}
		if err := t.page.Require(ctx, need); err != nil {
			return result, err
		}
		request.Access = request.Access.With(sensitive)
	}
}

// getCollapsedSelector returns the hidden content that Markdown keeps.
func (t *Tab) getCollapsedSelector() string {
	if t.browser.options.VisibleTextOnly {
		return ""
	}
	return extract.CollapsedSelector
}

func callSelectNodes(ctx context.Context, doc *page.Document, request injected.MatchRequest) (result injected.MatchResult, err error) {
	encoded, err := doc.Call(ctx, injected.SelectNodes, request)
	switch {
	case err != nil:
		return result, err
	case encoded == "":
		return result, page.ErrContextDestroyed
	}
	return result, jsonv2.Unmarshal([]byte(encoded), &result)
}
