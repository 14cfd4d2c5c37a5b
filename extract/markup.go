package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// renderHTML returns the markup of an element, with absolute URLs, and without comments and form values.
// Attributes are sorted, because the HTML parser keeps their order only on some elements.
func renderHTML(n *html.Node, urls *urlResolver) string {
	var markup strings.Builder
	writeElement(&markup, n, urls)
	return markup.String()
}

func writeElement(markup *strings.Builder, n *html.Node, urls *urlResolver) {
	isField := isFormField(n)
	markup.WriteString("<" + n.Data)
	for _, a := range slices.SortedFunc(slices.Values(n.Attr), func(a, b html.Attribute) int { return strings.Compare(getQualifiedName(a), getQualifiedName(b)) }) {
		if a.Key == "srcdoc" || isField && revealsValue(n, a.Key) || n.DataAtom == atom.Option && strings.HasSuffix(a.Key, "selected") {
			continue
		}
		if a.Key = getQualifiedName(a); a.Key == "href" || a.Key == "src" || a.Key == "action" || a.Key == "poster" {
			a.Val = urls.resolve(a.Val)
		}
		markup.WriteString(" " + a.Key + `="` + strings.ReplaceAll(escapeMarkup(a.Val), `"`, "&quot;") + `"`)
	}
	markup.WriteByte('>')
	switch n.DataAtom {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input, atom.Link, atom.Meta, atom.Source, atom.Track, atom.Wbr:
		return
	}
	hasContent := (!isField || n.DataAtom == atom.Select) && n.DataAtom != atom.Noscript
	for child := n.FirstChild; child != nil && hasContent; child = child.NextSibling {
		switch {
		case child.Type == html.ElementNode:
			writeElement(markup, child, urls)
		case child.Type != html.TextNode:
		case n.DataAtom == atom.Script || n.DataAtom == atom.Style:
			markup.WriteString(child.Data)
		default:
			markup.WriteString(escapeMarkup(child.Data))
		}
	}
	markup.WriteString("</" + n.Data + ">")
}

func getQualifiedName(a html.Attribute) string { return strings.TrimPrefix(a.Namespace+":"+a.Key, ":") }

func escapeMarkup(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")
}
