package scrape

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/glass/extract"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// ErrColumns is the error of rows that do not fit the header of a CSV.
var ErrColumns = remedy.NewError("", "its tables have other columns than the CSV header; select one table, or use JSON Lines", remedy.New(remedy.SetOption, "each"))

// An Output writes rows as JSON lines or as CSV, a whole page at a time.
type Output struct {
	Writer io.Writer
	CSV    bool

	columns []string
}

// Write writes the JSON lines of one page.
func (o *Output) Write(lines []byte) (err error) {
	if o.CSV {
		lines, err = o.toCSV(lines)
	}
	if err == nil && len(lines) > 0 {
		_, err = o.Writer.Write(lines)
	}
	return err
}

func (o *Output) toCSV(lines []byte) ([]byte, error) {
	var rows []extract.Row
	columns := slices.Clone(o.columns)
	for line := range bytes.Lines(lines) {
		var row extract.Row
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, err
		}
		for _, cell := range row {
			if !slices.Contains(columns, cell.Name) {
				columns = append(columns, cell.Name)
			}
		}
		rows = append(rows, row)
	}
	var out []byte
	if o.columns == nil && rows != nil {
		o.columns, out = columns, appendRecord(nil, columns)
	} else if len(columns) > len(o.columns) {
		return nil, ErrColumns
	}
	for _, row := range rows {
		record := make([]string, len(columns))
		for _, cell := range row {
			text := &record[slices.Index(columns, cell.Name)]
			if json.Unmarshal(cell.Value, text) != nil {
				*text = string(cell.Value)
			}
		}
		out = appendRecord(out, record)
	}
	return out, nil
}

// appendRecord quotes more than encoding/csv does, for spreadsheets that split at ";" or a tab.
func appendRecord(out []byte, record []string) []byte {
	for i, text := range record {
		if i > 0 {
			out = append(out, ',')
		}
		text = escapeFormula(sanitize.Text(text))
		if strings.ContainsAny(text, ",\";\t\n") || text != strings.TrimSpace(text) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		out = append(out, text...)
	}
	return append(out, '\n')
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d+([.,]\d+)*%?$`) })

// escapeFormula prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
func escapeFormula(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 && !numberPattern().MatchString(text) {
		return "'" + text
	}
	return text
}
