package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// XMLNamespace is the html.Node.Namespace of an element without a prefix in an XML document.
// An element with a prefix has that instead. No HTML rule applies to either.
const XMLNamespace = "xml"

func isXMLElement(n *html.Node) bool {
	return n.Namespace != "" && n.Namespace != "svg" && n.Namespace != "math"
}

func isHeading(n *html.Node) bool {
	return n.DataAtom != 0 && len(n.Data) == 2 && n.Data[0] == 'h' && n.DataAtom != atom.Hr
}

func lookupAttribute(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		a := &n.Attr[i]
		if a.Key == name || a.Namespace != "" && a.Namespace+":"+a.Key == name || n.Namespace != "" && strings.EqualFold(a.Key, name) {
			return a.Val, true
		}
	}
	return "", false
}

func getAttribute(n *html.Node, name string) string {
	value, _ := lookupAttribute(n, name)
	return value
}

func hasAttribute(n *html.Node, name string) bool {
	_, found := lookupAttribute(n, name)
	return found
}

// hasToken reports whether a space-separated attribute, such as rel, holds token.
func hasToken(n *html.Node, name, token string) bool {
	for word := range strings.FieldsSeq(getAttribute(n, name)) {
		if strings.EqualFold(word, token) {
			return true
		}
	}
	return false
}

// getNextNode returns the node after n in a pre-order traversal of root, or nil.
func getNextNode(n, root *html.Node, entersChildren bool) *html.Node {
	if entersChildren && n.FirstChild != nil {
		return n.FirstChild
	}
	for ; n != root; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// findClosest returns n or its nearest ancestor that satisfies matches, or nil.
func findClosest(n *html.Node, matches func(*html.Node) bool) *html.Node {
	for n != nil && !matches(n) {
		n = n.Parent
	}
	return n
}

// cloneNode returns a copy of n without children, which shares its attributes.
func cloneNode(n *html.Node) *html.Node {
	return &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: n.Attr}
}

// getSourceText returns the concatenated text nodes of n, hidden or not.
func getSourceText(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	if child := n.FirstChild; child != nil && child == n.LastChild && child.Type == html.TextNode {
		return child.Data
	}
	var text strings.Builder
	for descendant := range n.Descendants() {
		if descendant.Type == html.TextNode {
			text.WriteString(descendant.Data)
		}
	}
	return text.String()
}
