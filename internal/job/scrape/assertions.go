package scrape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/glass/extract"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/suggest"
)

// Assertions are the conditions on a job's rows that set its exit code.
type Assertions struct {
	Require     []string `json:"require,omitempty" value:"NAME" help:"fail if this field is null in any row"`
	MaxNullRate []string `json:"max_null_rate,omitempty" value:"NAME=RATE" help:"fail if this field is null in a larger share of the rows, such as price=0.1"`
	MinRows     int      `json:"min_rows,omitempty" value:"N" help:"fail if the job gives fewer rows"`
}

// A RowChecker counts the nulls in a job's rows, and checks them against its assertions.
type RowChecker struct {
	minRows, rowCount int
	columns           []*columnStats
	needsEveryRow     bool // to count a nested field, or a column that a row may lack
}

type columnStats struct {
	name, path            string // path also names the enclosing fields
	valueCount, nullCount int
	maxNullRate           float64
	hasLimit              bool
	children              []*columnStats
}

// NewRowChecker validates assertions against the fields of spec.
func NewRowChecker(spec ExtractionSpec, assertions Assertions) (*RowChecker, error) {
	query, err := spec.Query()
	if err != nil {
		return nil, err
	}
	c := &RowChecker{minRows: assertions.MinRows, columns: newColumnStats("", slices.Concat(query.Fields, query.PageFields, spec.Follow.listFields()))}
	c.needsEveryRow = len(flattenColumns(c.columns)) > len(c.columns)
	limits := assertions.MaxNullRate
	for _, name := range assertions.Require {
		limits = append(slices.Clip(limits), name+"=0")
	}
	for _, limit := range limits {
		name, text, _ := strings.CutLast(limit, "=")
		rate, err := strconv.ParseFloat(text, 64)
		if err != nil || !(0 <= rate && rate <= 1) {
			return nil, action.UsageError(fmt.Errorf("--max-null-rate takes NAME=RATE, with a rate from 0 to 1, not %q", limit))
		}
		column, err := c.findColumn(name, query)
		if err != nil {
			return nil, action.UsageError(err)
		}
		column.maxNullRate, column.hasLimit = rate, true
	}
	return c, nil
}

func newColumnStats(prefix string, fields []extract.Field) (columns []*columnStats) {
	for _, f := range fields {
		columns = append(columns, &columnStats{name: f.Name, path: prefix + f.Name, children: newColumnStats(prefix+f.Name+".", f.Fields)})
	}
	return columns
}

func flattenColumns(columns []*columnStats) (all []*columnStats) {
	for _, column := range columns {
		all = append(append(all, column), flattenColumns(column.children)...)
	}
	return all
}

func (c *RowChecker) findColumn(path string, query extract.Query) (*columnStats, error) {
	known := query.Columns()
	for _, column := range flattenColumns(c.columns) {
		if known = append(known, column.path); column.path == path {
			return column, nil
		}
	}
	// The page names the columns of a table or a JSON object.
	if !slices.Contains(known, path) && !query.Tables && (!query.ReadsJSON() || len(query.Fields) > 0) {
		return nil, suggest.Unknown("field", path, slices.Compact(slices.Sorted(slices.Values(known))))
	}
	column := &columnStats{name: path, path: path}
	c.columns, c.needsEveryRow = append(c.columns, column), true
	return column, nil
}

// Add counts the rows of one page, which are JSON Lines.
func (c *RowChecker) Add(lines []byte) error {
	for line := range bytes.Lines(lines) {
		c.rowCount++
		if !c.needsEveryRow && (len(c.columns) == 0 || !bytes.Contains(line, []byte(":null")) && !bytes.Contains(line, []byte(":[]")) && !bytes.Contains(line, []byte(":{}"))) {
			for _, column := range c.columns {
				column.valueCount++
			}
			continue
		}
		var row extract.Row
		if err := row.UnmarshalJSON(line); err != nil {
			return err
		}
		countNulls(c.columns, row)
	}
	return nil
}

func countNulls(columns []*columnStats, row extract.Row) {
	for _, column := range columns {
		index := row.Index(column.name)
		if column.valueCount++; index < 0 || row[index].IsNull() {
			column.nullCount++
			continue
		}
		if column.children == nil {
			continue
		}
		list := row[index].Value
		if list.Kind() != '[' {
			list = slices.Concat([]byte("["), list, []byte("]"))
		}
		var children []extract.Row
		_ = json.Unmarshal(list, &children) // A nested field holds only objects.
		for _, child := range children {
			countNulls(column.children, child)
		}
	}
}

// Summary lists the fields that have nulls. It is empty if none has.
func (c *RowChecker) Summary() string {
	var parts []string
	for _, column := range flattenColumns(c.columns) {
		if column.nullCount > 0 {
			parts = append(parts, fmt.Sprintf("%s %d of %d", column.path, column.nullCount, column.valueCount))
		}
	}
	if parts == nil {
		return ""
	}
	return "null values: " + strings.Join(parts, ", ")
}

// Check returns an error that lists the assertions that do not hold.
func (c *RowChecker) Check() error {
	var problems []string
	if c.rowCount < c.minRows {
		problems = append(problems, fmt.Sprintf("the job gave %s, and --min-rows is %d", formatCount(c.rowCount, "row"), c.minRows))
	}
	for _, column := range flattenColumns(c.columns) {
		switch {
		case column.nullCount == 0:
		case column.hasLimit && column.maxNullRate == 0:
			problems = append(problems, fmt.Sprintf("field %q is required, and is null in %d of %d rows", column.path, column.nullCount, column.valueCount))
		case column.hasLimit && float64(column.nullCount)/float64(column.valueCount) > column.maxNullRate:
			problems = append(problems, fmt.Sprintf("field %q is null in %d of %d rows, above its limit of %g", column.path, column.nullCount, column.valueCount, column.maxNullRate))
		case !column.hasLimit && column.nullCount == column.valueCount:
			problems = append(problems, fmt.Sprintf("field %q is null in every row; correct its selector, or allow that with --max-null-rate %[1]s=1", column.path))
		}
	}
	if problems == nil {
		return nil
	}
	return remedy.NewError(remedy.AssertionFailed, strings.Join(problems, "; "))
}
