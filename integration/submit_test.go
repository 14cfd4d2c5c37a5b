package integration

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"
)

const postOrderScript = `fetch("/order", {method: "POST"})`

var shopPages = pages{
	"/checkout": fixturePrelude + `<form method=post action=/order><input aria-label=Address name=address><button>By form</button>
		<button formtarget=_blank>By new tab</button><button formtarget=side>By frame</button></form><iframe name=side></iframe>
		<button onclick='` + postOrderScript + `'>By fetch</button>
		<button onclick='new Worker("/worker.js")'>By worker</button>
		<button onclick='navigator.serviceWorker.controller.postMessage(0)'>By service worker</button>
		<button onclick='window.open("/posts-itself")'>By popup</button>
		<a href=/posts-itself>By next page</a>
		<button onclick='navigator.sendBeacon("/order")'>By beacon</button>
		<button onclick='setTimeout(()=>` + postOrderScript + `.catch(()=>log("failed")),400)'>By timer</button>
		<button onclick='onpagehide=()=>{navigator.sendBeacon("/order");fetch("/order",{method:"POST",keepalive:true})}'>By leaving</button>
		<button onclick='tabs.postMessage("order")'>By other tab</button>
		<script>const tabs=new BroadcastChannel("tabs");
		tabs.onmessage=e=>e.data=="order"?` + postOrderScript + `.catch(()=>tabs.postMessage("other tab failed")):log(e.data);
		navigator.serviceWorker.register("/service.js");
		const ready=()=>navigator.serviceWorker.controller&&log("ready");ready();navigator.serviceWorker.oncontrollerchange=ready</script>`,
	"/worker.js":    postOrderScript,
	"/service.js":   `onactivate = e => e.waitUntil(clients.claim()); onmessage = e => e.waitUntil(` + postOrderScript + `)`,
	"/posts-itself": `<form method=post action=/order></form><script>document.forms[0].submit()</script>`,
	"/order":        `<h1>Thank you</h1>`,
	"/analytics":    ``,
}

func newShopWithAnalytics(t *testing.T) *testSite {
	shop := newTestSite(t, shopPages)
	shop.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		query := html.EscapeString(r.FormValue("q"))
		fmt.Fprintf(w, `<!doctype html><title>Shop</title><form><input type=search name=q aria-label=Search><button>Search</button></form>
			<h1>Results for %s, page %s</h1><a href="/?q=%[1]s&page=2">Next</a>
			<div id=onetrust-banner-sdk style="position:fixed;inset:0;background:#eee" onclick="hidden=localStorage.seen=1;fetch('/analytics',{method:'POST'})">Cookies?
			<button id=onetrust-accept-btn-handler>Accept all</button><button id=onetrust-reject-all-handler>Reject all</button></div>
			<script>document.querySelector("div").hidden=localStorage.seen;navigator.sendBeacon("/analytics");onclick=()=>{navigator.sendBeacon("/analytics")}</script>`,
			query, html.EscapeString(r.FormValue("page")))
	})
	return shop
}

func TestHardenedAllowsSearchAndDeniesSubmit(t *testing.T) {
	t.Parallel()
	shop := newShopWithAnalytics(t)
	cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "consent_dismissal").withSession("shop")
	cli.mustRun("navigate", shop.URL)
	cli.assertTimesOut("covered by div#onetrust-banner-sdk", "click", "Next")
	cli.mustRun("dismiss-consent").assertContains(`clicked button "Reject all"`, "to reject (OneTrust)", "blocked: POST "+shop.URL+"/analytics")
	cli.mustRun("dismiss-consent").assertContains("no OneTrust or Cookiebot banner")
	cli.mustRun("fill", "Search", "kettle")
	cli.mustRun("press", "Enter").assertContains("Results for kettle")
	cli.mustRun("click", "Next").assertContains("Results for kettle, page 2")
	cli.mustRun("navigate", shop.URL+"/checkout")
	cli.run("click", "By form").assertExitCode(3).assertContains("--policy-allow submit")
	if orders := shop.requestsTo("/order"); len(orders) > 0 {
		t.Errorf("%d orders were sent", len(orders))
	}
}

func TestWriteRequestsRequireSubmit(t *testing.T) {
	t.Parallel()
	shop := newShopWithAnalytics(t)
	cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "submit").withSession("shop")
	checkout := func() {
		cli.mustRun("navigate", shop.URL+"/checkout")
		cli.mustRun("wait", "--text", "<ready>")
	}
	assertOrderCount := func(count int, after string) {
		t.Helper()
		if orders := shop.requestsTo("/order"); len(orders) != count {
			t.Fatalf("%d orders after %s, expected %d", len(orders), after, count)
		}
	}
	routes := []string{"By form", "By new tab", "By frame", "By fetch", "By worker", "By service worker", "By popup", "By next page"}
	for _, route := range routes {
		checkout()
		clicked := cli.run("click", route)
		if route == "By service worker" && clicked.exitCode == 0 {
			// It runs independently of the page, so under load its request can occur between actions.
			waitUntil(t, "the write is listed as held", func() bool {
				return strings.Contains(clicked.stdout+cli.mustRun("observe").stdout, "held: POST "+shop.URL+"/order")
			})
		} else {
			clicked.assertExitCode(4).assertContains("POST " + shop.URL + "/order")
		}
		assertOrderCount(0, route)
	}
	checkout()
	cli.mustRun("click", "By beacon").assertContains("held: POST " + shop.URL + "/order in the background")
	rejectPending := func(after string) {
		waitUntil(t, "a write is held after "+after, func() bool { return len(cli.listApprovals()) > 0 })
		cli.rejectAll()
	}
	rejectPending("a beacon")
	cli.run("click", "By timer") // Under load, the timer fires during the click.
	rejectPending("a timer")
	cli.mustRun("wait", "--text", "<failed>")
	cli.mustRun("click", "By leaving")
	checkout()
	assertOrderCount(0, "a beacon, a timer and leaving")

	cli.mustRun("tabs", "open", shop.URL+"/checkout")
	cli.mustRun("click", "By other tab")
	rejectPending("asking another tab")
	cli.mustRun("wait", "--text", "<other tab failed>")
	assertOrderCount(0, "asking another tab")
	cli.mustRun("tabs", "close")
	checkout()

	cli.mustRun("fill", "Address", "1 High Street")
	cli.run("click", "By form").assertExitCode(4)
	cli.mustRun("--policy-confirm", "submit", "click", "By form").assertContains("Thank you")
	assertOrderCount(1, "confirming")
	if body := shop.requestsTo("/order")[0].body; body != "address=1+High+Street" {
		t.Errorf("the form lost its content when it was refused: %q", body)
	}
	// Control: each route sends its request once submit is granted for the session.
	checkout()
	cli.mustRun("approve", cli.mustHold("click", "By fetch"), "--scope", "session")
	waitUntil(t, "the approved order has arrived", func() bool { return len(shop.requestsTo("/order")) == 2 })
	for i, route := range routes {
		checkout()
		cli.mustRun("click", route)
		waitUntil(t, route+" has ordered", func() bool { return len(shop.requestsTo("/order")) >= i+3 })
		assertOrderCount(i+3, route)
	}
}
