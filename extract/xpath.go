package extract

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An xpathProgram pools copies of an expression, because evaluation mutates one.
type xpathProgram struct{ pool sync.Pool }

var (
	xpathAttributePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:@|attribute\s*::)\s*([\w:.-]+\s*\(?|\*)`) })
	// textlessPattern matches the predicates and node tests that do not depend on any element's text.
	textlessPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[\s*(\d+|last\(\)|@[\w-]+(\s*!?=\s*"")?|(contains|starts-with)\(@[\w-]+,\s*""\))\s*\]|(text|node)\(\)`)
	})
	absolutePathPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]*\(\s*)*/`) })
)

func (s *Selection) compileXPath() error {
	if s.Selector == "" {
		return errors.New("xpath= must be followed by an expression")
	}
	// As in Playwright, //dt is relative to the item. Otherwise every row would get the first item's value.
	var paths []string
	start := 0
	for _, end := range append(findTopLevel(s.Selector, '|'), len(s.Selector)) {
		path := strings.TrimSpace(s.Selector[start:end])
		if prefix := absolutePathPattern().FindString(path); prefix != "" && strings.HasPrefix(path[len(prefix):], "/") {
			path = prefix[:len(prefix)-1] + "." + path[len(prefix)-1:]
		}
		paths, start = append(paths, path), end+1
	}
	s.Selector = strings.Join(paths, " | ")

	bare := stringLiteralPattern().ReplaceAllString(s.Selector, `""`)
	for _, match := range xpathAttributePattern().FindAllStringSubmatch(bare, -1) {
		name := strings.ToLower(strings.TrimSpace(match[1]))
		if strings.ContainsAny(name, "(:") {
			name = "*"
		}
		s.TestedAttributes = append(s.TestedAttributes, name)
	}
	rest := textlessPattern().ReplaceAllString(bare, "")
	s.TestsText = strings.ContainsAny(rest, "[(=<>+ ") || strings.HasPrefix(rest, "-") || strings.Contains(rest, "*") && !strings.Contains(rest, "/*")

	// Names are case-sensitive only in XML.
	if s.xmlXPath = newXPathProgram(s.Selector); s.xmlXPath != nil {
		s.xpath = newXPathProgram(mapOutsideStrings(s.Selector, strings.ToLower))
	}
	return nil
}

// newXPathProgram returns nil if the library cannot compile source.
func newXPathProgram(source string) *xpathProgram {
	if _, err := xpath.Compile(source); err != nil {
		return nil
	}
	return &xpathProgram{sync.Pool{New: func() any { return xpath.MustCompile(source) }}}
}

func (d *Document) evaluateXPath(s *Selection, scope *html.Node) (matches []Match, err error) {
	defer func() {
		// The library reports an argument of the wrong type by panicking.
		if cause := recover(); cause != nil {
			matches, err = nil, fmt.Errorf("cannot evaluate the XPath %q: %v", s.Selector, cause)
		}
	}()
	program := s.xpath
	if d.isXML {
		program = s.xmlXPath
	}
	expression := program.pool.Get().(*xpath.Expr)
	switch result := expression.Evaluate(&navigator{root: d.root, node: scope, attributeIndex: -1}).(type) {
	case *xpath.NodeIterator:
		matches = d.collectNodes(result)
	case string:
		matches = []Match{{Literal: encodeString(result)}}
	case bool:
		matches = []Match{{Literal: jsontext.Value(strconv.FormatBool(result))}}
	case float64:
		if !math.IsNaN(result) && !math.IsInf(result, 0) {
			matches = []Match{{Literal: jsontext.Value(strconv.FormatFloat(result, 'f', -1, 64))}}
		}
	}
	program.pool.Put(expression)
	return matches, nil
}

// collectNodes returns each node once and in document order, which the library does not guarantee.
func (d *Document) collectNodes(iterator *xpath.NodeIterator) (matches []Match) {
	var found []navigator
	for iterator.MoveNext() {
		found = append(found, *iterator.Current().(*navigator))
	}
	slices.SortFunc(found, func(a, b navigator) int {
		return cmp.Or(d.getNodeIndex(a.node)-d.getNodeIndex(b.node), a.attributeIndex-b.attributeIndex)
	})
	for _, n := range slices.Compact(found) {
		switch {
		case n.attributeIndex >= 0:
			matches = append(matches, Match{Node: n.node, Attribute: n.LocalName()})
		case n.node.Type == html.ElementNode, n.node.Type == html.TextNode:
			matches = append(matches, Match{Node: n.node})
		}
	}
	return matches
}

func (d *Document) getNodeIndex(node *html.Node) int {
	if d.nodeIndexes == nil {
		d.nodeIndexes = map[*html.Node]int{}
		for n := range d.root.Descendants() {
			d.nodeIndexes[n] = len(d.nodeIndexes) + 1
		}
	}
	return d.nodeIndexes[node]
}

// A navigator implements xpath.NodeNavigator.
type navigator struct {
	root, node     *html.Node
	attributeIndex int // -1 on the node itself
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.attributeIndex >= 0:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	case n.node.Type == html.DocumentNode:
		return xpath.RootNode
	}
	return xpath.CommentNode
}

func (n *navigator) LocalName() string {
	if n.attributeIndex >= 0 {
		return n.node.Attr[n.attributeIndex].Key
	}
	return n.node.Data
}

func (n *navigator) Prefix() string {
	if n.attributeIndex >= 0 {
		return n.node.Attr[n.attributeIndex].Namespace
	}
	if isXMLElement(n.node) && n.node.Namespace != XMLNamespace {
		return n.node.Namespace
	}
	return ""
}

func (n *navigator) Value() string {
	switch {
	case n.attributeIndex >= 0:
		return n.node.Attr[n.attributeIndex].Val
	case n.node.Type == html.CommentNode:
		return n.node.Data
	}
	return getSourceText(n.node)
}

func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }

func (n *navigator) MoveToRoot() { n.node, n.attributeIndex = n.root, -1 }

func (n *navigator) MoveToParent() bool {
	if n.attributeIndex >= 0 {
		n.attributeIndex = -1
		return true
	}
	return n.moveToNode(n.node.Parent)
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.attributeIndex+1 >= len(n.node.Attr) {
		return false
	}
	n.attributeIndex++
	return true
}

func (n *navigator) MoveToChild() bool    { return n.moveToNode(n.node.FirstChild) }
func (n *navigator) MoveToNext() bool     { return n.moveToNode(n.node.NextSibling) }
func (n *navigator) MoveToPrevious() bool { return n.moveToNode(n.node.PrevSibling) }

func (n *navigator) MoveToFirst() bool {
	return n.node.PrevSibling != nil && n.moveToNode(n.node.Parent.FirstChild)
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) moveToNode(node *html.Node) bool {
	if node == nil || n.attributeIndex >= 0 {
		return false
	}
	n.node = node
	return true
}
