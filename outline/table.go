package outline

import "strings"

const (
	maxColumnSpan = 30
	maxRowBytes   = 400 // a longer row has a line for each cell
)

// writeRows writes one line per row. Empty cells replace spanned ones, so that column indexes are preserved.
func (l *layout) writeRows(rows []*Node, depth int) {
	var spanned [maxColumnSpan]int // for each column, how many more rows a cell above covers
	for _, row := range rows {
		if row.Role != "row" || row.hasBlockContent {
			clear(spanned[:])
			l.writeBlock(row, depth)
			continue
		}
		var b strings.Builder
		column, written := 0, 0
		for _, cell := range row.Children {
			for column < maxColumnSpan && spanned[column] > 0 {
				column++
			}
			if row.fitsOnLine() {
				if text := l.formatInline(cell); text != "" {
					b.WriteString(strings.Repeat(" |", column+1-written))
					b.WriteByte(' ')
					b.WriteString(strings.ReplaceAll(text, "|", `\|`))
					written = column + 1
				}
			}
			for range min(max(cell.ColSpan, 1), maxColumnSpan) {
				if column < maxColumnSpan {
					spanned[column] = cell.RowSpan
				}
				column++
			}
		}
		for i := range spanned {
			spanned[i] = max(spanned[i]-1, 0)
		}
		if !row.fitsOnLine() || b.Len() > maxRowBytes || row.hasPreformattedLines {
			l.writeLongRow(row, depth)
			continue
		}
		if head := l.formatHead(row); row.Ref != "" || (len(row.States) > 0 && head != row.Role) {
			b.WriteString(" | " + head)
		}
		if b.Len() > 0 {
			l.appendLine(row, depth, b.String()[1:], true)
		}
	}
}

// writeLongRow starts a line for each cell of row.
func (l *layout) writeLongRow(row *Node, depth int) {
	start := len(l.lines)
	l.appendLine(row, depth, l.formatHead(row), false)
	for _, cell := range row.Children {
		if cell.size <= maxRowBytes && !cell.hasPreformattedLines {
			if text := l.formatInline(cell); len(text) <= maxRowBytes {
				l.appendLine(cell, depth+1, strings.TrimSpace("| "+strings.ReplaceAll(text, "|", `\|`)), true)
				continue
			}
		}
		l.marker = "| "
		l.writeBlock(cell, depth+2)
		l.marker = ""
	}
	if row.fitsOnLine() {
		l.lines[start].cellLineCount = len(l.lines) - start - 1
	}
}
