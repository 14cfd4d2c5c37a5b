package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	figuresStart = "<!-- figures: written by go run ./bench --write -->\n"
	figuresEnd   = "<!-- end of figures -->"
)

// writeDocs replaces the figures in docs/speed.md, and the chart beside it.
func (h *harness) writeDocs(report string) error {
	path := filepath.Join(h.moduleRoot, "docs", "speed.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	updated, err := replaceFigures(string(page), "\n![Medians of glass and its peers for each workload](speed.svg)\n\n"+report+"\n")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(h.moduleRoot, "docs", "speed.svg"), []byte(h.results.renderChart()), 0o644); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(updated), 0o644)
}

func replaceFigures(page, figures string) (string, error) {
	before, rest, hasStart := strings.Cut(page, figuresStart)
	_, after, hasEnd := strings.Cut(rest, figuresEnd)
	if !hasStart || !hasEnd {
		return "", errors.New("docs/speed.md lacks the comments that delimit its figures; restore them from git")
	}
	return before + figuresStart + figures + figuresEnd + after, nil
}
