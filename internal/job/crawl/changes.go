package crawl

import (
	"bytes"
	"slices"

	"example.com/glass/extract"
	"example.com/glass/internal/job/scrape"
)

// The values of a row's "change" member.
const (
	changeNew     = "new"
	changeChanged = "changed"
	changeRemoved = "removed"
)

// DiffRows returns the rows of a page that differ from its previous rows, each with a last member that names the change.
// Two rows are versions of one row if each is its page's only row, or if they have the same first field.
func DiffRows(previousLines, lines []byte) (changes []scrape.Record, _ error) {
	if bytes.Equal(previousLines, lines) {
		return nil, nil
	}
	previous, err := scrape.ParseRecords(previousLines)
	if err != nil {
		return nil, err
	}
	current, err := scrape.ParseRecords(lines)
	if err != nil {
		return nil, err
	}
	isSingleRow := len(previous) == 1 && len(current) == 1
	// The URL is left out, because equivalent URLs of one page differ in spelling.
	previous, current, _ = matchRows(previous, current, func(row scrape.Record) string { return string(row[1:].AppendLine(nil)) })
	removed, added, changed := matchRows(previous, current, func(row scrape.Record) string {
		if fields := slices.DeleteFunc(slices.Clone(row[1:]), isTableNumber); !isSingleRow && len(fields) > 0 {
			return string(fields[0].Value)
		}
		return ""
	})
	for i, rows := range [][]scrape.Record{added, changed, removed} {
		for _, row := range rows {
			changes = append(changes, row.With("_", extract.NewCell("change", []string{changeNew, changeChanged, changeRemoved}[i])))
		}
	}
	return changes, nil
}

func isTableNumber(member extract.Cell) bool {
	return member.Name == "table" && member.Value.Kind() == '0'
}

// IsRemovedRow reports whether a row from DiffRows is marked as removed.
func IsRemovedRow(row scrape.Record) bool {
	change, _ := row[len(row)-1].Text()
	return change == changeRemoved
}

// matchRows pairs rows of previous and current that have equal keys. matched holds the current row of each pair.
func matchRows(previous, current []scrape.Record, getKey func(scrape.Record) string) (previousOnly, currentOnly, matched []scrape.Record) {
	unmatchedCounts := map[string]int{}
	for _, row := range previous {
		unmatchedCounts[getKey(row)]++
	}
	for _, row := range current {
		if key := getKey(row); unmatchedCounts[key] > 0 {
			unmatchedCounts[key]--
			matched = append(matched, row)
		} else {
			currentOnly = append(currentOnly, row)
		}
	}
	for _, row := range slices.Backward(previous) {
		if key := getKey(row); unmatchedCounts[key] > 0 {
			unmatchedCounts[key]--
			previousOnly = append(previousOnly, row)
		}
	}
	slices.Reverse(previousOnly)
	return previousOnly, currentOnly, matched
}
