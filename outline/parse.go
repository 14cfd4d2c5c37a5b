package outline

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"example.com/glass/internal/base/sanitize"
)

const (
	maxDepth      = 60   // deeper nodes are flattened into siblings
	maxLineBytes  = 1600 // bytes; longer content goes on several lines
	maxNameBytes  = 400
	maxValueBytes = 400
	// maxDocumentBytes is the limit for a value of several lines, such as the content of an editor.
	maxDocumentBytes = 1200
)

// Parse builds the tree of one document from the records that the page script
// snapshot/outline.js writes. Malformed records are skipped.
func Parse(records string, document int) *Node {
	stack := []*builder{{node: &Node{Role: "document"}}}
	var labels []*Node
	names := map[int]string{}
	closeTop := func() {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		top.finish()
		if n := top.node; n.Element.ID != 0 && n.Role != "link" {
			names[n.Element.ID] = n.Name
		}
		labels = append(labels, top.labels...)
		if len(stack) > 0 {
			stack[len(stack)-1].appendChild(top)
		}
	}
	root, closedEarly := stack[0].node, 0
	for record := range strings.SplitSeq(records, "\n") {
		if record == "" {
			continue
		}
		top := stack[len(stack)-1]
		switch rest := record[1:]; record[0] {
		case 't':
			top.addText(rest, 0)
		case 'l':
			id, text, _ := strings.Cut(rest, "\t")
			top.addText(text, parseInt(id))
		case 'p':
			top.addPreformatted(rest)
		case 'b':
			top.breakLine()
		case 'h':
			top.node.Hint = sanitizeLine(rest)
		case 'x':
			top.node.Box = parseBox(rest)
		case '(':
			if len(stack) > maxDepth {
				closeTop()
				closedEarly++
			}
			stack = append(stack, openNode(rest, document))
		case ')':
			if closedEarly > 0 && len(stack) == maxDepth {
				closedEarly--
			} else if len(stack) > 1 {
				closeTop()
			}
		}
	}
	for len(stack) > 0 {
		closeTop()
	}
	for _, label := range labels {
		label.duplicatesName = strings.Contains(names[label.labelFor], strings.TrimSpace(label.Text))
	}
	return root
}

func parseInt(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func parseBox(text string) *Box {
	var box Box
	if _, err := fmt.Sscan(text, &box.X, &box.Y, &box.Width, &box.Height); err != nil {
		return nil
	}
	return &box
}

// A builder collects the content of one open node into lines.
type builder struct {
	node   *Node
	detail string
	labels []*Node
	// isUnwrapped indicates that the children of the node replace it.
	isUnwrapped bool

	inlineNodes    []*Node // the current line
	inlineSize     int
	text           []byte // the end of the line, not yet a node
	labelFor       int
	isContinuation bool
	isPreformatted bool
	blankLineCount int

	// The gaps before the first content and after the last. A link propagates both to the enclosing line.
	leadingGap, trailingGap gap
	hasContent              bool
}

type gap int

const (
	noGap gap = iota
	spaceGap
	lineGap
)

func openNode(record string, document int) *builder {
	var fields [6]string
	for i := range fields {
		fields[i], record, _ = strings.Cut(record, "\t")
	}
	n := &Node{Role: fields[0], Name: sanitizeLine(fields[2]), URL: sanitizeLine(fields[5])}
	if kindOf(n.Role) <= textKind {
		n.Role = "group"
	}
	if id := parseInt(fields[1]); id != 0 {
		n.Element = Element{document, id}
	}
	if fields[3] != "" {
		n.States = strings.Fields(sanitizeLine(fields[3]))
		n.hasOnlyListener, n.isInlineElement = n.removeState("listener"), n.removeState("inline")
	}
	return &builder{node: n, detail: fields[4]}
}

func (b *builder) addText(text string, labelFor int) {
	if labelFor != b.labelFor {
		b.flushText()
		b.labelFor = labelFor
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = sanitize.Text(strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return ' '
			}
			return normalizeInvisible(r)
		}, text))
	}
	for text != "" {
		word, rest, hasSpace := strings.Cut(text, " ")
		b.addWord(word)
		if text = rest; hasSpace {
			b.addGap(spaceGap)
		}
	}
}

func (b *builder) addPreformatted(text string) {
	if text == "" && b.hasContent {
		b.blankLineCount++
	}
	b.addText("", 0)
	b.isPreformatted = true
	b.addWord(sanitize.Text(strings.Map(normalizeInvisible, text)))
}

func (b *builder) addWord(word string) {
	for word != "" {
		chunk := cutAtWordBoundary(word, maxLineBytes)
		b.prepareForContent()
		b.text = append(b.text, chunk...)
		if word = word[len(chunk):]; word != "" {
			b.endLine()
			b.isContinuation = true
		}
	}
}

func (b *builder) addGap(g gap) {
	if g == lineGap {
		b.endLine()
	}
	if b.trailingGap = max(b.trailingGap, g); !b.hasContent {
		b.leadingGap = b.trailingGap
	}
}

func (b *builder) breakLine() { b.addGap(lineGap) }

// prepareForContent writes a pending space, and starts a new line if the current one is full.
func (b *builder) prepareForContent() {
	size := b.inlineSize + len(b.text)
	hasSpace := b.trailingGap == spaceGap && size > 0
	afterWord := hasSpace && (len(b.text) == 0 || !isDigit(b.text[len(b.text)-1]))
	if hasSpace {
		b.text = append(b.text, ' ')
	}
	if (afterWord && size > maxLineBytes) || size > 2*maxLineBytes {
		b.flushText()
		b.flushInlineNodes()
		b.isContinuation = true
	}
	b.trailingGap, b.hasContent = noGap, true
}

func (b *builder) flushText() {
	if len(b.text) == 0 {
		return
	}
	n := &Node{Role: "text", Text: string(b.text), size: len(b.text), labelFor: b.labelFor}
	if n.labelFor != 0 {
		b.labels = append(b.labels, n)
	}
	b.inlineNodes, b.inlineSize, b.text = append(b.inlineNodes, n), b.inlineSize+n.size, b.text[:0]
}

func (b *builder) endLine() {
	if len(b.inlineNodes) == 0 && !b.isContinuation && len(strings.TrimSpace(string(b.text))) == 0 {
		b.text = b.text[:0]
	}
	b.flushText()
	b.flushInlineNodes()
	b.isContinuation, b.isPreformatted = false, false
}

func (b *builder) flushInlineNodes() {
	if len(b.inlineNodes) == 0 {
		return
	}
	line := b.inlineNodes[0]
	if len(b.inlineNodes) > 1 {
		line = &Node{Role: "paragraph"}
		line.appendChildren(b.inlineNodes...)
	} else {
		line.isInlineElement = false
	}
	line.isPreformatted = b.isPreformatted
	b.node.hasPreformattedLines = b.node.hasPreformattedLines || (line.isPreformatted && len(b.node.Children) > 0)
	line.isContinuation, line.blankLineCount, b.blankLineCount = b.isContinuation, b.blankLineCount, 0
	b.node.appendChildren(line)
	b.inlineNodes, b.inlineSize = b.inlineNodes[:0], 0
}

func (n *Node) appendChildren(children ...*Node) {
	n.Children = append(n.Children, children...)
	for _, child := range children {
		k := kindOf(child.Role)
		n.size += child.size
		n.hasControl = n.hasControl || child.hasControl || child.IsControl()
		n.hasPreformattedLines = n.hasPreformattedLines || child.hasPreformattedLines
		n.hasBlockContent = n.hasBlockContent || child.hasBlockContent || k == regionKind || k == tableKind
	}
}
