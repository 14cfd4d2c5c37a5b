package scrape

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/extract"
	"example.com/glass/internal/base/suggest"
)

// parseJSONLines reads the URLs in the member called column, which is a string, a list of strings, or null.
// Rows often repeat a URL, so it returns each combination of a URL and its kept values once.
func parseJSONLines(lines []line, name, column string, keep []string) (list List, _ error) {
	var lineErrors []error
	var names []string
	var emptyCount int
	seen := map[string]bool{}
	for i := 0; i < len(lines) && len(lineErrors) < maxErrors; i++ {
		record, urls, err := parseJSONLine(lines[i].text, column)
		if err != nil {
			lineErrors = append(lineErrors, fmt.Errorf("%s, line %d: %w", name, lines[i].number, err))
			continue
		}
		if urls == nil {
			emptyCount++
		}
		var kept Record
		for _, keptName := range keep {
			member := extract.NewNullCell(keptName)
			if index := record.indexIgnoringCase(keptName); index >= 0 {
				member.Value = record[index].Value
			}
			kept = append(kept, member)
		}
		for _, member := range record {
			if isSelected := strings.EqualFold(member.Name, column) || containsFold(keep, member.Name); (i == 0 || isSelected) && !slices.Contains(names, member.Name) {
				names = append(names, member.Name)
			}
		}
		for _, rawURL := range urls {
			if key := string(kept.AppendLine([]byte(rawURL))); !seen[key] {
				if seen[key], list.URLs = true, append(list.URLs, rawURL); keep != nil {
					list.Kept = append(list.Kept, kept)
				}
			}
		}
	}
	if lineErrors != nil {
		return list, errors.Join(lineErrors...)
	}
	for _, requiredName := range append([]string{column}, keep...) {
		if !containsFold(names, requiredName) {
			return list, fmt.Errorf("%s: %w", name, suggest.Unknown("column", requiredName, names))
		}
	}
	if list.URLs == nil {
		return list, fmt.Errorf("%s holds no URL: %q is empty on every line", name, column)
	}
	if emptyCount > 0 {
		list.Notes = append(list.Notes, fmt.Sprintf("%s: skipped %s with no %q", name, formatCount(emptyCount, "line"), column))
	}
	return list, nil
}

func parseJSONLine(text, column string) (record Record, urls []string, err error) {
	if record, err = ParseRecord([]byte(text)); err != nil {
		return nil, nil, fmt.Errorf("it is not valid JSON Lines, which has one object on each line: %w", err)
	}
	index := record.indexIgnoringCase(column)
	if index < 0 {
		return record, nil, nil
	}
	values, ok := listStrings(record[index])
	if !ok {
		return nil, nil, fmt.Errorf("%q must be a string, a list of strings, or null", column)
	}
	for _, value := range values {
		rawURL, err := parseListURL(value)
		if err != nil {
			return nil, nil, err
		}
		urls = append(urls, rawURL)
	}
	return record, urls, nil
}

// listStrings returns the non-empty strings of a value that is a string, a list of strings, or null.
func listStrings(cell extract.Cell) (values []string, ok bool) {
	if text, isString := cell.Text(); isString {
		values = []string{text}
	} else if json.Unmarshal(cell.Value, &values) != nil {
		return nil, false
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" }), true
}

func (r Record) indexIgnoringCase(name string) int {
	if index := r.Index(name); index >= 0 {
		return index
	}
	return slices.IndexFunc(r, func(m extract.Cell) bool { return strings.EqualFold(m.Name, name) })
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
