package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/preset"
)

// An untrusted page is read under the hardened preset, which runs none of the caller's JavaScript.
func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<h1>Sign in</h1><button>Continue</button><img src="https://tracker.example/">`)
	}))
	defer site.Close()
	ctx := context.Background()

	host, err := hostguard.ParsePattern(site.URL)
	must(err)
	b, err := browser.Launch(ctx, browser.Options{
		Preset: preset.Hardened,
		Hosts:  hostguard.Rules{Allow: []hostguard.Pattern{host}, Private: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}},
	})
	must(err)
	defer b.Close()

	tab, err := b.Tab(ctx)
	must(err)
	must(tab.Navigate(ctx, site.URL))
	page, err := tab.Outline(ctx, browser.OutlineOptions{})
	must(err)
	fmt.Println(page)

	for _, notice := range b.Notices() {
		if notice.Kind == browser.NoticeBlocked {
			fmt.Println("blocked", notice.Host)
		}
	}
	_, err = tab.Evaluate(ctx, "document.cookie")
	if refusal, ok := errors.AsType[*capability.Refusal](err); ok {
		fmt.Println(refusal.Request.Capability, refusal.Verdict)
	}
	// Output:
	// heading "Sign in"
	// button "Continue" [e1]
	// blocked tracker.example
	// evaluate deny
}
