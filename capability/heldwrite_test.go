package capability_test

import (
	"testing"

	c "example.com/glass/capability"
	"example.com/glass/preset"
)

func holdBackgroundWrite(t *testing.T, g *c.Gate, path string) *c.HeldWrite {
	t.Helper()
	address := "https://a.test" + path
	held, _ := g.RequireWrite(t.Context(), c.Request{
		Capability: c.Submit, Origin: "https://a.test", Method: "POST", URL: address,
		Write: &c.Write{Background: true, Endpoint: c.Endpoint{Method: "POST", URL: address}},
	})
	return held
}

func TestGroupAnswerCoversOnlyTheWritesThatWereShown(t *testing.T) {
	g := c.NewGate(c.Config{Policy: preset.UntrustedMCP})
	g.Confirm(c.Confirmation{Capability: c.Submit}) // A background write must not use it.
	first, second := holdBackgroundWrite(t, g, "/first"), holdBackgroundWrite(t, g, "/second")
	shown := g.Pending()
	late := holdBackgroundWrite(t, g, "/late")
	if err := g.Answer(shown[0].ID, c.Answer{Allow: true, Scope: c.PerEndpoint}); err != nil || len(shown) != 1 {
		t.Fatalf("answering %v: %v", shown, err)
	}
	if first.Err() != nil || second.Err() != nil || late.Err() == nil {
		t.Errorf("the results are %v, %v and %v, expected only the last to be refused", first.Err(), second.Err(), late.Err())
	}
	g.Stop()
	if <-late.Done(); late.Err() == nil || len(g.Pending()) > 0 {
		t.Error("a panic stop left a write approved or pending")
	}
}

func TestHeldBackgroundWritesAreBounded(t *testing.T) {
	g := c.NewGate(c.Config{Policy: preset.UntrustedMCP, Limits: c.Limits{Denials: 1}})
	for range 100 {
		holdBackgroundWrite(t, g, "/metrics")
	}
	if actual := len(g.Pending()[0].Members); actual != 5 {
		t.Errorf("%d writes are held, expected 5", actual)
	}
	if err := g.Require(t.Context(), c.Request{Action: "observe", Zone: c.Green}); err != nil {
		t.Errorf("a page's writes locked the session: %v", err)
	}
}
