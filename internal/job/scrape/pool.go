package scrape

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
)

// pagesPerTab bounds the memory that a renderer can accumulate.
const pagesPerTab = 500

// A tabPool leases the tabs of one Chrome, and restarts Chrome if it exits.
type tabPool struct {
	config    Config
	extractor *browser.Extractor

	mu            sync.Mutex
	browser       *browser.Browser
	fetcher       *browser.Fetcher
	idle          []*browser.Tab
	useCounts     map[*browser.Tab]int // of every tab in the pool
	openingCount  int
	callerOrigins map[string]*url.URL // by origin
}

// A tabLease is a tab in use, and the Chrome that it belongs to.
type tabLease struct {
	browser *browser.Browser
	tab     *browser.Tab
}

func (p *tabPool) markCallerOpened(ctx context.Context, u *url.URL) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	origin := hostguard.Origin(u)
	if p.callerOrigins[origin] != nil {
		return nil
	}
	if err := p.config.Runner.MarkCallerOpened(ctx, u); err != nil {
		return err
	}
	if p.callerOrigins == nil {
		p.callerOrigins = map[string]*url.URL{}
	}
	if p.callerOrigins[origin] = u; p.fetcher != nil {
		p.fetcher.Guard().MarkCallerOpened(u)
	}
	return nil
}

func (p *tabPool) withTab(ctx context.Context, use func(*browser.Tab) error) error {
	lease, err := p.acquire(ctx)
	if err == nil && lease.tab == nil {
		lease.tab, err = p.extractor.NewTab(ctx, lease.browser)
		p.finishOpening(lease)
	}
	if err != nil {
		return err
	}
	defer p.release(ctx, lease)
	return use(lease.tab)
}

// acquire returns a lease without a tab if none is idle.
func (p *tabPool) acquire(ctx context.Context) (tabLease, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.ensureStarted(ctx); err != nil {
		return tabLease{}, err
	}
	lease := tabLease{browser: p.browser}
	if last := len(p.idle) - 1; last >= 0 {
		lease.tab, p.idle = p.idle[last], p.idle[:last]
	} else {
		p.openingCount++
	}
	return lease, nil
}

func (p *tabPool) finishOpening(lease tabLease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.openingCount--; lease.tab != nil && lease.browser == p.browser {
		p.useCounts[lease.tab] = 0
	}
}

func isClosed(b *browser.Browser) bool {
	select {
	case <-b.Closed():
		return true
	default:
		return false
	}
}

// hasSession reports whether Chrome starts with cookies that only it has.
func (p *tabPool) hasSession() bool {
	settings := p.config.Runner.Settings
	return p.config.Before != nil || settings.Profile != "" || settings.Attach
}

// lacksCookies reports whether the fetcher does not get the cookies of Chrome's session, which needs read_storage.
func (p *tabPool) lacksCookies() bool {
	return p.hasSession() && !p.config.Spec.NoRender && p.config.Spec.Render != renderAuto
}

// getFetcher starts Chrome only if pages are rendered, or if it has the job's cookies.
func (p *tabPool) getFetcher(ctx context.Context) (_ *browser.Fetcher, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.config.Spec.NoRender || p.hasSession() {
		err = p.ensureStarted(ctx)
	} else if p.fetcher == nil {
		if p.fetcher, err = p.config.Runner.NewFetcher(ctx); err == nil {
			p.markOrigins(p.fetcher.Guard())
		}
	}
	return p.fetcher, err
}

func (p *tabPool) markOrigins(guard *hostguard.Guard) {
	for _, u := range p.callerOrigins {
		guard.MarkCallerOpened(u)
	}
}

func (p *tabPool) ensureStarted(ctx context.Context) error {
	if p.browser != nil && !isClosed(p.browser) {
		return nil
	}
	runner := p.config.Runner
	if p.browser != nil {
		runner.Close()
	}
	p.browser, p.idle, p.useCounts = nil, nil, map[*browser.Tab]int{}
	b, err := runner.Browser(ctx)
	if err == nil && p.config.Before != nil {
		err = p.config.Before(ctx)
	}
	var cookies []*http.Cookie
	if err == nil && p.hasSession() && !p.lacksCookies() {
		cookies, err = b.AllCookies(ctx)
	}
	if err != nil {
		return err
	}
	p.markOrigins(b.Guard())
	if first := b.CurrentTab(); first != nil && first.Blank() && !runner.Settings.Attach && p.config.Spec.Capture == "" && (p.config.Spec.NoRender || !p.extractor.UsesBackground(b)) {
		p.idle, p.useCounts[first] = []*browser.Tab{first}, 0
	}
	if p.browser = b; !p.config.Spec.NoRender || p.hasSession() {
		p.fetcher = b.NewFetcher(cookies)
	}
	return nil
}

// release also closes tabs that have reached pagesPerTab, and those that pages or the login opened.
func (p *tabPool) release(ctx context.Context, lease tabLease) {
	var surplusTabs []*browser.Tab
	p.mu.Lock()
	if lease.browser == p.browser {
		if p.useCounts[lease.tab]++; p.useCounts[lease.tab] >= pagesPerTab {
			delete(p.useCounts, lease.tab)
			surplusTabs = append(surplusTabs, lease.tab)
		}
		for _, tab := range lease.browser.Tabs() {
			switch _, pooled := p.useCounts[tab]; {
			case pooled && tab == lease.tab:
				p.idle = append(p.idle, tab)
			case !pooled && tab != lease.tab && p.openingCount == 0 && !p.config.Runner.Settings.Attach:
				surplusTabs = append(surplusTabs, tab)
			}
		}
	}
	p.mu.Unlock()
	for _, tab := range surplusTabs {
		_ = tab.Close(ctx) // Another release may have closed it.
	}
}
