package extract

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTableColumns = 1000
	// Spans multiply: without a limit, a small page could expand to gigabytes.
	maxTableCells = 5_000_000
)

var errTableSize = fmt.Errorf("a table exceeds the limit of %d columns or %d cells; select its rows with --each tr", maxTableColumns, maxTableCells)

// A grid is a table in which a cell that spans several positions is repeated.
type grid struct{ head, body [][]string }

// findDataTables returns root, if it is a table, and the displayed tables inside it, except layout tables.
func findDataTables(root *html.Node) (tables []*html.Node) {
	for n := root; n != nil; {
		isShown := n == root || n.Type == html.ElementNode && !getLayout(n).isHidden && !isFormField(n)
		if isShown && n.DataAtom == atom.Table && hasOwnText(n) {
			tables = append(tables, n)
		}
		n = getNextNode(n, root, isShown)
	}
	return tables
}

// hasOwnText reports whether table has text outside of the tables that are nested in it.
func hasOwnText(table *html.Node) bool {
	for n := table.FirstChild; n != nil; n = getNextNode(n, table, n.Type == html.ElementNode && n.DataAtom != atom.Table && !getLayout(n).isHidden) {
		if n.Type == html.TextNode && strings.TrimFunc(n.Data, isSpace) != "" {
			return true
		}
	}
	return false
}

func listShownChildren(parent *html.Node, tags ...atom.Atom) (children []*html.Node) {
	for n := range parent.ChildNodes() {
		if slices.Contains(tags, n.DataAtom) && !getLayout(n).isHidden {
			children = append(children, n)
		}
	}
	return children
}

// listTableRows returns the rows that have cells: first those of the header, and last those of the footer.
func listTableRows(table *html.Node) (rows []*html.Node) {
	groups := slices.Concat(listShownChildren(table, atom.Thead), listShownChildren(table, atom.Tbody, atom.Tr), listShownChildren(table, atom.Tfoot))
	for _, group := range groups {
		if rows = append(rows, listShownChildren(group, atom.Tr)...); group.DataAtom == atom.Tr {
			rows = append(rows, group)
		}
	}
	return slices.DeleteFunc(rows, func(row *html.Node) bool { return listShownChildren(row, atom.Td, atom.Th) == nil })
}

func getSpan(cell *html.Node, name string) int {
	text := strings.TrimSpace(getAttribute(cell, name))
	if span, err := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]); err == nil {
		return span
	}
	return 1
}

func readTable(table *html.Node) (grid, error) {
	rows := listTableRows(table)
	texts, isFilled := make([][]string, len(rows)), make([][]bool, len(rows))
	hasHeaderGroup := len(rows) > 0 && rows[0].Parent.DataAtom == atom.Thead
	headerCount := 0
	for y, row := range rows {
		x, hasData := 0, hasHeaderGroup
		for _, cell := range listShownChildren(row, atom.Td, atom.Th) {
			for x < len(isFilled[y]) && isFilled[y][x] {
				x++
			}
			text, rowSpan := Text(cell), getSpan(cell, "rowspan")
			// Pages write colspan=1000 and more to mean the whole row.
			end := x + max(1, min(getSpan(cell, "colspan"), maxTableColumns-x))
			if end > maxTableColumns || end*len(rows) > maxTableCells {
				return grid{}, errTableSize
			}
			for i := y; i < len(rows) && rows[i].Parent == row.Parent && (rowSpan == 0 || i-y < rowSpan); i++ {
				for len(texts[i]) < end {
					texts[i], isFilled[i] = append(texts[i], ""), append(isFilled[i], false)
				}
				for column := x; column < end; column++ {
					texts[i][column], isFilled[i][column] = text, true
				}
			}
			x, hasData = end, hasData || cell.DataAtom == atom.Td && text != ""
		}
		if headerCount == y && (row.Parent.DataAtom == atom.Thead || !hasData) {
			headerCount++
		}
	}
	return grid{texts[:headerCount], texts[headerCount:]}, nil
}

func (g grid) toRows(number int, names nameSet) (rows []Row) {
	columns := g.nameColumns(names)
	for _, texts := range g.body {
		row := append(make(Row, 0, len(columns)+1), Cell{"table", jsontext.Value(strconv.Itoa(number))})
		for x, name := range columns {
			if x < len(texts) {
				row = append(row, NewCell(name, texts[x]))
			} else {
				row = append(row, NewNullCell(name))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// nameColumns names each column by the headers above it.
func (g grid) nameColumns(names nameSet) (columns []string) {
	width := 0
	for _, texts := range slices.Concat(g.head, g.body) {
		width = max(width, len(texts))
	}
	for x := range width {
		var headers []string
		for _, texts := range g.head {
			if x < len(texts) && texts[x] != "" {
				headers = append(headers, texts[x])
			}
		}
		if len(headers) == 0 {
			headers = []string{"column_" + strconv.Itoa(x+1)}
		}
		columns = append(columns, names.addUnique(strings.Join(slices.Compact(headers), " ")))
	}
	return columns
}
