package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A metric is one measured quantity, with its target.
type metric struct {
	name, description, unit string
	rate                    bool    // higher values are better
	ratio                   float64 // the required advantage of glass over the best peer
	mcpRatio                float64 // ratio for MCP tools, if it differs
	limit                   float64 // the exclusive bound for glass: a lower one for a rate, and otherwise an upper one
}

// computeAdvantage returns the factor by which a is better than b.
func (m *metric) computeAdvantage(a, b float64) float64 {
	if m.rate {
		return a / b
	}
	return b / a
}

// A series holds the samples of several rounds. One incorrect output invalidates it.
type series struct {
	samples []float64
	err     error
}

func (s *series) add(value float64) { s.samples = append(s.samples, value) }

func (s *series) isValid() bool { return s != nil && s.err == nil && len(s.samples) > 0 }

// quantile interpolates between the two nearest samples.
func (s *series) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s.samples))
	position := q * float64(len(sorted)-1)
	lowerIndex := int(position)
	return sorted[lowerIndex] + (position-float64(lowerIndex))*(sorted[min(lowerIndex+1, len(sorted)-1)]-sorted[lowerIndex])
}

func (s *series) median() float64 { return s.quantile(0.5) }

// A score is one tool's series for one metric.
type score struct {
	series
	tool *tool
}

// results holds all measurements of a run.
type results struct {
	scores            map[*metric][]*score
	wide              []*wideRow
	superlinearGrowth []string
	commands          []*commandRow
}

func (r *results) getScore(m *metric, tool *tool) *score {
	if i := slices.IndexFunc(r.scores[m], func(s *score) bool { return s.tool == tool }); i >= 0 {
		return r.scores[m][i]
	}
	if r.scores == nil {
		r.scores = map[*metric][]*score{}
	}
	s := &score{tool: tool}
	r.scores[m] = append(r.scores[m], s)
	return s
}

// rankScores sorts the scores of m by category, and peers and references by median.
func (r *results) rankScores(m *metric) []*score {
	return slices.SortedStableFunc(slices.Values(r.scores[m]), func(x, y *score) int {
		if x.tool.category != y.tool.category || x.tool.category == glassCategory || !x.isValid() || !y.isValid() {
			return cmp.Or(cmp.Compare(x.tool.category, y.tool.category), cmp.Compare(x.tool.name, y.tool.name))
		}
		return cmp.Compare(1, m.computeAdvantage(x.median(), y.median()))
	})
}

// findBest returns the best valid score whose tool matches, or nil.
func (r *results) findBest(m *metric, matches func(*tool) bool) (best *score) {
	for _, s := range r.scores[m] {
		if s.isValid() && matches(s.tool) && (best == nil || m.computeAdvantage(s.median(), best.median()) > 1) {
			best = s
		}
	}
	return best
}

func isPeer(t *tool) bool  { return t.category == peerCategory }
func isFloor(t *tool) bool { return t.name == "floor" }

// formatVerdict compares s with the target of m. It returns "" if no target applies.
func (r *results) formatVerdict(m *metric, s *score) string {
	labels := map[bool]string{true: "met", false: "**missed**"}
	ratio, bestPeer := m.ratio, r.findBest(m, isPeer)
	if s.tool.mcp {
		ratio = cmp.Or(m.mcpRatio, ratio)
	}
	switch {
	case s.tool.category != glassCategory:
		return ""
	case m.limit > 0 && m.rate:
		return fmt.Sprintf("over %g: %s", m.limit, labels[s.median() > m.limit])
	case m.limit > 0:
		return fmt.Sprintf("under %g: %s", m.limit, labels[s.median() < m.limit])
	case ratio > 0 && slices.ContainsFunc(r.scores[m], func(s *score) bool { return isPeer(s.tool) && s.err != nil }):
		return "not judged: a peer failed"
	case ratio > 0 && bestPeer != nil:
		return fmt.Sprintf("%.3gx: %s", ratio, labels[m.computeAdvantage(s.median(), bestPeer.median()) >= ratio])
	}
	return ""
}

// listFailures lists every incorrect output and error.
func (r *results) listFailures() (lines []string) {
	addFailure := func(workloadName, toolName string, s *series) {
		if s != nil && s.err != nil {
			lines = append(lines, fmt.Sprintf("%s, %s: %s", workloadName, toolName, truncateLine(s.err.Error())))
		}
	}
	for _, m := range metrics {
		for _, s := range r.scores[m] {
			addFailure(m.name, s.tool.name, &s.series)
		}
	}
	for _, row := range r.wide {
		for _, toolInterface := range interfaces {
			addFailure(row.title(), toolInterface.name, row.cells[toolInterface.name])
		}
	}
	for _, row := range r.commands {
		addFailure(row.title, "glass", &row.series)
	}
	return lines
}
