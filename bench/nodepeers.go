package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// newNodeProgram returns the command line for a script in peersDirectory.
func (e *environment) newNodeProgram(script string, chromeFlags ...string) program {
	return program{environment: e, args: []string{"node", filepath.Join(e.peersDirectory, script)}, extraEnv: []string{
		"BENCH_CHROME=" + e.chrome, "BENCH_CHROME_FLAGS=" + strings.Join(chromeFlags, "\n"),
		"NODE_COMPILE_CACHE=" + filepath.Join(e.peersDirectory, "compiled"),
		"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1",
	}}
}

// newNodeTool returns a tool that runs a script from node/.
func newNodeTool(name string, category category, script string, chromeFlags []string) *tool {
	return &tool{
		name: name, category: category,
		runCold: func(e *environment, url string) (string, error) {
			return e.newNodeProgram(script, chromeFlags...).run("cold", url)
		},
		scrape: func(e *environment, urlFile string, _ ...string) (string, error) {
			return e.newNodeProgram(script, append([]string{noImagesFlag}, chromeFlags...)...).run("scrape", urlFile)
		},
	}
}

func newPlaywrightTool(name string, category category, chromeFlags []string) *tool {
	return newNodeTool(name, category, "playwright.mjs", chromeFlags)
}

func newFloorTool() *tool { return newCustomFloorTool("floor", fastChromeFlags) }

// newCustomFloorTool returns the floor with chromeFlags, which runs setupCalls when it starts.
func newCustomFloorTool(name string, chromeFlags []string, setupCalls ...string) *tool {
	t := newNodeTool(name, referenceCategory, "floor.mjs", chromeFlags)
	t.start = func(e *environment) (*driver, error) {
		script, err := e.newNodeProgram("floor.mjs", chromeFlags...).serve()
		for _, toolName := range setupCalls {
			if err == nil {
				_, err = script.run(toolName)
			}
		}
		return &driver{
			open:    func(url string) (string, error) { return script.run("open", url) },
			outline: func() (string, error) { return script.run("outline") },
			journey: func(url, name, email string) (string, error) { return script.run("journey", url, name, email) },
			close:   script.close,
		}, err
	}
	return t
}

func newPlaywrightMCPTool() *tool {
	serve := func(e *environment) (*server, error) {
		config, _ := json.Marshal(object{"browser": object{"launchOptions": object{"args": baseChromeFlags}}})
		if err := os.WriteFile(filepath.Join(e.workingDirectory(), "config.json"), config, 0o600); err != nil {
			return nil, err
		}
		return e.newNodeProgram("node_modules/@playwright/mcp/cli.js").with("--config", "config.json", "--executable-path", e.chrome, "--headless", "--isolated",
			"--no-sandbox", "--no-webmcp", "--snapshot-mode", "none", "--codegen", "none", "--timeout-settle", "0").serveMCP()
	}
	return newMCPPeerTool("playwright-mcp", serve, "browser_navigate", "browser_snapshot", func(refs formRefs, name, email string) []toolCall {
		return []toolCall{
			{"browser_fill_form", object{"fields": []object{
				{"target": refs.name, "name": "Name", "type": "textbox", "value": name},
				{"target": refs.email, "name": "Email", "type": "textbox", "value": email},
			}}},
			{"browser_click", object{"target": refs.send}},
			{"browser_wait_for", object{"text": replyPrefix}},
			{"browser_snapshot", object{}},
		}
	})
}

func newDevToolsMCPTool() *tool {
	serve := func(e *environment) (*server, error) {
		p := e.newNodeProgram("node_modules/.bin/chrome-devtools-mcp").with("--executablePath", e.chrome, "--headless", "--isolated", "--viewport", "1280x720",
			"--no-usage-statistics", "--no-performance-crux", "--no-source-maps", "--no-page-id-routing")
		for _, flag := range baseChromeFlags {
			p = p.with("--chromeArg=" + flag)
		}
		return p.serveMCP()
	}
	return newMCPPeerTool("devtools-mcp", serve, "navigate_page", "take_snapshot", func(refs formRefs, name, email string) []toolCall {
		return []toolCall{
			{"fill_form", object{"elements": []object{{"uid": refs.name, "value": name}, {"uid": refs.email, "value": email}}}},
			{"click", object{"uid": refs.send}},
			{"wait_for", object{"text": []string{replyPrefix}}},
		}
	})
}

// newMCPPeerTool returns an MCP peer that loads a page with openTool and reads it with outlineTool.
func newMCPPeerTool(peerName string, serve func(*environment) (*server, error), openTool, outlineTool string, sendForm func(refs formRefs, name, email string) []toolCall) *tool {
	open := func(url string) toolCall { return toolCall{openTool, object{"url": url}} }
	outline := toolCall{outlineTool, object{}}
	return &tool{name: peerName, category: peerCategory, mcp: true, startMCPServer: serve, start: func(e *environment) (*driver, error) {
		mcp, err := serve(e)
		return &driver{
			open:    func(url string) (string, error) { return mcp.callAll(open(url)) },
			outline: func() (string, error) { return mcp.callAll(outline) },
			journey: func(url, name, email string) (string, error) {
				refs, err := parseFormRefs(mcp.callAll(open(url), outline))
				if err != nil {
					return "", err
				}
				return mcp.callAll(sendForm(refs, name, email)...)
			},
			close: mcp.close,
		}, err
	}}
}
