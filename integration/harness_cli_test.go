package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A cliRunner runs glass with a temporary GLASS_HOME and working directory.
type cliRunner struct {
	t     testing.TB
	home  string // GLASS_HOME
	dir   string
	env   []string
	flags []string // prepended to every command
	stdin string
}

func newCLIRunner(t testing.TB) *cliRunner {
	if err := trackSourceFiles(); err != nil {
		t.Fatal(err)
	}
	cli := &cliRunner{t: t, home: t.TempDir(), dir: t.TempDir()}
	cli.env = []string{"GLASS_HOME=" + cli.home, "GLASS_KEYCHAIN=off", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"),
		"GLASS_CHROME_PATH=" + os.Getenv("GLASS_CHROME_PATH"), "GORACE=" + os.Getenv("GORACE")}
	return cli
}

// withFlags returns a copy that adds flags to every command.
func (cli *cliRunner) withFlags(flags ...string) *cliRunner {
	next := *cli
	next.flags = slices.Concat(cli.flags, flags)
	return &next
}

// withEnv returns a copy with additional NAME=VALUE variables.
func (cli *cliRunner) withEnv(variables ...string) *cliRunner {
	next := *cli
	next.env = slices.Concat(cli.env, variables)
	return &next
}

// withTest returns a copy that reports failures to t.
func (cli *cliRunner) withTest(t testing.TB) *cliRunner {
	next := *cli
	next.t = t
	return &next
}

// withPreset adds a preset, and the flags that a strict one needs to reach local sites.
func (cli *cliRunner) withPreset(preset string) *cliRunner {
	if preset == "hardened" || preset == "untrusted-mcp" {
		return cli.withFlags("--policy", preset, "--policy-allow-host", "127.0.0.1", "--policy-allow-private", "127.0.0.0/8")
	}
	return cli.withFlags("--policy", preset)
}

// withSession returns a copy that uses the named session, and closes it at the end of the test.
func (cli *cliRunner) withSession(name string) *cliRunner {
	cli.t.Cleanup(func() {
		closing := exec.Command(binaryPath, "--session", name, "close")
		closing.Env = cli.env
		_ = closing.Run() // The test may have closed it.
	})
	return cli.withFlags("--session", name)
}

// newCommand returns an unstarted glass command with a timeout of two minutes.
func (cli *cliRunner) newCommand(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	cli.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binaryPath, slices.Concat(cli.flags, args)...)
	cmd.Dir, cmd.Env = cli.dir, cli.env
	if cli.stdin != "" {
		cmd.Stdin = strings.NewReader(cli.stdin)
	}
	return cmd
}

// run runs glass and accepts any exit code.
func (cli *cliRunner) run(args ...string) commandResult {
	cli.t.Helper()
	return cli.runCommand(cli.newCommand(args...))
}

func (cli *cliRunner) runCommand(cmd *exec.Cmd) commandResult {
	cli.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		cli.t.Fatal(err)
	}
	return commandResult{cli.t, strings.Join(cmd.Args[1:], " "), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// mustRun runs glass and expects exit code 0.
func (cli *cliRunner) mustRun(args ...string) commandResult {
	cli.t.Helper()
	return cli.run(args...).assertExitCode(0)
}

// writeFile creates a file in the working directory and returns its path.
func (cli *cliRunner) writeFile(name, content string) string {
	cli.t.Helper()
	path := filepath.Join(cli.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		cli.t.Fatal(err)
	}
	return path
}

// readFile returns the content of a file in the working directory.
func (cli *cliRunner) readFile(name string) string {
	cli.t.Helper()
	content, err := os.ReadFile(filepath.Join(cli.dir, name))
	if err != nil {
		cli.t.Fatal(err)
	}
	return string(content)
}

// A commandResult is the exit code and output of one command.
type commandResult struct {
	t              testing.TB
	command        string
	exitCode       int
	stdout, stderr string
}

func (result commandResult) String() string {
	return "glass " + result.command + "\nstdout: " + result.stdout + "\nstderr: " + result.stderr
}

func (result commandResult) assertExitCode(code int) commandResult {
	result.t.Helper()
	if result.exitCode != code {
		result.t.Fatalf("exit %d, expected %d: %s", result.exitCode, code, result)
	}
	return result
}

// assertContains expects each of texts in stdout or stderr.
func (result commandResult) assertContains(texts ...string) commandResult {
	result.t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.stdout+result.stderr, text) {
			result.t.Errorf("expected %q in: %s", text, result)
		}
	}
	return result
}

// assertNotContains expects none of texts in stdout or stderr.
func (result commandResult) assertNotContains(texts ...string) commandResult {
	result.t.Helper()
	for _, text := range texts {
		if strings.Contains(result.stdout+result.stderr, text) {
			result.t.Errorf("unexpected %q in: %s", text, result)
		}
	}
	return result
}

// assertStdout expects stdout to be exactly text and a newline.
func (result commandResult) assertStdout(text string) commandResult {
	result.t.Helper()
	if result.stdout != text+"\n" {
		result.t.Errorf("expected %q on stdout of: %s", text, result)
	}
	return result
}

func decodeJSON[T any](result commandResult) (value T) {
	result.t.Helper()
	if err := json.Unmarshal([]byte(result.stdout), &value); err != nil {
		result.t.Fatalf("%v: %s", err, result)
	}
	return value
}

// waitUntil polls condition, and fails the test after 30 seconds.
func waitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

// forEachChromeBuild runs a test with the headless shell and with full Chrome.
func forEachChromeBuild(t *testing.T, test func(*testing.T, *cliRunner)) {
	t.Parallel()
	for _, chrome := range []string{"chromium-headless-shell", "chromium"} {
		t.Run(chrome, func(t *testing.T) {
			t.Parallel()
			test(t, newCLIRunner(t).withEnv("GLASS_CHROME_PATH="+chrome))
		})
	}
}

// findSubmatch returns the first submatch of pattern in stdout or stderr.
func (result commandResult) findSubmatch(pattern string) string {
	result.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(result.stdout + result.stderr)
	if match == nil {
		result.t.Fatalf("expected %s in: %s", pattern, result)
	}
	return match[1]
}
