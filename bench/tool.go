package main

import (
	"fmt"
	"regexp"
	"strings"
)

type category int

const (
	glassCategory category = iota
	peerCategory
	referenceCategory // reported, but not used for targets
)

// A tool is one program in one configuration. It runs the workloads for which it has a function.
type tool struct {
	name     string
	category category
	mcp      bool

	runCold          func(e *environment, url string) (outline string, err error)
	scrape           func(e *environment, urlFile string, flags ...string) (rows string, err error)
	newHTTPProgram   func(*environment, httpJob) (program, error)
	newPoliteProgram func(*environment, httpJob) (program, error)
	startMCPServer   func(*environment) (*server, error)
	start            func(*environment) (*driver, error)
}

// A driver holds a running browser.
type driver struct {
	open     func(url string) (string, error)
	outline  func() (string, error)
	journey  func(url, name, email string) (reply string, err error)
	listTabs func() (url string, err error)
	close    func()
}

func listAllTools() []*tool {
	return []*tool{
		newGlassCLITool("dev"), newGlassCLITool("hardened"), newGlassMCPTool("dev"), newGlassMCPTool("hardened"),
		newAgentBrowserCLITool("agent-browser", peerCategory, baseChromeFlags), newAgentBrowserMCPTool(),
		newPlaywrightTool("playwright", peerCategory, baseChromeFlags), newPlaywrightMCPTool(), newDevToolsMCPTool(),
		newAgentBrowserCLITool("agent-browser-flags", referenceCategory, fastChromeFlags), newPlaywrightTool("playwright-flags", referenceCategory, fastChromeFlags),
		newFloorTool(), newGlassPoliteTool(), newCollyTool(),
	}
}

// baseChromeFlags are added to a peer's own flags, so that Chrome reaches
// only the site, and starts as root.
var baseChromeFlags = []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*", noProxyFlag, "--no-sandbox"}

// fastChromeFlags add those of glass's flags that save time.
var fastChromeFlags = append([]string{
	"--disable-gpu", "--disable-software-rasterizer", "--no-first-run", "--disable-background-networking", "--disable-extensions",
	"--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI," +
		"Translate,OptimizationHints,MediaRouter,GlobalMediaControls,AutofillServerCommunication,BackForwardCache,RenderDocument,PaintHolding," +
		"NavigationPredictor,NavigationPredictorNewViewportFeatures,BackgroundResourceFetch,ThreadedPreloadScanner,ThreadedBodyLoader",
	"--enable-features=NetworkServiceInProcess2", "--disable-field-trial-config", "--incognito", "--in-process-gpu", "--no-unsandboxed-zygote",
}, baseChromeFlags...)

const (
	noProxyFlag  = "--no-proxy-server"
	noImagesFlag = "--blink-settings=imagesEnabled=false"
)

// formRefs are a tool's own names for the form's controls.
type formRefs struct{ name, email, send string }

var refPattern = regexp.MustCompile(`\b((f\d+)?e\d+|\d+_\d+)\b`)

// parseFormRefs finds the refs of the form's controls in any tool's outline.
func parseFormRefs(outline string, err error) (refs formRefs, _ error) {
	if err != nil {
		return refs, err
	}
	for control, ref := range map[string]*string{`textbox "Name`: &refs.name, `textbox "Email`: &refs.email, `button "Send`: &refs.send} {
		for line := range strings.Lines(outline) {
			if strings.Contains(line, control) {
				*ref = refPattern.FindString(line)
			}
		}
		if *ref == "" {
			return refs, fmt.Errorf(`the outline has no ref for %s": %s`, control, truncateLine(outline))
		}
	}
	return refs, nil
}

// replyPrefix is what a peer waits for after its click.
const replyPrefix = "Thank"

// A toolCall is one request to an MCP server.
type toolCall struct {
	Tool  string `json:"tool"`
	Input object `json:"input"`
}

// callAll sends calls in order, and returns the text of the last.
func (s *server) callAll(calls ...toolCall) (text string, err error) {
	for _, c := range calls {
		if text, err = s.call(c.Tool, c.Input); err != nil {
			break
		}
	}
	return text, err
}
