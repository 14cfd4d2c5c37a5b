package integration

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A pageOpener opens a URL through a CDP endpoint, and keeps it open until disconnect is called.
type pageOpener func(cli *cliRunner, address, pageURL string) (disconnect func())

func newNodeOpener(library string) pageOpener {
	return func(cli *cliRunner, address, pageURL string) func() {
		cmd := newNodeClientCommand(cli, address, "open.cjs", library, pageURL)
		stdin, err := cmd.StdinPipe()
		if err = cmp.Or(err, cmd.Start()); err != nil {
			cli.t.Fatal(err)
		}
		return func() {
			if err := cmp.Or(stdin.Close(), cmd.Wait()); err != nil {
				cli.t.Error(err)
			}
		}
	}
}

var pageOpeners = map[string]pageOpener{
	"playwright": newNodeOpener("playwright"),
	"puppeteer":  newNodeOpener("puppeteer"),
	"chromedp": func(cli *cliRunner, address, pageURL string) func() {
		ctx, disconnect := connectChromedp(cli.t.Context(), address)
		if _, err := chromedp.Call(ctx, cdppage.Navigate, cdppage.NavigateParams{URL: pageURL}); err != nil {
			cli.t.Fatal(err)
		}
		return disconnect
	},
	"playwright-mcp": func(cli *cliRunner, address, pageURL string) func() {
		client := startPlaywrightMCP(cli, address)
		client.mustCall("browser_navigate", toolArgs{"url": pageURL})
		return func() { _ = client.Close() }
	},
}

// TestNoTrafficBypassesHostGuard has the control, which shows that these pages reach their targets without the guard.
func TestNoClientTrafficBypassesHostGuard(t *testing.T) {
	t.Parallel()
	installCDPClients(t)
	if !runInNamespace(t) {
		return
	}
	public, private := netip.MustParseAddr("11.0.3.1"), netip.MustParseAddr("127.0.0.9")
	var rebound atomic.Bool
	namespace := newNetworkNamespace(t, func(name string) []netip.Addr {
		if name == "rebind.test" && rebound.Load() {
			return []netip.Addr{private}
		}
		return []netip.Addr{public}
	})
	steps := make(chan struct{}, 2)
	serveLeaks(t, func() {
		time.Sleep(500 * time.Millisecond) // There is no event for a packet that is never sent.
		steps <- struct{}{}
	})
	serveOn(t, public.String()+":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/done" {
			steps <- struct{}{}
		}
		rebound.Store(true)
		serveHTML(`<script>Promise.allSettled([fetch("http://rebind.test:81/"), fetch("http://127.0.0.9/")]).then(() => fetch("http://11.0.3.1/done"))</script>`)(w, r)
	}))
	strictAddress := newCLIRunner(t).startServe("--policy", "hardened", "--policy-allow-host", "localhost", "--policy-allow-private", "127.0.0.1", "--policy-allow", "evaluate", "--policy-confirm", "evaluate")
	devAddress := newCLIRunner(t).startServe()
	for name, openPage := range pageOpeners {
		visit := func(address, pageURL string, stepCount int) []string {
			disconnect := openPage(newCLIRunner(t), address, pageURL)
			for range stepCount {
				select {
				case <-steps:
				case <-time.After(time.Minute):
					t.Fatalf("%s: %s did not run", name, pageURL)
				}
			}
			disconnect()
			return slices.DeleteFunc(namespace.drainDestinations(t), func(to string) bool { return to == "127.0.0.1" })
		}
		if seen := visit(strictAddress, "http://localhost/", 2); len(seen) > 0 {
			t.Errorf("%s: queries or packets went to %v", name, seen)
		}
		rebound.Store(false)
		if seen := visit(devAddress, "http://rebind.test/", 1); slices.Contains(seen, private.String()) || !slices.Contains(seen, public.String()) {
			t.Errorf("%s: after rebinding, queries and packets went to %v", name, seen)
		}
	}
}
