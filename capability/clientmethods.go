package capability

import (
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"slices"
	"sync"
)

// ClientParams is the JSON parameters of a command from another program, such as Playwright. As a
// [Message]'s Params, it extends the method table with clientMethodTable.
type ClientParams jsontext.Value

// MarshalJSON returns the parameters as they are.
func (p ClientParams) MarshalJSON() ([]byte, error) {
	if len(p) == 0 {
		return []byte("{}"), nil
	}
	return p, nil
}

// clientMethodTable lists the methods that Playwright, Puppeteer and chromedp send.
// Such a client runs its own JavaScript, so whatever a script could do requires Evaluate alone.
var clientMethodTable = map[Capability]string{
	Evaluate: `
		Accessibility.enable Accessibility.getFullAXTree Accessibility.queryAXTree Audits.enable
		Browser.cancelDownload Browser.close Browser.getVersion Browser.getWindowBounds Browser.getWindowForTarget
		Browser.setContentsSize Browser.setDownloadBehavior Browser.setWindowBounds
		CSS.enable CSS.getComputedStyleForNode
		DOM.describeNode DOM.enable DOM.focus DOM.getAttributes DOM.getBoxModel DOM.getContentQuads DOM.getDocument
		DOM.getFrameOwner DOM.getOuterHTML DOM.getSearchResults DOM.discardSearchResults DOM.performSearch DOM.querySelector
		DOM.querySelectorAll DOM.requestChildNodes DOM.requestNode DOM.resolveNode DOM.scrollIntoViewIfNeeded DOM.setAttributeValue
		Emulation.clearDeviceMetricsOverride Emulation.setDefaultBackgroundColorOverride Emulation.setDeviceMetricsOverride
		Emulation.setEmulatedMedia Emulation.setFocusEmulationEnabled Emulation.setGeolocationOverride Emulation.setLocaleOverride
		Emulation.setScriptExecutionDisabled Emulation.setTimezoneOverride Emulation.setTouchEmulationEnabled Emulation.setUserAgentOverride
		Fetch.continueRequest Fetch.continueWithAuth Fetch.disable Fetch.enable Fetch.failRequest
		IO.close IO.read Inspector.enable Log.enable
		Input.cancelDragging Input.dispatchDragEvent Input.dispatchKeyEvent Input.dispatchMouseEvent Input.dispatchTouchEvent
		Input.insertText Input.setInterceptDrags
		Network.disable Network.emulateNetworkConditions Network.enable Network.getRequestPostData Network.setBypassServiceWorker
		Network.setCacheDisabled Network.setExtraHTTPHeaders Network.setUserAgentOverride
		Page.addScriptToEvaluateOnNewDocument Page.bringToFront Page.close Page.createIsolatedWorld Page.enable Page.getFrameTree
		Page.getLayoutMetrics Page.getNavigationHistory Page.getResourceTree Page.handleJavaScriptDialog Page.navigate
		Page.navigateToHistoryEntry Page.reload Page.removeScriptToEvaluateOnNewDocument Page.setBypassCSP Page.setDocumentContent
		Page.setFontFamilies Page.setInterceptFileChooserDialog Page.setLifecycleEventsEnabled Page.stopLoading
		Performance.enable Performance.getMetrics
		Runtime.addBinding Runtime.awaitPromise Runtime.callFunctionOn Runtime.discardConsoleEntries Runtime.enable Runtime.evaluate
		Runtime.getProperties Runtime.releaseObject Runtime.releaseObjectGroup Runtime.removeBinding Runtime.runIfWaitingForDebugger
		Target.activateTarget Target.attachToTarget Target.closeTarget Target.createBrowserContext Target.createTarget
		Target.detachFromTarget Target.disposeBrowserContext Target.getBrowserContexts Target.getTargetInfo Target.getTargets
		Target.setAutoAttach Target.setDiscoverTargets WebMCP.enable`,
	MockNetwork:        `Fetch.fulfillRequest`,
	ReadResponseBodies: `Fetch.getResponseBody Network.getResponseBody`,
	ReadStorage:        `Network.getCookies Storage.getCookies`,
	Screenshot:         `Page.captureScreenshot Page.printToPDF`,
	StorageState:       `Network.deleteCookies Network.setCookie Network.setCookies Storage.clearCookies Storage.setCookies`,
	Upload:             `DOM.setFileInputFiles`,
}

var capabilityByClientMethod = sync.OnceValue(func() map[string]Capability { return indexMethods(clientMethodTable) })

// Capability returns what a client's command with these parameters requires.
func (p ClientParams) Capability(method string) Capability {
	required, isListed := capabilityByClientMethod()[method]
	if !isListed {
		return RawCDP
	}
	if !slices.Contains([]string{"Fetch.continueRequest", "Input.dispatchDragEvent", "Target.createBrowserContext"}, method) {
		return required
	}
	var values struct {
		checkedParams
		Method           string         `json:"method"`
		PostData         *string        `json:"postData"`
		UniversalOrigins jsontext.Value `json:"originsWithUniversalNetworkAccess"`
	}
	switch {
	case len(p) > 0 && jsonv2.Unmarshal(p, &values) != nil, values.ProxyServer+values.ProxyBypassList != "", values.UniversalOrigins != nil:
		return RawCDP
	case len(values.Data.Files) > 0:
		return Upload
	case values.URL != "" || values.Method != "" || values.PostData != nil:
		return MockNetwork
	}
	return required
}
