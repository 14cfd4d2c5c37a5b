package browser

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/pdftext"
	"example.com/glass/internal/base/remedy"
)

// NeedsChrome reports whether a selector of the query is one that only Chrome can match.
func (x *Extractor) NeedsChrome() bool { return x.program.NeedsBrowser() }

// ExtractSource runs the query on a document that f has fetched, without Chrome. If
// its error wraps [extract.ErrNeedsBrowser], [Extractor.ExtractSourceInTab] can read the document.
func (x *Extractor) ExtractSource(ctx context.Context, f *Fetcher, source Source) (Extraction, error) {
	matches, err := x.selectInSource(ctx, source)
	if err != nil {
		return Extraction{}, err
	}
	return x.buildUnrendered(f.browser, matches)
}

func (x *Extractor) selectInSource(ctx context.Context, source Source) (matches extract.Page, err error) {
	var document *extract.Document
	switch format := FormatOf(source.MediaType); {
	case format == FormatJSON, format == FormatText && x.query.ReadsJSON():
		matches, err = x.program.NewJSONPage(string(source.Data), source.URL)
	case format == FormatPDF && x.query.SelectsWholePage():
		matches, err = x.readPDF(ctx, source)
	case format == FormatText, format == FormatXML && x.query.SelectsWholePage():
		matches, err = x.program.NewTextPage("", "<pre>"+html.EscapeString(string(source.Data))+"</pre>", source.URL)
	case format == FormatHTML:
		document, err = extract.ParseHTML(source.Data, source.URL)
	case format == FormatXML, format == FormatXHTML:
		document, err = extract.ParseXML(source.Data, source.URL)
	default:
		err = extract.ErrNotHTML
	}
	switch {
	case errors.Is(err, extract.ErrNotHTML) && FormatOf(source.MediaType) == FormatJSON:
		return matches, remedy.Wrap(fmt.Errorf("%w, but %s", ErrNotAPage, source.MediaType), "", remedy.New(remedy.SetOption, "json_path"))
	case errors.Is(err, extract.ErrNotHTML):
		return matches, fmt.Errorf("%w, but %s, in which selectors cannot match", ErrNotAPage, source.MediaType)
	case document == nil:
		return matches, err
	}
	return x.program.Select(document)
}

func (x *Extractor) readPDF(ctx context.Context, source Source) (extract.Page, error) {
	text, err := pdftext.Extract(ctx, source.Data)
	if err != nil {
		return extract.Page{}, err
	}
	return x.program.NewTextPage("", "<p>"+strings.NewReplacer("\n\n", "<p>", "\f", "<p>", "\n", "<br>").Replace(html.EscapeString(text)), source.URL)
}

// ExtractSourceInTab runs the query on an HTML or XML document with Chrome's parser and
// selectors, and runs none of its scripts. The page that t shows is not affected.
func (x *Extractor) ExtractSourceInTab(ctx context.Context, t *Tab, source Source) (Extraction, error) {
	u, err := url.Parse(source.URL)
	if err != nil {
		return Extraction{}, err
	}
	text := &injected.SourceText{Text: string(source.Data), URL: source.URL, MediaType: "application/xml"}
	if FormatOf(source.MediaType) == FormatHTML {
		text.MediaType = "text/html"
	}
	return t.page.Run(ctx, func(ctx context.Context) (Extraction, error) {
		result, err := x.selectNodes(ctx, t, matchRequest{Source: text, origin: hostguard.Origin(u)})
		if err != nil {
			return Extraction{}, err
		}
		return x.buildUnrendered(t.browser, decodePage(result.Content))
	})
}

func (x *Extractor) buildUnrendered(b *Browser, matches extract.Page) (Extraction, error) {
	result, err := x.build(b, matches, true)
	if x.isMissingSelector(x.program.HasWaitForMatch(matches)) {
		err = remedy.Wrap(fmt.Errorf("%q %w in the page's HTML, and a script may add it", x.query.WaitFor, ErrSelectorTimeout), "", remedy.New(remedy.UnsetOption, "no_render"))
	}
	return result, err
}
