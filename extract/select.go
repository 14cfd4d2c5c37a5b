package extract

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Select matches the program's selections in d. It returns an error that wraps
// [ErrNeedsBrowser] instead of a result that would depend on the value of a form field.
func (p *Program) Select(d *Document) (Page, error) {
	page := Page{BaseURL: d.baseURL, Title: d.title, HasPasswordField: d.hasPasswordField}
	if p.NeedsBrowser() {
		return page, fmt.Errorf("%w to match a selector", ErrNeedsBrowser)
	}
	var testedText strings.Builder
	err := d.checkSelections(p.Selections, &testedText)
	if page.TestedText = testedText.String(); err == nil {
		page.Matches, err = d.selectAll(p.Selections, d.root)
	}
	return page, err
}

// checkSelections fails if a selector tests a form value, and appends what an XPath tests to testedText.
func (d *Document) checkSelections(selections []*Selection, testedText *strings.Builder) error {
	for _, s := range selections {
		if s == nil || s.IsUnchecked {
			continue
		}
		if slices.ContainsFunc(d.formFields, s.testsFormField) {
			return errFormValue
		}
		if s.TestsText {
			testedText.WriteString(getSourceText(d.root))
			for n := range d.root.Descendants() {
				for _, a := range n.Attr {
					if s.testsAttribute(a.Key) {
						testedText.WriteString("\n" + a.Val)
					}
				}
			}
		}
		if err := d.checkSelections(s.Children, testedText); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) selectAll(selections []*Selection, scope *html.Node) (results [][]Match, err error) {
	results = make([][]Match, len(selections))
	for i, s := range selections {
		if s == nil || s.Content == ContentJSONDocument {
			continue
		}
		if results[i], err = d.findMatches(s, scope); err != nil {
			return nil, err
		}
		for j := range results[i] {
			if err := d.readMatch(s, &results[i][j]); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func (d *Document) findMatches(s *Selection, scope *html.Node) (matches []Match, err error) {
	switch {
	case s.Selector == "":
		matches = []Match{{Node: scope}}
	case s.IsXPath:
		if matches, err = d.evaluateXPath(s, scope); !s.All {
			matches = matches[:min(1, len(matches))]
		}
	default:
		matches = d.matchCSS(s, scope)
	}
	if s.SkipsFields && len(d.formFields) > 0 {
		matches = slices.DeleteFunc(matches, func(m Match) bool { return d.findEnclosingField(m.Node) != nil })
	}
	if s.IsOutermost {
		matched := map[*html.Node]bool{}
		matches = slices.DeleteFunc(matches, func(m Match) bool {
			matched[m.Node] = true
			return m.Node == nil || d.findInComposedTree(d.getComposedParent(m.Node), func(n *html.Node) bool { return matched[n] }) != nil
		})
	}
	return matches, err
}

// matchCSS returns the matches in the tree of scope, and then those in the shadow roots under scope.
func (d *Document) matchCSS(s *Selection, scope *html.Node) (matches []Match) {
	if s.usesScope {
		element := getElement(scope)
		attributes := element.Attr
		element.Attr = append(slices.Clip(attributes), html.Attribute{Key: scopeAttribute})
		defer func() { element.Attr = attributes }()
	}
	var shadowRoots []*html.Node
	// search reports whether it has found the only match that is needed.
	search := func(root *html.Node, includesRoot bool) bool {
		for n := root; n != nil; n = getNextNode(n, root, true) {
			if n.Type != html.ElementNode {
				continue
			}
			if (includesRoot || n != root) && s.css.Match(n) {
				if matches = append(matches, Match{Node: n}); !s.All {
					return true
				}
			}
			if d.shadowRoots != nil && d.shadowRoots[n] != nil && !s.LeavesScope {
				shadowRoots = append(shadowRoots, d.shadowRoots[n])
			}
		}
		return false
	}
	isDone := search(scope, false)
	for n, count := scope.NextSibling, 0; s.LeavesScope && !isDone && n != nil && count != s.siblingDistance; n = n.NextSibling {
		if n.Type == html.ElementNode {
			isDone, count = search(n, true), count+1
		}
	}
	for i := 0; !isDone && i < len(shadowRoots); i++ {
		isDone = search(shadowRoots[i], false)
	}
	return matches
}

// getElement returns the root element for a document, and otherwise n.
func getElement(n *html.Node) *html.Node {
	for child := n.FirstChild; n.Type == html.DocumentNode && child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode {
			return child
		}
	}
	return n
}

func (d *Document) readMatch(s *Selection, m *Match) (err error) {
	if m.Node == nil {
		return nil
	}
	if len(s.Children) > 0 {
		if m.Children, err = d.selectAll(s.Children, m.Node); err != nil {
			return err
		}
	}
	m.Node = getElement(m.Node)
	if field := d.findEnclosingField(m.Node); field != nil && !s.IsUnchecked && s.readsFormField(*m, field) {
		return errFormValue
	}
	if m.Attribute == "" && s.Content != ContentNone && s.Content != ContentStyle {
		m.Node = d.flatten(m.Node)
	}
	return nil
}

func (d *Document) getComposedParent(n *html.Node) *html.Node {
	if n.Parent == nil {
		return d.shadowHosts[n]
	}
	return n.Parent
}

// findInComposedTree is findClosest across the boundaries of shadow roots.
func (d *Document) findInComposedTree(n *html.Node, matches func(*html.Node) bool) *html.Node {
	for n != nil && !matches(n) {
		n = d.getComposedParent(n)
	}
	return n
}

func (d *Document) findEnclosingField(n *html.Node) *html.Node {
	if len(d.formFields) == 0 {
		return nil
	}
	return d.findInComposedTree(n, isFormField)
}
