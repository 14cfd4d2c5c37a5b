package browser

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/extract"
)

func decodePage(page injected.SelectedPage) extract.Page {
	return extract.Page{
		BaseURL: page.BaseURL, Title: page.Title, HasPasswordField: page.HasPasswordField, TestedText: page.TestedText,
		Matches: decodeMatches(page.Matches),
	}
}

func decodeMatches(lists [][]injected.SelectedNode) [][]extract.Match {
	matches := make([][]extract.Match, len(lists))
	for i, nodes := range lists {
		for _, n := range nodes {
			matches[i] = append(matches[i], extract.Match{
				Node: decodeNode(n.Tokens), Attribute: n.Attribute, Literal: n.Literal, Markup: n.Markup, Children: decodeMatches(n.Children),
			})
		}
	}
	return matches
}

// decodeNode builds the tree that tokens describe, and returns its matched node.
func decodeNode(tokens []string) (matched *html.Node) {
	parent := &html.Node{Type: html.DocumentNode}
	for _, token := range tokens {
		switch kind, text := token[0], token[1:]; kind {
		case '<', '[':
			element := &html.Node{Type: html.ElementNode, Data: text, DataAtom: atom.Lookup([]byte(text))}
			if kind == '[' {
				element.DataAtom, element.Namespace = 0, extract.XMLNamespace
			}
			parent.AppendChild(element)
			parent = element
		case '@':
			name, value, _ := strings.Cut(text, " ")
			parent.Attr = append(parent.Attr, html.Attribute{Key: name, Val: value})
		case '#':
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
		case '>':
			parent = parent.Parent
		case '*':
			matched = parent.LastChild
		}
	}
	return matched
}
