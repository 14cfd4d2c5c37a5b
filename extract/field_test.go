package extract

import (
	"encoding/json/jsontext"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseField(t *testing.T) {
	for text, expected := range map[string]Field{
		"name=.name":                        {Name: "name", Selector: ".name"},
		"link = a[rel=next]@HREF":           {Name: "link", Selector: "a[rel=next]", Attribute: "href"},
		"tags[]=> i":                        {Name: "tags", Selector: "> i", List: true},
		"id=@data-id | integer":             {Name: "id", Attribute: "data-id", Filters: []string{"integer"}},
		"all=.":                             {Name: "all"},
		`mail=a[href$="@example"]`:          {Name: "mail", Selector: `a[href$="@example"]`},
		`wide=.\@md`:                        {Name: "wide", Selector: `.\@md`},
		`a=[lang|=en][title="|json"]|json`:  {Name: "a", Selector: `[lang|=en][title="|json"]`, Filters: []string{"json"}},
		"a=xpath=//a/@href | //b/@id":       {Name: "a", Selector: "xpath=//a/@href | //b/@id"},
		"a=xpath=//p@markdown":              {Name: "a", Selector: "xpath=//p", Attribute: "markdown"},
		"a=p | regex:time|date | number:,":  {Name: "a", Selector: "p", Filters: []string{"regex:time|date", "number:,"}},
		"a=p | json | jq:.a | .[0] | date":  {Name: "a", Selector: "p", Filters: []string{"json", "jq:.a | .[0]", "date"}},
		`a=p@title | regex:\w+@example\.\w`: {Name: "a", Selector: "p", Attribute: "title", Filters: []string{`regex:\w+@example\.\w`}},
	} {
		if actual, err := ParseField(text); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: got %+v, %v", text, actual, err)
		}
	}
	for _, text := range []string{"", ".name", "=a", "name=", "a[rel=next]", "a=| number"} {
		if actual, err := ParseField(text); err == nil {
			t.Errorf("%q was read as %+v", text, actual)
		}
	}
}

func convertText(source, text string) string {
	convert, err := compileFilter(source)
	if err != nil {
		return "error: " + err.Error()
	}
	values, err := convert(encodeString(text))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(values[0])
}

func TestFilters(t *testing.T) {
	for source, cases := range map[string]map[string]string{
		"number": {
			"$1,299.00": "1299.00", "1.299,50 €": "1299.50", "1\u202f234,5": "1234.5", "CHF 1'234.50": "1234.50", "₹1,23,456": "123456", "1.234.567": "1234567",
			"4,5": "4.5", "0.125": "0.125", "1234.567": "1234.567", ".5": "0.5", "Rs.500": "500", "007": "7", "(12)": "12", "50 m²": "50", "100 g": "100", "": "null",
			"-5": "-5", "−$5.50": "-5.50", "$-5": "-5", "Change: -3%": "-3", "SKU-12": "12", "Tea - 5": "5", "12345678901234567890": "12345678901234567890",
			"1.234": "error: ambiguous", "1,234": "error: ambiguous", "$19^99": "error: superscript", "4.5 out of 5": "error: more than one", "1½": "error: more than one",
			"1.2k": "error: multiplier", "5 million": "error: multiplier", "10 20": "error: separators", "1,23,4": "error: separators", "1.2.3": "error: separators",
			"($5.00)": "error: accounting", "Sold out": "error: no number", "1e5": "error: more than one", "10²": "error: more than one",
		},
		"number:.": {"1,234": "1234", "1.234": "1.234", "4,5": "error: separators"},
		"number:,": {"1,234": "1.234", "1.234": "1234", "4.5": "error: separators"},
		"number:^": {"$1,019^99": "1019.99", "$19": "19"},
		"integer":  {"12 reviews": "12", "3.00": "3", "4.5": "error: fractional", "1,234": "error: ambiguous"},
		"date": {
			"2024-02-01": `"2024-02-01"`, "2024-02-01T10:30:00.250+05:30": `"2024-02-01T10:30:00.250+05:30"`, "2024/2/1 9:05": `"2024-02-01T09:05:00"`,
			"Thu, 01 Feb 2024 10:30:00 GMT": `"2024-02-01T10:30:00Z"`, "Sept. 3rd, 2024 at 12:05 a.m.": `"2024-09-03T00:05:00"`, "1st of August 2024": `"2024-08-01"`,
			"13/02/2024": `"2024-02-13"`, "02/13/2024 1:00 PM": `"2024-02-13T13:00:00"`, "02.02.2024": `"2024-02-02"`, "2024年2月1日": `"2024-02-01"`, "01-Feb-2024": `"2024-02-01"`,
			"01/02/2024": "error: ambiguous", "13/02/24": "error: ambiguous", "2024-02-30": "error: not a valid date", "yesterday": "error: not a whole date",
			"Feb 1 2024 10:30 CST": "error: not a whole date", "2024-02-01 25:00": "error: out of range",
		},
		"date:dmy":           {"01/02/2024": `"2024-02-01"`, "1.2.24": `"2024-02-01"`, "02/13/2024": "error: not a valid date"},
		"date:mdy":           {"01/02/2024": `"2024-01-02"`},
		`regex:#(\d+)|(n/a)`: {"Order #12": `"12"`, "is n/a": `"n/a"`, "Order": "error: does not match"},
		"json":               {` {"b": 1.50, "a": [1,],};`: `{"b":1.50,"a":[1]}`, `{"a":",}"}`: `{"a":",}"}`, "{a}": "error: invalid JSON", "1 2": "error: 2 JSON values"},
		"jq:ascii_upcase":    {"tea": `"TEA"`},
		"jq:$ENV | length":   {"tea": "0"},
		"jq:.a":              {"tea": "error: failed"},
		"jq:(":               {"": "error: not a valid jq program"},
		"numbr":              {"": "error: number"},
	} {
		for text, expected := range cases {
			assertResult(t, source+" of "+text, convertText(source, text), expected)
		}
	}
}

func TestNumberReversesGrouping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, cents := strconv.Itoa(rapid.IntRange(0, 1e12).Draw(t, "whole")), strconv.Itoa(rapid.IntRange(10, 99).Draw(t, "cents"))
		separators := rapid.SampledFrom([][2]string{{",", "."}, {".", ","}, {"\u00a0", ","}, {"’", "."}, {"", ","}}).Draw(t, "separators")
		grouped := whole
		for i := len(whole) - 3; i > 0; i -= 3 {
			grouped = grouped[:i] + separators[0] + grouped[i:]
		}
		if actual := convertText("number", "€"+grouped+separators[1]+cents); actual != whole+"."+cents {
			t.Fatalf("got %s for %s%s%s", actual, grouped, separators[1], cents)
		}
	})
}

func FuzzFilters(f *testing.F) {
	for _, seed := range []string{"-$1,299.00", "Sept. 3rd, 2024 at 12:05 a.m.", "01/02/2024 10:00+01", `<![CDATA[{"a":[1,]}]]>;`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, source := range []string{"number", "number:,", "number:^", "integer", "date", "date:dmy", "json"} {
			if output := convertText(source, text); !strings.HasPrefix(output, "error: ") && !jsontext.Value(output).IsValid(jsontext.AllowDuplicateNames(true)) {
				t.Errorf("%s of %q is not JSON: %s", source, text, output)
			}
		}
	})
}

func FuzzParseField(f *testing.F) {
	for _, seed := range []string{"tags[]=a@href", "a=xpath=//dt[.='x']/following-sibling::dd | number", "a=+ dd, i | regex:(a|b) | json"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		field, err := ParseField(text)
		if err != nil || strings.Contains(text, "jq") {
			return
		}
		if result, err := runQuery(`<dl><dt id=a>x<dd><a href=b>1</a></dl>`, Query{Each: "dt", Fields: []Field{field}}); field.Name == "" || err == nil && result.Rows != nil && !result.Rows[0].encode().IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Errorf("%q gave %s", text, formatResult(result, err))
		}
	})
}
