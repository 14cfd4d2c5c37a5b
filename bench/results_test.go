package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/glass/bench/site"
	"example.com/glass/internal/action"
)

func newResults(m *metric, samples map[*tool][]float64) *results {
	r := &results{}
	for tool, values := range samples {
		r.getScore(m, tool).samples = values
	}
	return r
}

func TestVerdicts(t *testing.T) {
	cli, mcp := &tool{name: "cli"}, &tool{name: "mcp", mcp: true}
	fast, slow := &tool{name: "fast", category: peerCategory}, &tool{name: "slow", category: peerCategory}
	samples := map[*tool][]float64{cli: {900, 45, 10}, mcp: {40, 50}, fast: {100}, slow: {500}, newFloorTool(): {1}}
	for _, c := range []struct {
		m        *metric
		tool     *tool
		expected string
	}{
		{journeyTime, cli, "2x: met"},
		{journeyTime, mcp, "2.5x: **missed**"},
		{journeyTime, fast, ""},
		{scrapeRate, cli, "3x: **missed**"},
		{memory, cli, "under 40: **missed**"},
		{toolListSize, mcp, "under 3500: met"},
	} {
		r := newResults(c.m, samples)
		if actual := r.formatVerdict(c.m, r.getScore(c.m, c.tool)); actual != c.expected {
			t.Errorf("%s, %s: %q, expected %q", c.m.name, c.tool.name, actual, c.expected)
		}
	}

	r := newResults(journeyTime, samples)
	r.getScore(journeyTime, fast).err = errors.New("wrong")
	if actual := r.formatVerdict(journeyTime, r.getScore(journeyTime, mcp)); !strings.HasPrefix(actual, "not judged") {
		t.Errorf("after the best peer failed: %q", actual)
	}
	if actual := newResults(scrapeRate, samples).listPeerWins(); len(actual) != 1 || !strings.Contains(actual[0], "slow 500") {
		t.Errorf("losses in a rate: %q", actual)
	}
	if actual := newResults(coldTime, samples).listPeerWins(); actual != nil {
		t.Errorf("losses in a time: %q", actual)
	}
	if err := xml.Unmarshal([]byte(r.renderChart()), &struct{}{}); err != nil {
		t.Errorf("the chart: %v", err)
	}
}

func TestGrowth(t *testing.T) {
	r := &results{}
	for name, ms := range map[string]float64{"linear": 110, "quadratic": 1000} {
		r.getCell("small", name, "cli").add(10)
		r.getCell("large", name, "cli").add(ms)
	}
	if r.recordSuperlinearGrowth("small", "large", 10); len(r.superlinearGrowth) != 1 || !strings.HasPrefix(r.superlinearGrowth[0], "quadratic on large, cli") {
		t.Errorf("%q", r.superlinearGrowth)
	}
}

func TestIncorrectOutputIsDetected(t *testing.T) {
	var rows []string
	for _, item := range site.GenerateItems(0) {
		row, _ := json.Marshal(object{"url": "u", "name": item.Name, "price": item.Price})
		rows = append(rows, string(row))
	}
	allRows := strings.Join(rows, "\n")
	for name, c := range map[string]struct {
		err       error
		isCorrect bool
	}{
		"all rows":       {checkRows(allRows, []string{"u"}), true},
		"a missing row":  {checkRows(strings.Join(rows[1:], "\n"), []string{"u"}), false},
		"a repeated row": {checkRows(allRows+"\n"+rows[0], []string{"u"}), false},
		"another page":   {checkRows(allRows, []string{"v"}), false},
		"all words":      {checkWordCoverage(`[High](e1) tide 12345`, "HIGH tide, 12345", 1), true},
		"a missing word": {checkWordCoverage(`[High](e1) tide`, "High tide 12345", 1), false},
	} {
		if (c.err == nil) != c.isCorrect {
			t.Errorf("%s: %v", name, c.err)
		}
	}
}

func TestEveryActionHasAStep(t *testing.T) {
	hasStep := map[string]bool{"close": true, "handoff": true} // the cold workload includes close; handoff waits for a person
	for _, s := range append(steps, openPage, download) {
		args := strings.Split(strings.ReplaceAll(s.glass, "PAGE", "example.com"), "|")
		hasStep[args[0]] = true
		a, err := action.Lookup(args[0])
		if err == nil {
			_, err = a.Parse(args[1:])
		}
		if err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
	for _, name := range action.Names() {
		if !hasStep[name] {
			t.Errorf("no step times %s; add one to steps.go", name)
		}
	}
}

func TestOnlyTheFiguresAreReplaced(t *testing.T) {
	page, err := os.ReadFile("../docs/speed.md")
	if err != nil {
		t.Fatal(err)
	}
	firstUpdate, _ := replaceFigures(string(page), "first figures\n")
	secondUpdate, err := replaceFigures(firstUpdate, "second figures\n")
	if err != nil || secondUpdate != strings.Replace(firstUpdate, "first figures", "second figures", 1) || !strings.Contains(secondUpdate, "## Method") {
		t.Errorf("%v:\n%s", err, secondUpdate)
	}
	if _, err := replaceFigures("no markers", ""); err == nil {
		t.Error("a page without markers was accepted")
	}
}
