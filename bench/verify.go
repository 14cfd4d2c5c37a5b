package main

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"

	"example.com/glass/bench/site"
)

func checkContains(output, expected string) error {
	if !strings.Contains(output, expected) {
		return fmt.Errorf("the output does not contain %q: %s", expected, truncateLine(output))
	}
	return nil
}

// checkWordCoverage requires minWordRatio of the distinct words of visible to be in outline.
// Tools join and split inline text differently, so a word may be part of a longer one.
func checkWordCoverage(outline, visible string, minWordRatio float64) error {
	actualWords, expectedWords, lowerOutline := collectDistinctWords(outline), collectDistinctWords(visible), strings.ToLower(outline)
	var missingWords []string
	for word := range expectedWords {
		if !actualWords[word] && !strings.Contains(lowerOutline, word) {
			missingWords = append(missingWords, word)
		}
	}
	if float64(len(expectedWords)-len(missingWords)) < minWordRatio*float64(len(expectedWords)) {
		return fmt.Errorf("the outline lacks %d of the page's %d words: %s", len(missingWords), len(expectedWords), truncateLine(strings.Join(missingWords, " ")))
	}
	return nil
}

func collectDistinctWords(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

// checkRows requires each item of each page exactly once, in any order.
func checkRows(lines string, urls []string) error {
	type row struct {
		URL string
		site.Item
	}
	missing := map[row]bool{}
	for _, url := range urls {
		page, _ := strconv.Atoi(path.Base(url))
		for _, item := range site.GenerateItems(page) {
			missing[row{url, item}] = true
		}
	}
	for line := range strings.Lines(lines) {
		var actual row
		if err := json.Unmarshal([]byte(line), &actual); err != nil || !missing[actual] {
			return fmt.Errorf("a row is unexpected or duplicated: %s", truncateLine(line))
		}
		delete(missing, actual)
	}
	if len(missing) > 0 {
		return fmt.Errorf("%d rows are missing", len(missing))
	}
	return nil
}
