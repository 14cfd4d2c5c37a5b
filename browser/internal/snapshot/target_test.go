package snapshot

import (
	"strings"
	"testing"

	"example.com/glass/outline"
)

var targetForms = map[string]Target{
	"e3":                          {ref: 3},
	" [e12] ":                     {ref: 12},
	"@e4":                         {ref: 4},
	"ref=e5":                      {ref: 5},
	"role=button;name=Continue":   {query: outline.Query{Role: "button", Name: "Continue"}},
	`Role = Link ; Name = "a; b"`: {query: outline.Query{Role: "link", Name: "a; b"}},
	"role=dialog;":                {query: outline.Query{Role: "dialog"}},
	"label=Email":                 {query: outline.Query{Name: "Email", Fields: true}},
	"text='Register now'":         {text: "Register now"},
	`css=a[href="x=y"], #go`:      {css: `a[href="x=y"], #go`},
	"2+2=4":                       {query: outline.Query{Name: "2+2=4"}},
	"email":                       {query: outline.Query{Name: "email"}},
	"name=e3":                     {query: outline.Query{Name: "e3"}},
}

func TestParseTarget(t *testing.T) {
	for source, expected := range targetForms {
		expected.source = strings.TrimSpace(source)
		if actual, err := ParseTarget(source); err != nil || actual != expected {
			t.Errorf("ParseTarget(%q) = %#v, %v", source, actual, err)
		}
	}
	for source, hint := range map[string]string{
		" ": "empty", "css=": "nothing follows", "xpath=//a": "css=", "role=buton": `"button"`, "role=button;level=2": "only a name",
		`""`: "empty", "#go": "", strings.Repeat("x", maxTargetLength+1): "longer",
	} {
		if _, err := ParseTarget(source); (err == nil) != (hint == "") || (err != nil && !strings.Contains(err.Error(), hint)) {
			t.Errorf("ParseTarget(%.20q) gave %v, expected %q in an error", source, err, hint)
		}
	}
}

func FuzzParseTarget(f *testing.F) {
	for source := range targetForms {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		target, err := ParseTarget(source)
		if err != nil {
			return
		}
		if again, _ := ParseTarget(target.String()); again != target || target == (Target{source: target.source}) {
			t.Errorf("%q gives %#v, which does not survive printing or would match anything", source, target)
		}
	})
}
