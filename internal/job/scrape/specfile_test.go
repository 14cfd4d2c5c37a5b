package scrape

import (
	"strings"
	"testing"
)

const testSpec = `version = 1
each = ".item"
max_null_rate = { size = 0.5 }
[fields]
zeta = "a"
"tags[]" = "i"
link = "a@href"
seller = { within = ".seller", fields = { name = "b", age = "i | integer" } }
[follow]
link = "link"
fields.size = "dd"
`

func TestSpecFileKeepsColumnOrder(t *testing.T) {
	file, err := ParseSpecFile(testSpec, "spec.toml")
	if err != nil {
		t.Fatal(err)
	}
	checker, err := NewRowChecker(file.Spec, file.Assertions)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, column := range flattenColumns(checker.columns) {
		paths = append(paths, column.path)
	}
	if actual, expected := strings.Join(paths, " "), "zeta tags link seller seller.name seller.age size"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestSpecFileErrorsNameTheCause(t *testing.T) {
	for _, c := range []struct{ old, new, expected string }{
		{"version = 1", "version = 2", "version = 1"},
		{"version = 1", "", "version = 1"},
		{"each =", "eech =", `line 2: eech: unknown key "eech"`},
		{`".item"`, "3", "line 2: each: expected a string"},
		{`".item"`, ".item", "line 2 is not valid TOML"},
		{`zeta = "a"`, "zeta = 1", "line 5: fields.zeta: expected a string"},
		{"within =", "inside =", "line 8: fields.seller.inside"},
		{`link = "link"`, `link = "lnk"`, `follow.link: unknown field "lnk"`},
		{"fields.size", "fields.zeta", `two fields are named "zeta"`},
		{"[follow]", "[submit]\n[follow]", "line 9: submit: expected one table"},
		{"0.5", "5", "a rate from 0 to 1"},
	} {
		file, err := ParseSpecFile(strings.Replace(testSpec, c.old, c.new, 1), "spec.toml")
		if err == nil {
			_, err = NewRowChecker(file.Spec, file.Assertions)
		}
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%q: got %v, expected %q", c.new, err, c.expected)
		}
	}
}

func FuzzParseSpecFile(f *testing.F) {
	f.Add(testSpec)
	f.Add("version = 1\nurls = ['a']\n[[x]]\n[submit]\nform = {a = [1, 'b']}")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseSpecFile(text, "spec.toml")
		if err == nil {
			_, _ = NewRowChecker(file.Spec, file.Assertions) // It must not panic.
		} else if !strings.HasPrefix(err.Error(), "spec.toml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
