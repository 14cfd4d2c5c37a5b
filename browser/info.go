package browser

import (
	"context"

	chromium "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"example.com/glass/browser/internal/launcher"
)

// SandboxHint describes how to enable Chrome's sandbox.
const SandboxHint = launcher.SandboxHint

// Info describes the Chrome behind a Browser.
type Info struct {
	Product string // such as "HeadlessChrome/156.0.8078.73"
	// The rest is known only for a Chrome that Launch started.
	Path         string
	Shell        bool // it is the headless shell
	Sandbox      bool
	Unprivileged bool // root has started it as another user
	// NetworkNamespace is set if the kernel leaves Chrome no route but the guard.
	NetworkNamespace bool
	// GuardChecksPeer is set if other users of this machine cannot use the guard's proxy.
	GuardChecksPeer bool
}

// Info returns Chrome's version and isolation.
func (b *Browser) Info(ctx context.Context) (Info, error) {
	version, err := cdp.Call(ctx, b.conn.Browser(), chromium.GetVersion, cdp.Empty{})
	info := Info{Product: version.Product}
	if c := b.chrome; c != nil {
		info.Path, info.Shell, info.Sandbox, info.Unprivileged = c.Path, c.Shell, c.Sandbox, c.Unprivileged
		info.NetworkNamespace, info.GuardChecksPeer = c.NetworkNamespace, c.NetworkNamespace || b.proxy.ChecksPeer()
	}
	return info, err
}
