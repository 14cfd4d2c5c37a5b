package browser_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/preset"
)

// askForSubmit is the dev preset, except that submit asks.
type askForSubmit struct{}

func (askForSubmit) Decide(r capability.Request) capability.Decision {
	if r.Capability == capability.Submit {
		return capability.Decision{Verdict: capability.Ask}
	}
	return preset.Dev.Decide(r)
}

func TestRepeatedClickCollectsAHeldWrite(t *testing.T) {
	bodies := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			bodies <- string(body)
		}
		_, _ = io.WriteString(w, `<!doctype html><form method=post><button name=item value=7>Order</button></form>`)
	}))
	defer server.Close()
	ctx, gate := t.Context(), capability.NewGate(capability.Config{Policy: askForSubmit{}})
	b, err := browser.Launch(ctx, browser.Options{Preset: preset.Dev, Gate: gate})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	tab := b.CurrentTab()
	if err := tab.Navigate(ctx, server.URL); err != nil {
		t.Fatal(err)
	}
	click := func() error { return tab.Click(ctx, browser.MustTarget("Order"), browser.ClickOptions{}) }
	refusal, ok := errors.AsType[*capability.Refusal](click())
	if !ok || !refusal.Held || !slices.Equal(refusal.Request.Write.Fields, []capability.Field{{Name: "item", Value: "7"}}) {
		t.Fatalf("the click returned %+v, expected a held write with its fields", refusal)
	}
	if err := errors.Join(gate.Answer(refusal.ID, capability.Answer{Allow: true}), click()); err != nil {
		t.Fatal(err)
	}
	if writes := b.Writes(); <-bodies != "item=7" || len(bodies) > 0 || len(writes) != 1 || writes[0].Outcome != capability.WriteSent {
		t.Errorf("the writes are %+v, expected one that was sent", writes)
	}
}
