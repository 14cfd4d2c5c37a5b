package extract

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxXMLDepth = 512 // as in the HTML parser

// ParseXML parses UTF-8 XML or XHTML. CSS matches an element by its name without the prefix.
func ParseXML(source []byte, pageURL string) (*Document, error) {
	decoder := xml.NewDecoder(bytes.NewReader(source))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	root := &html.Node{Type: html.DocumentNode}
	var openNames []xml.Name
	for parent, isXHTML := root, false; ; {
		// Token would replace prefixes, which XPath needs, with namespace URLs.
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && parent == root {
			document := newDocument(root, pageURL)
			document.isXML = true
			return document, nil
		} else if err != nil {
			return nil, fmt.Errorf("the page is not well-formed XML: %s", strings.Replace(err.Error(), "EOF", "end of document", 1))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if openNames = append(openNames, token.Name); len(openNames) > maxXMLDepth {
				return nil, fmt.Errorf("the page's elements are nested more than %d deep", maxXMLDepth)
			}
			if parent == root {
				isXHTML = token.Name.Local == "html"
			}
			element := newXMLElement(token, isXHTML)
			parent.AppendChild(element)
			parent = element
		case xml.EndElement:
			if parent == root || openNames[len(openNames)-1] != token.Name {
				line, _ := decoder.InputPos()
				return nil, fmt.Errorf("the page is not well-formed XML: unexpected </%s> on line %d", token.Name.Local, line)
			}
			parent, openNames = parent.Parent, openNames[:len(openNames)-1]
		case xml.CharData:
			if parent != root {
				parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
			}
		}
	}
}

func newXMLElement(start xml.StartElement, isXHTML bool) *html.Node {
	element := &html.Node{Type: html.ElementNode, Data: start.Name.Local}
	if isXHTML && start.Name.Space == "" {
		element.DataAtom = atom.Lookup([]byte(element.Data))
	} else {
		element.Namespace = cmp.Or(start.Name.Space, XMLNamespace)
	}
	for _, a := range start.Attr {
		element.Attr = append(element.Attr, html.Attribute{Namespace: a.Name.Space, Key: a.Name.Local, Val: a.Value})
	}
	return element
}
