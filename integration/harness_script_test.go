package integration

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/script/*.txtar. The README there lists the commands.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: setUpScript, RequireUniqueNames: true, Cmds: map[string]scriptCommand{
		"glass":           newGlassCommand("glass"),
		"alias":           defineAlias,
		"expect-exit":     expectExitCode,
		"contains":        expectOutputContains,
		"stdout-is":       expectStdout,
		"capture":         captureSubmatch,
		"serve-site":      serveSite,
		"add-redirect":    addRedirect,
		"expect-requests": expectRequestCount,
	}})
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// scriptState is the state of one script that its environment cannot hold.
type scriptState struct {
	cli        *cliRunner
	aliases    map[string][]string  // arguments of glass, by command name
	sites      map[string]*testSite // by URL
	glassHomes map[string]bool      // those with a registered session cleanup
}

type scriptStateKey struct{}

func getScriptState(ts *testscript.TestScript) *scriptState {
	return ts.Value(scriptStateKey{}).(*scriptState)
}

func setUpScript(env *testscript.Env) error {
	cli := newCLIRunner(env.T().(testing.TB))
	// As root, glass starts Chrome under another UID, which cannot enter the script's TMPDIR.
	env.Setenv("TMPDIR", os.TempDir())
	env.Setenv("GLASS", binaryPath)
	env.Vars = append(env.Vars, cli.env...)
	env.Values[scriptStateKey{}] = &scriptState{
		cli: cli, aliases: map[string][]string{"glass": {}}, sites: map[string]*testSite{}, glassHomes: map[string]bool{},
	}
	return nil
}

func checkUsage(ts *testscript.TestScript, valid bool, usage string) {
	if !valid {
		ts.Fatalf("usage: %s", usage)
	}
}

// expandAlias returns the arguments of glass for a command line that starts with glass or an alias.
func expandAlias(ts *testscript.TestScript, commandLine []string) []string {
	prefix, found := getScriptState(ts).aliases[commandLine[0]]
	if !found {
		ts.Fatalf("%q is neither glass nor an alias", commandLine[0])
	}
	return slices.Concat(prefix, commandLine[1:])
}

func runGlass(ts *testscript.TestScript, commandLine []string) (exitCode int) {
	state := getScriptState(ts)
	if home := ts.Getenv("GLASS_HOME"); !state.glassHomes[home] {
		state.glassHomes[home] = true
		ts.Defer(func() { closeSessions(state.cli.withEnv("GLASS_HOME=" + home)) })
	}
	err := ts.Exec(binaryPath, expandAlias(ts, commandLine)...)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitErr.ExitCode()
	}
	ts.Check(err)
	return 0
}

func closeSessions(cli *cliRunner) {
	for _, session := range cli.listSessions() {
		cli.mustRun("--session", session.Name, "close")
	}
}

func newGlassCommand(name string) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		checkUsage(ts, !negated, "expect-exit CODE "+name+" ARG...")
		expectExitCode(ts, false, slices.Concat([]string{"0", name}, args))
	}
}

func defineAlias(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) >= 2, "alias NAME glass ARG...")
	getScriptState(ts).aliases[args[0]] = expandAlias(ts, args[1:])
	ts.SetCmd(args[0], newGlassCommand(args[0]))
}

func expectExitCode(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) >= 2, "expect-exit CODE glass ARG...")
	if actual := strconv.Itoa(runGlass(ts, args[1:])); !slices.Contains(strings.Split(args[0], ","), actual) {
		ts.Fatalf("exit code %s, expected %s", actual, args[0])
	}
}

func readOutput(ts *testscript.TestScript) string {
	return ts.ReadFile("stdout") + ts.ReadFile("stderr")
}

func expectOutputContains(ts *testscript.TestScript, negated bool, texts []string) {
	checkUsage(ts, len(texts) > 0 && !slices.Contains(texts, ""), "[!] contains TEXT...")
	for _, text := range texts {
		if found := strings.Contains(readOutput(ts), text); found && negated {
			ts.Fatalf("unexpected %q in stdout or stderr", text)
		} else if !found && !negated {
			ts.Fatalf("expected %q in stdout or stderr", text)
		}
	}
}

func expectStdout(ts *testscript.TestScript, negated bool, lines []string) {
	checkUsage(ts, !negated && len(lines) > 0, "stdout-is LINE...")
	if actual, expected := ts.ReadFile("stdout"), strings.Join(lines, "\n")+"\n"; actual != expected {
		ts.Fatalf("stdout is %q, expected %q", actual, expected)
	}
}

func captureSubmatch(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) == 2, "capture VARIABLE REGEXP")
	pattern, err := regexp.Compile(args[1])
	ts.Check(err)
	match := pattern.FindStringSubmatch(readOutput(ts))
	if len(match) < 2 {
		ts.Fatalf("no submatch for %#q in stdout or stderr", pattern)
	}
	ts.Setenv(args[0], match[1])
}

var variableReference = regexp.MustCompile(`\$\{[A-Z_]+\}`)

func serveSite(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) == 2, "serve-site VARIABLE DIRECTORY")
	files, content := os.DirFS(ts.MkAbs(args[1])), pages{}
	ts.Check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := fs.ReadFile(files, name)
		content["/"+strings.TrimSuffix(name, "index.html")] = variableReference.ReplaceAllStringFunc(string(body), func(reference string) string {
			return os.Expand(reference, ts.Getenv)
		})
		return err
	}))
	state := getScriptState(ts)
	site := newTestSite(state.cli.t, content)
	state.sites[site.URL] = site
	ts.Setenv(args[0], site.URL)
	ts.Setenv(args[0]+"_PORT", strings.TrimPrefix(site.URL, "http://127.0.0.1:"))
}

// resolveSiteURL splits url into one of the script's sites and a path.
func resolveSiteURL(ts *testscript.TestScript, url string) (*testSite, string) {
	for origin, site := range getScriptState(ts).sites {
		if path, found := strings.CutPrefix(url, origin+"/"); found {
			return site, "/" + path
		}
	}
	ts.Fatalf("%q is not a path on a site that serve-site started", url)
	return nil, ""
}

func addRedirect(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) == 2, "add-redirect URL LOCATION")
	site, path := resolveSiteURL(ts, args[0])
	site.Handle(path, http.RedirectHandler(args[1], http.StatusFound))
}

func expectRequestCount(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, !negated && len(args) == 2, "expect-requests COUNT URL")
	site, path := resolveSiteURL(ts, args[1])
	if actual := strconv.Itoa(len(site.requestsTo(path))); actual != args[0] {
		ts.Fatalf("%s requests to %s, expected %s", actual, args[1], args[0])
	}
}
