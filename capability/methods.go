package capability

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// noCapability marks a method that every preset allows.
const noCapability Capability = ""

// methodTable lists every CDP method that glass sends. Any other method requires
// RawCDP, so a new Chrome cannot widen a preset.
var methodTable = map[Capability]string{
	noCapability: `
		Browser.close Browser.getVersion Browser.cancelDownload Browser.setDownloadBehavior Browser.setPermission
		DOM.describeNode DOM.getBoxModel DOM.getFrameOwner DOM.getOuterHTML DOM.resolveNode DOM.scrollIntoViewIfNeeded
		DOMDebugger.getEventListeners
		Emulation.setDeviceMetricsOverride Emulation.setFocusEmulationEnabled Emulation.setLocaleOverride
		Emulation.setTouchEmulationEnabled
		Fetch.continueRequest Fetch.enable Fetch.failRequest
		Input.cancelDragging Input.dispatchDragEvent Input.dispatchKeyEvent Input.dispatchMouseEvent
		Input.insertText Input.setInterceptDrags
		Network.enable Network.loadNetworkResource Network.setBypassServiceWorker Network.setUserAgentOverride
		Page.bringToFront Page.crash Page.createIsolatedWorld Page.enable Page.getFrameTree Page.getLayoutMetrics
		Page.getNavigationHistory Page.handleJavaScriptDialog Page.navigate Page.navigateToHistoryEntry
		Page.reload Page.resetNavigationHistory Page.setInterceptFileChooserDialog Page.stopLoading
		Page.screencastFrameAck Page.startScreencast Page.stopScreencast
		Performance.enable Performance.getMetrics
		Runtime.discardConsoleEntries Runtime.enable Runtime.releaseObject Runtime.releaseObjectGroup
		Runtime.runIfWaitingForDebugger Runtime.terminateExecution
		Target.attachToBrowserTarget Target.attachToTarget Target.closeTarget Target.createBrowserContext Target.createTarget Target.detachFromTarget
		Target.getTargets Target.setAutoAttach`,
	Evaluate:           `Runtime.evaluate Runtime.callFunctionOn Page.addScriptToEvaluateOnNewDocument`,
	Upload:             `DOM.setFileInputFiles`,
	Screenshot:         `Page.captureScreenshot Page.printToPDF`,
	ReadStorage:        `Network.getCookies Storage.getCookies DOMStorage.getDOMStorageItems`,
	ReadResponseBodies: `Network.getResponseBody`,
	StorageState:       `Storage.setCookies DOMStorage.setDOMStorageItem Fetch.fulfillRequest`,
}

var capabilityByMethod = sync.OnceValue(func() map[string]Capability { return indexMethods(methodTable) })

func indexMethods(table map[Capability]string) map[string]Capability {
	index := map[string]Capability{}
	for c, methods := range table {
		for method := range strings.FieldsSeq(methods) {
			index[method] = c
		}
	}
	return index
}

// allowedParams lists the parameters of each ungated method that has others
// which could rewrite a request, set a proxy or escape interception. Any
// parameter that is not listed requires RawCDP.
var allowedParams = map[string][]string{
	"Browser.setDownloadBehavior":    {"behavior", "browserContextId", "downloadPath", "eventsEnabled"},
	"Browser.setPermission":          {"permission", "setting", "browserContextId"},
	"Fetch.continueRequest":          {"requestId", "headers", "interceptResponse"},
	"Fetch.enable":                   {"patterns"},
	"Input.dispatchDragEvent":        {"type", "x", "y", "data", "modifiers"},
	"Network.loadNetworkResource":    {"frameId", "url", "options"},
	"Network.setBypassServiceWorker": {"bypass"},
	"Page.createIsolatedWorld":       {"frameId", "worldName"},
	"Page.navigate":                  {"url", "transitionType"},
	"Page.reload":                    {"ignoreCache", "scriptToEvaluateOnLoad"},
	"Target.createBrowserContext":    {"disposeOnDetach", "proxyServer", "proxyBypassList"},
	"Target.createTarget":            {"url", "browserContextId", "background", "newWindow", "windowState", "hidden"},
	"Target.setAutoAttach":           {"autoAttach", "waitForDebuggerOnStart", "flatten", "filter"},
}

// checkedParams are the parameters whose values affect what a method requires.
type checkedParams struct {
	URL                    string `json:"url"`
	Script                 string `json:"scriptToEvaluateOnLoad"`
	Behavior               string `json:"behavior"`
	Hidden                 bool   `json:"hidden"`
	Bypass                 bool   `json:"bypass"`
	ProxyServer            string `json:"proxyServer"`
	ProxyBypassList        string `json:"proxyBypassList"`
	AutoAttach             bool   `json:"autoAttach"`
	WaitForDebuggerOnStart bool   `json:"waitForDebuggerOnStart"`
	Permission             struct {
		Name                     string `json:"name"`
		AllowWithoutSanitization bool   `json:"allowWithoutSanitization"`
	} `json:"permission"`
	Data struct {
		Files []string `json:"files"`
	} `json:"data"`
}

// checkValues returns the capabilities that the values in p require for method.
func (p checkedParams) checkValues(method string) (required []Capability) {
	requireIf := func(condition bool, c Capability) {
		if condition {
			required = append(required, c)
		}
	}
	switch method {
	case "Browser.setDownloadBehavior":
		requireIf(p.Behavior != "deny", Download)
		requireIf(p.Behavior == "allow", RawCDP) // the server would choose the file name
	case "Browser.setPermission": // an unsanitized write is the same permission as reading
		requireIf(p.Permission.Name != "clipboard-write" || p.Permission.AllowWithoutSanitization, RawCDP)
	case "Input.dispatchDragEvent":
		requireIf(len(p.Data.Files) > 0, Upload)
	case "Network.loadNetworkResource":
		u, err := url.Parse(p.URL) // only the launch-time probe of the host guard
		requireIf(err != nil || u.Scheme != "http" || !strings.HasSuffix(u.Host, ".probe.glass.invalid"), RawCDP)
	case "Network.setBypassServiceWorker":
		requireIf(!p.Bypass, RawCDP)
	case "Page.navigate":
		requireIf(canContainScript(p.URL), Evaluate)
	case "Page.reload":
		requireIf(p.Script != "", Evaluate)
	case "Target.createBrowserContext": // every connection must go to the host guard
		requireIf(!isLoopbackProxy(p.ProxyServer) || p.ProxyBypassList != "<-loopback>", RawCDP)
	case "Target.createTarget": // any other URL would skip the checks on navigation
		requireIf(canContainScript(p.URL), Evaluate)
		requireIf(p.URL != "about:blank", RawCDP)
		requireIf(p.Hidden, StorageState) // it is not instrumented as a tab
	case "Target.setAutoAttach": // a new target must not run before it is instrumented
		requireIf(!p.AutoAttach || !p.WaitForDebuggerOnStart, RawCDP)
	}
	return required
}

// isLoopbackProxy reports whether Chrome's proxy rules send all traffic to loopback SOCKS5 servers: one, or one for each scheme.
func isLoopbackProxy(rules string) bool {
	prefixes, servers := []string{""}, strings.Split(rules, ";")
	if len(servers) > 1 {
		prefixes = []string{"http=", "https=", "socks="}
	}
	return slices.EqualFunc(servers, prefixes, func(server, prefix string) bool {
		address, isSOCKS := strings.CutPrefix(server, prefix+"socks5://")
		proxy, err := netip.ParseAddrPort(address)
		return isSOCKS && err == nil && proxy.Addr().IsLoopback()
	})
}

// canContainScript reports whether rawURL could hold the caller's own script, as javascript: and data: URLs can.
func canContainScript(rawURL string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(rawURL), ":")
	return scheme != "http" && scheme != "https" && scheme != "file" && rawURL != "about:blank"
}

// Message is one outgoing CDP command.
type Message struct {
	Method string
	// Params is the value that Encoded was marshaled from. Its type distinguishes
	// embedded scripts from a caller's.
	Params  any
	Encoded []byte
}

func (m Message) listRequiredCapabilities() []Capability {
	if method, ok := embeddedScriptMethod(m.Params); ok && method == m.Method {
		return nil
	}
	if params, ok := m.Params.(ClientParams); ok {
		return []Capability{params.Capability(m.Method)}
	}
	switch required, isListed := capabilityByMethod()[m.Method]; {
	case !isListed:
		return []Capability{RawCDP}
	case required != noCapability:
		return []Capability{required}
	}
	allowed, isChecked := allowedParams[m.Method]
	if !isChecked {
		return nil
	}
	var values checkedParams
	var members map[string]jsontext.Value
	options := jsontext.AllowInvalidUTF8(true)
	if len(m.Encoded) > 0 && (json.Unmarshal(m.Encoded, &values, options) != nil || json.Unmarshal(m.Encoded, &members, options) != nil) {
		return []Capability{RawCDP}
	}
	required := values.checkValues(m.Method)
	for name := range members {
		if !slices.Contains(allowed, name) {
			required = append(required, RawCDP)
		}
	}
	return slices.Compact(required)
}

// RequireMethod requires each capability that m needs, given its method and parameters.
func (g *Gate) RequireMethod(ctx context.Context, m Message) error {
	for _, c := range m.listRequiredCapabilities() {
		if s := g.currentScope(ctx); c == ReadStorage && s.isCoveredBy(&s.allowed, Request{Capability: StorageState}) {
			c = StorageState // Saving a storage state includes reading it.
		}
		if err := g.Require(ctx, Request{Capability: c, Detail: m.Method + " " + string(m.Encoded)}); err != nil {
			return err
		}
	}
	return nil
}
