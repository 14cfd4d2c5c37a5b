package extract

import (
	"strings"
	"testing"
)

const testURL = "https://shop.example/tea/list"

func parseFields(t testing.TB, sources ...string) (fields []Field) {
	t.Helper()
	for _, source := range sources {
		field, err := ParseField(source)
		if err != nil {
			t.Fatal(err)
		}
		fields = append(fields, field)
	}
	return fields
}

func runQuery(markup string, q Query) (Result, error) {
	document, err := ParseHTML([]byte(markup), testURL)
	if err != nil {
		return Result{}, err
	}
	return runOnDocument(document, q)
}

func runOnDocument(document *Document, q Query) (Result, error) {
	program, err := Compile(q)
	if err != nil {
		return Result{}, err
	}
	page, err := program.Select(document)
	if err != nil {
		return Result{}, err
	}
	return program.Build(page, func(text string) string { return strings.ReplaceAll(text, "key_12*34", "[secret]") })
}

// formatResult returns the rows on one line, or the error.
func formatResult(result Result, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for _, row := range result.Rows {
		lines = append(lines, string(row.encode()))
	}
	return strings.Join(lines, " ")
}

// assertResult compares exactly, except that an expected "error: TEXT" needs only an error that contains TEXT.
func assertResult(t *testing.T, input, actual, expected string) {
	t.Helper()
	if text, isError := strings.CutPrefix(expected, "error: "); actual != expected && (!isError || !strings.HasPrefix(actual, "error: ") || !strings.Contains(actual, text)) {
		t.Errorf("%s:\n     got %s\nexpected %s", input, actual, expected)
	}
}
