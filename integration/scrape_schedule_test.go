package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestJobSendsThousandRequestsAtOnce(t *testing.T) {
	t.Parallel()
	const concurrency = 1000
	for _, command := range [][]string{{"scrape"}, {"crawl", "--depth", "0"}} {
		site, cli := newTestSite(t, nil), newCLIRunner(t)
		var arrivalCount atomic.Int32
		allArrived := make(chan struct{})
		site.HandleFunc("/{n}", func(w http.ResponseWriter, r *http.Request) {
			if arrivalCount.Add(1) == concurrency {
				close(allArrived)
			}
			select {
			case <-allArrived:
				fmt.Fprint(w, formatItems(r.PathValue("n")))
			case <-r.Context().Done():
			}
		})
		for n := range concurrency {
			cli.stdin += fmt.Sprintln(site.URL + "/" + fmt.Sprint(n))
		}
		arguments := slices.Concat(command, itemFields, []string{"--concurrency", "1000", "--retries", "0"})
		cli.mustRun(append(arguments, "--no-render")...).assertContains("1000 rows from 1000 pages")
		cli.run(arguments...).assertExitCode(2).assertContains("from 1 to 64")
	}
}

// Each host's first page responds only once every host has been requested, which
// cannot happen if a host's later pages take slots while they wait.
func TestJobSchedulesByHost(t *testing.T) {
	t.Parallel()
	const hostCount, pageCount = 4, 3
	for name, c := range map[string]struct {
		arguments   []string
		minInterval time.Duration
	}{
		"polite scrape":        {[]string{"scrape", "--policy", "polite"}, time.Second},
		"polite crawl":         {[]string{"crawl", "--depth", "0", "--policy", "polite", "--delay", "1100ms"}, 1100 * time.Millisecond},
		"delay":                {[]string{"scrape", "--delay", "300ms"}, 300 * time.Millisecond},
		"concurrency per host": {[]string{"crawl", "--depth", "0", "--concurrency-per-host", "1"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, cli := newTestSite(t, nil), newCLIRunner(t)
			var mu sync.Mutex
			arrivals := map[string][]time.Time{}
			var firstRequestCount atomic.Int32
			site.HandleFunc("/page/{n}", func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				arrivals[r.Host] = append(arrivals[r.Host], time.Now())
				mu.Unlock()
				if r.PathValue("n") == "0" {
					firstRequestCount.Add(1)
					waitUntil(t, "every host has a request", func() bool { return firstRequestCount.Load() == hostCount })
				}
				fmt.Fprint(w, formatItems(r.PathValue("n")))
			})
			for i := range hostCount * pageCount {
				cli.stdin += fmt.Sprintf("%s/page/%d\n", site.urlWithHost(fmt.Sprintf("host%d.localhost", i/pageCount)), i%pageCount)
			}
			result := cli.mustRun(slices.Concat(c.arguments, itemFields, []string{"--no-render", "--concurrency", fmt.Sprint(hostCount)})...)
			if result.assertContains("12 rows"); c.arguments[0] == "scrape" {
				result.assertRows(strings.TrimSpace(strings.Repeat("0 1 2 ", hostCount)))
			}
			for host, times := range arrivals {
				for i := 1; i < len(times); i++ {
					if interval := times[i].Sub(times[i-1]); interval < c.minInterval {
						t.Errorf("%s got requests %v apart", host, interval)
					}
				}
			}
		})
	}
}

func TestSlowSiteDoesNotDelayDeeperPagesOfAnother(t *testing.T) {
	t.Parallel()
	fast := newTestSite(t, pages{"/": formatPage("0", "/1"), "/1": formatPage("1", "/2"), "/2": formatPage("2")})
	slow := newTestSite(t, nil)
	slow.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		waitUntil(t, "the other site has been crawled", func() bool { return len(fast.requestsTo("/2")) > 0 })
		fmt.Fprint(w, formatPage("slow"))
	})
	newCLIRunner(t).runCrawl(slow.urlWithHost("localhost"), fast.URL, "--no-render").assertExitCode(0).assertRowsUnordered("0 1 2 slow")
}

func TestScrapeRetriesPageWhoseDataRequestFailed(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": addItemsScript + `<script>fetch("/data").then((r) => r.text()).then(add)</script>`})
	site.HandleFunc("/data", func(w http.ResponseWriter, _ *http.Request) {
		if len(site.requestsTo("/data")) == 1 {
			http.Error(w, "error", http.StatusBadGateway)
			return
		}
		fmt.Fprint(w, "tea")
	})
	newCLIRunner(t).runScrape(site.urls("/"), itemFields...).assertExitCode(0).assertRows("tea")
}
