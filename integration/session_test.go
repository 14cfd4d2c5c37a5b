package integration

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestSessionIsolation(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Home</title>"}), newCLIRunner(t)
	a, b := cli.withSession("a"), cli.withSession("b")
	a.mustRun("navigate", site.URL).assertContains("Home")
	a.mustRun("evaluate", "document.cookie = 'who=a'; window.kept = 7")
	b.mustRun("evaluate", "`${document.cookie}|${window.kept}`", "--url", site.URL).assertStdout("|undefined")
	cli.withEnv("GLASS_SESSION=a").mustRun("evaluate", "`${document.cookie}|${window.kept}`").assertStdout("who=a|7")
	cli.mustRun("sessions").assertContains("a ", "b ", "dev", site.URL)

	if info, err := os.Stat(filepath.Join(cli.home, "sessions")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("expected mode 0700 for the sessions directory: %v, %v", info, err)
	}
	cli.run("approve", "--host", "example.com").assertExitCode(2).assertContains("a, b", "--session")
	cli.run("--session", "c", "approve", "--host", "example.com").assertExitCode(2).assertContains(`"c"`)
	cli.run("token", "evaluate").assertExitCode(2).assertContains("--policy-confirm evaluate")

	a.mustRun("close").assertStdout("closed")
	b.mustRun("close", "--json").assertStdout("{}")
	if remaining := cli.listSessionFiles(); len(remaining) > 0 {
		t.Errorf("closed sessions left %q", remaining)
	}
}

func TestSessionFlagsAreImmutable(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Home</title>"}), newCLIRunner(t).withSession("work")
	cli.withPreset("hardened").mustRun("navigate", site.URL, "--policy-allow", "screenshot", "--header", "X-Key: hunter22", "--zones", "--timeout", "20s")

	cli.run("download", "e1").assertExitCode(3).assertContains("download REF", "starts a new session")
	cli.run("evaluate", "1").assertExitCode(3).assertContains("glass --session work close", "--policy hardened", "--policy-allow evaluate navigate "+site.URL, "\n  glass --policy-confirm evaluate --session work evaluate 1").assertNotContains("hunter22")
	cli.withPreset("hardened").mustRun("reload", "--timeout", "25s", "--json")
	for _, flags := range [][]string{
		{"--policy", "dev"}, {"--policy-allow", "evaluate"}, {"--policy-allow-host", "example.com"}, {"--force"}, {"--read-only"},
		{"--zones=false"}, {"--viewport", "800x600"}, {"--idle-timeout", "1h"}, {"--header", "X-Key: hunter33"},
	} {
		flag, _, _ := strings.Cut(flags[0], "=")
		cli.withFlags(flags...).run("reload").assertExitCode(2).assertContains(flag, "fixed").assertNotContains("hunter")
	}
	cli.withEnv("GLASS_ENV=production").run("reload").assertExitCode(2).assertContains("--env production")
	cli.mustRun("sessions", "--json").assertNotContains("hunter22")

	cli.run("navigate", "http://shop.example.com/").assertExitCode(3).assertContains("glass --session work approve --host shop.example.com")
	cli.run("approve", "--host", "10.0.0.1").assertExitCode(1).assertContains("not a public host")
	cli.mustRun("approve", "--host", "shop.example.com").assertContains("can reach")
}

func TestSessionConcurrentStartWithLongPath(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "<title>Home</title>"}), newCLIRunner(t)
	cli = cli.withEnv("GLASS_HOME=" + filepath.Join(cli.home, strings.Repeat("long", 40))).withSession(strings.Repeat("n", 40))
	const clientCount = 5
	counts := make([]string, clientCount)
	var callGroup sync.WaitGroup
	for i := range clientCount {
		callGroup.Go(func() {
			counts[i] = cli.run("evaluate", "localStorage.n = Number(localStorage.n ?? 0) + 1", "--url", site.URL).String()
			_, counts[i], _ = strings.Cut(counts[i], "stdout: ")
		})
	}
	callGroup.Wait()
	slices.Sort(counts)
	for i, count := range counts {
		if !strings.HasPrefix(count, fmt.Sprintln(i+1)) {
			t.Fatalf("the commands did not share one browser: %q", counts)
		}
	}
}

func TestSessionDoesNotInheritDescriptors(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello"}), newCLIRunner(t).withSession("work")
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	cmd := cli.newCommand("navigate", site.URL)
	cmd.ExtraFiles = []*os.File{write}
	cli.runCommand(cmd).assertExitCode(0)
	write.Close()
	_ = read.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(read); err != nil {
		t.Errorf("the session keeps an inherited pipe open: %v", err)
	}
}

func TestSessionIdleTimeout(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello"}), newCLIRunner(t).withSession("work")
	// A running call does not count toward --idle-timeout.
	cli.mustRun("--policy", "ci", "--idle-timeout", "200ms", "evaluate", "new Promise(done => setTimeout(done, 500, 'late'))", "--url", site.URL).assertStdout("late")
	waitUntil(t, "the session ends", func() bool { return cli.listSessions()[0].Ended != "" })
	cli.run("evaluate", "1").assertExitCode(1).assertContains("idle for 200ms", "--policy ci")
	cli.mustRun("close")
	cli.run("evaluate", "1").assertExitCode(2).assertContains("not running")
}

func TestSessionBuildMismatch(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello"}), newCLIRunner(t).withSession("work")
	content, err := os.ReadFile(binaryPath)
	upgraded := filepath.Join(cli.dir, filepath.Base(binaryPath))
	if err == nil {
		err = os.WriteFile(upgraded, append(content, "newer"...), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	cli.mustRun("navigate", site.URL)
	runUpgraded := func(args ...string) commandResult {
		cmd := cli.newCommand(args...)
		cmd.Path = upgraded
		return cli.runCommand(cmd)
	}
	runUpgraded("reload").assertExitCode(1).assertContains("another build", "glass --session work close")
	runUpgraded("close").assertExitCode(0).assertStdout("closed")
}

func TestSessionCallCancellation(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello", "/started": ""}), newCLIRunner(t).withSession("work")
	cli.mustRun("navigate", site.URL)
	startBlockedCall := func(callCount int) (*os.Process, func() commandResult) {
		process, wait := cli.startCommand("evaluate", "fetch('/started').then(() => new Promise(() => {}))", "--timeout", "10m")
		waitUntil(t, "the call runs", func() bool { return len(site.requestsTo("/started")) == callCount })
		return process, wait
	}
	process, wait := startBlockedCall(1)
	_ = process.Kill()
	wait()
	cli.mustRun("evaluate", "1 + 1").assertStdout("2")

	_, wait = startBlockedCall(2)
	cli.mustRun("close")
	wait().assertExitCode(1).assertContains("ended during this command", "closed")
}

func TestApprovalsInASession(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, pages{"/": "hello"}), newCLIRunner(t)
	work := cli.withSession("work")
	requestApproval := func(code string) string {
		t.Helper()
		return decodeJSON[struct{ Error struct{ Approval string } }](work.run("evaluate", code, "--json").assertExitCode(4)).Error.Approval
	}
	// A token is scoped to its command, including the command that starts the session.
	work.withPreset("untrusted-mcp").withEnv("KEY=s3cret-value").mustRun("navigate", site.URL, "--policy-confirm", "evaluate", "--secret", "KEY@"+site.URL)
	work.run("evaluate", "1").assertExitCode(4).assertContains("glass approve ", "glass --policy-confirm evaluate --session work evaluate 1")
	work.mustRun("evaluate", "1", "--policy-confirm", "evaluate", "--policy-confirm", "evaluate").assertStdout("1")

	const obfuscatedCode = "// harmless\r6 * 7 // \x1b[2J s3cret-value\n// approved"
	id := requestApproval(obfuscatedCode)
	cli.mustRun("approvals").assertContains(id, "in work", site.URL, "| // harmless‹U+000D›6 * 7 // ‹U+001B›[2J", "| // approved").assertNotContains("\x1b", "s3cret-value")
	cli.run("approve", id, "--scope", "session").assertExitCode(2).assertContains("not available")
	cli.mustRun("approve", id).assertContains("approved", "6 * 7")
	cli.run("approve", id).assertExitCode(1).assertContains("no question")
	requestApproval("2")
	work.mustRun("evaluate", obfuscatedCode).assertStdout("42")

	cli.mustRun("reject", requestApproval(obfuscatedCode)).assertContains("rejected")
	work.run("evaluate", obfuscatedCode).assertExitCode(3).assertContains("rejected")

	// All lines of a script run share its tokens.
	cli.writeFile("three.glass", "evaluate 10+1\nevaluate 10+2\nevaluate 10+3\n")
	work.run("run", "three.glass", "--policy-confirm", "evaluate", "--policy-confirm", "evaluate").assertExitCode(4).assertContains("11\n12\n", "three.glass:3").assertNotContains("13\n", "screenshot")
	cli.mustRun("approvals").assertContains("10+3").assertNotContains("screenshot")
}
