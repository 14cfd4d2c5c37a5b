package outline

import (
	"strconv"
	"strings"
)

// PlainText returns the visible text of a tree: one line per block, with tabs
// between cells. It has no roles, refs, form values or names that are not drawn.
func PlainText(root *Node) string {
	var b strings.Builder
	writeText(&b, root, "\n")
	return b.String()
}

// writeText writes a node's content, with a separator between its lines.
func writeText(b *strings.Builder, n *Node, separator string) {
	if n.Role == "text" {
		b.WriteString(n.Text)
		return
	}
	if n.Number != 0 {
		b.WriteString(strconv.Itoa(n.Number) + ". ")
	}
	childSeparator, isRow := separator, n.Role == "row" && n.fitsOnLine()
	if isRow {
		childSeparator, separator = "\t", " "
	}
	written := false
	for _, children := range [...][]*Node{n.nameSources, n.Children} {
		for _, child := range children {
			if !isRow && !child.hasText() {
				continue
			}
			if written && n.Role != "paragraph" && !child.isContinuation {
				b.WriteString(strings.Repeat(childSeparator, 1+child.blankLineCount))
			}
			if !written && child.Role == "text" && child != children[0] {
				b.WriteString(strings.TrimPrefix(child.Text, " ")) // The space was for an image.
			} else {
				writeText(b, child, separator)
			}
			written = true
		}
	}
}

func (n *Node) hasText() bool {
	return !n.visit(func(node *Node) bool { return node.Text == "" })
}
