//go:build soak

package integration

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// With GOFLAGS=-race, the binary under test has the race detector too.
func TestSoakTwentySessions(t *testing.T) {
	site, cli := newTestSite(t, pages{"/": `<label>Name <input></label>`}), newCLIRunner(t).withEnv("GORACE=halt_on_error=1")
	const sessions = 20
	forEachSession := func(work func(*cliRunner, string)) {
		results := make(chan struct{})
		for i := range sessions {
			go func() {
				defer func() { results <- struct{}{} }()
				name := fmt.Sprint("s", i)
				work(cli.withSession(name).withFlags("--timeout", "100s"), name)
			}()
		}
		for range sessions {
			<-results
		}
	}
	forEachSession(func(cli *cliRunner, name string) {
		cli.mustRun("evaluate", "document.cookie = 'who="+name+"'", "--url", site.URL)
		cli.mustRun("fill", "Name", name)
	})
	var processes []processInfo
	all := cli.listSessions()
	for _, session := range all {
		processes = append(processes, listProcessTree(session.PID)...)
	}
	if len(all) != sessions {
		t.Errorf("%d sessions run, expected %d", len(all), sessions)
	}
	forEachSession(func(cli *cliRunner, name string) {
		cli.mustRun("value", "Name").assertStdout(name)
		cli.mustRun("evaluate", "document.cookie").assertStdout("who=" + name)
		cli.mustRun("close")
	})
	waitForExit(t, processes)
}

func TestSoakTenThousandActions(t *testing.T) {
	site := newTestSite(t, pages{
		"/":      `<label>Name <input></label><button onclick="fetch('/reply').then(r => r.text()).then(t => out.textContent = t)">Go</button><p id=out></p>`,
		"/reply": "done",
	})
	cli := newCLIRunner(t).withSession("soak")
	cli.writeFile("scenario.glass", "navigate "+site.URL+"\nfill Name Ada\nclick Go\nexpect --text done\nobserve\n")
	type usage struct{ kib, goroutines, descriptors int }
	work := func(actions int) (now usage) {
		for range actions / 5 {
			cli.mustRun("run", "scenario.glass")
		}
		session := decodeJSON[struct {
			Sessions []struct{ PID, Goroutines int }
		}](cli.mustRun("sessions", "--json")).Sessions[0]
		status := processInfo{pid: session.PID}.readProcFile("status")
		now.kib, _ = strconv.Atoi(strings.TrimSpace(regexp.MustCompile(`RssAnon:(.*)kB`).FindStringSubmatch(status)[1]))
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", session.PID))
		now.goroutines, now.descriptors = session.Goroutines, len(open)
		t.Logf("%+v", now)
		return now
	}
	baseline := work(2500)
	work(2500)
	work(2500)
	end := work(2500)
	if baseline.goroutines == 0 || end.kib > baseline.kib+8<<10 || end.goroutines > baseline.goroutines+10 || end.descriptors > baseline.descriptors+10 {
		t.Errorf("the session grew from %+v to %+v", baseline, end)
	}
}
