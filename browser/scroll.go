package browser

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/extract"
)

// maxStepsPerScroll bounds the steps through content that is already there, which Query.Scrolls does not count.
const maxStepsPerScroll = 100

// readWithScrolling scrolls through the page one viewport at a time, so that every lazy field is displayed once.
// Rows are built at the end, because a filter would reject the placeholder of a field that has yet to load.
func (x *Extractor) readWithScrolling(ctx context.Context, t *Tab, trigger readTrigger) (Extraction, error) {
	read, err := x.readRendered(ctx, t, trigger)
	var list scrolledList
	var previous injected.ScrollOutcome
	for scrollCount, stepCount := 0, 0; err == nil && x.query.Scrolls > 0; stepCount++ {
		var hasGrown bool
		if hasGrown, err = list.add(x, read); err != nil || stepCount > 0 && !read.scroll.HasMoved && !hasGrown {
			break
		}
		if stepCount > 0 && (read.scroll.IsAtEnd && hasGrown || stepCount > 1 && read.scroll.Height > previous.Height && !previous.IsAtEnd) {
			scrollCount++
		}
		if previous = read.scroll; scrollCount >= x.query.Scrolls || stepCount/maxStepsPerScroll >= x.query.Scrolls {
			read.warnings = append(read.warnings, fmt.Sprintf("the list had not ended after %d scrolls; raise --max-scrolls for more", x.query.Scrolls))
			break
		}
		read, err = x.readRendered(ctx, t, afterScroll)
	}
	if err != nil {
		return Extraction{}, err
	}
	if list.items != nil {
		read.page.Matches[extract.ItemsIndex] = listValues(list.items)
	}
	result, err := x.buildRendered(ctx, t, read)
	if err == nil && list.rows != nil {
		result.Rows = listValues(list.rows)
	}
	return result, err
}

// A scrolledList accumulates the items of Query.Each, or the rows of tables, which a virtual list removes as it scrolls.
type scrolledList struct {
	items    []listEntry[injected.SelectedNode]
	rows     []listEntry[extract.Row]
	lastSize int // of a page that has neither
}

type listEntry[T any] struct {
	value    T
	location injected.ItemLocation
}

func listValues[T any](entries []listEntry[T]) (values []T) {
	for _, entry := range entries {
		values = append(values, entry.value)
	}
	return values
}

// add merges what the page displays now, and reports whether the result has changed in length.
func (l *scrolledList) add(x *Extractor, read pageRead) (hasGrown bool, _ error) {
	oldLength := len(l.items) + len(l.rows)
	switch {
	case x.query.Tables:
		result, err := x.program.Build(decodePage(read.page), nil)
		if err != nil {
			return false, err
		}
		var shown []listEntry[extract.Row]
		for _, row := range result.Rows {
			shown = append(shown, listEntry[extract.Row]{value: row})
		}
		l.rows = append(l.rows[:findOverlap(l.rows, shown)], shown...)
	case x.query.Each != "" && !x.query.ReadsJSON():
		l.addItems(read.page.Matches[extract.ItemsIndex])
	default:
		// With Query.Capture, only the page's height shows that a response has added items.
		size := countNodes(read.page.Matches) + read.scroll.Height
		hasGrown, l.lastSize = size > l.lastSize, size
	}
	return hasGrown || len(l.items)+len(l.rows) > oldLength, nil
}

func countNodes(lists [][]injected.SelectedNode) (count int) {
	for _, nodes := range lists {
		for _, node := range nodes {
			count += 1 + countNodes(node.Children)
		}
	}
	return count
}

func (l *scrolledList) addItems(nodes []injected.SelectedNode) {
	var shown []listEntry[injected.SelectedNode]
	for _, node := range nodes {
		location := node.Location
		node.Location = injected.ItemLocation{}
		shown = append(shown, listEntry[injected.SelectedNode]{node, location})
	}
	start := findOverlap(l.items, shown)
	// A lazy field may be unloaded again when its item leaves the viewport.
	for i, old := range l.items[start:min(len(l.items), start+len(shown))] {
		if isSubset(shown[i].value, old.value) && isSamePosition(shown[i].location, old.location) {
			shown[i].value = old.value
		}
	}
	l.items = append(l.items[:start], shown...)
}

// isSubset reports whether item differs from other only by fields that have no match or no text.
func isSubset(item, other injected.SelectedNode) bool {
	return len(item.Children) > 0 && slices.EqualFunc(item.Children, other.Children, func(a, b []injected.SelectedNode) bool {
		hasValue := slices.ContainsFunc(a, func(n injected.SelectedNode) bool {
			return n.Tokens == nil || slices.ContainsFunc(n.Tokens, func(token string) bool {
				return token[0] == '#' || token[0] == '@' && !strings.HasPrefix(token, "@style ")
			})
		})
		return !hasValue || reflect.DeepEqual(a, b)
	})
}

func isSamePosition(a, b injected.ItemLocation) bool {
	return a.ElementID != 0 && max(a.Top-b.Top, b.Top-a.Top) <= 1 && a.Left == b.Left
}

// findOverlap returns the index in seen at which shown starts, or len(seen) if they have no entry in common.
func findOverlap[T any](seen, shown []listEntry[T]) int {
	isEqual := func(a, b listEntry[T]) bool { return reflect.DeepEqual(a.value, b.value) }
	// findAnchor aligns the two lists at the first entry of shown that seen has too.
	findAnchor := func(isSame func(a, b injected.ItemLocation) bool, needsEqualValue bool) int {
		for i, entry := range shown {
			for j, old := range slices.Backward(seen) {
				if isSame(old.location, entry.location) && (!needsEqualValue || isEqual(old, entry)) {
					return max(0, j-i)
				}
			}
		}
		return -1
	}
	isSameElement := func(a, b injected.ItemLocation) bool { return a.ElementID != 0 && a.ElementID == b.ElementID }
	for _, isSame := range []func(a, b injected.ItemLocation) bool{isSamePosition, isSameElement} {
		if start := findAnchor(isSame, true); start >= 0 {
			return start
		}
	}
	for start := max(0, len(seen)-len(shown)); start < len(seen); start++ {
		if slices.EqualFunc(seen[start:], shown[:len(seen)-start], isEqual) {
			return start
		}
	}
	// Every entry has changed, as when each one loads a field, or the entries have no location.
	if start := findAnchor(func(a, b injected.ItemLocation) bool { return isSameElement(a, b) && isSamePosition(a, b) }, false); start >= 0 {
		return start
	}
	for i := range seen {
		if len(shown) >= len(seen) && isEqual(seen[i], shown[i]) {
			return 0
		}
	}
	return len(seen)
}
