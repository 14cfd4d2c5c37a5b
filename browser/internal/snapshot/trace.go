package snapshot

import (
	"cmp"
	"context"
	"strings"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/outline"
)

// A Trace collects what is needed to replay a call in another browser.
type Trace struct {
	// Targets maps each ref that the call used, as it was written, to a target that
	// does not depend on this browser, or to "" if only the ref identifies the element.
	Targets map[string]string
	// Sensitive holds the input to password, card and one-time-code fields: whole texts, or single keys.
	Sensitive []string
	// HasExpanded and HasCollapsed say that the call has toggled its first target.
	HasExpanded, HasCollapsed bool

	firstElement outline.Element
}

type traceKey struct{}

// WithTrace returns a context whose calls, made one at a time, fill in trace.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	trace.Targets = map[string]string{}
	return context.WithValue(ctx, traceKey{}, trace)
}

// TraceSensitiveInput adds text to the Trace of ctx, if it has one.
func TraceSensitiveInput(ctx context.Context, text string) {
	if trace, ok := ctx.Value(traceKey{}).(*Trace); ok {
		trace.Sensitive = append(trace.Sensitive, text)
	}
}

func (r *Reader) traceTarget(ctx context.Context, target Target, e Element) {
	r.tab.Operation(ctx).SetTarget(e.String())
	trace, ok := ctx.Value(traceKey{}).(*Trace)
	if !ok {
		return
	}
	if trace.firstElement.ID == 0 {
		trace.firstElement = r.refs.getElementKey(e)
	}
	if _, exists := trace.Targets[target.source]; !exists && target.IsRef() {
		trace.Targets[target.source] = r.generateSelector(ctx, e)
	}
}

// traceToggle records whether the call has expanded or collapsed its target.
func traceToggle(ctx context.Context, before, after *outline.Outline) {
	trace, ok := ctx.Value(traceKey{}).(*Trace)
	if !ok || trace.firstElement.ID == 0 {
		return
	}
	hasState := func(o *outline.Outline, state string) bool {
		for n := range o.Root.All() {
			if n.Element == trace.firstElement {
				return n.Has(state) && n.Role != "tab" && !n.IsField()
			}
		}
		return false
	}
	trace.HasExpanded = hasState(before, "collapsed") && hasState(after, "expanded")
	trace.HasCollapsed = hasState(before, "expanded") && hasState(after, "collapsed")
}

// generateSelector returns a target that matches only e and is not a ref, or "".
// It prefers names, alone or within a scope, which change less often than markup.
func (r *Reader) generateSelector(ctx context.Context, e Element) string {
	isUnique := func(found []Element) bool { return len(found) == 1 && found[0].Doc == e.Doc && found[0].ID == e.ID }
	if target, ok := newNameTarget(e); ok {
		key := r.refs.getElementKey(e)
		// The baseline of an input action has every control, so this needs no second snapshot.
		if r.baseline != nil && target.query.Role != "" && (&outline.Node{Role: e.Role}).IsControl() {
			if found := outline.Find(r.baseline.Root, target.query); len(found) == 1 && found[0].Element == key {
				return target.source
			}
		}
		found, s, err := r.search(ctx, target)
		if isUnique(found) {
			return target.source
		}
		if err == nil && len(found) > 1 {
			for _, text := range outline.SuggestScopes(s.root, key) {
				scoped, err := ParseTarget(quoteName(text) + ScopeSeparator + target.source)
				if err != nil || scoped.IsRef() {
					continue
				}
				if found, _, _ := r.search(ctx, scoped); isUnique(found) {
					return scoped.source
				}
			}
		}
	}
	selectors, _ := e.Doc.Call(ctx, injected.GenerateSelectors, e.ID) // The traced call reports any failure.
	for _, selector := range selectors {
		if s, err := r.readTab(ctx, injected.OutlineRequest{AllIDs: true, CSS: selector}); err == nil && isUnique(r.describeMatches(s)) {
			return "css=" + selector
		}
	}
	return ""
}

// newNameTarget returns the target for the role and the name or hint of e, or else for its text.
func newNameTarget(e Element) (_ Target, ok bool) {
	name := quoteName(cmp.Or(e.Name, e.Hint))
	target, err := ParseTarget("role=" + e.Role + ";name=" + name)
	if err != nil { // It has no role in the outline.
		target, err = ParseTarget("text=" + name)
	}
	return target, err == nil
}

// quoteName quotes a name that would be parsed as a scope, a ref or another kind of target.
func quoteName(name string) string {
	if _, _, hasKey := cutKey(name); hasKey || parseRef(name) > 0 || strings.Contains(name, ">>") {
		return `"` + name + `"`
	}
	return name
}
