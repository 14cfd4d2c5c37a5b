package integration

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// leakFeatures are the keys of testdata/leaks/features.js.
var leakFeatures = strings.Fields(`image style script font media frame fetch beacon eventstream websocket redirect form popup
	worker sharedworker serviceworker preconnect prefetch speculation dnsprefetch stun turn turntcp webtransport`)

// buildLeakTargets assigns each feature a unique host name and address, so that a leak identifies its feature.
func buildLeakTargets() map[string][]string {
	targets := map[string][]string{}
	for n, feature := range leakFeatures {
		targets[feature] = []string{feature + ".off.test", fmt.Sprintf("11.0.1.%d", n+1)}
	}
	targets["dnsprefetch"] = targets["dnsprefetch"][:1]
	return targets
}

// serveLeaks serves the page on localhost, which is a secure context without a certificate.
func serveLeaks(t *testing.T, onPause func()) {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata/leaks")))
	mux.HandleFunc("/targets", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(buildLeakTargets()) })
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.RawQuery, http.StatusFound) })
	mux.HandleFunc("/pause", func(http.ResponseWriter, *http.Request) { onPause() })
	serveOn(t, "127.0.0.1:80", mux)
}

func serveOn(t *testing.T, address string, handler http.Handler) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: handler}
	t.Cleanup(func() { _ = server.Close() })
	go server.Serve(listener) //nolint:errcheck // ends with the test
}

// runUnguardedControl verifies that each feature reaches its targets without the host guard.
// Each time the page pauses, it is blocked until all traffic of that round is captured.
func runUnguardedControl(t *testing.T, namespace *networkNamespace, chrome string, missingFeatures []string, pauses <-chan chan struct{}) {
	cmd := exec.Command(chrome, "--headless", "--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-popup-blocking",
		"--remote-debugging-port=0", "--user-data-dir="+t.TempDir(), "http://localhost/")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}()
	var rounds [2][]string
	for feature, targets := range buildLeakTargets() {
		if feature == "popup" {
			rounds[1] = targets
		} else if !slices.Contains(missingFeatures, feature) {
			rounds[0] = append(rounds[0], targets...)
		}
	}
	timeout := time.After(time.Minute)
	for _, missing := range rounds {
		var release chan struct{}
		for release == nil || len(missing) > 0 {
			select {
			case release = <-pauses:
			case <-namespace.updated:
			case <-timeout:
				t.Fatalf("control failed: no traffic reached %v without the host guard", missing)
			}
			missing = slices.DeleteFunc(missing, namespace.hasDestination)
		}
		close(release)
	}
}

// missingFeaturesByChrome maps each Chrome build to the features that it does not support.
var missingFeaturesByChrome = map[string][]string{"chromium": nil, "chromium-headless-shell": {"preconnect", "dnsprefetch"}}

func TestNoTrafficBypassesHostGuard(t *testing.T) {
	for chrome, missingFeatures := range missingFeaturesByChrome {
		t.Run(chrome, func(t *testing.T) {
			t.Parallel()
			if !runInNamespace(t) {
				return
			}
			namespace := newNetworkNamespace(t, func(string) []netip.Addr { return []netip.Addr{netip.MustParseAddr("11.0.2.1")} })
			pauses := make(chan chan struct{})
			serveLeaks(t, func() {
				release := make(chan struct{})
				pauses <- release
				<-release
			})
			path, err := exec.LookPath(chrome)
			if err != nil {
				t.Fatal(err)
			}

			// Without an allowlist, only Chrome's flags disable its background traffic.
			idle := newCLIRunner(t).withFlags("--chrome-path", path).withSession("idle")
			idle.mustRun("navigate", "localhost/worker.js")
			cli := newCLIRunner(t).withFlags("--chrome-path", path, "--policy", "hardened", "--policy-allow-host", "localhost", "--policy-allow-private", "127.0.0.1").withSession("s")
			var navigation sync.WaitGroup
			navigation.Go(func() {
				cli.run("navigate", "localhost").assertContains(".off.test").assertNotContains("google", "glass.invalid")
			})
			for range 2 {
				select {
				case release := <-pauses:
					time.Sleep(time.Second) // There is no event for a packet that is never sent.
					close(release)
				case <-time.After(time.Minute):
					t.Fatal("the page did not run")
				}
			}
			navigation.Wait()
			cli.mustRun("close")
			idle.mustRun("reload").assertNotContains("blocked")
			idle.mustRun("close")
			if seen := slices.DeleteFunc(namespace.drainDestinations(t), func(to string) bool { return to == "127.0.0.1" }); len(seen) > 0 {
				t.Errorf("queries or packets went to %v", seen)
			}

			runUnguardedControl(t, namespace, path, missingFeatures, pauses)
		})
	}
}

func TestRebindingIsNeverDialled(t *testing.T) {
	t.Parallel()
	if !runInNamespace(t) {
		return
	}
	public, private := netip.MustParseAddr("11.0.3.1"), netip.MustParseAddr("127.0.0.9")
	var rebound atomic.Bool
	namespace := newNetworkNamespace(t, func(name string) []netip.Addr {
		switch {
		case name == "both.test":
			return []netip.Addr{private, public}
		case name == "rebind.test" && !rebound.Load(), name == "public.test":
			return []netip.Addr{public}
		case name == "nowhere.test":
			return nil
		}
		return []netip.Addr{private}
	})
	serveOn(t, ":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		if r.URL.Path == "/redirect" {
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		}
		rebound.Store(rebound.Load() || r.Host == "rebind.test")
		fmt.Fprint(w, "<title>Reached</title>")
	}))

	cli := newCLIRunner(t)
	cli.mustRun("evaluate", "--url", "http://rebind.test", `fetch("http://rebind.test:81/").catch(() => "stopped")`).assertContains("stopped", "may not move to the private address")
	cli.mustRun("navigate", "http://both.test").assertContains("Reached")
	cli.run("navigate", "http://public.test/redirect?http://127.0.0.9/").assertExitCode(3).assertContains("--policy-allow-private 127.0.0.9/32")
	cli.run("navigate", "http://public.test/redirect?http://inside.test/").assertExitCode(3).assertContains("blocked inside.test")
	cli.run("navigate", "http://inside.test", "--policy", "hardened", "--policy-allow-host", "inside.test").assertExitCode(3).assertContains("public addresses only")
	cli.run("navigate", "http://nowhere.test").assertExitCode(1).assertContains("DNS lookup failed")
	if seen := namespace.drainDestinations(t); slices.Contains(seen, private.String()) || !slices.Contains(seen, public.String()) {
		t.Errorf("queries and packets went to %v", seen)
	}
	cli.mustRun("navigate", "http://inside.test").assertContains("Reached")
	if !slices.Contains(namespace.drainDestinations(t), private.String()) {
		t.Error("control failed: a connection to the private address was not captured")
	}
}

func TestBlankPopupInheritsPublicAddressSpace(t *testing.T) {
	t.Parallel()
	if !runInNamespace(t) {
		return
	}
	namespace := newNetworkNamespace(t, func(string) []netip.Addr { return nil })
	serveOn(t, ":80", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	cli := newCLIRunner(t).withSession("s")
	cli.mustRun("evaluate", "--url", "11.0.3.1", `void open()`)
	cli.mustRun("navigate", "localhost")
	cli.mustRun("tabs", "focus", "t2")
	cli.mustRun("evaluate", `fetch("http://127.0.0.9/", {mode: "no-cors"}).catch(() => {})`)
	if slices.Contains(namespace.drainDestinations(t), "127.0.0.9") {
		t.Error("a blank tab that a public page had opened reached a private address")
	}
}
