// Command colly is the benchmark's HTTP crawler. It takes a subset of glass's flags, and prints the same rows.
// It is a module of its own, so that glass does not depend on colly.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gocolly/colly/v2"
)

// A field is NAME=SELECTOR for text, or NAME[]=SELECTOR@ATTRIBUTE for a list of attributes.
type field struct{ name, selector, attribute string }

func main() {
	var fields []field
	urlFile := flag.String("urls", "", "a `file` with one URL on each line")
	each := flag.String("each", "html", "one row for each match of this `selector`")
	concurrency := flag.Int("concurrency", 4, "requests at once")
	followsLinks := flag.Bool("crawl", false, "follow links on the hosts of the URLs")
	isPolite := flag.Bool("polite", false, "obey robots.txt, and wait one second between requests to a host")
	flag.Func("field", "a column of the rows", func(text string) error {
		name, selector, _ := strings.Cut(text, "=")
		selector, attribute, _ := strings.Cut(selector, "@")
		fields = append(fields, field{strings.TrimSuffix(name, "[]"), selector, attribute})
		return nil
	})
	flag.Parse()
	list, err := os.ReadFile(*urlFile)
	exitOnError(err)
	urls := strings.Fields(string(list))

	collector := newCollector(urls, *concurrency, *isPolite)
	collector.OnError(func(response *colly.Response, err error) { log.Fatalf("%s: %v", response.Request.URL, err) })
	var mu sync.Mutex
	output := bufio.NewWriter(os.Stdout)
	collector.OnHTML(*each, func(item *colly.HTMLElement) {
		line, err := json.Marshal(readRow(item, fields))
		exitOnError(err)
		mu.Lock()
		defer mu.Unlock()
		_, _ = output.Write(append(line, '\n')) // Flush returns the error.
	})
	if *followsLinks {
		// Colly's own check for visited URLs is not atomic, so concurrent pages would add duplicates.
		var seenURLs sync.Map
		collector.OnHTML("a[href]", func(link *colly.HTMLElement) {
			href, _, _ := strings.Cut(link.Attr("href"), "#")
			target := link.Request.AbsoluteURL(href)
			if _, isSeen := seenURLs.LoadOrStore(target, true); !isSeen {
				_ = link.Request.Visit(target) // It fails for a link that is out of scope, or is a seed.
			}
		})
	}
	// Visit fetches robots.txt before it returns.
	var seeds sync.WaitGroup
	for _, rawURL := range urls {
		if visit := func() { exitOnError(collector.Visit(rawURL)) }; *isPolite {
			seeds.Go(visit)
		} else {
			visit()
		}
	}
	seeds.Wait()
	collector.Wait()
	exitOnError(output.Flush())
}

func newCollector(urls []string, concurrency int, isPolite bool) *colly.Collector {
	collector := colly.NewCollector(colly.Async())
	collector.IgnoreRobotsTxt = !isPolite
	collector.WithTransport(&http.Transport{MaxIdleConnsPerHost: concurrency})
	seenHosts := map[string]bool{}
	for _, rawURL := range urls {
		u, err := url.Parse(rawURL)
		exitOnError(err)
		if seenHosts[u.Host] {
			continue
		}
		seenHosts[u.Host], collector.AllowedDomains = true, append(collector.AllowedDomains, u.Hostname())
		rule := &colly.LimitRule{DomainGlob: u.Host, Parallelism: concurrency}
		if isPolite {
			rule.Parallelism, rule.Delay = 1, time.Second
		}
		exitOnError(collector.Limit(rule))
	}
	return collector
}

func readRow(item *colly.HTMLElement, fields []field) map[string]any {
	row := map[string]any{"url": item.Request.URL.String()}
	for _, f := range fields {
		if f.attribute != "" {
			row[f.name] = item.ChildAttrs(f.selector, f.attribute)
		} else {
			row[f.name] = strings.TrimSpace(item.DOM.Find(f.selector).First().Text())
		}
	}
	return row
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
