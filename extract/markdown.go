package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/glass/internal/base/sanitize"
)

// CollapsedSelector matches the content that a reader can expand, which Markdown keeps although it is hidden.
const CollapsedSelector = "details:not([open]) > :not(summary), [hidden=until-found], [role=tabpanel], [role=region][aria-labelledby], " +
	".tab-pane, .accordion-collapse, .tabbed-block, .vp-code-group .blocks > div"

// genericTags mean nothing in Markdown, and the converter does not know that they can be blocks. 0 is a custom element.
var genericTags = []atom.Atom{0, atom.Span, atom.Html, atom.Body, atom.Summary, atom.Legend, atom.Center, atom.Search, atom.Dt, atom.Dd, atom.Figcaption}

var (
	collapsedMatcher = sync.OnceValue(func() cascadia.Selector { return cascadia.MustCompile(CollapsedSelector) })
	// languagePattern matches the class names with which highlighters mark a code block or its wrapper.
	languagePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)`)
	})
)

// Markdown converts HTML, whose URLs should already be absolute.
func Markdown(source string) (string, error) {
	// A template accepts any element, a table row included.
	nodes, err := html.ParseFragmentWithOptions(strings.NewReader(source), &html.Node{Type: html.ElementNode, Data: "template", DataAtom: atom.Template},
		html.ParseOptionEnableScripting(false))
	if err != nil {
		return "", fmt.Errorf("cannot convert the page to Markdown: %w", err)
	}
	root := &html.Node{Type: html.DocumentNode}
	for _, n := range nodes {
		root.AppendChild(n)
	}
	return convertToMarkdown(root, keepText, keepText)
}

func keepText(text string) string { return text }

func convertToMarkdown(n *html.Node, resolveURL, redact func(string) string) (string, error) {
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithHeaderPromotion(true),
		),
	))
	// A table that Markdown cannot express, such as one with another inside, still has to keep its cells apart.
	for _, cell := range []string{"td", "th"} {
		conv.Register.RendererFor(cell, converter.TagTypeBlock, renderCell, converter.PriorityStandard)
	}
	root := &html.Node{Type: html.DocumentNode}
	(&normalizer{resolveURL: resolveURL, redact: redact}).appendCopy(root, n)
	markdown, err := conv.ConvertNode(root)
	if err != nil {
		return "", fmt.Errorf("cannot convert the page to Markdown: %w", err)
	}
	return sanitize.Text(string(markdown)), nil
}

func renderCell(ctx converter.Context, w converter.Writer, cell *html.Node) converter.RenderStatus {
	ctx.RenderChildNodes(ctx, w, cell)
	_ = w.WriteByte(' ') // It writes to memory.
	return converter.RenderSuccess
}

// A normalizer copies a tree, and applies the rules of [Text] to the copy, which has no hidden elements and no form fields.
type normalizer struct {
	separator
	resolveURL, redact func(string) string
}

func (z *normalizer) appendCopy(parent, n *html.Node) {
	switch n.Type {
	case html.TextNode:
		z.appendText(parent, n.Data)
	case html.ElementNode:
		z.appendElement(parent, n)
	case html.DocumentNode:
		for child := range n.ChildNodes() {
			z.appendCopy(parent, child)
		}
	}
}

func (z *normalizer) appendText(parent *html.Node, text string) {
	if text == "" {
		return
	}
	if z.pending >= lineBoundary {
		z.pending = noBoundary // The converter separates blocks.
	}
	first, _ := utf8.DecodeRuneInString(text)
	text = z.takeSeparator(first) + z.redact(text)
	z.last, _ = utf8.DecodeLastRuneInString(text)
	parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

func (z *normalizer) appendElement(parent, n *html.Node) {
	l := getLayout(n)
	if l.isHidden && (getDefaultDisplay(n) == "never" || !collapsedMatcher().Match(n)) {
		return
	}
	if isFormField(n) {
		z.addBoundary(spaceBoundary)
		return
	}
	element := cloneNode(n)
	element.Attr = z.copyAttributes(n)
	isBlock := l.start >= lineBoundary && n.DataAtom != atom.Br
	if isBlock && slices.Contains(genericTags, n.DataAtom) {
		element.DataAtom, element.Data = atom.Div, "div"
	} else if isBlock && getDefaultDisplay(n) != "block" {
		l.start, l.end = spaceBoundary, spaceBoundary // The converter treats it as inline.
	}
	parent.AppendChild(element)
	z.addBoundary(l.start)
	if n.DataAtom == atom.Pre {
		z.appendCode(element, n)
	} else {
		for child := range n.ChildNodes() {
			z.appendCopy(element, child)
		}
	}
	z.addBoundary(l.end)
}

func (z *normalizer) copyAttributes(n *html.Node) (attributes []html.Attribute) {
	for _, a := range n.Attr {
		if a.Key == "href" || a.Key == "src" {
			if a.Val = z.resolveURL(a.Val); strings.HasPrefix(a.Val, "data:") || strings.HasPrefix(a.Val, "javascript:") {
				continue
			}
		}
		a.Val = z.redact(a.Val)
		attributes = append(attributes, a)
	}
	return attributes
}

// appendCode gives element, the copy of pre, the one form of a code block that the converter knows.
func (z *normalizer) appendCode(element, pre *html.Node) {
	w := textWriter{isPreformatted: true}
	w.writeChildren(pre)
	code := &html.Node{Type: html.ElementNode, DataAtom: atom.Code, Data: "code"}
	if language := findCodeLanguage(pre); language != "" {
		code.Attr = []html.Attribute{{Key: "class", Val: "language-" + language}}
	}
	code.AppendChild(&html.Node{Type: html.TextNode, Data: z.redact(w.text.String())})
	element.Attr = nil
	element.AppendChild(code)
}

func findCodeLanguage(pre *html.Node) string {
	const maxWrapperDepth = 2
	candidates := append(listShownChildren(pre, atom.Code), pre)
	for n, depth := pre.Parent, 0; n != nil && n.DataAtom == atom.Div && depth < maxWrapperDepth; n, depth = n.Parent, depth+1 {
		candidates = append(candidates, n)
	}
	for _, n := range candidates {
		names := "lang-" + getAttribute(n, "data-language") + " lang-" + getAttribute(n, "data-lang") + " " + getAttribute(n, "class")
		if match := languagePattern().FindStringSubmatch(names); match != nil && match[1] != "default" && match[1] != "none" {
			return match[1]
		}
	}
	return ""
}
