package integration

import (
	"net/http"
	"testing"
	"time"
)

type grantList struct {
	Grants []struct{ ID, Scope string }
}

func TestKillSwitchInterruptsRunningSession(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<title>Home</title><script>new EventSource("/stream")</script>`})
	disconnected := make(chan time.Time, 10)
	site.HandleFunc("/stream", func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		disconnected <- time.Now()
	})
	site.HandleFunc("/slow", blockUntilDisconnect)
	operator := newCLIRunner(t)
	agent := operator.withPreset("hardened").withFlags("--policy-allow", "evaluate").withSession("s")
	agent.mustRun("navigate", site.URL)
	agent.mustRun("evaluate", "1", "--policy-confirm", "evaluate")

	running := make(chan commandResult)
	go func() { running <- agent.run("evaluate", "fetch('/slow')") }()
	waitUntil(t, "both requests are open", func() bool { return len(site.requestsTo("/slow")) > 0 && len(site.requestsTo("/stream")) > 0 })
	operator.mustRun("panic").assertContains("grants suspended: 1")
	stopped := time.Now()
	(<-running).assertContains("glass resume")
	select {
	case at := <-disconnected:
		t.Log("the open connection was closed after", at.Sub(stopped))
	case <-time.After(20 * time.Second):
		t.Fatal("the open connection was not closed within 20s")
	}

	operator.mustRun("resume")
	agent.mustRun("reload")
	agent.mustRun("evaluate", "2", "--policy-confirm", "evaluate")
	agent.mustRun("close")
	waitUntil(t, "the session's grant ends with it", func() bool { return len(decodeJSON[grantList](operator.mustRun("grants", "--json")).Grants) == 0 })
	operator.mustRun("audit", "verify").assertContains("the chain holds")
}
