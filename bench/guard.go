package main

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"example.com/glass/bench/site"
	"example.com/glass/hostguard"
)

// measureGuard measures the overhead of the guard and of request interception separately,
// by adding each to the floor, and runs glass and the peers on the same page.
func (h *harness) measureGuard(ctx context.Context) error {
	imageCount := h.scaleSize(500)
	pageAddress := h.site.URL("/wide/resources/%d", imageCount)
	guard, err := hostguard.New(hostguard.Config{Proxy: &httpproxy.Config{}})
	if err != nil {
		return err
	}
	pageURL, _ := url.Parse(pageAddress)
	guard.MarkCallerOpened(pageURL)
	proxy, err := guard.Listen(-1)
	if err != nil {
		return err
	}
	defer proxy.Close()

	guardedFlags := append(slices.DeleteFunc(slices.Clone(fastChromeFlags), func(flag string) bool { return flag == noProxyFlag }),
		"--proxy-server=socks5://"+proxy.Addr(), "--proxy-bypass-list=<-loopback>")
	if err := h.checkGuarded(ctx, guard, guardedFlags, pageAddress); err != nil {
		return err
	}
	intercepting := newGlassCLITool("dev", "--header", "X-Bench: 1") // a header makes glass intercept every request
	intercepting.name += "+interception"
	tools := slices.DeleteFunc(slices.Clone(h.tools), func(t *tool) bool { return t.mcp || t.category == referenceCategory })
	tools = append(tools, intercepting, newFloorTool(),
		newCustomFloorTool("floor+guard", guardedFlags), newCustomFloorTool("floor+interception", fastChromeFlags, "intercept"))

	return h.runRounds(ctx, benchmarkRun{
		metric: guardTime, roundCount: 7, needsDriver: true,
		supports: func(instance toolInstance) bool { return instance.open != nil },
		runRound: func(instance toolInstance, _ int, record recorder) error {
			// The time includes the last subresource, even if the tool returns earlier.
			served := h.site.NotifyAfterImages(imageCount)
			_, ms, err := measureDuration(func() (string, error) {
				if _, err := instance.open(pageAddress); err != nil {
					return "", err
				}
				select {
				case <-served:
					return "", nil
				case <-time.After(30 * time.Second):
					return "", errors.New("some subresources were never requested")
				}
			})
			record(guardTime, ms)
			return err
		},
	}, tools)
}

// checkGuarded verifies that chromeFlags route through guard: while it is suspended, the page must not load.
func (h *harness) checkGuarded(ctx context.Context, guard *hostguard.Guard, chromeFlags []string, pageAddress string) error {
	environment, err := h.newEnvironment(ctx)
	if err != nil {
		return err
	}
	guard.Suspend(true)
	defer guard.Suspend(false)
	text, err := environment.newNodeProgram("floor.mjs", chromeFlags...).run("cold", pageAddress)
	if strings.Contains(text, site.Heading) {
		return errors.New("Chrome bypassed the guard, so its overhead cannot be measured")
	}
	return err
}
