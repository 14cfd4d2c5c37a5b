package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"example.com/glass/bench/site"
)

const clientJourneyCount = 20

var serveTime = &metric{name: "serve", unit: "ms", ratio: 1 / 1.1, description: "one Playwright script over CDP, 20 journeys, start-up included"}

// measureServe runs the same Playwright script through glass serve, and on a direct connection.
func (h *harness) measureServe(ctx context.Context) error {
	direct := &tool{name: "playwright-direct", category: peerCategory}
	presets := map[*tool]string{}
	tools := []*tool{direct}
	for _, preset := range []string{"dev", "hardened"} {
		served := &tool{name: "glass-" + preset}
		presets[served], tools = preset, append(tools, served)
	}
	return h.runRounds(ctx, benchmarkRun{
		metric: serveTime, roundCount: 7,
		supports: func(toolInstance) bool { return true },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			client := instance.newNodeProgram("client.mjs", baseChromeFlags...)
			if instance.tool != direct {
				glass := instance.newGlassProgram(presets[instance.tool]).with("--policy-allow", "evaluate", "--policy-confirm", "evaluate", "serve", "--")
				glass.extraEnv = append(glass.extraEnv, client.extraEnv...)
				client = glass.with(client.args...)
			}
			replies, ms, err := measureDuration(withProcessExit(func() (string, error) { return client.run(h.site.URL("/form"), strconv.Itoa(clientJourneyCount)) }))
			record(serveTime, ms)
			return cmp.Or(err, checkContains(replies, site.FormatReply(fmt.Sprint("Ada", clientJourneyCount-1), "ada@example.com")))
		},
	}, tools)
}
