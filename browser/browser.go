// Package browser drives Chrome under a policy. Every command passes the
// capability gate and every connection passes the host guard, exactly as they
// do for the glass command.
//
// Start with [Launch], take its [Browser.Tab], and call [Tab.Navigate].
package browser

import (
	"context"
	"fmt"
	"net/netip"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp/device"

	"example.com/glass/browser/internal/capture"
	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/launcher"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// A Browser is one Chrome, with its gate and guard. It is safe for concurrent
// use; give each goroutine a [Tab] of its own.
type Browser struct {
	options     Options
	device      device.Info
	guard       *hostguard.Guard
	robots      *robots.Checker  // nil unless the preset is polite
	proxy       *hostguard.Proxy // nil in the user's own tabs
	socketProxy *hostguard.Proxy // nil unless writes are gated
	chrome      *launcher.Chrome // nil when attached
	conn        *cdpclient.Conn
	contextID   cdp.BrowserContextID // set when attached under a strict preset
	pages       *page.Manager
	enforcer    *enforce.Enforcer
	refs        snapshot.RefTable
	notices     page.NoticeLog
	staging     stagingDirectory
	screencasts capture.Screencasts

	storagePage storagePage

	lifetimeCtx context.Context // canceled by Close
	cancel      context.CancelFunc
	closeOnce   sync.Once

	mu   sync.Mutex
	tabs map[*page.Tab]*Tab
}

// Launch starts Chrome, or attaches to a running one if options say so. The
// context bounds the start only. Close the browser when done.
func Launch(ctx context.Context, options Options) (*Browser, error) {
	b, err := newBrowser(options)
	if err != nil {
		return nil, err
	}
	if err := b.start(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func newBrowser(options Options) (b *Browser, err error) {
	o := options.withDefaults()
	b = &Browser{options: o, tabs: map[*page.Tab]*Tab{}}
	if b.device, err = o.resolveDevice(); err != nil {
		return nil, err
	}
	if b.guard, err = o.newGuard(hostguard.Config{
		OnBlock:   func(block *hostguard.Block) { b.enforcer.ReportBlock(block) },
		OnPrivate: func(host string, address netip.Addr) { b.enforcer.ReportPrivateAddress(host, address) },
	}); err != nil {
		return nil, err
	}
	if o.Preset.Polite {
		b.robots = o.newRobotsChecker(b.guard, PoliteUserAgent())
	}
	b.lifetimeCtx, b.cancel = context.WithCancel(context.Background())
	b.enforcer = enforce.New(b.lifetimeCtx, enforce.Config{
		Gate: o.Gate, Guard: b.guard, Notices: &b.notices, Robots: b.robots,
		SharesUserTabs: o.Attach != "" && !o.Preset.Strict, LimitsHosts: o.Hosts.Limited(), AllowsFiles: o.Preset.Files, SkipsMedia: o.SkipImages,
		CheckFile: o.CheckFile, Headers: o.Headers, CheckSecrets: o.CheckSecrets, Redactor: o.Redactor, HasStoredCredentials: o.hasStoredCredentials,
		DryRun: o.DryRun, GatesAllOrigins: o.ExternalClient, StartsSignedIn: o.Profile != "" || o.StorageState != nil,
	})
	connectKillSwitch(b.lifetimeCtx, o.Gate, b.guard)
	return b, nil
}

// connectKillSwitch has the guard close its connections, and refuse new ones, while the gate is stopped.
func connectKillSwitch(ctx context.Context, gate *capability.Gate, guard *hostguard.Guard) {
	gate.OnStop(ctx, func(stopped bool) {
		if guard.Suspend(stopped); stopped {
			guard.CloseConnections()
		}
	})
}

func (b *Browser) start(ctx context.Context) (err error) {
	o := b.options
	connect, request := b.launchChrome, capability.Request{}
	if o.Attach != "" {
		connect, request = b.attachToChrome, capability.Request{Capability: capability.Attach, Detail: o.describeEndpoint()}
	} else if o.Profile != "" {
		request = capability.Request{Capability: capability.PersistentProfile, Detail: o.Profile}
	}
	if request.Capability != "" {
		if err := o.Gate.Require(ctx, request); err != nil {
			return err
		}
	}
	if o.StorageState != nil {
		var finish func(error)
		ctx, finish, err = o.requireStorageState(ctx, "load cookies and local storage")
		defer func() { finish(err) }()
		if err != nil {
			return err
		}
	}
	timeout := max(o.Timeout, page.DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, remedy.NewError(remedy.LaunchFailed, fmt.Sprintf("Chrome did not answer within %s; run `glass doctor`", timeout)))
	defer cancel()
	if err := connect(ctx); err != nil {
		return err
	}
	b.pages = page.NewManager(b.lifetimeCtx, b.conn, &b.notices, page.Config{
		TakeCrashCause: b.takeCrashCause, Gate: o.Gate, Guard: b.guard, Timeout: o.Timeout, Attached: o.Attach != "", ContextID: b.contextID,
		Interactive: o.isInteractive(), ExternalClient: o.ExternalClient, GatesWrites: b.enforcer.GatesWrites(), Observer: observer{b.enforcer, b},
		BeforeInput: b.enforcer.BeforeInput, OnStall: b.enforcer.OnStall,
	})
	b.conn.OnEvent(func(e cdpclient.Event) {
		if b.storagePage.handleEvent(e) {
			return
		}
		if b.enforcer.ObserveEvent(e); e.Method == cdproto.EventFetchRequestPaused {
			b.enforcer.HandleRequestPaused(e)
		} else if e.Method == cdproto.EventPageScreencastFrame {
			e.Dispatch(b.screencasts.HandleFrame)
		} else {
			b.enforcer.HandleSocketEvent(e)
			b.pages.HandleEvent(e)
		}
	})
	if err := b.enforcer.Start(ctx, b.conn.Browser(), b.pages); err != nil {
		return err
	}
	if err := b.pages.Start(ctx); err != nil || o.StorageState == nil {
		return err
	}
	return b.loadStorageState(ctx)
}

// observer adds emulation to the enforcer's handling of page events.
type observer struct {
	*enforce.Enforcer
	browser *Browser
}

func (o observer) OnTargetAttached(session cdpclient.Session, kind page.TargetKind) {
	o.Enforcer.OnTargetAttached(session)
	o.browser.emulate(session, kind)
}

// Close ends the Chrome that Launch started. Of an attached Chrome, it closes
// only the tabs that glass opened.
func (b *Browser) Close() {
	b.closeOnce.Do(func() {
		switch {
		case b.chrome != nil:
			b.chrome.Close()
		case b.conn != nil:
			b.detach()
		}
		b.cancel()
		for _, proxy := range []*hostguard.Proxy{b.proxy, b.socketProxy} {
			if proxy != nil {
				_ = proxy.Close()
			}
		}
		b.enforcer.Close()
		b.guard.CloseConnections()
		b.staging.remove()
	})
}

// Closed is closed once Chrome has exited, by Close or by a crash.
func (b *Browser) Closed() <-chan struct{} { return b.conn.Closed() }

// Guard returns the host guard, for requests that the program makes itself.
func (b *Browser) Guard() *hostguard.Guard { return b.guard }

// Notices returns the notices since it was last called.
func (b *Browser) Notices() []Notice {
	return append(b.enforcer.DrainWriteNotices(), b.notices.Drain()...)
}

// Profiles lists the named profiles.
func Profiles() ([]string, error) { return launcher.Profiles() }

// DeleteProfile removes a named profile that is not in use.
func DeleteProfile(name string) error { return launcher.DeleteProfile(name) }
