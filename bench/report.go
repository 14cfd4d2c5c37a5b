package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// formatReport returns the results as Markdown that is also readable in a terminal.
func (h *harness) formatReport(machine string) string {
	var text strings.Builder
	pages := "generated"
	if h.pages != "" {
		pages = "saved from the web"
	}
	fmt.Fprintf(&text, "%s The large pages are %s.\n", machine, pages)
	if h.scale != 1 {
		fmt.Fprintf(&text, "Sizes are scaled by %g.\n", h.scale)
	}
	writeSection := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&text, "\n### %s\n\n%s", title, body)
		}
	}
	r := &h.results
	writeSection("Against the targets", r.formatSummary())
	writeSection("Where a peer wins", formatList(r.listPeerWins()))
	writeSection("Growing faster than the page", formatList(r.superlinearGrowth))
	writeSection("Errors and incorrect outputs", formatList(r.listFailures()))
	for _, m := range metrics {
		if len(r.scores[m]) > 0 {
			writeSection(fmt.Sprintf("%s (%s)", m.name, m.unit), fmt.Sprintf("%s%s.\n\n%s", strings.ToUpper(m.description[:1]), m.description[1:], r.formatDetails(m)))
		}
	}
	var titles []string
	for _, row := range r.wide {
		if !slices.Contains(titles, row.page) {
			titles = append(titles, row.page)
			writeSection("wide: "+row.page+" (ms)", r.formatWideTable(row.page))
		}
	}
	writeSection("commands (ms)", r.formatCommandTable())
	return text.String()
}

func (r *results) formatSummary() string {
	var rows [][]string
	for _, m := range metrics {
		bestPeer := r.findBest(m, isPeer)
		for _, s := range r.rankScores(m) {
			if !s.isValid() || r.formatVerdict(m, s) == "" {
				continue
			}
			peerResult := ""
			if bestPeer != nil {
				peerResult = bestPeer.tool.name + " " + formatNumber(bestPeer.median())
			}
			rows = append(rows, []string{m.name, s.tool.name, formatNumber(s.median()) + " " + m.unit, peerResult, r.formatLead(m, s), r.formatVerdict(m, s)})
		}
	}
	return formatTable([]string{"workload", "tool", "median", "best peer", "lead", "target"}, rows)
}

// formatLead returns the advantage of s over the best peer.
func (r *results) formatLead(m *metric, s *score) string {
	if bestPeer := r.findBest(m, isPeer); bestPeer != nil {
		return formatRatio(m.computeAdvantage(s.median(), bestPeer.median()))
	}
	return ""
}

func (r *results) formatDetails(m *metric) string {
	var rows [][]string
	floorScore := r.findBest(m, isFloor)
	for _, s := range r.rankScores(m) {
		if !s.isValid() {
			rows = append(rows, []string{s.tool.name, "failed", "", "", "", ""})
			continue
		}
		floorRatio := ""
		if floorScore != nil {
			floorRatio = formatRatio(m.computeAdvantage(floorScore.median(), s.median()))
		}
		rows = append(rows, []string{s.tool.name, formatNumber(s.median()), s.formatQuartiles(), strconv.Itoa(len(s.samples)), r.formatLead(m, s), floorRatio})
	}
	return formatTable([]string{"tool", "median", "quartiles", "rounds", "lead", "cost over floor"}, rows)
}

func (s *series) formatQuartiles() string {
	return formatNumber(s.quantile(0.25)) + " to " + formatNumber(s.quantile(0.75))
}

func (s *series) formatCell() string {
	switch {
	case s.isValid():
		return formatNumber(s.median())
	case s != nil && s.err != nil:
		return "failed"
	}
	return ""
}

// comparisons pair each glass interface with the peer that has the same kind of interface.
var comparisons = [][2]string{{"cli", "agent-browser"}, {"script", "playwright"}}

// computeSpeedup returns the speedup of comparison[0] over comparison[1], or 0 if either has no valid samples.
func (row *wideRow) computeSpeedup(comparison [2]string) float64 {
	if glass, bestPeer := row.cells[comparison[0]], row.cells[comparison[1]]; glass.isValid() && bestPeer.isValid() {
		return bestPeer.median() / glass.median()
	}
	return 0
}

func (r *results) formatWideTable(page string) string {
	header := []string{"action"}
	for _, w := range interfaces {
		header = append(header, w.name)
	}
	for _, comparison := range comparisons {
		header = append(header, comparison[0]+"'s lead")
	}
	var rows [][]string
	for _, row := range r.wide {
		if row.page != page {
			continue
		}
		cells := []string{row.action}
		for _, w := range interfaces {
			cells = append(cells, row.cells[w.name].formatCell())
		}
		for _, comparison := range comparisons {
			cells = append(cells, formatRatio(row.computeSpeedup(comparison)))
		}
		rows = append(rows, cells)
	}
	return formatTable(header, rows)
}

func (r *results) formatCommandTable() string {
	var rows [][]string
	for _, row := range r.commands {
		rows = append(rows, []string{"`" + row.title + "`", row.formatCell(), row.formatQuartiles()})
	}
	return formatTable([]string{"command", "median", "quartiles"}, rows)
}

// listPeerWins lists every measurement in which a peer is better than glass.
func (r *results) listPeerWins() (lines []string) {
	for _, m := range metrics {
		bestPeer := r.findBest(m, isPeer)
		var slowerResults []string
		for _, s := range r.rankScores(m) {
			if bestPeer != nil && s.tool.category == glassCategory && s.isValid() && m.computeAdvantage(s.median(), bestPeer.median()) < 1 {
				slowerResults = append(slowerResults, s.tool.name+" "+formatNumber(s.median()))
			}
		}
		if slowerResults != nil {
			lines = append(lines, fmt.Sprintf("%s: %s %s %s, against %s", m.name, bestPeer.tool.name, formatNumber(bestPeer.median()), m.unit, strings.Join(slowerResults, ", ")))
		}
	}
	for _, comparison := range comparisons {
		var pages []string
		actions := map[string][]string{}
		for _, row := range r.wide {
			if speedup := row.computeSpeedup(comparison); speedup > 0 && speedup < 1 {
				if actions[row.page] == nil {
					pages = append(pages, row.page)
				}
				actions[row.page] = append(actions[row.page], row.action)
			}
		}
		for _, page := range pages {
			lines = append(lines, fmt.Sprintf("%s over glass's %s, on %s: %s", comparison[1], comparison[0], page, strings.Join(actions[page], ", ")))
		}
	}
	return lines
}

func formatNumber(value float64) string {
	if value < 100 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

func formatRatio(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return fmt.Sprintf("%.2fx", ratio)
}

func formatList(items []string) (text string) {
	for _, item := range items {
		text += "- " + item + "\n"
	}
	return text
}

// formatTable pads its columns, and is empty when it has no rows.
func formatTable(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	widths, separator := make([]int, len(header)), make([]string, len(header))
	for _, row := range append(rows, header) {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
			separator[i] = strings.Repeat("-", widths[i])
		}
	}
	var text strings.Builder
	for _, row := range slices.Concat([][]string{header, separator}, rows) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	return text.String()
}
