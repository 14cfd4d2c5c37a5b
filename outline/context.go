package outline

import (
	"slices"
	"strings"
	"unicode"
)

const maxContextBytes = 60

// A location is what surrounds a node.
type location struct {
	node     *Node
	item     *Node // the innermost row or list item
	region   *Node // the innermost named container
	heading  *Node // the last heading before the node
	lastText string
}

// locateElements returns the location of each of elements that is in the tree.
func locateElements(root *Node, elements []Element) []location {
	locations := make([]location, len(elements))
	var current location
	var walk func(n, item, region *Node)
	walk = func(n, item, region *Node) {
		if i := slices.Index(elements, n.Element); i >= 0 {
			locations[i] = location{n, item, region, current.heading, current.lastText}
		}
		switch {
		case n.Role == "heading":
			current.heading, current.lastText = n, ""
		case n.Role == "text" && hasWord(n.Text):
			current.lastText = strings.TrimSpace(n.Text)
		case n.Role == "row" || n.Role == "listitem" || n.alternativeRole == "listitem":
			item = n
		case n.Name != "" && !n.nameFromContent:
			region = n
		}
		for _, child := range n.Children {
			walk(child, item, region)
		}
	}
	walk(root, nil, nil)
	return locations
}

// DescribeContext disambiguates similar elements. For each it returns a suffix for its
// label: the enclosing row or list item, or else the named container, text or heading before it.
func DescribeContext(root *Node, elements []Element) []string {
	locations := locateElements(root, elements)
	contexts := make([]string, len(elements))
	for i, l := range locations {
		quote := func(text string) string { return quoteText(escapeRefs(truncateText(text, maxContextBytes))) }
		sharesHeading := slices.ContainsFunc(locations, func(other location) bool { return other.node != l.node && other.heading == l.heading })
		sharesRegion := slices.ContainsFunc(locations, func(other location) bool { return other.node != l.node && other.region == l.region })
		switch {
		case l.item != nil && l.item.contentText(maxContextBytes) != l.node.Name:
			contexts[i] = " in " + quote(l.item.contentText(maxContextBytes))
		case l.region != nil && !sharesRegion:
			contexts[i] = " in " + quote(l.region.Name)
		case l.lastText != "" && (l.heading == nil || sharesHeading):
			contexts[i] = " after " + quote(l.lastText)
		case l.heading != nil:
			contexts[i] = " under " + quote(l.heading.Name)
		}
	}
	return contexts
}

// SuggestScopes returns texts that may name a scope in which element is the only one of its name, best first.
func SuggestScopes(root *Node, element Element) (scopes []string) {
	const maxItemTexts = 2
	l := locateElements(root, []Element{element})[0]
	add := func(text string) {
		text = strings.TrimSpace(text)
		if hasWord(text) && len(text) <= maxContextBytes && text != l.node.Name && !slices.Contains(scopes, text) {
			scopes = append(scopes, text)
		}
	}
	if l.item != nil {
		counts := map[string]int{}
		for n := range root.All() {
			counts[n.Text+n.Name]++
		}
		for n := range l.item.All() {
			// A link has its text both as its name and as its content.
			if text := n.Text + n.Name; len(scopes) < maxItemTexts && counts[text] <= 2 && (n.Role == "text" || n.Role == "link") {
				add(text)
			}
		}
	}
	for _, n := range []*Node{l.region, l.heading} {
		if n != nil {
			add(n.Name)
		}
	}
	add(l.lastText)
	return scopes
}

// hasWord reports whether text has a letter. A number alone is more often a position than an identity.
func hasWord(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
