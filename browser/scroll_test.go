package browser

import (
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"example.com/glass/browser/internal/injected"
)

func TestScrolledWindowsGiveEachItemOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Without stable positions, only distinct values identify the items.
		hasPositions := rapid.Bool().Draw(t, "hasPositions")
		var all []injected.SelectedNode
		var list scrolledList
		for first, elementID := 0, 0; len(all) < 30; {
			for range rapid.IntRange(0, 5).Draw(t, "added") + max(0, 1-len(all)) {
				value := len(all)
				if hasPositions {
					value %= 2
				}
				all = append(all, injected.SelectedNode{Markup: strconv.Itoa(value)})
			}
			first = rapid.IntRange(first, max(first, len(list.items)-1)).Draw(t, "first")
			var shown []injected.SelectedNode
			for i, item := range all[first:] {
				if elementID++; hasPositions {
					i += first
				}
				item.Location = injected.ItemLocation{ElementID: elementID, Top: 40 * i}
				shown = append(shown, item)
			}
			if list.addItems(shown); !reflect.DeepEqual(listValues(list.items), all) {
				t.Fatalf("got %d items of %d", len(list.items), len(all))
			}
		}
	})
}
