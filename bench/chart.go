package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// chartedMetrics are the panels of the two-column chart.
var chartedMetrics = []*metric{coldTime, journeyTime, outlineTime, outlineSize, scrapeRate, toolListSize}

const (
	panelWidth, labelWidth, barWidth = 440, 150, 220
	rowHeight, panelTop, margin      = 20, 34, 20
)

var categoryColors = map[category]string{glassCategory: "#0b6bcb", peerCategory: "#d9822b", referenceCategory: "#a9b1ba"}

// renderChart returns an SVG with a bar chart for each metric, each on its own zero-based scale.
func (r *results) renderChart() string {
	var body strings.Builder
	top := margin
	for pair := range slices.Chunk(chartedMetrics, 2) {
		rowCount := 0
		for column, m := range pair {
			fmt.Fprintf(&body, `<g transform="translate(%d %d)">`+"\n", margin+column*panelWidth, top)
			rowCount = max(rowCount, r.drawPanel(&body, m))
			body.WriteString("</g>\n")
		}
		top += panelTop + rowCount*rowHeight + margin
	}
	for i, label := range []string{glassCategory: "glass", peerCategory: "peers", referenceCategory: "for reference: the floor, and peers with glass's Chrome flags"} {
		fmt.Fprintf(&body, `<rect x="%d" y="%d" width="12" height="12" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
			margin+i*80, top, categoryColors[category(i)], margin+i*80+18, top+10, html.EscapeString(label))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" viewBox="0 0 %[1]d %d" font-family="sans-serif" font-size="12" fill="#1f2328" role="img">
<title>glass and its peers: medians for each workload</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, 2*panelWidth+2*margin, top+12+margin, body.String())
}

func (r *results) drawPanel(svg *strings.Builder, m *metric) (rowCount int) {
	direction := "less is better"
	if m.rate {
		direction = "more is better"
	}
	fmt.Fprintf(svg, `<text y="16"><tspan font-size="15" font-weight="bold">%s</tspan><tspan dx="8" fill="#59636e">%s, %s</tspan></text>`+"\n", m.name, m.unit, direction)
	scores := slices.DeleteFunc(r.rankScores(m), func(s *score) bool { return !s.isValid() })
	maxMedian := 0.0
	for _, s := range scores {
		maxMedian = max(maxMedian, s.median())
	}
	for row, s := range scores {
		y, width := panelTop+row*rowHeight, s.median()/maxMedian*barWidth
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/><text x="%.1f" y="%[2]d">%[9]s</text>`+"\n",
			labelWidth-8, y+7, html.EscapeString(s.tool.name), labelWidth, y-4, width, categoryColors[s.tool.category], labelWidth+width+6, formatNumber(s.median()))
	}
	return len(scores)
}
