package script

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/glass/internal/base/sanitize"
)

func listWords(s statement) (words []string) {
	for _, w := range s.words {
		words = append(words, w.String())
	}
	return words
}

func TestLex(t *testing.T) {
	for text, expected := range map[string]string{
		`a "b c" 'd "e"' f\ g`:        `1["a" "b c" "d \"e\"" "f g"]`,
		`a "" ''`:                     `1["a" "" ""]`,
		`a 'it'\''s' "\"\\\n"`:        `1["a" "it's" "\"\\\\n"]`,
		`a C:\dir\file css=#a\:b`:     `1["a" "C:\\dir\\file" "css=#a\\:b"]`,
		"#!glass\n\n\ta b # c 'd\ne":  `3["a" "b"]4["e"]`,
		"a \\\n b \\ \n c\\\n d\ne":   `1["a" "b" "c" "d"]5["e"]`,
		"a 'b\n# c\n'\nd":             `1["a" "b\n# c\n"]4["d"]`,
		"a\u00a0b x#y":                `1["a" "b" "x#y"]`,
		"a Don't\nb Won't\nc":         `1!2!3["c"]`,
		"a 'b\nc":                     `1!2["c"]`,
		"a #main\nb && c\nd “e f”\nx": `1!2!3!4["x"]`,
	} {
		var got string
		for _, s := range lex(text) {
			if s.err != nil {
				got += fmt.Sprintf("%d!", s.line)
			} else {
				got += fmt.Sprintf("%d%q", s.line, listWords(s))
			}
		}
		if got != expected {
			t.Errorf("%q returned %s, expected %s", text, got, expected)
		}
	}
}

func TestShellQuotedTextRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab '\"\\$#{}&|“\t-"))).Draw(t, "text")
		statements := lex("x " + sanitize.ShellQuote(text))
		if len(statements) != 1 || statements[0].err != nil || len(statements[0].words) != 2 {
			t.Fatalf("got %+v", statements)
		}
		if got, err := (Vars{}).expand(statements[0].words[1]); err != nil || got != text {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestAValueIsOneArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"--url", "--", "-", "=", " ", "\n", "close", "'", `"`, `\`, "${V}", "$V", "#", "x"})
		value := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "value"), "")
		line := rapid.SampledFrom([]string{`tabs focus ${V}`, `tabs focus "${V}"`, `tabs --tab ${V} focus`, `tabs focus --tab=${V}`}).Draw(t, "line")
		s, err := Parse("test", line, Vars{"V": value})
		if err != nil {
			t.Fatal(err)
		}
		var input map[string]string
		if err := json.Unmarshal(s.Steps[0].Call.Input, &input); err != nil || len(s.Steps) != 1 || input["tab"] != value || input["do"] != "focus" {
			t.Fatalf("got %s, %v", s.Steps[0].Call.Input, err)
		}
	})
}

func TestCodePreservesTemplatePlaceholders(t *testing.T) {
	for line, expected := range map[string]string{
		"evaluate \"`${1 + 1} ${a}` + $A\"":      "`${1 + 1} ${a}` + $A",
		"evaluate '`${V}`'":                      "`${V}`",
		"evaluate 'f(vars.V, vars.W, a.vars.V)'": `f("a\u0022\u0029", vars.W, a.vars.V)`,
	} {
		s, err := Parse("test", line, Vars{"V": `a")`})
		if err != nil {
			t.Fatal(err)
		}
		var input struct {
			Code string `json:"code"`
		}
		if _ = json.Unmarshal(s.Steps[0].Call.Input, &input); input.Code != expected {
			t.Errorf("%s returned %s, expected %s", line, input.Code, expected)
		}
	}
}

func TestParseReportsEveryInvalidLine(t *testing.T) {
	lines := [][2]string{
		{"navigat example.com", `"navigate"`},
		{"navigate", "URL is missing"},
		{"navigate ${NONE}", "--var NONE=VALUE"},
		{"navigate $V", "${V}"},
		{"navigate ${V", "is written ${NAME}"},
		{"glass --session a reload", "goes on `glass run`"},
		{"reload --policy-confirm evaluate", "goes on `glass run`"},
		{"reload --policy=dev", "goes on `glass run`"},
		{"reload --timout 1s", "--timeout?"},
		{"reload --timeout", "needs a value"},
		{"reload --${V}", "unknown flag"},
		{"reload ${V}", `"${V}" is one argument too many`},
		{`evaluate "f('${V}')"`, "vars.V"},
		{`cdp Page.navigate "{\"url\":\"${V}\"}"`, "no variables"},
		{"close", "last command"},
		{"${V}", "unknown action"},
	}
	var text string
	for _, line := range lines {
		text += line[0] + "\n"
	}
	_, err := Parse("s.glass", text, Vars{"V": "hunter22"})
	got := strings.Split(fmt.Sprint(err), "\n")[1:]
	if len(got) != len(lines) || strings.Contains(err.Error(), "hunter22") {
		t.Fatal(err)
	}
	for i, line := range lines {
		if !strings.HasPrefix(got[i], fmt.Sprintf("s.glass:%d: ", i+1)) || !strings.Contains(got[i], line[1]) {
			t.Errorf("%s returned %q, expected %q", line[0], got[i], line[1])
		}
	}
}

func TestExpansionSizeIsLimited(t *testing.T) {
	_, err := Parse("test", "tabs focus "+strings.Repeat("${V}", 200_000), Vars{"V": strings.Repeat("x", 100_000)})
	if err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestParseVars(t *testing.T) {
	t.Setenv("FROM_ENV", "there")
	vars, err := ParseVars([]string{"A=b=c", "EMPTY=", "FROM_ENV"})
	if got := fmt.Sprint(vars); err != nil || got != "map[A:b=c EMPTY: FROM_ENV:there]" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, bad := range [][]string{{"hunter 22"}, {"=hunter"}, {"NOT_IN_THE_ENVIRONMENT"}, {"A=hunter", "A=2"}} {
		if _, err := ParseVars(bad); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q returned %v", bad, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"navigate ${V}", "glass evaluate 'a\nb' # c", `tabs "\"${`, "a\\", "tabs --tab \\\n ${V} --", "\xff'\"", "# \\\n$"} {
		f.Add(seed, "--url\nclose")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		s, err := Parse("fuzz", text, Vars{"V": value})
		if err != nil {
			return
		}
		if statements := lex(text); len(s.Steps) != len(statements) {
			t.Fatalf("%d steps from %d statements", len(s.Steps), len(statements))
		}
		for _, step := range s.Steps {
			if err := step.Call.Validate(); err != nil || step.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("line %d: %v", step.Line, err)
			}
		}
	})
}
