package outline

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// pageTokens is the approximate token count of one page of an outline.
const pageTokens = 2000

// An Outline is a snapshot of a page or of a subtree.
type Outline struct {
	Title string
	Root  *Node
}

// ViewOptions select a part of an outline. The zero value selects the first page.
type ViewOptions struct {
	Full   bool   // everything, in reading order
	Page   int    // from 1
	Search string // only the lines that contain all these words
	// AllOptions lists every option of a <select>, as Full and Search do.
	AllOptions bool
}

// A View is a rendered part of an outline.
type View struct {
	Text  string
	Page  int
	Pages int

	root  *Node
	lines []line
}

// String renders the whole outline.
func (o *Outline) String() string {
	return joinLines(newLayout(o.Root, layoutOptions{allOptions: true}).lines)
}

// Header returns the line that identifies the page: its title, if any, and url.
func (o *Outline) Header(url string) string {
	const maxTitleBytes, maxURLBytes = 200, 2000
	if o.Title == "" {
		return truncateText(url, maxURLBytes)
	}
	return escapeLine(escapeRefs(truncateText(o.Title, maxTitleBytes))) + " · " + truncateText(url, maxURLBytes)
}

// Preview is the first page: an open modal or the main content, and how to get the rest.
func (o *Outline) Preview() View {
	view, _ := o.View(ViewOptions{}) // There is always a first page.
	return view
}

// View returns one page of the outline, of a search in it, or all of either.
func (o *Outline) View(options ViewOptions) (View, error) {
	if options.Page < 0 {
		return View{}, errors.New("the page number must be 1 or greater")
	}
	search := strings.Fields(strings.ToLower(options.Search))
	l := newLayout(o.Root, layoutOptions{allOptions: options.Full || options.AllOptions || len(search) > 0})
	lines := l.lines
	switch {
	case len(search) > 0:
		lines = searchLines(lines, search)
	case len(lines) == 0:
		lines = []line{newNote("nothing is visible")}
	case !options.Full:
		lines = l.sortByPriority(o.Root)
	}
	pages := [][]line{lines}
	if !options.Full {
		pages = paginate(lines)
	}
	page := max(options.Page, 1)
	if page > len(pages) {
		return View{}, fmt.Errorf("there is no page %d: the outline ends with page %d", page, len(pages))
	}
	view := View{Text: joinLines(pages[page-1]), Page: page, Pages: len(pages), root: o.Root, lines: pages[page-1]}
	if len(pages) > 1 {
		view.Text += "\n" + formatFooter(page, len(pages), len(search) > 0)
		if page == 1 && len(search) == 0 {
			view.Text += l.formatOtherRegions(view.lines)
		}
	}
	return view, nil
}

func newNote(text string) line { return line{body: notePrefix + text} }

func joinLines(lines []line) string {
	var b strings.Builder
	for i, l := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(l.prefix)
		b.WriteString(l.body)
	}
	return b.String()
}

func formatFooter(page, pages int, searching bool) string {
	text := fmt.Sprintf("%spage %d of %d", notePrefix, page, pages)
	switch {
	case page == pages:
		return text
	case searching:
		return fmt.Sprintf("%s; for more, repeat the search with --page %d", text, page+1)
	}
	return fmt.Sprintf("%s; for more, observe with --page %d, --search WORDS, --region TARGET or --full", text, page+1)
}

// sortByPriority moves a modal to the start or, if the outline exceeds one page, the main content.
func (l *layout) sortByPriority(root *Node) []line {
	if s, ok := l.regions[root.findModal()]; ok && s.end-s.start < len(l.lines) {
		return slices.Concat(l.lines[s.start:s.end], []line{newNote("behind the dialog")}, l.lines[:s.start], l.lines[s.end:])
	}
	start := l.findMainStart(root)
	if start <= 0 || countFittingLines(l.lines, pageTokens) == len(l.lines) {
		return l.lines
	}
	return slices.Concat(l.lines[start:], []line{newNote("above the main content")}, l.lines[:start])
}

func (l *layout) findMainStart(root *Node) int {
	for n := range root.All() {
		if s := l.regions[n]; n.Role == "main" && s.end > s.start {
			return s.start
		}
	}
	return slices.IndexFunc(l.lines, func(l line) bool { return l.node.Level == 1 })
}

// formatOtherRegions lists the regions that are not in shown, dialogs first.
func (l *layout) formatOtherRegions(shown []line) string {
	const maxResults = 6
	seen := map[*Node]bool{}
	for _, line := range shown {
		seen[line.node] = true
	}
	var dialogs, others []string
	for i := 0; i < len(l.lines); i++ {
		n := l.lines[i].node
		switch s, isRegion := l.regions[n]; {
		case !isRegion || seen[n] || n.Ref == "":
		case strings.HasSuffix(n.Role, "dialog"):
			dialogs = append(dialogs, n.Label())
		case len(others) < maxResults:
			others, i = append(others, n.Label()), max(i, s.end-1)
		}
	}
	labels := slices.Concat(dialogs, others)
	if len(labels) == 0 {
		return ""
	}
	return "\n" + notePrefix + "other regions: " + strings.Join(labels[:min(len(labels), maxResults)], ", ")
}

func paginate(lines []line) (pages [][]line) {
	for len(lines) > 0 {
		count := countFittingLines(lines, pageTokens)
		pages, lines = append(pages, lines[:count]), lines[count:]
	}
	return pages
}

// countFittingLines returns how many lines fit in tokens: at least one, unless lines is empty.
func countFittingLines(lines []line, tokens int) int {
	for i, l := range lines {
		if tokens -= estimateTokens(l.body) + len(l.prefix)/2; tokens < 0 {
			return max(i, 1)
		}
	}
	return len(lines)
}

// estimateTokens approximates a language model's tokenizer, in which letters cost less than other characters.
func estimateTokens(text string) int {
	hundredths := 100
	for _, r := range text {
		switch {
		case r == ' ':
			hundredths += 10
		case r|0x20 >= 'a' && r|0x20 <= 'z':
			hundredths += 21
		case r < utf8.RuneSelf:
			hundredths += 62
		case r < 0x800:
			hundredths += 35
		default:
			hundredths += 85
		}
	}
	return hundredths / 100
}

// searchLines returns the lines that contain all words, each after its heading and its table's first row.
func searchLines(lines []line, words []string) []line {
	var found []line
	var heading, firstRow *line
	count := 0
	for i := 0; i < len(lines); i++ {
		l := &lines[i]
		group := lines[i : i+1+l.cellLineCount] // The lines of a long row match together.
		isRow := l.node.Role == "row"
		if l.node.Role == "heading" {
			heading, firstRow = l, nil
		} else if isRow && i > 0 && kindOf(lines[i-1].node.Role) == tableKind && len(group) == 1 {
			firstRow = l
		}
		if i += l.cellLineCount; !containsAll(group, words) {
			continue
		}
		if heading != nil && heading != l {
			found = append(found, *heading)
		}
		if isRow && firstRow != nil && firstRow != l {
			found = append(found, *firstRow)
		}
		found, heading, firstRow, count = append(found, group...), nil, nil, count+1
	}
	return append([]line{newNote(fmt.Sprintf("lines that match: %d of %d", count, len(lines)))}, found...)
}

func containsAll(lines []line, words []string) bool {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(strings.ToLower(l.body) + "\n")
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text.String(), word) })
}

// Tree returns the nodes of the view with their ancestors, in document order.
func (v View) Tree() []*Node {
	includesDescendants := map[*Node]bool{}
	for _, l := range v.lines {
		includesDescendants[l.node] = l.includesDescendants
	}
	var prune func(nodes []*Node) []*Node
	prune = func(nodes []*Node) (retained []*Node) {
		for _, n := range nodes {
			isComplete, shown := includesDescendants[n]
			if isComplete {
				retained = append(retained, n)
			} else if children := prune(n.Children); shown || len(children) > 0 {
				part := *n
				part.Children = children
				retained = append(retained, &part)
			}
		}
		return retained
	}
	if v.root == nil {
		return nil
	}
	return prune(v.root.Children)
}

// Section returns the part of a tree from a heading to the next of the same or a higher level, or nil.
func Section(root *Node, heading Element) *Node {
	level, ended := 0, false
	var cut func(n *Node) []*Node
	cut = func(n *Node) (retained []*Node) {
		for _, child := range n.Children {
			switch {
			case ended:
			case child.Role == "heading" && child.Element == heading:
				level, retained = child.Level, append(retained, child)
			case level == 0:
				retained = append(retained, cut(child)...)
			case child.Role == "heading" && child.Level <= level:
				ended = true
			default:
				part := *child
				if part.Children = cut(child); !ended || len(part.Children) > 0 {
					retained = append(retained, &part)
				}
			}
		}
		ended = ended || (level > 0 && kindOf(n.Role) == regionKind && n.Role != "banner" && n.Role != "region")
		return retained
	}
	if children := cut(root); level > 0 {
		return &Node{Role: root.Role, Children: children}
	}
	return nil
}
