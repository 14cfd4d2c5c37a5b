//go:build soak

package integration

import (
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSoakMCPMemoryIsBounded(t *testing.T) {
	const calls, callsPerIteration, samples, mib = 10_000, 4, 10, 1024
	site := newTestSite(t, pages{"/": `<title>Sign up</title><label>Name <input id=who></label><label>Email <input></label>
		<button onclick="fetch('/reply', {method: 'POST'}).then(() => out.textContent = 'Welcome, ' + who.value)">Send</button><p id=out></p>`})
	site.HandleFunc("/reply", func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) })
	cli := newCLIRunner(t)
	server := exec.Command(binaryPath, "--mcp") // The timeout of newCommand is too short.
	server.Dir, server.Env, server.Stderr = cli.dir, cli.env, t.Output()
	client := connectMCPClient(t, &sdk.CommandTransport{Command: server}, mcpClientOptions{})
	readStatusKiB := func(field string) int {
		size, _ := strconv.Atoi(regexp.MustCompile(field + `:\s+(\d+)`).FindStringSubmatch(processInfo{pid: server.Process.Pid}.readProcFile("status"))[1])
		return size
	}
	var resident, anonymous []int
	for range samples {
		for range calls / callsPerIteration / samples {
			client.mustCall("navigate", toolArgs{"url": site.URL})
			client.mustCall("fill", toolArgs{"target": "label=Name", "text": "Ada"})
			client.mustCall("fill", toolArgs{"target": "label=Email", "text": "ada@example.com"})
			client.mustCall("click", toolArgs{"target": "Send"}).assertContains("Welcome, Ada")
		}
		resident, anonymous = append(resident, readStatusKiB("VmRSS")), append(anonymous, readStatusKiB("RssAnon"))
		t.Logf("resident %d KiB, of which %d anonymous", readStatusKiB("VmRSS"), readStatusKiB("RssAnon"))
	}
	// Growth excludes file-backed pages, which the kernel evicts and reloads at any time.
	if growth := slices.Min(anonymous[7:]) - slices.Max(anonymous[:3]); slices.Max(resident) >= 40*mib || growth > mib {
		t.Errorf("resident memory in KiB was %v, of which anonymous %v; expected under 40 MiB, with at most 1 MiB of growth", resident, anonymous)
	}
}
