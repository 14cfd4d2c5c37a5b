package extract

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ErrNeedsBrowser is wrapped by the error for a page that only a browser's backend can read: one that
// is nested too deeply, a selector that cascadia lacks, or a form value, which needs a policy decision.
var ErrNeedsBrowser = errors.New("a browser is required")

// A Document is a parsed page. Use it from one goroutine at a time.
type Document struct {
	root             *html.Node
	baseURL, title   string
	isXML            bool
	hasPasswordField bool
	formFields       []*html.Node
	shadowRoots      map[*html.Node]*html.Node // by host
	shadowHosts      map[*html.Node]*html.Node // by shadow root
	nodeIndexes      map[*html.Node]int        // in document order; built on first use
}

// ParseHTML parses UTF-8 HTML as a browser with scripts disabled does. See [DecodeText] for other encodings.
func ParseHTML(source []byte, pageURL string) (*Document, error) {
	root, err := html.ParseWithOptions(bytes.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNeedsBrowser, err)
	}
	return newDocument(root, pageURL), nil
}

func newDocument(root *html.Node, pageURL string) *Document {
	d := &Document{root: root, baseURL: pageURL}
	var base, title *html.Node
	for trees := []*html.Node{root}; len(trees) > 0; trees = trees[1:] {
		var templates []*html.Node
		for n := trees[0].FirstChild; n != nil; n = getNextNode(n, trees[0], n.DataAtom != atom.Template) {
			switch {
			case n.Type != html.ElementNode:
			case n.DataAtom == atom.Template:
				templates = append(templates, n)
			case n.DataAtom == atom.Base && base == nil && trees[0] == root && hasAttribute(n, "href"):
				base = n
			case n.DataAtom == atom.Title && title == nil && trees[0] == root && n.Namespace == "":
				title = n
			case isFormField(n):
				d.formFields = append(d.formFields, n)
				d.hasPasswordField = d.hasPasswordField || strings.EqualFold(getAttribute(n, "type"), "password")
			}
		}
		for _, template := range templates {
			if shadowRoot := d.detachTemplate(template); shadowRoot != nil {
				trees = append(trees, shadowRoot)
			}
		}
	}
	if base != nil {
		d.baseURL = newURLResolver(pageURL).resolve(getAttribute(base, "href"))
	}
	if title != nil {
		d.title = getSourceText(title)
	}
	return d
}

// detachTemplate removes the content of template from the tree. It returns that content if it is an open shadow root.
func (d *Document) detachTemplate(template *html.Node) *html.Node {
	content := &html.Node{Type: html.RawNode}
	for child := template.FirstChild; child != nil; child = template.FirstChild {
		template.RemoveChild(child)
		content.AppendChild(child)
	}
	host := template.Parent
	if !strings.EqualFold(getAttribute(template, "shadowrootmode"), "open") || d.shadowRoots[host] != nil || !canHostShadowRoot(host) {
		return nil
	}
	if host.RemoveChild(template); d.shadowRoots == nil {
		d.shadowRoots, d.shadowHosts = map[*html.Node]*html.Node{}, map[*html.Node]*html.Node{}
	}
	d.shadowRoots[host], d.shadowHosts[content] = content, host
	return content
}

func canHostShadowRoot(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Div, atom.Footer, atom.Header, atom.Main, atom.Nav, atom.P, atom.Section, atom.Span:
		return true
	}
	return n.Type == html.ElementNode && (isHeading(n) || strings.Contains(n.Data, "-"))
}

// flatten returns a copy of n in which shadow roots replace the children of their hosts, and slots are filled.
func (d *Document) flatten(n *html.Node) *html.Node {
	if d.shadowRoots == nil {
		return n
	}
	flat := cloneNode(n)
	parent := n
	if shadowRoot := d.shadowRoots[n]; shadowRoot != nil {
		parent = shadowRoot
	}
	children := d.findSlotted(n)
	for child := parent.FirstChild; child != nil && (len(children) == 0 || children[0].Parent == parent); child = child.NextSibling {
		children = append(children, child)
	}
	for _, child := range children {
		flat.AppendChild(d.flatten(child))
	}
	return flat
}

// findSlotted returns the nodes that are assigned to slot, if it is the first slot with its name in a shadow root.
func (d *Document) findSlotted(slot *html.Node) (nodes []*html.Node) {
	if slot.DataAtom != atom.Slot {
		return nil
	}
	name, root := getAttribute(slot, "name"), slot
	for root.Parent != nil {
		root = root.Parent
	}
	if d.shadowHosts[root] == nil {
		return nil
	}
	for n := root.FirstChild; n != slot; n = getNextNode(n, root, true) {
		if n.DataAtom == atom.Slot && getAttribute(n, "name") == name {
			return nil
		}
	}
	for child := range d.shadowHosts[root].ChildNodes() {
		if child.Type != html.CommentNode && getAttribute(child, "slot") == name {
			nodes = append(nodes, child)
		}
	}
	return nodes
}
