package main

import (
	"fmt"
	"strings"

	"example.com/glass/bench/site"
)

func (e *environment) newGlassProgram(preset string) program {
	p := program{environment: e, args: []string{e.glass, "--policy", preset}, extraEnv: []string{"GLASS_HOME=" + e.home + "/glass", "GLASS_CHROME_PATH=" + e.chrome}}
	if preset == "hardened" {
		p = p.with("--policy-allow-host", site.Hosts[0], "--policy-allow-host", site.Hosts[1], "--policy-allow-private", "127.0.0.0/8")
	}
	return p
}

func newGlassCLITool(preset string, flags ...string) *tool {
	return &tool{
		name: "glass-" + preset,
		runCold: func(e *environment, url string) (string, error) {
			return e.newGlassProgram(preset).run("navigate", url)
		},
		scrape: func(e *environment, urlFile string, flags ...string) (string, error) {
			return e.newGlassProgram(preset).with("scrape", "--urls", urlFile, "--concurrency", "4", "--wait-for", ".item",
				"--each", ".item", "--field", "name=.name", "--field", "price=.price").run(flags...)
		},
		newHTTPProgram: func(e *environment, job httpJob) (program, error) { return newGlassHTTPProgram(e, preset, job) },
		start: func(e *environment) (*driver, error) {
			glass := e.newGlassProgram(preset).with("--session", "bench").with(flags...)
			return &driver{
				open:     func(url string) (string, error) { return glass.run("navigate", url) },
				outline:  func() (string, error) { return glass.run("observe", "--full") },
				listTabs: func() (string, error) { return glass.run("tabs") },
				journey: func(url, name, email string) (string, error) {
					refs, err := parseFormRefs(glass.run("navigate", url))
					if err != nil {
						return "", err
					}
					script := glass
					script.input = strings.NewReader(fmt.Sprintf("fill %s %s %s %s\nclick %s\n", refs.name, name, refs.email, email, refs.send))
					return script.run("run", "-")
				},
				close: func() { _, _ = glass.run("close") },
			}, nil
		},
	}
}

func newGlassMCPTool(preset string) *tool {
	serve := func(e *environment) (*server, error) { return e.newGlassProgram(preset).with("--mcp").serveMCP() }
	return &tool{name: "glass-mcp-" + preset, mcp: true, startMCPServer: serve, start: func(e *environment) (*driver, error) {
		glass, err := serve(e)
		return &driver{
			journey: func(url, name, email string) (string, error) {
				refs, err := parseFormRefs(glass.call("navigate", object{"url": url}))
				if err != nil {
					return "", err
				}
				return glass.call("batch", object{"steps": []toolCall{
					{"fill", object{"target": refs.name, "text": name, "more": []string{refs.email, email}}},
					{"click", object{"target": refs.send}},
				}})
			},
			close: glass.close,
		}, err
	}}
}
