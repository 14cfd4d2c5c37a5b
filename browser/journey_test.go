package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/glass/preset"
)

// BenchmarkJourney opens a form, reads it, fills two fields, clicks, and sees
// the reply to a 20 ms fetch. It reports the median of each step.
func BenchmarkJourney(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			time.Sleep(20 * time.Millisecond)
			fmt.Fprint(w, "Welcome")
			return
		}
		fmt.Fprint(w, `<!doctype html><form><label>Name <input></label><label>Email <input></label><button>Send</button></form><p id=reply></p>
			<script>onsubmit = async e => { e.preventDefault(); reply.textContent = await (await fetch("/", {method: "POST"})).text() }</script>`)
	}))
	defer server.Close()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx := b.Context()
	chrome, err := Launch(ctx, Options{Preset: preset.Dev})
	check(err)
	defer chrome.Close()
	tab, err := chrome.Tab(ctx)
	check(err)
	times := map[string][]time.Duration{}
	for b.Loop() {
		started := time.Now()
		lap := func(step string, err error) {
			check(err)
			times[step], started = append(times[step], time.Since(started)), time.Now()
		}
		lap("navigate", tab.Navigate(ctx, server.URL))
		_, err := tab.Outline(ctx, OutlineOptions{})
		lap("read", err)
		_, err = tab.Watch(ctx, func(ctx context.Context) error {
			check(tab.Fill(ctx, MustTarget("Name"), "Ada"))
			return tab.Fill(ctx, MustTarget("Email"), "ada@example.com")
		})
		lap("fill", err)
		change, err := tab.Watch(ctx, func(ctx context.Context) error { return tab.Click(ctx, MustTarget("Send"), ClickOptions{}) })
		lap("click", err)
		if !strings.Contains(change.Diff, "Welcome") {
			b.Fatalf("the click returned before its reply: %+v", change)
		}
	}
	for step, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, step+"-ms")
	}
}
