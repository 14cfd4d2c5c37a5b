package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/glass/internal/base/sanitize"
)

// finish completes the node after its content has been parsed.
func (b *builder) finish() {
	b.endLine()
	n := b.node
	switch k := kindOf(n.Role); {
	case n.Role == "heading":
		n.Level = min(max(parseInt(b.detail), 1), 9)
	case n.Role == "list" && b.detail != "":
		next := parseInt(b.detail)
		for _, item := range n.Children {
			if item.Role == "listitem" {
				item.Number, next = next, next+1
			}
		}
	case k == cellKind && b.detail != "":
		columns, rows, _ := strings.Cut(b.detail, " ")
		n.ColSpan, n.RowSpan = parseInt(columns), parseInt(rows)
	case k != cellKind:
		n.Value = parseValue(b.detail)
	}
	if n.IsControl() && (len(n.Children) > 0 || n.hasOnlyListener) {
		b.isUnwrapped = n.mergeWrapper()
	}
	if b.isUnwrapped = (n.removeState("boxless") && len(n.Children) == 0) || b.isUnwrapped; b.isUnwrapped {
		return
	}
	if len(n.Children) > 0 && (kindOf(n.Role) == controlKind || n.Role == "heading" || (n.Role == "menu" && n.IsControl())) {
		n.deriveName()
	}
	n.hideRepeatedName()
	n.size += len(n.Name) + len(n.Value) + 8
}

// parseValue decodes the value of a field. One with several lines keeps them, and their indentation.
func parseValue(detail string) string {
	detail = strings.TrimRight(detail, "\v")
	if !strings.Contains(detail, "\v") {
		return truncateText(sanitizeLine(detail), maxValueBytes)
	}
	return truncateText(sanitize.Text(strings.Map(func(r rune) rune {
		switch {
		case r == '\v':
			return '\n'
		case r == '\f':
			return '\t'
		case unicode.IsSpace(r):
			return ' '
		}
		return normalizeInvisible(r)
	}, detail)), maxDocumentBytes)
}

// deriveName computes the name from the content, and removes content that the name duplicates.
func (n *Node) deriveName() {
	content := n.contentText(maxLineBytes)
	// A long name that is a substring of the content would be output twice.
	if n.nameFromContent = n.Name == "" || (len(n.Name) > 80 && strings.Contains(content, strings.TrimSuffix(n.Name, "…"))); n.nameFromContent {
		n.Name = content
	}
	// An image often has the text beside it as its alternative.
	if first := n.Children[0]; n.nameFromContent && len(n.Children) > 1 && first.Role == "img" && n.Name == first.Name+" "+first.Name {
		n.Name, n.accessibleName = first.Name, n.Name
	}
	if n.hasControl || n.hasBlockContent || (n.hasPreformattedLines && n.Role == "clickable") || n.size > maxLineBytes {
		n.Name = truncateText(n.Name, maxNameBytes)
	} else if n.nameFromContent || strings.Contains(strings.ToLower(n.Name), strings.ToLower(content)) || isIcon(content) || !n.hasText() {
		n.nameSources, n.Children, n.nameFromContent, n.size = n.Children, nil, false, 0
	}
}

func isIcon(content string) bool {
	r, size := utf8.DecodeRuneInString(content)
	return size == len(content) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// appendChild adds a finished node to the content.
func (b *builder) appendChild(child *builder) {
	n := child.node
	switch k := kindOf(n.Role); {
	case n.Role == "option" && n.Element.ID == 0:
		b.node.Options = append(b.node.Options, n.Name)
		b.node.size += min(n.size, 16)
	case child.isUnwrapped:
		b.appendUnwrapped(child)
	case n.Name+n.Value == "" && len(n.Children) == 0 && !n.IsControl() && k != cellKind && n.Role != "frame":
	case n.isInline():
		b.appendInline(child, n)
	default:
		b.appendBlocks(n)
	}
}

// appendUnwrapped adds the children of a node in its place.
func (b *builder) appendUnwrapped(child *builder) {
	children := child.node.Children
	switch {
	case len(children) == 1 && children[0].Role == "paragraph":
		b.appendInline(child, children[0].Children...)
	case len(children) == 1 && (children[0].Role == "text" || children[0].isInline()):
		b.appendInline(child, children[0])
	case len(children) > 0:
		b.appendBlocks(children...)
	}
}

// appendInline adds nodes, which are child or its content, to the current line.
func (b *builder) appendInline(child *builder, nodes ...*Node) {
	b.addGap(child.leadingGap)
	b.addText("", 0)
	b.prepareForContent()
	b.flushText()
	for _, n := range nodes {
		b.inlineNodes, b.inlineSize = append(b.inlineNodes, n), b.inlineSize+n.size
	}
	b.addGap(child.trailingGap)
}

func (b *builder) appendBlocks(nodes ...*Node) {
	b.breakLine()
	b.node.hidePrecedingLabel(nodes[0])
	b.node.appendChildren(nodes...)
	b.hasContent = true
}

// isInline reports whether the node is rendered within a line of text.
func (n *Node) isInline() bool {
	return len(n.Children) == 0 && (n.Role == "link" || (n.isInlineElement && n.Name != "") || (n.Role == "img" && !n.IsControl()))
}
