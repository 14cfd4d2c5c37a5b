package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/outline"
)

// An Element is one element of one document, as it was when it was found.
type Element struct {
	Doc  *page.Document
	ID   int // its id in the injected library
	Ref  string
	Role string // its tag, if it has no role
	Name string // the start of its visible text, if it has no accessible name
	Hint string // of a control that has no name

	hasOnlyListener bool
}

// String formats the element as an outline does.
func (e Element) String() string {
	return (&outline.Node{Role: e.Role, Name: e.Name, Hint: e.Hint, Ref: e.Ref}).Label()
}

// WithRef returns e with its Ref set.
func (r *Reader) WithRef(e Element) Element {
	e.Ref = r.refs.ensureRef(r.refs.getElementKey(e))
	return e
}

// Find makes one attempt to resolve target to exactly one element. Otherwise
// the error is a retryable *NoMatchError, an *AmbiguousError or a *GoneError.
func (r *Reader) Find(ctx context.Context, target Target) (Element, error) {
	const maxCandidates = 50
	elements, s, err := r.search(ctx, target)
	if err == nil && len(elements) == 1 {
		elements, err = r.narrowToText(ctx, target, elements[0])
	}
	switch {
	case err != nil:
		return Element{}, err
	case len(elements) == 1:
		r.traceTarget(ctx, target, elements[0])
		return elements[0], nil
	case len(elements) == 0:
		noMatch := &NoMatchError{Target: *cmp.Or(s.unmatchedScope, &target), isScope: s.unmatchedScope != nil}
		if noMatch.Target.scope != nil {
			return Element{}, page.RetryableError{Err: noMatch} // The closest names are probably out of scope.
		}
		query := noMatch.Target.query
		query.Name += noMatch.Target.text
		for _, n := range outline.Closest(s.root, query) {
			noMatch.Closest = append(noMatch.Closest, r.toElement(s, n).String())
		}
		return Element{}, page.RetryableError{Err: noMatch}
	}
	ambiguous := &AmbiguousError{Target: target, Count: len(elements)}
	var keys []outline.Element
	for _, e := range elements[:min(len(elements), maxCandidates)] {
		keys = append(keys, r.refs.getElementKey(e))
	}
	for i, description := range outline.DescribeContext(s.root, keys) {
		ambiguous.Candidates = append(ambiguous.Candidates, elements[i].String()+description)
	}
	return Element{}, ambiguous
}

// narrowToText returns the elements in e that show the name of target, if that is only a part of the content of e.
// The listener of e may be for its items, and the center of e may be another item.
func (r *Reader) narrowToText(ctx context.Context, target Target, e Element) ([]Element, error) {
	if !e.hasOnlyListener || !target.isPlainName() || strings.EqualFold(e.Name, target.query.Name) {
		return []Element{e}, nil
	}
	groups, _, err := r.rankMatches(ctx, Target{text: target.query.Name}, true)
	for _, elements := range groups {
		if elements, err = r.filterByScope(ctx, elements, []Element{e}, false); err != nil || len(elements) > 0 {
			return elements, err
		}
	}
	return []Element{e}, err
}

// A FindFunc makes one attempt to resolve a target.
type FindFunc func(context.Context, Target) (Element, error)

// NewFinder returns Find for the attempts of one input action. The first attempt resolves
// a control's ref from the baseline outline, since the actionability checks detect a stale one.
func (r *Reader) NewFinder() FindFunc {
	baseline := r.baseline
	return func(ctx context.Context, target Target) (Element, error) {
		defer func() { baseline = nil }()
		if e, _ := r.refs.lookup(target.ref); baseline != nil && e.Doc != nil && target.scope == nil {
			e.Ref = formatRef(target.ref)
			for n := range baseline.Root.All() {
				if n.Ref == e.Ref && n.IsControl() && n.Name != "" {
					e.Role, e.Name = n.Role, n.Name
					r.traceTarget(ctx, target, e)
					return e, nil
				}
			}
		}
		return r.Find(ctx, target)
	}
}

// FindField prefers a form field to a button, heading or container that has the same plain name.
func (find FindFunc) FindField(ctx context.Context, target Target) (Element, error) {
	e, err := find(ctx, target)
	if (page.HasError[*AmbiguousError](err) || e.Role == "clickable" || e.Role == "group" || e.Role == "table") && target.isPlainName() {
		target.query.Fields = true
		if field, fieldErr := find(ctx, target); fieldErr == nil {
			return field, nil
		}
	}
	return e, err
}

// FindBriefly retries Find for one second, not the whole timeout: for a read, "no match" is often the expected result.
func (r *Reader) FindBriefly(ctx context.Context, target Target) (e Element, err error) {
	deadline := time.Now().Add(time.Second)
	retryErr := r.tab.Retry(ctx, func(ctx context.Context) error {
		if e, err = r.Find(ctx, target); time.Now().After(deadline) {
			return nil
		}
		return err
	})
	return e, cmp.Or(retryErr, err)
}

// FindVisible makes one attempt to find every visible match. A stale ref matches nothing.
func (r *Reader) FindVisible(ctx context.Context, target Target) ([]Element, error) {
	elements, _, err := r.search(ctx, target)
	if gone, ok := errors.AsType[*GoneError](err); ok && gone.reason == staleRefReason {
		return nil, nil
	}
	if len(elements) == 1 {
		r.traceTarget(ctx, target, elements[0])
	}
	ids, visible := map[*page.Document][]int{}, map[Element]bool{}
	for _, e := range elements {
		ids[e.Doc] = append(ids[e.Doc], e.ID)
	}
	for doc := range ids {
		visibleIDs, err := doc.Call(ctx, injected.FilterVisible, ids[doc])
		if err != nil {
			return nil, err
		}
		for _, id := range visibleIDs {
			visible[Element{Doc: doc, ID: id}] = true
		}
	}
	return slices.DeleteFunc(elements, func(e Element) bool { return !visible[Element{Doc: e.Doc, ID: e.ID}] }), err
}

// search returns every match of target, and the snapshot in which they were found.
func (r *Reader) search(ctx context.Context, target Target) (elements []Element, _ *snapshot, _ error) {
	switch {
	case target.IsZero():
		return nil, nil, errors.New("no target was given")
	case target.scope != nil:
		return r.searchInScope(ctx, target, false)
	case target.ref != 0:
		return r.searchRef(ctx, target.ref)
	}
	s, err := r.tab.Run(ctx, func(ctx context.Context) (*snapshot, error) {
		complete := injected.OutlineRequest{AllIDs: true, Listeners: target.css == "", Text: target.text, CSS: target.css}
		partial := complete
		partial.MatchesOnly, partial.Name, partial.Role = target.css != "", target.query.Name, target.query.Role
		s, err := r.readTabWithApprovals(ctx, partial)
		if err != nil {
			return nil, err
		}
		if partial.MatchesOnly && len(s.matches) == 0 {
			complete.Reuse = injected.ReuseOffscreen // There is nothing to describe, but the traversal may find a closed root.
		}
		// Only a complete snapshot can explain a target that has no unique match.
		if partial.MatchesOnly && len(s.matches) != 1 || s.prefiltered && !outline.HasUniqueMatch(s.root, target.query) {
			return r.readTabWithApprovals(ctx, complete)
		}
		return s, nil
	})
	if err != nil {
		return nil, nil, err
	}
	if target.text != "" || target.css != "" {
		return r.describeMatches(s), s, nil
	}
	for _, n := range outline.Find(s.root, target.query) {
		elements = append(elements, r.toElement(s, n))
	}
	return elements, s, nil
}

// readTabWithApprovals is readTab, and asks the gate for the values that a selector tests.
func (r *Reader) readTabWithApprovals(ctx context.Context, req injected.OutlineRequest) (*snapshot, error) {
	var granted []valueSelectorError
	for {
		s, err := r.readTab(ctx, req)
		required, ok := errors.AsType[valueSelectorError](err)
		if !ok || slices.Contains(granted, required) {
			return s, err
		}
		if err := r.tab.Require(ctx, required.Request); err != nil {
			return nil, fmt.Errorf("%w: %w", required, err)
		}
		granted = append(granted, required)
	}
}

func (r *Reader) searchRef(ctx context.Context, number int) ([]Element, *snapshot, error) {
	ref := formatRef(number)
	e, issued := r.refs.lookup(number)
	switch {
	case !issued:
		return nil, nil, &GoneError{ref, "is not a ref that this session has given; observe shows the refs"}
	case e.Doc == nil:
		return nil, nil, newStaleRefError(ref)
	case e.Doc.Tab() != r.tab:
		return nil, nil, &GoneError{ref, "is in tab " + e.Doc.Tab().Name() + "; focus that tab first"}
	}
	s, err := r.tab.Run(ctx, func(ctx context.Context) (*snapshot, error) {
		return r.readTree(ctx, e.Doc, injected.OutlineRequest{Root: e.ID, AllIDs: true, MatchesOnly: true})
	})
	switch {
	case errors.Is(err, page.ErrContextDestroyed), err == nil && len(s.matches) == 0:
		return nil, nil, newStaleRefError(ref)
	case err != nil:
		return nil, nil, err
	}
	return r.describeMatches(s), s, nil
}

// describeMatches converts the page's matches to elements. If any text matches exactly, it omits partial matches.
func (r *Reader) describeMatches(s *snapshot) []Element {
	return r.describeMatchesWhere(s, slices.ContainsFunc(s.matches, func(m match) bool { return m.Exact }))
}

// describeMatchesWhere converts either the exact or the partial matches.
func (r *Reader) describeMatchesWhere(s *snapshot, isExact bool) (elements []Element) {
	nodes := map[outline.Element]*outline.Node{}
	for n := range s.root.All() {
		nodes[n.Element] = n
	}
	for _, m := range s.matches {
		if m.Exact != isExact {
			continue
		}
		described := outline.Node{Role: sanitize.Truncate(m.Tag, 40), Name: sanitize.Line(m.Text), Element: outline.Element{Document: m.documentNumber, ID: m.ID}}
		if n := nodes[described.Element]; n != nil {
			described.Role, described.Name, described.Hint = n.Role, cmp.Or(n.Name, described.Name), n.Hint
		}
		elements = append(elements, r.toElement(s, &described))
	}
	return elements
}

func (r *Reader) toElement(s *snapshot, n *outline.Node) Element {
	return Element{Doc: s.documents[n.Element.Document], ID: n.Element.ID, Ref: r.refs.ensureRef(n.Element), Role: n.Role, Name: n.Name, Hint: n.Hint, hasOnlyListener: n.HasOnlyListener()}
}
