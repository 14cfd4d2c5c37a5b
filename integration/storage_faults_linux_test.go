package integration

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A tmpfsMount is a small file system in the test's own mount namespace.
type tmpfsMount struct {
	t   *testing.T
	dir string
}

func mountTmpfs(t *testing.T, dir string) tmpfsMount {
	runIP(t, "link set lo up")
	mount := tmpfsMount{t, dir}
	mount.apply(0)
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	return mount
}

func (mount tmpfsMount) apply(flags uintptr) {
	if err := unix.Mount("tmpfs", mount.dir, "tmpfs", flags, "size=16m,mode=0700"); err != nil {
		mount.t.Fatal(err)
	}
}

// exhaustSpace fills the file system except for freeBytes, until free is called.
func (mount tmpfsMount) exhaustSpace(freeBytes int64) (free func()) {
	fillerPath := filepath.Join(mount.dir, "filler")
	if err := os.WriteFile(fillerPath, make([]byte, 17<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		mount.t.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(fillerPath)
	if err != nil || os.Truncate(fillerPath, info.Size()-freeBytes) != nil {
		mount.t.Fatal("cannot truncate the filler file")
	}
	return func() { _ = os.Remove(fillerPath) }
}

func TestUnwritableStateDirectory(t *testing.T) {
	t.Parallel()
	if !runInNamespace(t) {
		return
	}
	cli := newCLIRunner(t)
	home, site := mountTmpfs(t, cli.home), newTestSite(t, pages{"/": "Home page", "/unrecorded": ""})
	strict := cli.withPreset("hardened")
	cli.mustRun("policy", "set", "pdf", "never", "--reason", "no paper")
	strict.mustRun("navigate", site.URL)
	assertPolicyEnforced := func() {
		t.Helper()
		strict.run("navigate", site.URL+"/unrecorded").assertExitCode(3).assertContains("cannot record", cli.home)
		cli.mustRun("navigate", site.URL).assertContains("Home page", "audit log is not being written")
		cli.run("pdf", "--url", site.URL).assertExitCode(3).assertContains("no paper")
		cli.run("policy", "set", "screenshot", "deny", "--reason", "no pictures").assertExitCode(1).assertContains(cli.home)
		if len(site.requestsTo("/unrecorded")) > 0 {
			t.Fatal("a strict preset sent a request without an audit record")
		}
	}
	free := home.exhaustSpace(0)
	assertPolicyEnforced()
	free()
	home.apply(unix.MS_REMOUNT | unix.MS_RDONLY)
	assertPolicyEnforced()
	home.apply(unix.MS_REMOUNT)

	strict.mustRun("navigate", site.URL).assertNotContains("warning")
	cli.mustRun("audit", "verify")
	cli.mustRun("audit").assertContains("no paper")
}

func TestOutputOnFullDisk(t *testing.T) {
	t.Parallel()
	if !runInNamespace(t) {
		return
	}
	cli := newCLIRunner(t)
	work := mountTmpfs(t, cli.dir)
	site := newTreeSite(t, 300, pages{"/long": formatItems(strings.Repeat("x", 3000)), "/file": `<a href="/long" download>Save</a>`})
	cli.writeFile("page.png", "previous content")

	free := work.exhaustSpace(0)
	cli.run("screenshot", "page.png", "--url", site.URL+"/long").assertExitCode(1).assertContains("no space left")
	if actual := cli.readFile("page.png"); actual != "previous content" {
		t.Errorf("page.png was overwritten with %q", actual)
	}
	cli.run("download", "Save", "--url", site.URL+"/file").assertExitCode(1).assertContains("no space left")
	if files, _ := os.ReadDir(cli.dir); len(files) != 2 {
		t.Errorf("a partial download remains in %v", files)
	}
	free()

	free = work.exhaustSpace(4096)
	cli.runScrape(site.urls("/long", "/long?2"), append(itemFields, "--no-render", "-o", "rows.jsonl")...).assertExitCode(1).assertContains("no space left")
	commandResult{t: t, stdout: cli.readFile("rows.jsonl")}.assertRows(strings.Repeat("x", 3000))
	free()

	free = work.exhaustSpace(400 << 10)
	cli.runCrawl(site.URL+"/page/0", "--no-render", "--state", "tree.db").assertExitCode(1).assertContains("has free space", "run the command again")
	free()
	cli.runCrawl(site.URL+"/page/0", "--no-render", "--state", "tree.db").assertExitCode(0).assertContains("resuming the stored crawl").assertAllTreeRows(site)
}

func TestCrawlResumesAfterDatabaseFailure(t *testing.T) {
	t.Parallel()
	server, cli := startPostgres(t), newCLIRunner(t)
	site := newTreeSite(t, 400, nil)
	command := slices.Concat([]string{"crawl", site.URL + "/page/0", server.createDatabase(t, "lost") + "&connect_timeout=1", "--no-render"}, itemFields)
	signalDatabase := func(signal syscall.Signal, hint string) []processInfo {
		t.Helper()
		before, p := site.served.Load(), cli.startProcess(command...)
		waitUntil(t, "more pages are served", func() bool { return site.served.Load() > before+20 })
		_ = server.server.Process.Signal(syscall.SIGSTOP) // so that it cannot fork while its descendants are listed
		all := append(listProcessTree(server.server.Process.Pid), processInfo{pid: server.server.Process.Pid})
		for _, descendant := range all {
			_ = syscall.Kill(descendant.pid, signal)
		}
		_ = p.Wait()
		commandResult{t: t, exitCode: p.ProcessState.ExitCode(), stderr: p.stderr.String()}.assertExitCode(1).assertContains(hint, "loses no row").assertNotContains("s3cret")
		return all
	}
	for _, descendant := range signalDatabase(syscall.SIGSTOP, "did not respond") {
		_ = syscall.Kill(descendant.pid, syscall.SIGCONT)
	}
	killed := signalDatabase(syscall.SIGKILL, "the server is running")
	_ = server.server.Wait()
	waitForExit(t, killed)
	server.start(t)
	cli.mustRun(command...).assertAllTreeRows(site)
}
