package outline

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxAddedTokens      = 1200
	maxRemovedTokens    = 150
	maxRemovedLineBytes = 100
)

// Diff describes the changes between two snapshots of a page, or returns "" if there
// are none. A line starts with "+" if it was added, "~" if a control changed or
// the line moved, and "-" if it was removed. It runs in linear time.
func Diff(before, after *Outline) string {
	if before.Root == after.Root {
		return ""
	}
	options := layoutOptions{isForDiff: true}
	old, current := newLayout(before.Root, options).lines, newLayout(after.Root, options).lines
	for len(old) > 0 && len(current) > 0 && old[0].body == current[0].body {
		old, current = old[1:], current[1:]
	}
	for len(old) > 0 && len(current) > 0 && old[len(old)-1].body == current[len(current)-1].body {
		old, current = old[:len(old)-1], current[:len(current)-1]
	}
	unchanged, removedRefs := matchLines(old, current), map[string]bool{}
	var oldOrder []string
	for i, l := range old {
		if unchanged[i] {
			oldOrder = append(oldOrder, l.body)
		} else if l.node.Ref != "" {
			removedRefs[l.node.Ref] = true
		}
	}

	var added, removed []line
	retained := matchLines(current, old)
	for i, l := range current {
		switch {
		case retained[i]:
			if oldOrder[0] != l.body {
				added = append(added, line{prefix: "~ ", body: l.body})
			}
			oldOrder = oldOrder[1:]
		case removedRefs[l.node.Ref]:
			delete(removedRefs, l.node.Ref)
			added = append(added, line{prefix: "~ ", body: l.body})
		default:
			added = append(added, line{prefix: "+ ", body: l.body})
		}
	}
	for i, l := range old {
		if !unchanged[i] && (l.node.Ref == "" || removedRefs[l.node.Ref]) {
			removed = append(removed, line{prefix: "- ", body: truncateText(strings.TrimSpace(l.body), maxRemovedLineBytes)})
		}
	}
	return joinLines(slices.Concat(
		limitLines(removed, maxRemovedTokens, "%d more lines are gone"),
		limitLines(added, maxAddedTokens, "%d more lines changed; observe shows them"),
	))
}

// matchLines reports for each of lines whether other contains it, counting duplicates.
func matchLines(lines, other []line) []bool {
	remaining := make(map[string]int, len(other))
	for _, l := range other {
		remaining[l.body]++
	}
	matched := make([]bool, len(lines))
	for i, l := range lines {
		matched[i] = remaining[l.body] > 0
		remaining[l.body]--
	}
	return matched
}

func limitLines(lines []line, tokens int, rest string) []line {
	count := countFittingLines(lines, tokens)
	if count == len(lines) {
		return lines
	}
	return append(lines[:count:count], newNote(fmt.Sprintf(rest, len(lines)-count)))
}
