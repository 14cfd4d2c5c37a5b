package launcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
)

// MinMajorVersion is the oldest Chrome that glass accepts.
const MinMajorVersion = 144

// CheckVersion returns an error if Chrome is older than MinMajorVersion.
func CheckVersion(ctx context.Context, conn *cdpclient.Conn) error {
	version, err := cdp.Call(ctx, conn.Browser(), browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	return checkProductVersion(version.Product)
}

func checkProductVersion(product string) error {
	_, version, _ := strings.Cut(product, "/")
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number < MinMajorVersion {
		return newChromeError(remedy.ChromeUnsupported, "glass needs Chrome %d or later, and this is %.60q; upgrade it", MinMajorVersion, product)
	}
	return nil
}

// VerifyProxy sends one request from the page pageID, and returns an error unless it
// arrives at proxy. A managed policy silently overrides Chrome's proxy flags.
func VerifyProxy(ctx context.Context, conn *cdpclient.Conn, pageID target.ID, proxy *hostguard.Proxy) error {
	usesProxy, err := proxy.VerifyClient(func(probeURL string) error {
		attached, err := cdp.Call(ctx, conn.Browser(), target.AttachToTarget, target.AttachToTargetParams{TargetID: pageID, Flatten: new(true)})
		if err != nil {
			return err
		}
		_, err = cdp.Call(ctx, conn.Session(attached.SessionID), network.LoadNetworkResource, network.LoadNetworkResourceParams{
			FrameID: cdp.FrameID(pageID), URL: probeURL, Options: &network.LoadNetworkResourceOptions{DisableCache: true},
		})
		_, detachErr := cdp.Call(ctx, conn.Browser(), target.DetachFromTarget, target.DetachFromTargetParams(attached))
		return errors.Join(err, detachErr)
	})
	if err != nil {
		return fmt.Errorf("cannot verify that Chrome uses the host guard: %w", err)
	}
	if !usesProxy {
		return newChromeError(remedy.GuardUnverified, "Chrome's traffic does not reach the host guard, so no page was loaded. "+
			"A managed proxy policy (see chrome://policy) or a wrapper script overrides its proxy; remove that, or use the headless shell")
	}
	return nil
}

// findInitialPage returns the blank page that Chrome opens at start-up.
func findInitialPage(ctx context.Context, conn *cdpclient.Conn) (target.ID, error) {
	for {
		targets, err := cdp.Call(ctx, conn.Browser(), target.GetTargets, target.GetTargetsParams{})
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(targets.TargetInfos, func(info *target.Info) bool { return info.Type == "page" }); i >= 0 {
			return targets.TargetInfos[i].TargetID, nil
		}
		time.Sleep(2 * time.Millisecond)
	}
}
