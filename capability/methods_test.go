package capability_test

import (
	"cmp"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/capability"
	"example.com/glass/preset"
)

// listProtocolMethods reads every command name from cdproto's source.
func listProtocolMethods(t *testing.T) (methods []string) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/chromedp/cdproto").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "*", "*.go"))
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(parsed) {
			if spec, ok := node.(*ast.ValueSpec); ok && strings.HasPrefix(spec.Names[0].Name, "Command") && len(spec.Values) == 1 {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					method, _ := strconv.Unquote(literal.Value)
					methods = append(methods, method)
				}
			}
		}
	}
	if len(methods) < 500 {
		t.Fatalf("found only %d methods", len(methods))
	}
	return methods
}

// ungatedParams are parameters that glass sends, for each method that is gated without them.
var ungatedParams = map[string]string{
	"Page.navigate":                  `{"url":"https://example.com/","transitionType":"typed"}`,
	"Target.createTarget":            `{"url":"about:blank","newWindow":true,"windowState":"minimized"}`,
	"Browser.setDownloadBehavior":    `{"behavior":"deny","eventsEnabled":true}`,
	"Browser.setPermission":          `{"permission":{"name":"clipboard-write"},"setting":"granted"}`,
	"Target.createBrowserContext":    `{"disposeOnDetach":true,"proxyServer":"socks5://127.0.0.1:1080","proxyBypassList":"<-loopback>"}`,
	"Target.setAutoAttach":           `{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true}`,
	"Network.setBypassServiceWorker": `{"bypass":true}`,
	"Network.loadNetworkResource":    `{"url":"http://abc.probe.glass.invalid/","options":{"disableCache":true,"includeCredentials":false}}`,
}

func TestStrictPresetsAllowOnlyListedMethods(t *testing.T) {
	known := listProtocolMethods(t)
	listed := capability.ListedMethods()
	for method := range listed {
		// cdproto omits this method, which duplicates Emulation.setUserAgentOverride.
		if !slices.Contains(known, method) && method != "Network.setUserAgentOverride" {
			t.Errorf("the table lists %s, which CDP does not have", method)
		}
	}
	deprecated := []string{"Page.setDownloadBehavior", "Target.sendMessageToTarget", "Page.addScriptToEvaluateOnLoad", "Future.method", "nodot", ""}
	for _, strict := range []preset.Preset{preset.Hardened, preset.UntrustedMCP} {
		// This holds even when every denial is overridden and every prompt approved.
		overridden := strict
		for _, c := range capability.All() {
			overridden, _ = overridden.Allowing(c)
		}
		approveAll := capability.AskerFunc(func(context.Context, capability.Question) (capability.Answer, error) {
			return capability.Answer{Allow: true}, nil
		})
		defaultGate := capability.NewGate(capability.Config{Policy: strict, OneShot: true})
		permissiveGate := capability.NewGate(capability.Config{Policy: overridden, Asker: approveAll})
		for _, method := range append(known, deprecated...) {
			message := capability.Message{Method: method, Encoded: []byte(cmp.Or(ungatedParams[method], "{}"))}
			required, isListed := listed[method]
			if allowed := permissiveGate.RequireMethod(t.Context(), message) == nil; allowed != isListed {
				t.Errorf("%s with all overrides: %s allowed = %t, listed = %t", strict.Name, method, allowed, isListed)
			}
			if allowed := defaultGate.RequireMethod(t.Context(), message) == nil; allowed != (isListed && required == "") {
				t.Errorf("%s: %s allowed = %t, and requires %q", strict.Name, method, allowed, required)
			}
		}
	}
}

func TestEveryUngatedMethodIsSent(t *testing.T) {
	var source []byte
	tree := os.DirFS("../browser")
	err := fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			var content []byte
			content, err = fs.ReadFile(tree, path)
			source = append(source, content...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	identifiers := map[string]bool{}
	for _, match := range regexp.MustCompile(`\w+\.\w+`).FindAll(source, -1) {
		identifiers[strings.ToLower(strings.Replace(strings.TrimPrefix(string(match), "cdp"), ".Command", ".", 1))] = true
	}
	for method, required := range capability.ListedMethods() {
		name := strings.ToLower(method)
		if required == "" && !identifiers[name] && !identifiers[strings.Replace(name, "browser.", "chromium.", 1)] {
			t.Errorf("package browser does not send %s; remove it from the method table", method)
		}
	}
}

// recordingPolicy allows every request and records its capability.
type recordingPolicy []string

func (p *recordingPolicy) Decide(r capability.Request) capability.Decision {
	*p = append(*p, string(r.Capability))
	return capability.Decision{Verdict: capability.Allow}
}

// listRequired returns the capabilities that the gate requires for message, separated by spaces.
func listRequired(t *testing.T, message capability.Message) string {
	policy := new(recordingPolicy)
	if err := capability.NewGate(capability.Config{Policy: policy}).RequireMethod(t.Context(), message); err != nil {
		t.Fatal(err)
	}
	return strings.Join(*policy, " ")
}

func TestParametersDetermineCapabilities(t *testing.T) {
	const bypass = `"proxyBypassList":"<-loopback>"`
	for _, test := range []struct{ method, params, expected string }{
		{"Page.navigate", `{"url":"https://example.com/"}`, ""},
		{"Page.navigate", `{"url":"javascript:1"}`, "evaluate"},
		{"Page.navigate", `{"url":" JAVA\nscript:1"}`, "evaluate"},
		{"Page.navigate", `{"url":"data:text/html,<script></script>"}`, "evaluate"},
		{"Page.navigate", `{"url":"https://example.com/","url":"javascript:1"}`, "raw_cdp"},
		{"Page.navigate", `{"url":"https://example.com/","referrer":"https://bank.example/"}`, "raw_cdp"},
		{"Page.navigate", `{"url":"javascript:1","referrer":"https://bank.example/"}`, "evaluate raw_cdp"},
		{"Page.navigate", `{"url":"https://example.com/","futureParameter":1}`, "raw_cdp"},
		{"Target.createTarget", `{"url":"javascript:1"}`, "evaluate raw_cdp"},
		{"Target.createTarget", `{"url":"https://example.com/"}`, "raw_cdp"},
		{"Target.createTarget", `{"url":"about:blank","hidden":true}`, "storage_state"},
		{"Page.reload", ``, ""},
		{"Page.reload", `{}`, ""},
		{"Page.reload", `{"scriptToEvaluateOnLoad":"1"}`, "evaluate"},
		{"Page.createIsolatedWorld", `{"frameId":"f","worldName":"w"}`, ""},
		{"Page.createIsolatedWorld", `{"frameId":"f","grantUniveralAccess":true}`, "raw_cdp"},
		{"Page.createIsolatedWorld", `{"frameId":"f","contentSecurityPolicy":""}`, "raw_cdp"},
		{"Browser.setDownloadBehavior", `{"behavior":"allowAndName","downloadPath":"/tmp/a"}`, "download"},
		{"Browser.setDownloadBehavior", `{"behavior":"default"}`, "download"},
		{"Browser.setDownloadBehavior", `{"behavior":"allow"}`, "download raw_cdp"},
		{"Browser.setPermission", `{"permission":{"name":"clipboard-read"},"setting":"granted"}`, "raw_cdp"},
		{"Browser.setPermission", `{"permission":{"name":"clipboard-write","allowWithoutSanitization":true},"setting":"granted"}`, "raw_cdp"},
		{"Input.dispatchDragEvent", `{"data":{"files":["/etc/passwd"]}}`, "upload"},
		{"Fetch.enable", `{"patterns":[{"urlPattern":"*"}]}`, ""},
		{"Fetch.enable", `{"handleAuthRequests":true}`, "raw_cdp"},
		{"Fetch.continueRequest", `{"requestId":"1","headers":[{"name":"A","value":"b"}],"interceptResponse":true}`, ""},
		{"Fetch.continueRequest", `{"requestId":"1","url":"https://other.example/"}`, "raw_cdp"},
		{"Fetch.continueRequest", `{"requestId":"1","\u0075rl":"https://other.example/"}`, "raw_cdp"},
		{"Fetch.continueRequest", `{"requestId":"1","method":"POST"}`, "raw_cdp"},
		{"Fetch.continueRequest", `{"requestId":"1","postData":""}`, "raw_cdp"},
		{"Target.createBrowserContext", `{}`, "raw_cdp"},
		{"Target.createBrowserContext", `{"proxyServer":"direct://",` + bypass + `}`, "raw_cdp"},
		{"Target.createBrowserContext", `{"proxyServer":"socks5://192.0.2.1:1080",` + bypass + `}`, "raw_cdp"},
		{"Target.createBrowserContext", `{"proxyServer":"socks5://127.0.0.1:1080,direct://",` + bypass + `}`, "raw_cdp"},
		{"Target.createBrowserContext", `{"proxyServer":"socks5://127.0.0.1:1080","proxyBypassList":"*"}`, "raw_cdp"},
		{"Target.createBrowserContext", `{"proxyServer":"socks5://127.0.0.1:1080",` + bypass + `,"originsWithUniversalNetworkAccess":["https://a.test"]}`, "raw_cdp"},
		{"Target.setAutoAttach", `{"autoAttach":false,"waitForDebuggerOnStart":true}`, "raw_cdp"},
		{"Target.setAutoAttach", `{"autoAttach":true,"waitForDebuggerOnStart":false}`, "raw_cdp"},
		{"Network.setBypassServiceWorker", `{"bypass":false}`, "raw_cdp"},
	} {
		if actual := listRequired(t, capability.Message{Method: test.method, Encoded: []byte(test.params)}); actual != test.expected {
			t.Errorf("%s %s requires %q, expected %q", test.method, test.params, actual, test.expected)
		}
	}
}

func TestOnlyTheProxyProbeLoadsAResourceUngated(t *testing.T) {
	for _, rawURL := range []string{"https://example.com/", "http://example.com/.probe.glass.invalid/", `http://example.com\\.probe.glass.invalid/`, "file://a.probe.glass.invalid/"} {
		message := capability.Message{Method: "Network.loadNetworkResource", Encoded: []byte(`{"url":"` + rawURL + `"}`)}
		if actual := listRequired(t, message); actual != "raw_cdp" {
			t.Errorf("loading %s requires %q", rawURL, actual)
		}
	}
}

func TestEmbeddedScriptsAreIdentifiedByType(t *testing.T) {
	for _, test := range []struct {
		message  capability.Message
		expected string
	}{
		{capability.Message{Method: runtime.CommandCallFunctionOn, Params: capability.ScriptCall{}}, ""},
		{capability.Message{Method: runtime.CommandCallFunctionOn, Params: runtime.CallFunctionOnParams{}}, "evaluate"},
		{capability.Message{Method: runtime.CommandCallFunctionOn, Params: struct{ capability.ScriptCall }{}}, "evaluate"},
		{capability.Message{Method: "Debugger.enable", Params: capability.ScriptCall{}}, "raw_cdp"},
	} {
		if actual := listRequired(t, test.message); actual != test.expected {
			t.Errorf("%s with %T requires %q, expected %q", test.message.Method, test.message.Params, actual, test.expected)
		}
	}
}
