package snapshot_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"example.com/glass/browser"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/outline"
	"example.com/glass/preset"
)

// A testTab shows one page in a Chrome of its own.
type testTab struct {
	*testing.T
	tab    *browser.Tab
	reader *snapshot.Reader
	url    string
}

func openPage(t *testing.T, html string) testTab {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, html) }))
	t.Cleanup(server.Close)
	b, err := browser.Launch(t.Context(), browser.Options{Preset: preset.Dev})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	tab, err := b.Tab(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The facade does not export its Reader.
	reader := (*snapshot.Reader)(reflect.ValueOf(tab).Elem().FieldByName("reader").UnsafePointer())
	p := testTab{t, tab, reader, server.URL}
	p.reload()
	return p
}

func (p testTab) mustOutline(result *outline.Outline, err error) *outline.Outline {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
	return result
}

func (p testTab) reload() {
	p.mustOutline(nil, p.tab.Navigate(p.Context(), p.url))
	p.mustOutline(p.readOutline(p.Context()))
}

func (p testTab) readOutline(ctx context.Context) (*outline.Outline, error) {
	return p.tab.Outline(ctx, browser.OutlineOptions{})
}

func (p testTab) evaluate(code string) {
	p.Helper()
	if _, err := p.tab.Evaluate(p.Context(), code); err != nil {
		p.Fatal(code, err)
	}
}
