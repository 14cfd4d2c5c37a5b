package integration

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestMCPShutdownTerminatesChrome(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(rawMCPServer) error{
		"stdin":   func(site rawMCPServer) error { return site.in.Close() },
		"SIGTERM": func(site rawMCPServer) error { return site.process.Process.Signal(syscall.SIGTERM) },
		"SIGKILL": func(site rawMCPServer) error { return site.process.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newTestSite(t, nil)
			site.HandleFunc("/never", blockUntilDisconnect)
			server := newCLIRunner(t).withFlags("--timeout", "10m").startRawMCPServer()
			if early := listProcessTree(server.process.Process.Pid); len(early) > 0 {
				t.Errorf("%d processes started before they were needed", len(early))
			}
			server.send(1, "tools/call", toolArgs{"name": "navigate", "arguments": toolArgs{"url": site.URL + "/never"}})
			waitUntil(t, "the page is loading", func() bool { return len(site.requestsTo("/never")) > 0 })
			chrome := listProcessTree(server.process.Process.Pid)
			if err := stop(server); err != nil || len(chrome) == 0 {
				t.Fatal(err, chrome)
			}
			if err := server.process.Wait(); err != nil && name != "SIGKILL" {
				t.Error(err)
			}
			waitForExit(t, chrome)
		})
	}
}

func TestMCPChromeRestartAndClientDisconnect(t *testing.T) {
	t.Parallel()
	page, server := toolArgs{"url": newTestSite(t, pages{"/": "here"}).URL}, newCLIRunner(t).startMCPHTTPServer()
	client := server.connectClient(t, mcpClientOptions{protocol: oldProtocol})
	client.mustCall("navigate", page)
	chrome := listProcessTree(server.process.Process.Pid)
	main := slices.IndexFunc(chrome, func(p processInfo) bool {
		return strings.Contains(p.readProcFile("cmdline"), "--remote-debugging-pipe")
	})
	if err := syscall.Kill(chrome[main].pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	waitForExit(t, chrome)
	client.mustCall("navigate", page).assertContains("here", "restarts it")

	chrome = listProcessTree(server.process.Process.Pid)
	client.Close()
	waitForExit(t, chrome)
}
