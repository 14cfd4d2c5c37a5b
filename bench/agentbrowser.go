package main

import "strings"

func (e *environment) newAgentBrowserProgram(chromeFlags []string) program {
	return program{environment: e, args: []string{e.agentBrowserPath()}, extraEnv: []string{
		"AGENT_BROWSER_EXECUTABLE_PATH=" + e.chrome, "AGENT_BROWSER_ARGS=" + strings.Join(chromeFlags, "\n"),
		"AGENT_BROWSER_SOCKET_DIR=" + e.home, "AGENT_BROWSER_NO_VERSION_CHECK=1",
	}}
}

// newAgentBrowserJourney uses two batches: one to read the form, and one to submit it.
func newAgentBrowserJourney(batch func(commands ...string) (string, error)) func(url, name, email string) (string, error) {
	return func(url, name, email string) (string, error) {
		refs, err := parseFormRefs(batch("open "+url, "snapshot -i"))
		if err != nil {
			return "", err
		}
		return batch("fill @"+refs.name+" "+name, "fill @"+refs.email+" "+email, "click @"+refs.send,
			"wait --text "+replyPrefix, "get text #reply")
	}
}

func newAgentBrowserCLITool(name string, category category, chromeFlags []string) *tool {
	return &tool{
		name: name, category: category,
		runCold: func(e *environment, url string) (string, error) {
			return e.newAgentBrowserProgram(chromeFlags).run("batch", "--bail", "open "+url, "snapshot", "close")
		},
		start: func(e *environment) (*driver, error) {
			cli := e.newAgentBrowserProgram(chromeFlags)
			return &driver{
				open:     func(url string) (string, error) { return cli.run("open", url) },
				outline:  func() (string, error) { return cli.run("snapshot") },
				listTabs: func() (string, error) { return cli.run("tab", "list") },
				journey:  newAgentBrowserJourney(cli.with("batch", "--bail").run),
				close:    func() { _, _ = cli.run("close") },
			}, nil
		},
	}
}

// unescapeJSON makes the outline within a JSON result readable line by line.
var unescapeJSON = strings.NewReplacer(`\n`, "\n", `\"`, `"`)

func newAgentBrowserMCPTool() *tool {
	return &tool{
		name: "agent-browser-mcp", category: peerCategory, mcp: true,
		startMCPServer: func(e *environment) (*server, error) {
			return e.newAgentBrowserProgram(baseChromeFlags).with("mcp").serveMCP()
		},
		start: func(e *environment) (*driver, error) {
			// The debug profile has the batch tool.
			mcp, err := e.newAgentBrowserProgram(baseChromeFlags).with("mcp", "--tools", "core,debug").serveMCP()
			return &driver{
				journey: newAgentBrowserJourney(func(commands ...string) (string, error) {
					var args [][]string
					for _, command := range commands {
						args = append(args, strings.Fields(command))
					}
					results, err := mcp.call("agent_browser_batch", object{"commands": args, "bail": true})
					return unescapeJSON.Replace(results), err
				}),
				close: func() {
					_, _ = mcp.call("agent_browser_close", object{})
					mcp.close()
				},
			}, err
		},
	}
}
