package browser_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"example.com/glass/browser"
	"example.com/glass/preset"
)

// openPage shows some HTML in a new browser.
func openPage(html string) (_ *browser.Tab, closeAll func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", html) }))
	b, err := browser.Launch(context.Background(), browser.Options{Preset: preset.Dev})
	must(err)
	tab, err := b.Tab(context.Background())
	must(err)
	must(tab.Navigate(context.Background(), site.URL))
	return tab, func() { b.Close(); site.Close() }
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func ExampleTab_Watch() {
	ctx := context.Background()
	tab, closeAll := openPage(`<label>Name <input id=who></label>
		<button onclick="reply.textContent = 'Hello, ' + who.value">Greet</button> <p id=reply></p>`)
	defer closeAll()

	must(tab.Fill(ctx, browser.MustTarget("Name"), "Ada"))
	change, err := tab.Watch(ctx, func(ctx context.Context) error {
		return tab.Click(ctx, browser.MustTarget("Greet"), browser.ClickOptions{})
	})
	must(err)
	fmt.Println(change.Diff)
	// Output: + Hello, Ada
}

func ExampleTab_AnswerDialog() {
	ctx := context.Background()
	tab, closeAll := openPage(`<button onclick="confirm('Delete it?') && setTimeout(() => this.remove(), 100)">Delete</button>`)
	defer closeAll()

	button := browser.MustTarget("Delete")
	must(tab.Click(ctx, button, browser.ClickOptions{}))
	fmt.Println(tab.Dialog().Message)
	must(tab.AnswerDialog(ctx, true, ""))
	must(tab.Wait(ctx, browser.Condition{Target: button, Gone: true}))
	// Output: Delete it?
}
