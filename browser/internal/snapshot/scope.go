package snapshot

import (
	"context"
	"slices"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

// searchInScope returns the best matches of target among those within its scope.
// With isScope, target names a scope itself, so a plain name also matches visible text.
func (r *Reader) searchInScope(ctx context.Context, target Target, isScope bool) ([]Element, *snapshot, error) {
	var scopes []Element
	if target.scope != nil {
		var s *snapshot
		var err error
		if scopes, s, err = r.searchInScope(ctx, *target.scope, true); err != nil || len(scopes) == 0 {
			if err == nil && s.unmatchedScope == nil {
				s.unmatchedScope = target.scope
			}
			return nil, s, err
		}
	}
	groups, s, err := r.rankMatches(ctx, target, isScope)
	if err != nil {
		return nil, nil, err
	}
	for _, elements := range groups {
		if target.scope != nil {
			if elements, err = r.filterByScope(ctx, elements, scopes, target.scope.css == ""); err != nil {
				return nil, nil, err
			}
		}
		if len(elements) > 0 {
			return elements, s, nil
		}
	}
	return nil, s, nil
}

// rankMatches returns all matches of target, whatever its scope, in groups of equal rank, best first.
func (r *Reader) rankMatches(ctx context.Context, target Target, isScope bool) (groups [][]Element, _ *snapshot, _ error) {
	if target.ref != 0 {
		elements, s, err := r.searchRef(ctx, target.ref)
		return [][]Element{elements}, s, err
	}
	req := injected.OutlineRequest{AllIDs: true, Listeners: true, Text: target.text, CSS: target.css}
	matchesText := isScope && target.isPlainName()
	if matchesText {
		req.Text = target.query.Name
	}
	s, err := r.readTabWithApprovals(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	if req.Text != "" || req.CSS != "" {
		// "Item 1" must not name the row of "Item 10".
		s.matches = slices.DeleteFunc(s.matches, func(m match) bool { return isScope && m.IsPartOfWord })
		groups = [][]Element{r.describeMatchesWhere(s, true), r.describeMatchesWhere(s, false)}
		if !matchesText {
			return groups, s, nil
		}
	}
	for _, nodes := range outline.Rank(s.root, target.query) {
		if !matchesText {
			groups = append(groups, nil)
		}
		for _, n := range nodes {
			index := len(groups) - 1
			if matchesText && target.query.IsExactMatch(n) {
				index = 0
			}
			groups[index] = append(groups[index], r.toElement(s, n))
		}
	}
	return groups, s, nil
}

// filterByScope returns the elements that are within any of scopes, directly or in a frame.
func (r *Reader) filterByScope(ctx context.Context, elements, scopes []Element, expands bool) ([]Element, error) {
	scopeIDs := map[*page.Document][]int{}
	for _, scope := range scopes {
		scopeIDs[scope.Doc] = append(scopeIDs[scope.Doc], scope.ID)
	}
	isWithin := make([]bool, len(elements))
	for doc := range scopeIDs {
		ids := make([]int, len(elements))
		for i, e := range elements {
			ids[i] = r.refs.getIDInDocument(e, doc)
		}
		selected, err := doc.Call(ctx, injected.FilterByScope, injected.ScopeRequest{ScopeIDs: scopeIDs[doc], CandidateIDs: ids, Expands: expands})
		if err != nil {
			return nil, err
		}
		for _, index := range selected {
			isWithin[index] = true
		}
	}
	var retained []Element
	for i, e := range elements {
		if isWithin[i] {
			retained = append(retained, e)
		}
	}
	return retained, nil
}
