package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/glass/bench/site"
)

// The metrics, in report order, each with its target.
var (
	coldTime           = &metric{name: "cold", unit: "ms", ratio: 2, description: "from process start, through a page's outline, to the exit of the last process"}
	journeyTime        = &metric{name: "journey", unit: "ms", ratio: 2, mcpRatio: 2.5, description: "open a form, read it, fill two fields, click, see the reply to a 20 ms fetch"}
	outlineTime        = &metric{name: "outline", unit: "ms", ratio: 4, description: "the whole outline, first call after load, mean of the large pages"}
	loadAndOutlineTime = &metric{name: "load and outline", unit: "ms", description: "the same, with the load before it"}
	outlineSize        = &metric{name: "outline size", unit: "tokens", ratio: 1 / 0.6, description: "mean of the large pages"}
	scrapeRate         = &metric{name: "scrape", unit: "pages/s", rate: true, ratio: 3, description: "150 script-rendered pages of 20 items, four tabs, start-up included"}
	toolListSize       = &metric{name: "tool list", unit: "tokens", limit: 3500, description: "an MCP server's default tools"}
	memory             = &metric{name: "memory", unit: "MiB", limit: 40, description: "resident after a journey, without Chrome"}
	callTime           = &metric{name: "call", unit: "ms", limit: 10, description: "a CLI call that lists the tabs of a running session"}
	guardTime          = &metric{name: "guard", unit: "ms", description: "loading a page with 500 subresources"}

	metrics = slices.Concat([]*metric{coldTime, journeyTime, outlineTime, loadAndOutlineTime, outlineSize, scrapeRate}, crawlingMetrics, []*metric{toolListSize, memory, callTime, guardTime, serveTime})
)

// A workload is a value of --workloads. It produces one or more metrics.
type workload struct {
	name string
	run  func(*harness, context.Context) error
}

var workloads = []workload{
	{"cold", (*harness).measureCold}, {"journey", (*harness).measureJourney}, {"outline", (*harness).measureOutline},
	{"scrape", (*harness).measureScrape}, {"no-render", (*harness).measureNoRender}, {"no-render-docs", (*harness).measureNoRenderDocs},
	{"crawl", (*harness).measureCrawl}, {"polite", (*harness).measurePolite}, {"tools", (*harness).measureToolList}, {"call", (*harness).measureCall},
	{"guard", (*harness).measureGuard}, {"serve", (*harness).measureServe}, {"wide", (*harness).measureWide}, {"commands", (*harness).measureCommands},
}

func (h *harness) measureCold(ctx context.Context) error {
	return h.runRounds(ctx, benchmarkRun{
		metric: coldTime, roundCount: 9,
		supports: func(instance toolInstance) bool { return instance.runCold != nil },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			outline, ms, err := measureDuration(withProcessExit(func() (string, error) { return instance.runCold(instance.environment, h.site.URL("/form")) }))
			record(coldTime, ms)
			return cmp.Or(err, checkContains(outline, site.Heading), checkContains(outline, "Send"))
		},
	}, h.tools)
}

func (h *harness) measureJourney(ctx context.Context) error {
	return h.runRounds(ctx, benchmarkRun{
		metric: journeyTime, roundCount: 31, needsDriver: true,
		supports: func(instance toolInstance) bool { return instance.journey != nil },
		runRound: func(instance toolInstance, round int, record recorder) error {
			name, email := fmt.Sprint("Ada", round), fmt.Sprintf("ada%d@example.com", round)
			reply, ms, err := measureDuration(func() (string, error) { return instance.journey(h.site.URL("/form"), name, email) })
			record(journeyTime, ms)
			if instance.category != referenceCategory {
				record(memory, measureResidentMiB(instance.home, h.chrome))
			}
			return cmp.Or(err, checkContains(reply, site.FormatReply(name, email)))
		},
	}, h.tools)
}

// readVisibleTexts returns the innerText of each article.
func (h *harness) readVisibleTexts(ctx context.Context) (texts []string, err error) {
	chrome, err := h.startNodeServer(ctx, "floor.mjs")
	if err != nil {
		return nil, err
	}
	defer chrome.close()
	for _, url := range h.site.ListArticleURLs() {
		text, err := chrome.run("visible", url)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (h *harness) measureOutline(ctx context.Context) error {
	visibleTexts, err := h.readVisibleTexts(ctx)
	if err != nil {
		return err
	}
	tokenCounter, err := h.startNodeServer(ctx, "tokens.mjs")
	if err != nil {
		return err
	}
	defer tokenCounter.close()
	minWordRatio := 1.0
	if h.pages != "" {
		minWordRatio = 0.95 // saved pages have text that a tool may reasonably classify as hidden
	}
	return h.runRounds(ctx, benchmarkRun{
		metric: outlineTime, roundCount: 3, needsDriver: true, skipWarmUp: true,
		supports: func(instance toolInstance) bool { return instance.outline != nil },
		runRound: func(instance toolInstance, round int, record recorder) error {
			if _, err := instance.open(h.site.URL("/form")); err != nil {
				return err
			}
			var totalLoadMS, totalOutlineMS float64
			var outlines strings.Builder
			for i, url := range h.site.ListArticleURLs() {
				_, loadMS, loadErr := measureDuration(func() (string, error) { return instance.open(url) })
				outline, ms, err := measureDuration(instance.outline)
				if err := cmp.Or(loadErr, err, checkWordCoverage(outline, visibleTexts[i], minWordRatio)); err != nil {
					return err
				}
				totalLoadMS, totalOutlineMS = totalLoadMS+loadMS, totalOutlineMS+ms
				outlines.WriteString(outline)
			}
			pages := float64(len(visibleTexts))
			record(outlineTime, totalOutlineMS/pages)
			record(loadAndOutlineTime, (totalLoadMS+totalOutlineMS)/pages)
			if round > 1 {
				return nil
			}
			tokens, err := countTokens(tokenCounter, outlines.String())
			record(outlineSize, tokens/pages)
			return err
		},
	}, h.tools)
}

func (h *harness) measureScrape(ctx context.Context) error {
	return h.runRounds(ctx, benchmarkRun{
		metric: scrapeRate, roundCount: 5, skipWarmUp: true,
		supports: func(instance toolInstance) bool { return instance.scrape != nil },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			return instance.recordScrapeRate(record, scrapeRate, "shop", 150)
		},
	}, h.tools)
}

func (instance toolInstance) recordScrapeRate(record recorder, m *metric, shopPath string, pageCount int, flags ...string) error {
	urls := make([]string, instance.scaleSize(pageCount))
	for i := range urls {
		urls[i] = instance.site.URL("/%s/%d", shopPath, i)
	}
	if err := os.WriteFile(filepath.Join(instance.workingDirectory(), "urls.txt"), []byte(strings.Join(urls, "\n")), 0o600); err != nil {
		return err
	}
	rows, ms, err := measureDuration(withProcessExit(func() (string, error) { return instance.scrape(instance.environment, "urls.txt", flags...) }))
	record(m, float64(len(urls))/ms*1000)
	return cmp.Or(err, checkRows(rows, urls))
}

func (h *harness) measureToolList(ctx context.Context) error {
	tokenCounter, err := h.startNodeServer(ctx, "tokens.mjs")
	if err != nil {
		return err
	}
	defer tokenCounter.close()
	return h.runRounds(ctx, benchmarkRun{
		metric: toolListSize, roundCount: 1, skipWarmUp: true,
		supports: func(instance toolInstance) bool { return instance.startMCPServer != nil },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			mcpServer, err := instance.startMCPServer(instance.environment)
			if err != nil {
				return err
			}
			defer mcpServer.close()
			toolList, listErr := mcpServer.request("tools/list", object{})
			tokens, err := countTokens(tokenCounter, string(toolList.Tools))
			record(toolListSize, tokens)
			return cmp.Or(listErr, err, checkContains(string(toolList.Tools), "click"))
		},
	}, h.tools)
}

func (h *harness) measureCall(ctx context.Context) error {
	url := h.site.URL("/form")
	return h.runRounds(ctx, benchmarkRun{
		metric: callTime, roundCount: 51, needsDriver: true,
		supports: func(instance toolInstance) bool {
			return instance.listTabs != nil && instance.category != referenceCategory
		},
		runRound: func(instance toolInstance, round int, record recorder) error {
			if round == 0 {
				_, err := instance.open(url)
				return err
			}
			tabs, ms, err := measureDuration(instance.listTabs)
			record(callTime, ms)
			return cmp.Or(err, checkContains(tabs, url))
		},
	}, h.tools)
}
