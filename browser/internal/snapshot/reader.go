// Package snapshot reads a page into an outline tree, and resolves targets to elements.
package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/outline"
)

// A Reader reads one tab. Use it from one goroutine at a time.
type Reader struct {
	tab      *page.Tab
	refs     *RefTable
	enforcer *enforce.Enforcer

	latest           *outline.Outline // the last complete outline
	latestGeneration int              // the tab's generation at that time
	latestEffects    []inputEffects   // what the input before it did
	baseline         *outline.Outline // the outline when Watch began
}

// NewReader returns a Reader for tab. All tabs of a browser share refs.
func NewReader(tab *page.Tab, refs *RefTable, enforcer *enforce.Enforcer) *Reader {
	return &Reader{tab: tab, refs: refs, enforcer: enforcer}
}

// A snapshot is one traversal of a document and its frames.
type snapshot struct {
	title          string
	root           *outline.Node
	matches        []match
	documents      map[int]*page.Document
	prefiltered    bool // nodes that cannot have the requested name were omitted
	hasFrames      bool
	inputEffects   []inputEffects
	unmatchedScope *Target // the scope of a search, if nothing matches it
}

// A match is an element that the page found for a request's Root, Text or CSS.
type match struct {
	injected.Match
	documentNumber int
}

// A selectorError is a selector that cannot be used in any document.
type selectorError struct{ error }

func (e selectorError) Unwrap() error { return e.error }

// A valueSelectorError reports that a selector tests a value which needs a capability.
type valueSelectorError struct{ capability.Request }

func (valueSelectorError) Error() string { return "the selector tests the value of a form field" }

// readTab reads the main document and its frames, and assigns refs in document order.
func (r *Reader) readTab(ctx context.Context, req injected.OutlineRequest) (*snapshot, error) {
	return r.tab.RunInMainDocument(ctx, func(ctx context.Context, doc *page.Document) (*snapshot, error) {
		s, err := r.readTree(ctx, doc, req)
		if err == nil {
			r.refs.assignRefs(s.root)
		}
		return s, err
	})
}

// readTree reads a document and its frames. A frame that cannot be read is marked as unreadable.
func (r *Reader) readTree(ctx context.Context, doc *page.Document, req injected.OutlineRequest) (*snapshot, error) {
	if req.Listeners {
		if err := r.refs.registerDocument(doc).listeners.Update(ctx, doc); err != nil {
			return nil, err
		}
	}
	read := r.readDocument
	if req == (injected.OutlineRequest{URLs: req.URLs, Listeners: req.Listeners, PlainText: req.PlainText}) {
		read = r.readDocumentExactly
	}
	s, err := read(ctx, doc, req)
	if err != nil || !s.hasFrames || (req.MatchesOnly && req.CSS == "") {
		return s, err
	}
	req.Root = 0
	return s, r.readFrames(ctx, doc, s, req)
}

// readDocument reads a document without its frames.
func (r *Reader) readDocument(ctx context.Context, doc *page.Document, req injected.OutlineRequest) (*snapshot, error) {
	req.Access, req.Redacted = enforce.GetValueAccess(ctx, doc), r.enforcer.HasRedactor()
	result, err := doc.Traverse(ctx, injected.ReadOutline, req)
	if err != nil {
		return nil, err
	}
	var header injected.OutlineHeader
	firstLine, _, _ := strings.Cut(result, "\n")
	if err := json.Unmarshal([]byte(firstLine), &header); err != nil {
		return nil, err
	}
	state, records := r.refs.registerDocument(doc), result[len(firstLine):]
	r.refs.removeElements(state, header.CollectedIDs)
	switch header.Error {
	case "":
	case "syntax":
		return nil, selectorError{remedy.NewError(remedy.InvalidSelector, fmt.Sprintf("%q is not a CSS selector that Chrome knows", sanitize.Truncate(req.CSS, 200)))}
	default:
		return nil, selectorError{valueSelectorError{enforce.NewValueRequest(doc, header.Error == "sensitive")}}
	}
	s := &snapshot{
		title: sanitize.Line(header.Title), documents: map[int]*page.Document{state.number: doc},
		prefiltered: header.Prefiltered, hasFrames: containsFrames(records),
	}
	for _, m := range header.Matches {
		s.matches = append(s.matches, match{m, state.number})
	}
	if header.Input != nil {
		s.inputEffects = []inputEffects{{*header.Input, state.number}}
	}
	if !header.HasRanges {
		s.root = outline.Parse(records, state.number)
	} else if s.root = state.cache.parse(records, state.number, req.Reuse); s.root == nil && req.Reuse != injected.ReuseNone {
		req.Reuse = injected.ReuseNone
		return r.readDocument(ctx, doc, req)
	} else if s.root == nil {
		return nil, page.ErrMalformedSnapshot
	}
	if req.Redacted {
		s.redact(r.enforcer.Redact, req.Text)
	}
	return s, nil
}

func containsFrames(records string) bool { return strings.Contains(records, "\n(frame\t") }

func (r *Reader) readFrames(ctx context.Context, doc *page.Document, s *snapshot, req injected.OutlineRequest) error {
	var frameNodes []*outline.Node
	var ids []int
	for n := range s.root.All() {
		if n.Role == "frame" {
			frameNodes, ids = append(frameNodes, n), append(ids, n.Element.ID)
		}
	}
	children := make([]*snapshot, len(ids))
	errs := doc.VisitFrames(ctx, ids, func(ctx context.Context, i int, child *page.Document) (err error) {
		r.refs.setFrameElement(child, Element{Doc: doc, ID: ids[i]})
		children[i], err = r.readTree(ctx, child, req)
		return err
	})
	for i, node := range frameNodes {
		if page.HasError[selectorError](errs[i]) {
			return errs[i]
		}
		if errs[i] != nil {
			node.States = append(node.States, "unreadable")
			continue
		}
		offsetBoxes(children[i].root, node.Box)
		node.Children = children[i].root.Children
		s.inputEffects = append(s.inputEffects, children[i].inputEffects...)
		s.matches = append(s.matches, children[i].matches...)
		s.prefiltered = s.prefiltered || children[i].prefiltered
		maps.Copy(s.documents, children[i].documents)
	}
	return context.Cause(ctx)
}

// redact masks the snapshot before anything else uses it: escaping and truncation
// would disguise a secret, and a match on masked text would reveal part of one.
func (s *snapshot) redact(redactText func(string) string, searchText string) {
	s.title = redactText(s.title)
	s.root.Redact(redactText)
	normalize := func(text string) string {
		return strings.ToLower(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "’", "'"))
	}
	searchText = normalize(searchText)
	s.matches = slices.DeleteFunc(s.matches, func(m match) bool {
		redacted := redactText(m.Context)
		return redacted != m.Context && strings.Count(normalize(redacted), searchText) < strings.Count(normalize(m.Context), searchText)
	})
}
