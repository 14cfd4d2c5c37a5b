package policy

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	c "example.com/glass/capability"
	"example.com/glass/preset"
)

var testActions = []string{"navigate", "observe", "click", "fill", "evaluate", "upload", "dismiss-consent", "close"}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// createProject creates an empty GLASS_HOME and a directory whose glass.toml contains text.
func createProject(t testing.TB, text string) string {
	t.Setenv("GLASS_KEYCHAIN", "off")
	t.Setenv("GLASS_HOME", t.TempDir())
	dir := realPath(t.TempDir())
	writeProjectFile(t, dir, text)
	return dir
}

func writeProjectFile(t testing.TB, dir, text string) {
	requireNoError(t, os.WriteFile(filepath.Join(dir, projectFileName), []byte(text), 0o644))
}

func trustAll(t testing.TB, dir string) {
	t.Helper()
	reviews, err := ListReviews(dir, "")
	requireNoError(t, err)
	for _, review := range reviews {
		requireNoError(t, review.Accept())
	}
}

func mustLoad(t testing.TB, flags Flags, dir string) *Policy {
	t.Helper()
	p, err := Load(flags, dir)
	requireNoError(t, err)
	return p
}

func assertErrorContains(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, expected one with %q", err, part)
		}
	}
}

func assertVerdict(t *testing.T, p *Policy, r c.Request, expected c.Verdict) {
	t.Helper()
	if d := p.Decide(r); d.Verdict != expected {
		t.Errorf("%s (%s): got %+v, expected %s", r, r.URL, d, expected)
	}
}

const shopOrigin = "https://shop.example.com"

func newPostRequest(url string) c.Request {
	return c.Request{Capability: c.Submit, Origin: shopOrigin, Method: "POST", URL: url}
}

const samplePolicy = `version = 1
preset = "hardened"
allow_hosts = ["shop.example.com"]

[[rule]]
match = "submit"   # orders
origin = "https://shop.example.com"
verdict = "ask"
reason = "orders cost money"

[[rule]]
match = "submit"
url = "https://shop.example.com/search/*"
verdict = "green"

[[rule]]
match = "upload"
path = "invoices/**"
verdict = "allow"

[[rule]]
match = "read_*"
verdict = "allow"

[env.production]
[[env.production.rule]]
match = "submit"
verdict = "deny"

[agent.reviewer]
read_only = true
`

func TestTrustedRules(t *testing.T) {
	dir := createProject(t, samplePolicy)
	trustAll(t, dir)
	p := mustLoad(t, Flags{}, dir)
	requireNoError(t, p.CheckNames(testActions))
	if d := p.Decide(newPostRequest(shopOrigin + "/buy")); d.Verdict != c.Ask || d.Source != filepath.Join(dir, "glass.toml:5") || d.Reason != "orders cost money" {
		t.Errorf("got %+v", d)
	}
	for url, expected := range map[string]c.Verdict{
		shopOrigin + "/search/all?q=1": c.Allow, shopOrigin + "/search": c.Allow, shopOrigin + "/%73earch/x": c.Allow, shopOrigin + "/search/100%": c.Allow,
		shopOrigin + "/searching": c.Ask, shopOrigin + "/search/..%2Fbuy": c.Ask, shopOrigin + "/buy/..%2Fsearch/x": c.Ask, shopOrigin + "/buy?/search/": c.Ask,
		shopOrigin + ":8443/search/x": c.Ask, "http://shop.example.com/search/x": c.Ask, shopOrigin + ".evil.test/search/x": c.Ask,
	} {
		assertVerdict(t, p, newPostRequest(url), expected)
	}
	invoice := filepath.Join(dir, "invoices", "2027", "a.pdf")
	assertVerdict(t, p, c.Request{Action: "upload"}, c.Allow)
	assertVerdict(t, p, c.Request{Capability: c.Upload, Path: invoice}, c.Allow)
	assertVerdict(t, p, c.Request{Capability: c.Upload, Path: filepath.Join(dir, "secret")}, c.Deny)
	assertVerdict(t, p, c.Request{Capability: c.ReadStorage}, c.Deny) // a wildcard cannot override a denial
	if !p.AllowsPath(invoice, "upload") || p.AllowsPath(invoice, "download") || p.AllowsPath(dir) {
		t.Error("the path rule allows the wrong files")
	}

	assertVerdict(t, mustLoad(t, Flags{Env: "production"}, dir), newPostRequest(shopOrigin+"/search/x"), c.Deny)
	assertVerdict(t, mustLoad(t, Flags{Env: "production", Allow: []string{"submit"}}, dir), newPostRequest(shopOrigin+"/buy"), c.AskOnce)
	reviewer := mustLoad(t, Flags{Agent: "reviewer", Allow: []string{"evaluate"}}, dir)
	assertVerdict(t, reviewer, c.Request{Action: "navigate", Zone: c.Yellow}, c.Allow)
	assertVerdict(t, reviewer, c.Request{Action: "observe", Zone: c.Green}, c.Allow)
	assertVerdict(t, reviewer, c.Request{Action: "click", Zone: c.Yellow}, c.Deny)
	if d := reviewer.Decide(c.Request{Capability: c.Evaluate}); d.Verdict != c.Deny || d.Remedies != nil {
		t.Errorf("read-only evaluate: %+v", d)
	}
}

func TestUnsignedFileOnlyTightens(t *testing.T) {
	dir := createProject(t, "hook = ['false']\n"+samplePolicy)
	p := mustLoad(t, Flags{}, dir)
	assertVerdict(t, p, c.Request{Capability: c.Evaluate}, c.Deny)
	if !p.Preset.Strict || p.Preset.Files || !p.Hosts.Strict || p.Hook() != nil || p.AllowsPath(filepath.Join(dir, "invoices", "a")) {
		t.Errorf("got %+v", p)
	}
	p = mustLoad(t, Flags{Preset: "hardened", AllowHost: []string{"shop.example.com", "b.test"}}, dir)
	assertVerdict(t, p, newPostRequest(shopOrigin+"/search/x"), c.Deny)
	if len(p.Hosts.Allow) != 1 || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "line 1: hook") || !strings.Contains(p.Warnings[0], "line 12: submit") {
		t.Errorf("hosts %v, warnings %q", p.Hosts.Allow, p.Warnings)
	}
	_, err := Load(Flags{Preset: "hardened"}, dir)
	assertErrorContains(t, err, "unsigned file cannot supply")
	assertVerdict(t, mustLoad(t, Flags{Preset: "hardened", File: projectFileName}, dir), newPostRequest(shopOrigin+"/search/x"), c.Allow)
}

func TestNestedFileCannotShadowParent(t *testing.T) {
	dir := createProject(t, "[[rule]]\nmatch = 'click'\nverdict = 'deny'")
	inner := filepath.Join(dir, "inner")
	requireNoError(t, os.Mkdir(inner, 0o755))
	writeProjectFile(t, inner, "[[rule]]\nmatch = 'click'\nverdict = 'allow'")
	assertVerdict(t, mustLoad(t, Flags{}, inner), c.Request{Action: "click"}, c.Deny)
}

func TestTrustedFileMustMatchSignature(t *testing.T) {
	dir := createProject(t, samplePolicy)
	trustAll(t, dir)
	writeProjectFile(t, dir, "\uFEFF"+strings.ReplaceAll(samplePolicy, "\n", "\r\n"))
	mustLoad(t, Flags{}, dir)
	writeProjectFile(t, dir, samplePolicy+"allow = ['evaluate']\n")
	_, err := Load(Flags{}, dir)
	assertErrorContains(t, err, "has changed", "glass policy trust")
	requireNoError(t, os.Remove(filepath.Join(dir, projectFileName)))
	_, err = Load(Flags{}, dir)
	assertErrorContains(t, err, "is gone")
	trustAll(t, dir)
	mustLoad(t, Flags{}, dir)
}

func TestInvalidFileErrors(t *testing.T) {
	rule := "[[rule]]\nmatch = 'click'\n"
	for text, expected := range map[string]string{
		"version = 2\nnew_key = 1": "upgrade glass",
		"\nalow_hosts = []":        `glass.toml:2: unknown key "alow_hosts"; did you mean "allow_hosts"?`,
		"preset = 'hardend'":       `did you mean "hardened"?`,
		"allow_hosts = 'a.test'":   "wrong type",
		"allow_hosts = []":         "ambiguous",
		"preset = hardened":        "glass.toml:1",
		"[env.ci]\nrule = [{match = '*', verdict = 'deny', orign = 'a'}]": "glass.toml:2: unknown key",
		"[env.ci.env.x]":                                            `unknown key "env"`,
		"limits.rat = 1":                                            `did you mean "rate"?`,
		"[limits]\nrate = -1":                                       "negative",
		"[limits.rates]\nclik = 1":                                  `did you mean "click"?`,
		"[env.ci]\n\nforce = 'no'":                                  "glass.toml:3",
		rule + "verdict = 'alow'":                                   `did you mean "allow"?`,
		rule + "verdict = 'deny'\nzones = true":                     "above the first [[rule]]",
		rule + "verdict = 'deny'\norign = 'a'":                      `did you mean "origin"?`,
		rule + "verdict = 'deny'\nurl = 'a.b/c'":                    "use origin",
		rule + "verdict = 'deny'\norigin = 'a/c'":                   "whole host",
		"[[rule]]\nmatch = 'evalute'\nverdict = 'deny'":             `did you mean "evaluate"?`,
		"[[rule]]\nmatch = 'upload'\nverdict = 'ask'\ngrace = '1m'": "its own approval",
	} {
		p, err := Load(Flags{}, createProject(t, text))
		if err == nil {
			err = p.CheckNames(testActions)
		}
		assertErrorContains(t, err, expected)
	}
	_, err := Load(Flags{Agent: "reviwer"}, createProject(t, samplePolicy))
	assertErrorContains(t, err, `did you mean "reviewer"?`)
	_, err = Load(Flags{File: projectFileName}, createProject(t, "\n"))
	assertErrorContains(t, err, "is empty")
}

func TestFlags(t *testing.T) {
	dir := createProject(t, "[env.careful]\nforce = 'ask-once'")
	evaluate := c.Request{Capability: c.Evaluate, Action: "evaluate", Zone: c.Red}
	fill := c.Request{Action: "fill", Zone: c.Orange}
	if actual := mustLoad(t, Flags{Preset: "hardened"}, dir).Decide(evaluate).Remedies; fmt.Sprint(actual) != "[{allow_capability evaluate} {confirm evaluate}]" {
		t.Errorf("got %q", actual)
	}
	p := mustLoad(t, Flags{Zones: true, Force: true, Env: "careful"}, dir)
	if d := p.Decide(fill); d.Verdict != c.AskOnce || !d.Forced {
		t.Errorf("fill: %+v", d)
	}
	if d := p.Decide(evaluate); d.Verdict != c.Ask || d.Forced {
		t.Errorf("evaluate: %+v", d)
	}
	p = mustLoad(t, Flags{Preset: "untrusted-mcp", Force: true, Allow: []string{"evaluate"}}, dir)
	if d := p.Decide(evaluate); d.Verdict != c.Ask || d.Forced || len(p.Warnings) != 2 || !p.Limits.Tripwire {
		t.Errorf("untrusted-mcp: %+v, %q", d, p.Warnings)
	}
}

func TestSetPreservesOtherLines(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	dir := createProject(t, crlf(strings.Replace(samplePolicy, `"ask"`, `"ask" # for now`, 1)))
	path := filepath.Join(dir, projectFileName)
	trustAll(t, dir)
	set := func(r Rule, relaxes bool) {
		t.Helper()
		edit, err := mustLoad(t, Flags{}, dir).Set(path, r, testActions)
		requireNoError(t, err)
		if len(edit.Relaxations) > 0 != relaxes {
			t.Errorf("%s: relaxes %q", r, edit.Relaxations)
		}
		requireNoError(t, edit.Apply())
	}
	set(Rule{Match: "submit", Origin: shopOrigin, Verdict: "deny", Reason: "audit", By: "ops"}, false)
	set(Rule{Match: "evaluate", Verdict: "ask", Reason: "it's\n[[rule]]", At: "noon"}, true)
	expected := strings.Replace(samplePolicy, "verdict = \"ask\"\nreason = \"orders cost money\"", "verdict = 'deny' # for now\nreason = 'audit'\nby = 'ops'", 1) +
		"\n[[rule]]\nmatch = 'evaluate'\nverdict = 'ask'\nreason = \"it's\\n[[rule]]\"\nat = 'noon'\n"
	if actual, _ := os.ReadFile(path); string(actual) != crlf(expected) {
		t.Errorf("got\n%s", actual)
	}
	assertVerdict(t, mustLoad(t, Flags{}, dir), c.Request{Capability: c.Evaluate}, c.Ask)

	backup, err := Reset(path)
	requireNoError(t, err)
	if actual, _ := os.ReadFile(backup); string(actual) != crlf(expected) || len(mustLoad(t, Flags{}, dir).Files()) != 0 {
		t.Errorf("after a reset, the backup contains\n%s", actual)
	}
}

func TestRestrictiveEditDoesNotSignFile(t *testing.T) {
	dir := createProject(t, "hook = ['true']")
	edit, err := mustLoad(t, Flags{}, dir).Set(filepath.Join(dir, projectFileName), Rule{Match: "click", Verdict: "ask"}, testActions)
	requireNoError(t, err)
	requireNoError(t, edit.Apply())
	if p := mustLoad(t, Flags{}, dir); len(edit.Relaxations) > 0 || p.Hook() != nil || p.Decide(c.Request{Action: "click"}).Verdict != c.Ask {
		t.Errorf("relaxes %q, hook %v", edit.Relaxations, p.Settings().Hook)
	}
}

func TestHook(t *testing.T) {
	for script, expected := range map[string]c.Verdict{
		`grep -q '"origin":"https://shop' && echo allow`: c.Allow,
		"echo ask": c.Ask, "echo deny no": c.Deny, "echo allow; exit 1": c.Deny, "echo yes": c.Deny, "true": c.Deny,
		"yes allow": c.Deny, "echo allow; exec sleep 60": c.Deny,
	} {
		dir := createProject(t, "hook = ['sh', 'hook.sh']")
		requireNoError(t, os.WriteFile(filepath.Join(dir, "hook.sh"), []byte(script), 0o644))
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		if actual, reason := mustLoad(t, Flags{File: projectFileName}, dir).Hook()(ctx, c.Question{Request: newPostRequest(shopOrigin)}); actual != expected {
			t.Errorf("%s: got %s (%s), expected %s", script, actual, reason, expected)
		}
		cancel()
	}
}

func TestHookCancellationKillsChildren(t *testing.T) {
	dir := createProject(t, "hook = ['sh', '-c', '(echo started >pipe; exec sleep 60) 3>held & wait']")
	requireNoError(t, exec.Command("mkfifo", filepath.Join(dir, "pipe"), filepath.Join(dir, "held")).Run())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go mustLoad(t, Flags{File: projectFileName}, dir).Hook()(ctx, c.Question{})
	childPipe, err := os.Open(filepath.Join(dir, "held"))
	requireNoError(t, err)
	defer childPipe.Close()
	_, err = os.ReadFile(filepath.Join(dir, "pipe"))
	requireNoError(t, err)
	cancel()
	requireNoError(t, childPipe.SetReadDeadline(time.Now().Add(20*time.Second)))
	_, err = io.ReadAll(childPipe) // EOF means that the child has exited.
	requireNoError(t, err)
}

func TestLearnedPolicyAllowsOnlyRecordedEvents(t *testing.T) {
	l := NewLearner()
	for _, e := range []c.Event{
		{Kind: c.KindCall, Action: "click"},
		{Kind: c.KindDenial, Action: "fill"},
		{Kind: c.KindHost, Host: "shop.example.com:443", Resource: true},
		{Kind: c.KindPage, URL: shopOrigin + "/"},
		{Kind: c.KindHost, Host: "cdn.example.com:443", Resource: true},
		{Kind: c.KindHost, Host: "*.example.com:443", Resource: true},
		{Kind: c.KindUse, Capability: c.Submit, Origin: shopOrigin, Method: "POST", URL: shopOrigin + "/log*"},
	} {
		l.AddEvent(e)
	}
	text, err := l.Policy()
	requireNoError(t, err)
	p := mustLoad(t, Flags{File: projectFileName}, createProject(t, text))
	if actual := fmt.Sprint(p.Preset.Name, p.Hosts.Allow, p.Hosts.Resource); actual != "hardened[shop.example.com] [cdn.example.com]" {
		t.Errorf("got %s from\n%s", actual, text)
	}
	assertVerdict(t, p, c.Request{Action: "click"}, c.Allow)
	assertVerdict(t, p, c.Request{Action: "close"}, c.Allow)
	assertVerdict(t, p, c.Request{Action: "fill"}, c.Deny)
	assertVerdict(t, p, newPostRequest(shopOrigin+"/log*"), c.Allow)
	assertVerdict(t, p, newPostRequest(shopOrigin+"/logout"), c.Deny)
}

func FuzzParseFile(f *testing.F) {
	f.Add(samplePolicy)
	f.Add("rule = [{match = '*', url = '*/a*', verdict = 'red', grace = '1s'}]\n[limits]\nrates.click = 1")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseFile("/p/glass.toml", text)
		if err != nil {
			return
		}
		p, err := buildPolicy(Flags{Preset: "untrusted-mcp", AllowHost: []string{"a.test"}}, []*file{parsed})
		requireNoError(t, err)
		if d := p.Decide(newPostRequest(shopOrigin)); d.Verdict > c.Ask {
			t.Errorf("an unsigned file gave %+v", d)
		}
	})
}

func TestVersion1SignatureVerifies(t *testing.T) {
	const signedPath = "/tmp/glass-v1/project/glass.toml" // part of the signature; the test does not open it
	createProject(t, "")
	requireNoError(t, os.CopyFS(os.Getenv("GLASS_HOME"), os.DirFS("../testdata/v1/home")))
	f, err := readFile("../testdata/v1/policy.toml")
	requireNoError(t, err)
	stored, err := readSignature(signedPath)
	if stored == nil {
		t.Fatalf("no signature was found: %v", err)
	}
	for path, expected := range map[string]bool{signedPath: true, "/tmp/other/glass.toml": false} {
		f.path = path
		if isValid, err := stored.verifyFile(f); isValid != expected || err != nil {
			t.Errorf("verifyFile for %s = %t, %v", path, isValid, err)
		}
	}
	p, err := buildPolicy(Flags{}, []*file{f})
	requireNoError(t, err)
	assertVerdict(t, p, c.Request{Action: "fill"}, c.AskOnce)
}

// embeddingPolicy inherits AlwaysAllows from the policy that it embeds, and denies everything.
type embeddingPolicy struct{ c.StaticPolicy }

func (embeddingPolicy) Decide(c.Request) c.Decision { return c.Decision{Verdict: c.Deny} }

func TestAlwaysAllows(t *testing.T) {
	unrestricted := mustLoad(t, Flags{}, createProject(t, ""))
	loadRule := func(rule string) c.Policy { p, _ := loadRules(t, rule); return p }
	for name, test := range map[string]struct {
		config           c.Config
		submit, navigate bool
	}{
		"dev preset":      {c.Config{Policy: preset.Dev}, true, true},
		"hardened preset": {c.Config{Policy: preset.Hardened}, false, true},
		"no rules":        {c.Config{Policy: unrestricted}, true, true},
		"read-only":       {c.Config{Policy: mustLoad(t, Flags{ReadOnly: true}, t.TempDir())}, false, true},
		"submit rule":     {c.Config{Policy: loadRule("submit method DELETE ask")}, false, true},
		"navigate rule":   {c.Config{Policy: loadRule("navigate url */admin deny")}, true, false},
		"wildcard rule":   {c.Config{Policy: loadRule("* origin a.test never")}, false, false},
		"limits":          {c.Config{Policy: preset.Dev, Limits: c.Limits{Steps: 1}}, true, false},
		"must record":     {c.Config{Policy: preset.Dev, MustRecord: true}, false, false},
		"embedded preset": {c.Config{Policy: embeddingPolicy{preset.Dev}}, false, false},
		"embedded policy": {c.Config{Policy: embeddingPolicy{unrestricted}}, false, false},
		"custom policy":   {c.Config{Policy: struct{ c.Policy }{preset.Dev}}, false, false},
		"no policy":       {},
	} {
		gate := c.NewGate(test.config)
		submit, navigate := gate.AlwaysAllows(c.Request{Capability: c.Submit}), gate.AlwaysAllows(c.Request{Action: "navigate", Zone: c.Yellow})
		if submit != test.submit || navigate != test.navigate {
			t.Errorf("%s: submit %t, navigate %t", name, submit, navigate)
		}
	}
}
