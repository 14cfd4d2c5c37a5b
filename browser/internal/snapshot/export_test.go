package snapshot

import (
	"context"
	"maps"
	"slices"

	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

func (r *Reader) Tab() *page.Tab { return r.tab }

func (r *Reader) ReadForDiff(ctx context.Context) (*outline.Outline, error) {
	return r.readForDiff(ctx)
}

func (r *Reader) CachedRanges() map[string]string {
	return r.refs.registerDocument(r.tab.Documents()[0]).cache.ranges
}

// RemoveFirstElements removes count elements as garbage collection would, and returns the size of the RefTable.
func (r *Reader) RemoveFirstElements(count int) (refCount, documentCount int) {
	const unknownID = 9999
	state := r.refs.registerDocument(r.tab.Documents()[0])
	r.refs.removeElements(state, append(slices.Sorted(maps.Keys(state.refs))[:count], unknownID))
	return len(r.refs.elements), len(r.refs.byDocument)
}
