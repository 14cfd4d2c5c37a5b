package crawl

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"

	"example.com/glass/internal/job/scrape"
)

func TestStateFile(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "a b?#%.db")
	store, err := Open(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(ctx, path); err == nil || !strings.Contains(err.Error(), "another glass") {
		t.Errorf("opening it twice returned %v", err)
	}
	plan, _ := NewPlan([]string{"https://a.example/"}, scrape.ExtractionSpec{}, ScopeConfig{}, false)
	if err := store.Begin(ctx, plan, nil, nil); err != nil {
		t.Fatal(err)
	}
	seed := plan.seeds[0]
	seed.id = 1
	// A worker whose job was requeued may finish a page after another worker has.
	for _, lines := range []string{"first\n", "second\n"} {
		if err := store.saveVisit(ctx, seed, visit{Outcome: Read, Lines: []byte(lines)}); err != nil {
			t.Fatal(err)
		}
	}
	var rows string
	if _, err := store.StreamResults(ctx, 0, false, func(r Result) error { rows += string(r.Lines); return nil }); err != nil || rows != "first\n" {
		t.Errorf("got rows %q, %v", rows, err)
	}
	if status, err := store.LoadStatus(ctx); err != nil || status.Queued != 0 {
		t.Errorf("got %+v, %v", status, err)
	}

	if _, err := store.db.(*sqliteDatabase).pool.ExecContext(ctx, `UPDATE glass_crawl SET version = version + 1`); err != nil {
		t.Fatal(err)
	}
	store.Close()
	if _, err := Open(ctx, path); err == nil || !strings.Contains(err.Error(), "upgrade glass") {
		t.Errorf("a newer version returned %v", err)
	}
}

// The default state file is named after the plan, so a changed name would abandon an interrupted crawl.
func TestPlanNameIsStable(t *testing.T) {
	var spec scrape.ExtractionSpec
	spec.Each, spec.Field, spec.NoRender = ".item", []string{"name=.name"}, true
	plan, err := NewPlan([]string{"http://127.0.0.1:47811/page/0"}, spec, ScopeConfig{}, true)
	if expected := "5ec73634802c2800"; err != nil || plan.Name() != expected {
		t.Errorf("got %s, %v, expected %s", plan.Name(), err, expected)
	}
}

func TestUpgradeMovesRedirectResultToItsTarget(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "state.db")
	db, err := driver.Open(path)
	if err == nil {
		_, err = db.ExecContext(ctx, fmt.Sprintf(schemaVersion1, "INTEGER")+`
			UPDATE glass_crawl SET run = 'run', plan = '{}', max_pages = 9, known = 2, started = 1, finished = 1;
			INSERT INTO glass_pages (key, url, kind, depth, state, finished, outcome, report, lines) VALUES
				('a.example/old?#', 'https://a.example/old', 'start', 0, 'done', 1, 'read', '{"url":"https://a.example/new"}', 'row'),
				('a.example/new?#', 'https://a.example/new', 'page', 0, 'done', NULL, NULL, NULL, NULL)`)
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	store, err := Open(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	var results []Result
	if _, err := store.StreamResults(ctx, 0, false, func(r Result) error { results = append(results, r); return nil }); err != nil || len(results) != 1 || string(results[0].Lines) != "row" {
		t.Fatalf("got %+v, %v", results, err)
	}
	if err := store.Recrawl(ctx, nil, nil); err != nil {
		t.Fatal(err)
	}
	if previous, _, err := store.loadPrevious(ctx, GetKey("https://a.example/new")); err != nil || string(previous.Lines) != "row" {
		t.Errorf("got previous result %+v, %v", previous, err)
	}
}
