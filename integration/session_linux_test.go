package integration

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// killDuringCall kills the processes that selectProcesses returns, while a call waits for a response.
func killDuringCall(cli *cliRunner, site *testSite, selectProcesses func(session processInfo, chrome []processInfo) []processInfo) (commandResult, []processInfo) {
	cli.t.Helper()
	session, _ := readProcessInfo(cli.listSessions()[0].PID)
	before := len(site.requestsTo("/stall"))
	_, wait := cli.startCommand("evaluate", "fetch('/stall')", "--timeout", "10m")
	waitUntil(cli.t, "the call runs", func() bool { return len(site.requestsTo("/stall")) > before })
	chrome := listProcessTree(session.pid)
	killed := selectProcesses(session, chrome)
	if len(killed) == 0 {
		cli.t.Fatal("found no process to kill")
	}
	for _, p := range killed {
		_ = syscall.Kill(p.pid, syscall.SIGKILL) // A spare renderer may have exited.
	}
	return wait(), chrome
}

func TestSessionFaults(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": "<title>Home</title>"})
	site.HandleFunc("/stall", blockUntilDisconnect)
	cli := newCLIRunner(t).withSession("work")
	started := cli.withPreset("hardened").withFlags("--policy-allow", "evaluate")
	confirmed := cli.withFlags("--policy-confirm", "evaluate")
	assertStillHardened := func() {
		t.Helper()
		cli.mustRun("navigate", site.URL).assertContains("Home")
		cli.run("navigate", site.urlWithHost("localhost")).assertExitCode(3)
		cli.run("cookies").assertExitCode(3)
	}
	started.mustRun("navigate", site.URL)

	failure, _ := killDuringCall(confirmed, site, func(_ processInfo, chrome []processInfo) (renderers []processInfo) {
		for _, p := range chrome {
			if strings.Contains(p.readProcFile("cmdline"), "--type=renderer") {
				renderers = append(renderers, p)
			}
		}
		return renderers
	})
	failure.assertExitCode(1).assertContains("crashed")
	assertStillHardened()

	failure, chrome := killDuringCall(confirmed, site, func(_ processInfo, chrome []processInfo) []processInfo { return chrome[:1] })
	failure.assertExitCode(1).assertContains("Chrome")
	assertStillHardened()
	waitForExit(t, chrome)

	failure, chrome = killDuringCall(confirmed, site, func(session processInfo, _ []processInfo) []processInfo { return []processInfo{session} })
	failure.assertExitCode(1).assertContains(`session "work" died during this command`)
	waitForExit(t, chrome)
	// Without the flags, this would have been a new session under dev.
	cli.run("navigate", site.URL).assertExitCode(1).assertContains("its process died", "--policy hardened")
	cli.mustRun("sessions").assertContains("ended: its process died")
	started.mustRun("navigate", site.URL).assertContains("starts it afresh")
	assertStillHardened()

	chrome = listProcessTree(cli.listSessions()[0].PID)
	cli.mustRun("close")
	if browser, exists := readProcessInfo(chrome[0].pid); exists && !browser.zombie {
		t.Error("close returned while Chrome still ran")
	}
	waitForExit(t, chrome)
}

// startXServer starts an X server for the test, and returns its DISPLAY variable.
func startXServer(t *testing.T) string {
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("%v; install xvfb", err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait() // It ends by the signal.
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return "DISPLAY=:" + strings.TrimSpace(number)
}

func TestHeadedSessionKeepsWindowState(t *testing.T) {
	t.Parallel()
	// The page simulates a user who signs in while no command runs.
	signIn := make(chan struct{})
	site := newTestSite(t, pages{
		"/":        `<title>Sign in</title><script>fetch('/person').then(() => { document.cookie = 'who=ada'; location = '/account' })</script>`,
		"/account": `<title>Account</title><script>fetch('/arrived')</script>`,
	})
	site.HandleFunc("/person", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-signIn:
		case <-r.Context().Done():
		}
	})
	cli := newCLIRunner(t).withEnv(startXServer(t), "GLASS_CHROME_PATH=").withSession("work")
	cli.mustRun("navigate", site.URL, "--headed").assertContains("Sign in")
	close(signIn)
	waitUntil(t, "the account page has loaded", func() bool { return len(site.requestsTo("/arrived")) > 0 })
	cli.mustRun("evaluate", "[document.title, document.cookie, navigator.userAgent.includes('Headless')].join()").assertStdout("Account,who=ada,false")
}
