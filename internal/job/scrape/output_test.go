package scrape

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/glass/internal/base/sanitize"
)

func TestCSV(t *testing.T) {
	var out strings.Builder
	o := Output{Writer: &out, CSV: true}
	err := errors.Join(o.Write([]byte(`{"a":"-5","b":["x"],"c":null}`+"\n")), o.Write([]byte(`{"c":" @SUM(1)","a":"x;y"}`+"\n")))
	if expected := "a,b,c\n-5,\"[\"\"x\"\"]\",\n\"x;y\",,' @SUM(1)\n"; err != nil || out.String() != expected {
		t.Errorf("got %q, %v, expected %q", out.String(), err, expected)
	}
	if err := o.Write([]byte(`{"d":"lost"}` + "\n")); !errors.Is(err, ErrColumns) {
		t.Errorf("a new column returned %v", err)
	}
}

func TestCSVKeepsTextAndHoldsNoFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@ \t\r\n\",;a1\u202e"))).Draw(t, "text")
		line, _ := json.Marshal(map[string]string{"a": "first", "b": text})
		var out strings.Builder
		_ = (&Output{Writer: &out, CSV: true}).Write(line)
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(records) != 2 || strings.TrimPrefix(records[1][1], "'") != sanitize.Text(text) {
			t.Fatalf("got %q, %v", records, err)
		}
		if cell := strings.TrimSpace(records[1][1]); strings.IndexAny(cell, "=+-@") == 0 && strings.Trim(cell[1:], "1,") != "" {
			t.Fatalf("%q is a formula", cell)
		}
	})
}

func TestRobotsDirectives(t *testing.T) {
	for directives, expected := range map[string]bool{
		"NoFollow": true, "noindex,nofollow": true, "none": true, "glass: nofollow": true, "otherbot: all\nnofollow": true,
		"max-snippet: 5, nofollow": true, "unavailable_after: Fri, 25 Jun 2030 15:00:00 GMT, nofollow": true,
		"": false, "follow": false, "otherbot: noindex, nofollow": false, "max-image-preview:none": false, "max-image-preview: none": false,
	} {
		if got := (Page{Robots: directives}).HasDirective("nofollow"); got != expected {
			t.Errorf("%q has nofollow: %v", directives, got)
		}
	}
}
