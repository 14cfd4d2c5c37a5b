package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/glass/bench/site"
)

// The metrics of the workloads without rendering, whose peer is colly.
var (
	noRenderRate = &metric{name: "no-render", unit: "pages/s", rate: true, ratio: 1, description: "2,000 small pages of 20 items, 16 at a time, start-up included"}
	noRenderCPU  = &metric{name: "no-render CPU", unit: "ms", description: "user and system time of that job"}
	docsRate     = &metric{name: "no-render-docs", unit: "pages/s", rate: true, ratio: 1.3, description: "the 317 library pages of `python3.11-doc`, 16 at a time"}
	docsCPU      = &metric{name: "no-render-docs CPU", unit: "ms", description: "user and system time of that job"}
	docsMemory   = &metric{name: "no-render-docs memory", unit: "MiB", limit: 100, description: "peak resident memory of that job"}
	crawlRate    = &metric{name: "crawl", unit: "pages/s", rate: true, ratio: 1, description: "the 1,169 pages of `postgresql-doc-15` from its index, 16 at a time; glass can resume, and colly cannot"}
	crawlCPU     = &metric{name: "crawl CPU", unit: "ms", description: "user and system time of that job"}
	politeRate   = &metric{name: "polite", unit: "pages/s", rate: true, limit: 140, description: "a crawl of 200 hosts with 10 pages each and 200 ms of latency, one second between requests to a host; only glass looks for sitemaps"}

	crawlingMetrics = []*metric{noRenderRate, noRenderCPU, docsRate, docsCPU, docsMemory, crawlRate, crawlCPU, politeRate}
)

var (
	shopFlags = []string{"--each", ".item", "--field", "name=.name", "--field", "price=.price"}
	docsFlags = []string{"--field", "title=title", "--field", "terms[]=dt[id]@id"}
)

func supportsHTTPJobs(instance toolInstance) bool { return instance.newHTTPProgram != nil }

func (h *harness) measureNoRender(ctx context.Context) error {
	job := httpJob{flags: shopFlags, concurrency: 16}
	for page := range h.scaleSize(2000) {
		job.urls = append(job.urls, h.site.URL("/plain-shop/%d", page))
	}
	return h.runRounds(ctx, benchmarkRun{
		metric: noRenderRate, roundCount: 5, supports: supportsHTTPJobs,
		runRound: func(instance toolInstance, _ int, record recorder) error {
			run, err := instance.runHTTPJob(job)
			record(noRenderRate, float64(len(job.urls))/run.seconds)
			record(noRenderCPU, run.cpuMS)
			return cmp.Or(err, checkRows(run.rows, job.urls))
		},
	}, h.tools)
}

func (h *harness) measureNoRenderDocs(ctx context.Context) error {
	return h.measureDocumentation(ctx, "python3.11-doc", "usr/share/doc/python3.11/html/library", false, docsRate, func(run jobRun, record recorder) {
		record(docsCPU, run.cpuMS)
		record(docsMemory, run.peakMiB)
	})
}

func (h *harness) measureCrawl(ctx context.Context) error {
	return h.measureDocumentation(ctx, "postgresql-doc-15", "usr/share/doc/postgresql-doc-15/html", true, crawlRate, func(run jobRun, record recorder) {
		record(crawlCPU, run.cpuMS)
	})
}

func (h *harness) measureDocumentation(ctx context.Context, packageName, htmlPath string, followsLinks bool, rate *metric, recordCost func(jobRun, recorder)) error {
	directory, err := h.installDocumentation(ctx, packageName, htmlPath)
	if err != nil {
		return err
	}
	docs, err := site.StartStatic(directory)
	if err != nil {
		return err
	}
	defer docs.Close()
	expected := map[string]docsRow{}
	for path, source := range docs.Pages {
		expected[docs.URL+path] = parseDocsRow(string(source))
	}
	job := httpJob{urls: slices.Sorted(maps.Keys(expected)), flags: docsFlags, concurrency: 16, followsLinks: followsLinks}
	if followsLinks {
		job.urls = []string{docs.URL + "/index.html"}
	}
	return h.runRounds(ctx, benchmarkRun{
		metric: rate, roundCount: 5, supports: supportsHTTPJobs,
		runRound: func(instance toolInstance, _ int, record recorder) error {
			run, err := instance.runHTTPJob(job)
			record(rate, float64(len(expected))/run.seconds)
			recordCost(run, record)
			return cmp.Or(err, checkDocsRows(run.rows, maps.Clone(expected)))
		},
	}, h.tools)
}

type docsRow struct {
	URL, Title string
	Terms      []string
}

var (
	titlePattern = regexp.MustCompile(`(?s)<title>(.*?)</title>`)
	termPattern  = regexp.MustCompile(`<dt(?: [^>]*)? id="([^"]*)"`)
)

// parseDocsRow finds the expected row with regular expressions, so that it shares no parser with the tools.
func parseDocsRow(source string) (row docsRow) {
	if match := titlePattern.FindStringSubmatch(source); match != nil {
		row.Title = html.UnescapeString(match[1])
	}
	for _, match := range termPattern.FindAllStringSubmatch(source, -1) {
		row.Terms = append(row.Terms, html.UnescapeString(match[1]))
	}
	return row
}

// checkDocsRows requires each row of missing exactly once, in any order, and deletes it.
func checkDocsRows(lines string, missing map[string]docsRow) error {
	for line := range strings.Lines(lines) {
		var actual docsRow
		err := json.Unmarshal([]byte(line), &actual)
		expected, found := missing[actual.URL]
		if err != nil || !found || !slices.Equal(strings.Fields(actual.Title), strings.Fields(expected.Title)) || !slices.Equal(actual.Terms, expected.Terms) {
			return fmt.Errorf("a row is incorrect or duplicated: %s", truncateLine(line))
		}
		delete(missing, actual.URL)
	}
	if len(missing) > 0 {
		return fmt.Errorf("%d rows are missing: %s", len(missing), truncateLine(strings.Join(slices.Sorted(maps.Keys(missing)), " ")))
	}
	return nil
}

func (h *harness) measurePolite(ctx context.Context) error {
	return h.runRounds(ctx, benchmarkRun{
		metric: politeRate, roundCount: 1, skipWarmUp: true,
		supports: func(instance toolInstance) bool { return instance.newPoliteProgram != nil },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			hosts, err := site.StartMultiHost(h.scaleSize(200))
			if err != nil {
				return err
			}
			defer hosts.Close()
			job := httpJob{flags: shopFlags, concurrency: 200, followsLinks: true, isPolite: true}
			var pageURLs []string
			for _, origin := range hosts.Origins {
				job.urls = append(job.urls, origin+"/shop/0")
				for page := range site.PagesPerHost {
					pageURLs = append(pageURLs, fmt.Sprint(origin, "/shop/", page))
				}
			}
			run, err := instance.runHTTPJob(job)
			record(politeRate, float64(len(pageURLs))/run.seconds)
			if interval := hosts.MinInterval(); err == nil && interval < time.Second {
				return fmt.Errorf("a host got two requests within %v", interval)
			}
			return cmp.Or(err, checkRows(run.rows, pageURLs))
		},
	}, h.tools)
}
