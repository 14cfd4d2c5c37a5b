package action

import (
	"context"
	"sync"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/app"
	"example.com/glass/internal/security/secret"
)

// Config is the input of [NewRunner].
type Config struct {
	Settings Settings
	*app.Runtime
	// ConfigureBrowser may change the options with which Chrome starts.
	ConfigureBrowser func(*browser.Options)
}

// A Runner owns one browser, which it starts when first needed, and runs calls
// on it. Calls of Do must not overlap: package session queues them.
type Runner struct {
	Config
	options  browser.Options
	headers  *secret.Headers // nil if there are none
	identity declaredIdentity
	// OnPersonActivity is called at each step of a takeover. If it is nil, no person can take over.
	OnPersonActivity func()
	control          controlState
	history          callHistory

	lifecycleMu sync.Mutex // held while Chrome starts or stops

	mu            sync.Mutex
	browser       *browser.Browser
	approvedHosts []hostguard.Pattern // approved by a person; they persist across a restart of Chrome
	notices       []browser.Notice
}

// NewRunner validates the settings. It does not start Chrome.
func NewRunner(config Config) (r *Runner, err error) {
	r = &Runner{Config: config}
	s := config.Settings
	r.headers, err = r.Vault.ParseHeaders(s.Header, s.BasicAuth)
	if err == nil {
		err = r.loadIdentity()
	}
	if err == nil {
		r.options, err = r.buildBrowserOptions()
	}
	if err != nil {
		return nil, UsageError(err)
	}
	if config.ConfigureBrowser != nil {
		config.ConfigureBrowser(&r.options)
	}
	return r, nil
}

// getBrowserOptions adds the gate, which can be opened after NewRunner.
func (r *Runner) getBrowserOptions() browser.Options {
	options := r.options
	options.Gate = r.Gate
	return options
}

// Browser returns the running browser, and starts it if necessary.
func (r *Runner) Browser(ctx context.Context) (*browser.Browser, error) {
	r.lifecycleMu.Lock()
	defer r.lifecycleMu.Unlock()
	if b := r.RunningBrowser(); b != nil {
		return b, nil
	}
	b, err := browser.Launch(ctx, r.getBrowserOptions())
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.browser = b
	for _, host := range r.approvedHosts {
		_ = b.Guard().AllowHost(host) // The same rules have accepted it before.
	}
	return b, nil
}

// RunningBrowser returns the browser, or nil if none has started.
func (r *Runner) RunningBrowser() *browser.Browser {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.browser
}

// AllowHost adds a public host to the session's allowlist. Only a person may request that.
func (r *Runner) AllowHost(host hostguard.Pattern) error {
	r.lifecycleMu.Lock()
	defer r.lifecycleMu.Unlock()
	guard, err := hostguard.New(hostguard.Config{Rules: r.options.Hosts})
	if b := r.RunningBrowser(); b != nil {
		guard = b.Guard()
	}
	if err == nil {
		err = guard.AllowHost(host)
	}
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.approvedHosts = append(r.approvedHosts, host)
	}
	return err
}

// Close ends the browser. A later call starts another.
func (r *Runner) Close() {
	r.lifecycleMu.Lock()
	defer r.lifecycleMu.Unlock()
	r.mu.Lock()
	b := r.browser
	r.browser = nil
	r.mu.Unlock()
	if b != nil {
		b.Close()
	}
}

// closeCrashedBrowser releases a Chrome that has exited, and reports whether there was one.
func (r *Runner) closeCrashedBrowser() bool {
	b := r.RunningBrowser()
	if b == nil {
		return false
	}
	select {
	case <-b.Closed():
	default:
		return false
	}
	r.Close()
	r.addNotice(browser.NoticeInfo, "Chrome had crashed or been closed, so glass restarts it; its tabs are gone")
	return true
}

func (r *Runner) addNotice(kind browser.NoticeKind, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = append(r.notices, browser.Notice{Kind: kind, Text: text})
}

// currentTab returns the tab that calls act on, or nil. It starts nothing.
func (r *Runner) currentTab() *browser.Tab {
	if b := r.RunningBrowser(); b != nil {
		return b.CurrentTab()
	}
	return nil
}

// PageIdentity identifies the current page, for [capability.Call].Page.
func (r *Runner) PageIdentity() (origin, document string) {
	if tab := r.currentTab(); tab != nil {
		return tab.PageIdentity()
	}
	return "", ""
}
