package cmdline

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type sample struct {
	Target string   `json:"target" arg:"required"`
	Text   []string `json:"text" arg:"optional"`
	Field  []string `json:"field"`
	Full   bool     `json:"full" alias:"f"`
	Count  *int     `json:"count"`
	Side   string   `json:"the_side" enum:"left|right" env:"SAMPLE_SIDE"`
	Wait   Duration `json:"wait"`
}

func TestFlagsAreAcceptedInAnyPosition(t *testing.T) {
	expected := sample{"help", []string{"-5", "- a note"}, []string{"a=b,c"}, true, new(0), "left", Duration(time.Second)}
	rapid.Check(t, func(t *rapid.T) {
		groups := [][]string{{"help"}, {"-5"}, {"- a note"}}
		for _, flag := range [][]string{{"--field", "a=b,c"}, {"-f"}, {"--count=0"}, {"--the-side", "left"}, {"-wait", "1s"}} {
			groups = slices.Insert(groups, rapid.IntRange(0, len(groups)).Draw(t, "index"), flag)
		}
		var got sample
		if err := Parse(slices.Concat(groups...), &got); err != nil || !reflect.DeepEqual(got, expected) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestDoubleDashEndsFlagsAndEnvironmentSetsDefaults(t *testing.T) {
	t.Setenv("SAMPLE_SIDE", "right")
	var got sample
	if err := Parse([]string{"--", "--full", ""}, &got); err != nil || !reflect.DeepEqual(got, sample{Target: "--full", Text: []string{""}, Side: "right"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestParseErrorsNameTheCause(t *testing.T) {
	for args, expected := range map[string]string{
		"":                      "TARGET is missing",
		"a --ful":               "did you mean --full?",
		"a --count --full":      "--count needs a value",
		"a --count x":           "not a whole number",
		"a --count 1 --count 2": "given twice",
		"a --the-side lft":      `did you mean "left"?`,
		"a --wait 5":            "with its unit",
		"a --full=maybe":        "not true or false",
	} {
		if err := Parse(strings.Fields(args), new(sample)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", args, err, expected)
		}
	}
}

func TestSharedFlagSetsEveryInput(t *testing.T) {
	var first, second struct {
		Wait Duration `json:"wait"`
	}
	if err := Parse([]string{"--wait", "1s"}, &first, &second); err != nil || first.Wait != Duration(time.Second) || second != first {
		t.Errorf("got %v and %v, %v", first, second, err)
	}
}
