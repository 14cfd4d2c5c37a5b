package outline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxIndent        = 8
	maxListedOptions = 15
)

// A line is one line of an outline.
type line struct {
	prefix              string // indentation and list marker
	body                string
	node                *Node
	includesDescendants bool // the line also renders the node's descendants
	cellLineCount       int  // of a long row: the lines after this one that have its cells
}

func (l line) String() string { return l.prefix + l.body }

// A lineRange is a half-open interval of line indexes.
type lineRange struct{ start, end int }

// A layout is a tree rendered as lines.
type layout struct {
	lines   []line
	regions map[*Node]lineRange
	layoutOptions
	marker string // for the next line, which starts a list item
}

type layoutOptions struct {
	allOptions bool
	isForDiff  bool // omit the focus and bounding boxes
}

func newLayout(root *Node, options layoutOptions) *layout {
	l := &layout{regions: map[*Node]lineRange{}, layoutOptions: options}
	l.writeChildren(root, 0)
	return l
}

func (l *layout) appendLine(n *Node, depth int, body string, includesDescendants bool) {
	if l.marker != "" {
		depth--
	}
	prefix := "        "[:min(max(depth, 0), maxIndent)] + l.marker
	l.lines, l.marker = append(l.lines, line{prefix: prefix, body: body, node: n, includesDescendants: includesDescendants}), ""
}

func (l *layout) writeChildren(n *Node, depth int) {
	for _, child := range n.Children {
		l.writeBlock(child, depth)
	}
}

func (l *layout) writeBlock(n *Node, depth int) {
	from := len(l.lines)
	k := kindOf(n.Role)
	plain := n.Ref == "" && n.Name == "" && len(n.States) == 0
	switch {
	case k == textKind || n.isInline():
		if body := strings.TrimRight(l.formatInline(n), " \t"); body != "" {
			if n.Role == "paragraph" && n.Children[0].duplicatesName {
				body = strings.TrimLeft(body, " ")
			}
			l.appendLine(n, depth, escapeLine(body), true)
		}
	case n.Role == "listitem" && plain:
		l.writeListItem(n, depth)
	case k == tableKind:
		l.appendLine(n, depth, l.formatHead(n), false)
		l.writeRows(n.Children, depth)
	case n.Role == "row" && !n.hasBlockContent:
		l.writeRows([]*Node{n}, depth)
	case n.Role == "heading" && n.fitsOnLine():
		l.appendLine(n, depth, l.formatInline(n), true)
	case n.Role == "main", plain && (k == cellKind || n.Role == "list" || n.Role == "row" || n.Role == "group"):
		l.writeChildren(n, depth)
	default:
		l.appendLine(n, depth, l.formatHead(n), false)
		l.writeChildren(n, depth+1)
	}
	if k == regionKind || n.Has("modal") {
		l.regions[n] = lineRange{from, len(l.lines)}
	}
}

func (n *Node) fitsOnLine() bool { return !n.hasBlockContent && n.size <= maxLineBytes }

func (l *layout) writeListItem(n *Node, depth int) {
	if l.marker = "- "; n.Number != 0 {
		l.marker = strconv.Itoa(n.Number) + ". "
	}
	l.writeChildren(n, depth+1)
	l.marker = ""
}

// formatInline renders a node and its descendants as part of one line.
func (l *layout) formatInline(n *Node) string {
	switch {
	case n.duplicatesName:
		return " "
	case n.Role == "text":
		return escapeRefs(n.Text)
	case n.Role == "paragraph":
		var rendered, text string // Adjacent text nodes are escaped together, because a ref can span them.
		for _, child := range n.Children {
			if child.Role == "text" && !child.duplicatesName {
				text += child.Text
			} else {
				rendered, text = rendered+escapeRefs(text)+l.formatInline(child), ""
			}
		}
		return rendered + escapeRefs(text)
	case n.Role == "link" && n.isInline():
		return encloseInBrackets(n.Name) + "(" + n.Ref + l.formatDetails(n) + ")"
	case n.Role == "clickable" && n.isInline():
		return encloseInBrackets(n.Name) + "(" + n.Ref + " clickable" + l.formatDetails(n) + ")"
	case n.isInline():
		return "!" + encloseInBrackets(n.Name)
	}
	var parts []string
	for _, child := range n.Children {
		text := l.formatInline(child)
		if trimmed := strings.TrimSpace(text); trimmed != "" && child.isPreformatted && kindOf(n.Role) == cellKind {
			parts = append(parts, strings.TrimRight(text, " \t"))
		} else if trimmed != "" {
			parts = append(parts, trimmed)
		}
	}
	content := strings.Join(parts, " ")
	switch {
	case n.Role == "heading" && n.nameFromContent && n.hasQuotedControl():
		return "heading" + l.formatAttributes(n) + ": " + content
	case n.Role == "heading" && n.nameFromContent:
		return "heading " + quoteText(content) + l.formatAttributes(n)
	case kindOf(n.Role) == cellKind && n.Name == "":
		// The ref of a cell implies that it is clickable.
		attributes := strings.Replace(l.formatAttributes(n), " clickable", "", 1)
		if content == "" {
			return strings.TrimSpace(attributes)
		}
		return content + attributes
	case n.Ref != "" || n.Name != "" || n.Value != "":
		return strings.TrimSpace(l.formatHead(n) + " " + content)
	case n.Role == "listitem" && content != "":
		return "- " + content
	}
	return content
}

// hasQuotedControl reports whether a descendant is a control that is not rendered as part of a line of text.
func (n *Node) hasQuotedControl() bool {
	return slices.ContainsFunc(n.Children, func(child *Node) bool { return (child.IsControl() && !child.isInline()) || child.hasQuotedControl() })
}

// formatHead renders a node without its children.
func (l *layout) formatHead(n *Node) string {
	if n.Name == "" || n.nameFromContent {
		return n.Role + l.formatAttributes(n)
	}
	return n.Role + " " + quoteText(escapeRefs(n.Name)) + l.formatAttributes(n)
}

func (l *layout) formatAttributes(n *Node) string {
	var b strings.Builder
	if n.Level > 1 {
		b.WriteString(" h" + strconv.Itoa(n.Level))
	}
	if n.Ref != "" {
		b.WriteString(" [" + n.Ref + "]")
	}
	return b.String() + l.formatDetails(n)
}

// formatDetails renders what follows the ref of a node.
func (l *layout) formatDetails(n *Node) string {
	var b strings.Builder
	if n.Hint != "" && n.Name == "" {
		b.WriteString(" hint=" + quoteText(escapeRefs(n.Hint)))
	}
	for _, state := range n.States {
		if state != "focused" {
			b.WriteString(" " + state)
		}
	}
	if n.Value != "" {
		b.WriteString(" value=" + quoteText(escapeRefs(n.Value)))
	}
	for i, option := range n.Options {
		if i == 0 {
			b.WriteString(" options:")
		}
		if i == maxListedOptions && !l.allOptions {
			fmt.Fprintf(&b, " and %d more", len(n.Options)-i)
			break
		}
		b.WriteString(" " + quoteText(escapeRefs(option)))
	}
	if n.Has("focused") && !l.isForDiff {
		b.WriteString(" focused")
	}
	if box := n.Box; box != nil && n.Ref != "" && !l.isForDiff {
		fmt.Fprintf(&b, " box=%d,%d,%d,%d", box.X, box.Y, box.Width, box.Height)
	}
	if n.Role == "canvas" {
		b.WriteString(" (its content needs a screenshot)")
	}
	return b.String()
}

// Label identifies a node in a message by its role, truncated name and ref.
func (n *Node) Label() string {
	return new(layout).formatHead(&Node{Role: n.Role, Name: truncateText(n.Name, 80), Hint: n.Hint, Ref: n.Ref})
}
