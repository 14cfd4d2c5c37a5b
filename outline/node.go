// Package outline represents the visible content of a page as a tree of roles, names
// and text, and renders it as compact lines. It does not depend on Chrome.
package outline

import (
	"iter"
	"slices"
	"strings"
)

// A Node is a control, a structural element or text. Each child of a node is
// a separate line, except in a paragraph, whose children are inline.
type Node struct {
	Role     string   `json:"role"`
	Name     string   `json:"name,omitempty"`
	Hint     string   `json:"hint,omitempty"` // a guess at the purpose of a control that has no name
	Text     string   `json:"text,omitempty"` // of a node whose role is "text"
	Ref      string   `json:"ref,omitempty"`
	URL      string   `json:"url,omitempty"`
	Value    string   `json:"value,omitempty"`
	States   []string `json:"states,omitempty"`
	Options  []string `json:"options,omitempty"` // of a <select>
	Level    int      `json:"level,omitempty"`   // of a heading
	Number   int      `json:"number,omitempty"`  // of an item in a numbered list
	ColSpan  int      `json:"colspan,omitempty"`
	RowSpan  int      `json:"rowspan,omitempty"`
	Box      *Box     `json:"box,omitempty"`
	Children []*Node  `json:"children,omitempty"`

	Element Element `json:"-"`

	nameSources     []*Node // visible content that Name duplicates
	nameFromContent bool    // Name only repeats Children
	labelFor        int     // the element that this text labels
	duplicatesName  bool    // this text is in the name of that element
	isContinuation  bool    // this line continues the previous one, which exceeded maxLineBytes
	blankLineCount  int     // empty lines of preformatted text before this one
	size            int     // approximate rendered size in bytes
	hasBlockContent bool    // a descendant cannot be rendered inline
	hasControl      bool    // a descendant is a control

	isPreformatted       bool   // the whitespace of this line is significant
	hasPreformattedLines bool   // a line of it or of a descendant, after the first, is preformatted
	hasOnlyListener      bool   // only an event listener makes it a control
	isInlineElement      bool   // a clickable that is part of a line of text
	alternativeRole      string // the role that "clickable" has replaced
	accessibleName       string // if Name is only a part of it
	wrapperRole          string // the role of the control that stands for this one
}

// A Box is a bounding box in CSS pixels, from the top left corner of the viewport.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// An Element identifies the DOM element of a node. Text nodes have the zero value.
type Element struct{ Document, ID int }

// kind is a category of roles.
type kind int

const (
	unknownKind kind = iota
	textKind
	controlKind // interactive, and named by its content
	fieldKind   // interactive, and has a value
	regionKind
	cellKind
	tableKind
	structureKind
)

func kindOf(role string) kind {
	switch role {
	case "text", "paragraph":
		return textKind
	case "link", "button", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
		"option", "treeitem", "clickable":
		return controlKind
	case "textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton", "file", "video", "audio", "canvas":
		return fieldKind
	case "main", "navigation", "banner", "contentinfo", "complementary", "search", "form", "region", "dialog",
		"alertdialog", "scrollable", "frame":
		return regionKind
	case "cell", "gridcell", "columnheader", "rowheader":
		return cellKind
	case "table", "grid", "treegrid":
		return tableKind
	case "heading", "list", "listitem", "row", "img", "alert", "status", "menu", "menubar", "tablist", "tabpanel",
		"tree", "radiogroup", "group", "progressbar", "meter":
		return structureKind
	}
	return unknownKind
}

// IsControl reports whether the node is interactive.
func (n *Node) IsControl() bool {
	k := kindOf(n.Role)
	return k == controlKind || k == fieldKind || n.Has("clickable")
}

// IsField reports whether the node is a control that has a value.
func (n *Node) IsField() bool { return kindOf(n.Role) == fieldKind }

// HasOnlyListener reports whether only an event listener, which may be for its descendants, makes the node a control.
func (n *Node) HasOnlyListener() bool { return n.hasOnlyListener }

// NeedsRef reports whether an outline shows a ref for the node.
func (n *Node) NeedsRef() bool {
	return n.Element.ID != 0 && n.Role != "main" && n.wrapperRole == "" && (n.IsControl() || kindOf(n.Role) == regionKind)
}

// Has reports whether the node is in a state, such as "checked".
func (n *Node) Has(state string) bool { return slices.Contains(n.States, state) }

// All yields the node and its descendants in reading order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

func (n *Node) visit(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, children := range [...][]*Node{n.nameSources, n.Children} {
		for _, child := range children {
			if !child.visit(yield) {
				return false
			}
		}
	}
	return true
}

// Redact applies redact to every name, hint, text, value and option in the tree.
func (n *Node) Redact(redact func(string) string) {
	for node := range n.All() {
		for _, text := range [...]*string{&node.Name, &node.Hint, &node.Text, &node.Value} {
			if *text != "" {
				*text = redact(*text)
			}
		}
		for i, option := range node.Options {
			node.Options[i] = redact(option)
		}
	}
}

// findModal returns the last open modal dialog, or nil.
func (n *Node) findModal() (last *Node) {
	for node := range n.All() {
		if node.Has("modal") {
			last = node
		}
	}
	return last
}

// isPopupRole reports whether role is that of a list of choices, or of one of its items.
func isPopupRole(role string) bool {
	return role == "listbox" || role == "option" || strings.HasPrefix(role, "menu")
}

// contentText returns the node's content as one string, truncated shortly after limit bytes.
func (n *Node) contentText(limit int) string {
	if len(n.Children) == 1 && n.Children[0].Role == "text" {
		return strings.TrimSpace(n.Children[0].Text)
	}
	var b strings.Builder
	n.writeContentText(&b, limit)
	return strings.Join(strings.Fields(b.String()), " ")
}

func (n *Node) writeContentText(b *strings.Builder, limit int) {
	for _, child := range n.Children {
		if b.Len() > limit {
			return
		}
		// A popup or a subtree is not part of the name of its control.
		if n.IsControl() && (isPopupRole(child.Role) || (child.Role == "group" && n.Role == "treeitem")) {
			continue
		}
		needsSpace := n.Role != "paragraph" || child.Role == "img"
		if needsSpace {
			b.WriteByte(' ')
		}
		if b.WriteString(child.Text + child.Name); child.Name == "" {
			child.writeContentText(b, limit)
		}
		if needsSpace {
			b.WriteByte(' ')
		}
	}
}
