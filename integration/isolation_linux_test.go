package integration

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// writeChromeScript writes an executable that any user can run, and returns its path.
func writeChromeScript(t *testing.T, name, script string) string {
	path := filepath.Join(newSharedDirectory(t), name)
	if err := os.WriteFile(path, []byte("#!/bin/bash\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// newSharedDirectory is t.TempDir for a directory that other users can read.
func newSharedDirectory(t *testing.T) string {
	directory, err := os.MkdirTemp("/tmp", "glass-test-")
	if err == nil {
		err = os.Chmod(directory, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(directory) })
	return directory
}

func readNamespace(t *testing.T, pid int, kind string) string {
	link, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", pid, kind))
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestChromeHasSandboxAndNetworkNamespace(t *testing.T) {
	for name, flags := range map[string]string{
		"dev":           "--policy dev",
		"profile":       "--profile work",
		"hardened":      "--policy hardened --policy-allow-host 127.0.0.1 --policy-allow-private 127.0.0.1",
		"ordinary user": "--policy hardened --policy-allow-host 127.0.0.1 --policy-allow-private 127.0.0.1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cli, home := newCLIRunner(t).withFlags(strings.Fields(flags)...), newSharedDirectory(t)
			glass, processes := startBlockedNavigation(t, func(url string) *exec.Cmd {
				cmd := cli.newNavigateCommand(url)
				if name == "ordinary user" && os.Getuid() == 0 && os.Chown(home, 4242, 4242) == nil {
					cmd.Dir, cmd.Env = home, slices.Concat(cmd.Env, []string{"GLASS_HOME=" + home, "HOME=" + home})
					cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4242, Gid: 4242}}
				}
				return cmd
			})
			chrome := processes[0]
			if readNamespace(t, chrome.pid, "net") == readNamespace(t, glass.Process.Pid, "net") {
				t.Error("Chrome shares the network namespace of glass")
			}
			if routes := chrome.readProcFile("net/route"); strings.Contains(routes, "\t00000000\t00000000\t") || strings.Count(routes, "\n") > 2 {
				t.Errorf("Chrome's namespace has routes: %s", routes)
			}
			if status := chrome.readProcFile("status"); !strings.Contains(status, "CapEff:\t0000000000000000") && !strings.Contains(status, "CapEff:\t0000000000000002") {
				t.Errorf("Chrome has capabilities other than CAP_DAC_OVERRIDE: %s", status)
			}
			if !slices.ContainsFunc(processes, func(process processInfo) bool {
				return strings.Contains(process.readProcFile("cmdline"), "--type=renderer") && strings.Contains(process.readProcFile("status"), "Seccomp:\t2") &&
					readNamespace(t, process.pid, "pid") != readNamespace(t, chrome.pid, "pid")
			}) {
				t.Error("no renderer has a seccomp filter and a PID namespace")
			}
			_, _ = glass.Process.Signal(syscall.SIGTERM), glass.Wait()
		})
	}
}

func TestIsolatedChromeIsOnlineAndReadsLocalFiles(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		page := cli.writeFile("private/page.html", "<title>Local</title>")
		if os.Getuid() == 0 {
			if os.Chown(filepath.Dir(page), 4242, 4242) != nil || os.Chmod(filepath.Dir(page), 0o700) != nil {
				t.Fatal("cannot give the directory to another user")
			}
		}
		cli.mustRun("evaluate", `document.title + " " + navigator.onLine`, "--url", "file://"+page).assertContains("Local true").assertNotContains("sandbox")
	})
}

func TestHeadedChromeReachesItsDisplay(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	cmd := cli.newCommand("--headed", "--chrome-path", "chromium", "navigate", newTestSite(t, pages{"/": "<p>Visible"}).URL)
	xvfbRun, err := exec.LookPath("xvfb-run")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args = xvfbRun, append([]string{xvfbRun, "--auto-servernum"}, cmd.Args...)
	cli.runCommand(cmd).assertExitCode(0).assertContains("Visible")
}

func TestManagedProxyPolicyIsRefused(t *testing.T) {
	t.Parallel()
	if !runInNamespace(t) {
		return
	}
	runIP(t, "link set lo up\n")
	if err := unix.Mount("tmpfs", "/etc/chromium", "tmpfs", 0, "mode=755"); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll("/etc/chromium/policies/managed", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("/etc/chromium/policies/managed/proxy.json", []byte(`{"ProxyMode": "direct"}`), 0o644); err != nil {
		t.Fatal(err)
	}
	site := newTestSite(t, pages{"/": "<p>Loaded"})
	cli := newCLIRunner(t).withFlags("--chrome-path", "chromium")
	cli.run("--json", "navigate", site.URL).assertExitCode(1).assertContains("guard_unverified", "managed proxy policy")
	if requests := site.requestsTo("/"); len(requests) > 0 {
		t.Errorf("the site received %d requests", len(requests))
	}
}

func TestSandboxIsNeverDroppedSilently(t *testing.T) {
	t.Parallel()
	chrome := writeChromeScript(t, "headless-no-sandbox", `[[ "$*" == *--no-sandbox* ]] && exec chromium-headless-shell "$@"
echo 'FATAL: No usable sandbox!' >&2; exit 1`)
	cli := newCLIRunner(t).withFlags("--chrome-path", chrome)
	cli.withPreset("hardened").run("navigate", "about:blank").assertExitCode(1).assertContains("cannot start its sandbox", "--no-sandbox")
	cli.withPreset("hardened").mustRun("--no-sandbox", "navigate", "about:blank")
	if os.Getuid() == 0 {
		cli.mustRun("navigate", "about:blank").assertContains("without its sandbox")
	}
}

func TestDiscoverySkipsChromeThatCannotStart(t *testing.T) {
	t.Parallel()
	broken := writeChromeScript(t, "chromium-headless-shell", "echo 'missing library' >&2; exit 127")
	newCLIRunner(t).withEnv("GLASS_CHROME_PATH=", "PATH="+filepath.Dir(broken)+":"+os.Getenv("PATH")).
		mustRun("navigate", "about:blank").assertContains("missing library")
}

func TestDoctorDetectsPrefetchesAndCorruptKey(t *testing.T) {
	t.Parallel()
	chrome := writeChromeScript(t, "headless-prefetching", `exec chromium-headless-shell "${@//PrefetchSchedulerTesting/RemovedFeature}"`)
	cli := newCLIRunner(t)
	cli.mustRun("doctor").assertContains("ok    keys", "ok    prefetch", "network namespace whose only exit")
	home := filepath.Dir(cli.writeFile("home/key.json", "{"))
	cli.withEnv("GLASS_HOME="+home).run("--chrome-path", chrome, "doctor").assertExitCode(1).assertContains("fail  keys", "fail  prefetch")
}

func TestPageMemoryIsLimited(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": "<p>Small"})
	cli := newCLIRunner(t).withSession("memory")
	cli.mustRun("navigate", site.URL)
	cli.run("evaluate", "--timeout", "100s", `globalThis.buffers = Array.from({length: 36}, () => new Uint8Array(64 << 20).fill(1)); new Promise(() => {})`).
		assertExitCode(1).assertContains("memory limit of 2 GiB")
	cli.mustRun("reload").assertContains("Small")
}

func TestOpenedPrivateHostIsUnreachableFromLaterPublicPage(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, nil)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(w, "<p>Private")
	})
	fetchScript := fmt.Sprintf(`fetch("%s/api", {mode: "no-cors"}).then(() => "reached", () => "failed")`, site.URL)
	cli := newCLIRunner(t).withSession("private")
	cli.mustRun("navigate", site.URL)
	// The guard treats a data: page as public.
	cli.mustRun("navigate", "data:text/html,<p>Public")
	cli.mustRun("evaluate", fetchScript).assertStdout("failed")
	cli.mustRun("back").assertContains("Private")
	cli.mustRun("navigate", "data:text/html,<p>Public")
	cli.mustRun("navigate", site.URL).assertContains("Private")

	cli.mustRun("tabs", "open", "data:text/html,<p>Public")
	cli.mustRun("evaluate", fetchScript).assertStdout("failed")
	socketScript := fmt.Sprintf(`new Promise(resolve => { new WebSocket("ws%s/socket").onclose = resolve }).then(() => "closed")`, strings.TrimPrefix(site.URL, "http"))
	cli.mustRun("evaluate", socketScript)
	if count := len(site.requestsTo("/socket")); count > 0 {
		t.Errorf("the public page opened %d WebSockets to the private host", count)
	}
	cli.mustRun("tabs", "focus", "t1")
	cli.mustRun("evaluate", fetchScript).assertStdout("reached")
	if cli.mustRun("evaluate", socketScript); len(site.requestsTo("/socket")) == 0 {
		t.Error("the private page could not open a WebSocket to its own host")
	}
	if requests := site.requestsTo("/api"); len(requests) != 1 {
		t.Errorf("the private host received %d requests, expected 1", len(requests))
	}
}

func TestMCPConfigPassesProxyVariables(t *testing.T) {
	t.Parallel()
	newCLIRunner(t).withEnv("ALL_PROXY=socks5://127.0.0.1:9", "no_proxy=intranet.test").
		mustRun("mcp-config", "cursor", "--policy-allow-host", "example.com", "--policy-trust-proxy").
		assertContains(`"ALL_PROXY": "socks5://127.0.0.1:9"`, `"no_proxy": "intranet.test"`)
}
