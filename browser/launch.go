package browser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/launcher"
	"example.com/glass/internal/base/remedy"
)

func (b *Browser) launchChrome(ctx context.Context) (err error) {
	o := b.options
	peerUID := os.Geteuid()
	if peerUID == 0 && o.Preset.Strict {
		peerUID = launcher.NobodyUID
	}
	proxies, err := b.startProxies(peerUID)
	if err != nil {
		return err
	}
	b.chrome, err = launcher.Launch(ctx, o.Gate, launcher.Config{
		Path: o.ChromePath, Proxies: proxies, Profile: o.Profile, Authorities: o.Authorities,
		Width: int(b.device.Width), Height: int(b.device.Height), UserAgent: b.userAgent(), Locale: o.Locale,
		Headed: o.Headed, WebGL: o.WebGL, SkipImages: o.SkipImages, NoSandbox: o.NoSandbox, Strict: o.Preset.Strict,
	})
	if err != nil {
		return err
	}
	b.conn = b.chrome.Conn
	if b.chrome.Warning != "" {
		b.notices.Add(Notice{Kind: NoticeWarning, Text: b.chrome.Warning})
	}
	return nil
}

// attachToChrome connects to the user's Chrome. A strict preset works there in a
// new browser context, whose traffic goes through the guard.
func (b *Browser) attachToChrome(ctx context.Context) (err error) {
	if b.conn, err = cdpclient.Attach(ctx, b.options.Gate, b.options.Attach, b.options.AttachHeader); err != nil {
		err = fmt.Errorf("cannot attach to Chrome at %s: %w. Start Chrome with --remote-debugging-port=9222 and a --user-data-dir, or give another endpoint", b.options.describeEndpoint(), err)
		return remedy.Wrap(err, remedy.LaunchFailed)
	}
	if err := launcher.CheckVersion(ctx, b.conn); err != nil {
		return err
	}
	if !b.options.Preset.Strict {
		return nil
	}
	proxies, err := b.startProxies(os.Geteuid())
	if err != nil {
		return err
	}
	if b.contextID, err = b.createProxiedContext(ctx, proxies); err != nil {
		return err
	}
	// The probe page gets a context of its own, so that it is never listed as a tab.
	probeContextID, err := b.createProxiedContext(ctx, proxies)
	if err != nil {
		return err
	}
	probePage, err := cdp.Call(ctx, b.conn.Browser(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: probeContextID})
	if err != nil {
		return err
	}
	defer b.conn.Browser().Send(ctx, target.CloseTarget, target.CloseTargetParams(probePage))
	return launcher.VerifyProxy(ctx, b.conn, probePage.TargetID, b.proxy)
}

// startProxies starts the guard's listener and a second one for WebSockets.
func (b *Browser) startProxies(peerUID int) (proxies []launcher.Proxy, err error) {
	if b.proxy, err = b.guard.Listen(peerUID); err != nil {
		return nil, err
	}
	b.socketProxy, err = b.guard.ListenWithAuthorizer(peerUID, b.enforcer.AuthorizeSocket)
	return []launcher.Proxy{{Server: b.proxy, Schemes: []string{"http", "https"}}, {Server: b.socketProxy, Schemes: []string{"socks"}}}, err
}

func (b *Browser) createProxiedContext(ctx context.Context, proxies []launcher.Proxy) (cdp.BrowserContextID, error) {
	created, err := cdp.Call(ctx, b.conn.Browser(), target.CreateBrowserContext, target.CreateBrowserContextParams{
		DisposeOnDetach: new(true), ProxyServer: launcher.FormatProxyRules(proxies), ProxyBypassList: launcher.ProxyBypass,
	})
	return created.BrowserContextID, err
}

// takeCrashCause returns the limit for which glass killed a renderer, or nil.
func (b *Browser) takeCrashCause() error {
	if b.chrome == nil {
		return nil
	}
	return b.chrome.TakeKillCause()
}

func (b *Browser) detach() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if b.pages != nil {
		for _, tab := range b.pages.Tabs() {
			if tab.IsOwned() {
				_ = tab.Close(ctx) // It may have closed itself.
			}
		}
	}
	_ = b.conn.Close()
}

// describeEndpoint omits the path and query of Attach, where a hosted browser has its token.
func (o Options) describeEndpoint() string {
	if u, err := url.Parse(o.Attach); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return o.Attach
}
