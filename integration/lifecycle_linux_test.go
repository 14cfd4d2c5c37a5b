package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// startBlockedNavigation starts glass on a page that never finishes, and returns once Chrome is waiting for it.
func startBlockedNavigation(t *testing.T, cmd func(url string) *exec.Cmd) (*exec.Cmd, []processInfo) {
	t.Helper()
	site := newTestSite(t, pages{"/": `<script src="/never"></script>`})
	site.HandleFunc("/never", blockUntilDisconnect)
	glass := cmd(site.URL)
	if err := glass.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = glass.Process.Kill(), glass.Wait() })
	waitUntil(t, "the page is loading", func() bool { return len(site.requestsTo("/never")) > 0 })
	return glass, listProcessTree(glass.Process.Pid)
}

func (cli *cliRunner) newNavigateCommand(url string) *exec.Cmd {
	return cli.newCommand("navigate", url)
}

func getProfileDirectory(chrome processInfo) string {
	return regexp.MustCompile(`--user-data-dir=(\S+)`).FindStringSubmatch(chrome.readProcFile("cmdline"))[1]
}

func TestChromeExitsWithGlass(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		cli = cli.withPreset("hardened").withEnv("AWS_SECRET_ACCESS_KEY=credential")
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			glass, chrome := startBlockedNavigation(t, cli.newNavigateCommand)
			profile, environment, flags := getProfileDirectory(chrome[0]), chrome[0].readProcFile("environ"), chrome[0].readProcFile("cmdline")
			if strings.Contains(environment, "credential") {
				t.Errorf("Chrome inherited %s", environment)
			}
			if strings.Contains(flags, "--no-sandbox") || strings.Contains(flags, "debugging-port") || strings.Contains(chrome[0].readProcFile("status"), "Uid:\t0") {
				t.Errorf("Chrome runs as root, without its sandbox, or with a debugging port: %s", flags)
			}
			_, _ = glass.Process.Signal(signal), glass.Wait()
			waitForExit(t, chrome)
			if signal == syscall.SIGKILL {
				cli.mustRun("navigate", "about:blank")
			}
			waitUntil(t, "the temporary profile is gone", func() bool {
				_, err := os.Stat(profile)
				return os.IsNotExist(err)
			})
		}
	})
}

func TestPID1ReapsOrphans(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	glass, processes := startBlockedNavigation(t, func(url string) *exec.Cmd {
		cmd := cli.newNavigateCommand(url)
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}}
		return cmd
	})
	// While the command is stopped, only PID 1 can reap the children of the killed Chrome.
	command, chrome := processes[0], processes[1]
	_, _ = syscall.Kill(command.pid, syscall.SIGSTOP), syscall.Kill(-chrome.pid, syscall.SIGKILL)
	waitUntil(t, "the orphans are reaped", func() bool { return len(listProcessTree(glass.Process.Pid)) == 2 })
	_, _ = syscall.Kill(command.pid, syscall.SIGCONT), glass.Wait()
	if code := glass.ProcessState.ExitCode(); code != 1 {
		t.Errorf("exit %d after Chrome was killed, expected 1", code)
	}
}

func TestChromeLaunchErrors(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	cli.withEnv("PATH="+t.TempDir(), "GLASS_CHROME_PATH=").run("navigate", "about:blank").assertExitCode(1).assertContains("Chrome is not installed", "apt-get install chromium")
	broken := cli.writeFile("chrome", "#!/bin/sh\necho 'FATAL: No usable sandbox!' >&2; exit 1\n")
	if err := os.Chmod(broken, 0o755); err != nil {
		t.Fatal(err)
	}
	cli.run("--chrome-path", broken, "navigate", "about:blank").assertExitCode(1).assertContains("cannot start its sandbox", "chromium-sandbox")
}

func TestSandboxIsEnabledForNonRootUser(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "glass-home-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	cli := newCLIRunner(t).withEnv("GLASS_HOME="+home, "HOME="+home)
	cli.dir = home
	_, chrome := startBlockedNavigation(t, func(url string) *exec.Cmd {
		cmd := cli.newNavigateCommand(url)
		if os.Getuid() == 0 && os.Chown(home, 4242, 4242) == nil {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4242, Gid: 4242}}
		}
		return cmd
	})
	if flags := chrome[0].readProcFile("cmdline"); strings.Contains(flags, "--no-sandbox") {
		t.Errorf("no sandbox: %s", flags)
	}
	t.Cleanup(func() { os.RemoveAll(filepath.Dir(filepath.Dir(getProfileDirectory(chrome[0])))) })
}

func TestNamedProfiles(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": ""})
		cli = cli.withFlags("--profile", "work")
		cli.mustRun("evaluate", `document.cookie = "kept=1; max-age=1000"; document.cookie = "login=2"; localStorage.note = "3"`, "--url", site.URL)

		glass, chrome := startBlockedNavigation(t, cli.newNavigateCommand)
		cli.run("navigate", site.URL).assertExitCode(1).assertContains(fmt.Sprintf("in use by process %d", glass.Process.Pid))
		_, _ = glass.Process.Kill(), glass.Wait()
		waitForExit(t, chrome)

		result := cli.mustRun("evaluate", `document.cookie + " " + localStorage.note`, "--url", site.URL).assertContains("kept=1", " 3")
		if !strings.Contains(t.Name(), "shell") {
			result.assertContains("login=2")
		}
		if actual := len(site.requestsTo("/")); actual != 2 {
			t.Errorf("the page was loaded %d times, expected 2: no tab may be restored", actual)
		}
	})
}

func TestSessionRecoversFromUnresponsivePage(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": "<p>Fine", "/spin": "<script>setInterval(() => { for (;;); })</script>"})
		cli = cli.withSession("s")
		cli.mustRun("navigate", site.URL)
		cli.run("evaluate", "for (;;);", "--timeout", "500ms").assertExitCode(1).assertContains("timed out", "busy")
		cli.run("evaluate", "new Promise(() => {})", "--timeout", "300ms").assertExitCode(1).assertContains("timed out")
		cli.mustRun("evaluate", "1 + 1").assertStdout("2")
		cli.run("navigate", site.URL+"/spin", "--timeout", "1s")
		cli.run("observe", "--timeout", "500ms").assertExitCode(1).assertContains("timed out")
		cli.mustRun("navigate", site.URL).assertContains("Fine")
		cli.run("cdp", "Page.crash").assertExitCode(1).assertContains("crashed")
		cli.run("observe").assertExitCode(1).assertContains("crashed")
		cli.mustRun("reload").assertContains("Fine")
	})
}
