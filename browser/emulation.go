package browser

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/device"
	"golang.org/x/text/language"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/suggest"
)

func (o Options) resolveDevice() (s device.Info, err error) {
	s = device.Info{Width: 1280, Height: 720, Scale: 1}
	if o.Device != "" {
		if s, err = findDevice(o.Device); err != nil {
			return s, err
		}
	}
	if o.Viewport != "" {
		const maxSideLength = 10000
		width, height, _ := strings.Cut(strings.NewReplacer("X", "x", ",", "x", "×", "x", " ", "").Replace(o.Viewport), "x")
		s.Width, _ = strconv.ParseInt(width, 10, 64)
		s.Height, _ = strconv.ParseInt(height, 10, 64)
		if min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > maxSideLength {
			return s, fmt.Errorf("viewport %q is not WIDTHxHEIGHT, each from 1 to %d, such as 1280x720", o.Viewport, maxSideLength)
		}
	}
	if o.Locale != "" {
		if _, err := language.Parse(o.Locale); err != nil {
			return s, fmt.Errorf("locale %q is not a language tag, such as de-DE", o.Locale)
		}
	}
	return s, nil
}

func findDevice(name string) (device.Info, error) {
	normalize := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	var names []string
	for d := device.Reset + 1; d <= device.MotoG4landscape; d++ {
		if strings.EqualFold(normalize(d.String()), normalize(name)) {
			return d.Device(), nil
		}
		names = append(names, d.String())
	}
	if suggest.Closest(name, names) == "" {
		return device.Info{}, fmt.Errorf(`unknown device %q; try "iPhone 13", "Pixel 5" or "iPad Pro", or set the viewport`, name)
	}
	return device.Info{}, suggest.Unknown("device", name, names)
}

// emulate applies the device, locale and user agent to a new target. A window
// that a person sees keeps its own size unless the options set one.
func (b *Browser) emulate(session cdpclient.Session, kind page.TargetKind) {
	ctx, o, d := b.lifetimeCtx, b.options, b.device
	if userAgent := b.userAgent(); userAgent != "" && b.chrome == nil {
		session.SendRaw(ctx, "Network.setUserAgentOverride", emulation.SetUserAgentOverrideParams{UserAgent: userAgent, AcceptLanguage: o.Locale})
	}
	if o.Locale != "" && kind != page.WorkerTarget {
		session.Send(ctx, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: o.Locale})
	}
	if kind != page.TabTarget {
		return
	}
	if o.Viewport != "" || o.Device != "" || !o.isInteractive() {
		session.Send(ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: d.Width, Height: d.Height, ScreenWidth: d.Width, ScreenHeight: d.Height, DeviceScaleFactor: d.Scale, Mobile: d.Mobile,
		})
	}
	if d.Touch {
		session.Send(ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5})
	}
	// Without focus, a background tab would not render.
	session.Send(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
}

// isInteractive reports whether a person or another program may be using the window too.
func (o Options) isInteractive() bool { return o.Headed || o.Attach != "" || o.ExternalClient }

// userAgent returns the User-Agent that replaces Chrome's, or "".
func (b *Browser) userAgent() string {
	if b.options.Preset.Polite {
		return strings.TrimSpace(PoliteUserAgent() + " " + b.device.UserAgent)
	}
	return b.device.UserAgent
}
