package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestUpstreamProxy(t *testing.T) {
	t.Parallel()
	var requestedHosts sync.Map
	// This proxy responds directly, so the host names below are never resolved.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requestedHosts.Store(r.Host, true)
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic YWRhOmh1bnRlcjI=":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprintf(w, `<title>Proxied %s</title><img src="http://tracker.test/">`, r.RequestURI)
		}
	}))
	defer proxy.Close()
	newProxiedRunner := func(password string) *cliRunner {
		address := strings.Replace(proxy.URL, "://", "://ada:"+password+"@", 1)
		return newCLIRunner(t).withEnv("HTTP_PROXY="+address, "HTTPS_PROXY="+address).withFlags("--policy", "hardened", "--policy-allow-host", "shop.test")
	}
	newProxiedRunner("hunter2").run("navigate", "http://shop.test/").assertExitCode(2).assertContains("--policy-trust-proxy").assertNotContains("hunter2")
	cli := newProxiedRunner("hunter2").withFlags("--policy-trust-proxy")
	cli.mustRun("navigate", "http://shop.test/a?b").assertContains("Proxied http://shop.test/a?b", "blocked: tracker.test")
	cli.run("navigate", "https://shop.test/").assertExitCode(1).assertContains("upstream proxy", "502").assertNotContains("hunter2")
	newProxiedRunner("hunter3").withFlags("--policy-trust-proxy").run("navigate", "http://shop.test/").assertExitCode(1).assertContains("407").assertNotContains("hunter3")
	if _, ok := requestedHosts.Load("tracker.test"); ok {
		t.Error("the proxy received a request for a host that is not on the allowlist")
	}
}
