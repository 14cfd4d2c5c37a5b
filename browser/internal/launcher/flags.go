package launcher

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/chromedp/chromedp"
)

// blackholeURL receives Chrome's requests to Google, since no flag disables them
// all. The guard blocks that name without reporting it.
const blackholeURL = "https://chrome.glass.invalid/"

var backgroundTrafficFlags = []string{
	"disable-background-networking", "disable-component-update", "disable-sync", "disable-default-apps",
	"disable-extensions", "disable-component-extensions-with-background-pages", "disable-domain-reliability",
	"disable-client-side-phishing-detection", "disable-breakpad", "no-pings", "no-first-run", "no-default-browser-check",
	"gaia-url=" + blackholeURL, "google-base-url=" + blackholeURL, "component-updater=url-source=" + blackholeURL,
	"gcm-checkin-url=" + blackholeURL, "gcm-registration-url=" + blackholeURL, "gcm-mcs-endpoint=" + blackholeURL,
}

var automationFlags = []string{
	"enable-automation", "password-store=basic", "use-mock-keychain", "force-color-profile=srgb",
	"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
	"disable-hang-monitor", "disable-prompt-on-repost", "disable-search-engine-choice-screen",
	"hide-crash-restore-bubble", "disable-smooth-scrolling", "allow-pre-commit-input", "deny-permission-prompts",
	"disable-field-trial-config",
}

var disabledFeatures = []string{
	// These cost time at start-up or on each navigation.
	"SpareRendererForSitePerProcess", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI",
	"PreloadTopChromeWebUI", "GlobalMediaControls", "RenderDocument", "PaintHolding",
	"NavigationPredictor", "NavigationPredictorNewViewportFeatures",
	// These move small tasks to other threads, which costs more than it saves.
	"BackgroundResourceFetch", "ThreadedPreloadScanner", "ThreadedBodyLoader",
	// These send background requests.
	"Translate", "OptimizationHints", "MediaRouter", "DialMediaRouteProvider", "AutofillServerCommunication",
	"NetworkTimeServiceQuerying", "AimServerEligibilityEnabled", "AimServerRequestOnStartupEnabled", "PreconnectToSearch",
	// These would show an unchecked page, or request a URL other than the caller's.
	"BackForwardCache", "Prerender2", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable",
}

// disablePrefetchFeature sets the limit of concurrent speculation-rule prefetches,
// which bypass request interception, to 0. Full Chrome has a preference for that;
// the headless shell has only this feature.
const disablePrefetchFeature = "PrefetchSchedulerTesting:" +
	"kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0"

func listEnabledFeatures() []string {
	if runtime.GOOS == "linux" {
		// Here the network service has no sandbox, so a process of its own only costs time.
		return []string{disablePrefetchFeature, "NetworkServiceInProcess2"}
	}
	return []string{disablePrefetchFeature}
}

// FormatProxyRules returns proxies in the syntax of --proxy-server.
func FormatProxyRules(proxies []Proxy) string {
	var rules []string
	for _, proxy := range proxies {
		proxyURL := "socks5://" + proxy.Server.Addr()
		if len(proxy.Schemes) == 0 {
			rules = append(rules, proxyURL)
		}
		for _, scheme := range proxy.Schemes {
			rules = append(rules, scheme+"="+proxyURL)
		}
	}
	return strings.Join(rules, ";")
}

// buildProxyFlags routes all of Chrome's traffic through the guard's proxy.
func buildProxyFlags(proxies []Proxy) []string {
	return []string{
		"proxy-server=" + FormatProxyRules(proxies),
		"proxy-bypass-list=" + ProxyBypass,
		"host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"webrtc-ip-handling-policy=disable_non_proxied_udp",       // full Chrome
		"force-webrtc-ip-handling-policy=disable_non_proxied_udp", // the headless shell
		"disable-quic",
	}
}

// ProxyBypass removes Chrome's built-in exception for loopback addresses.
const ProxyBypass = "<-loopback>"

func (ch *Chrome) buildFlags(config Config) []string {
	flags := append(buildProxyFlags(config.Proxies), backgroundTrafficFlags...)
	flags = append(flags, automationFlags...)
	flags = append(flags,
		"enable-features="+strings.Join(listEnabledFeatures(), ","),
		"disable-features="+strings.Join(disabledFeatures, ","),
		fmt.Sprintf("window-size=%d,%d", config.Width, config.Height))
	for _, option := range []struct {
		enabled bool
		flags   []string
	}{
		{!config.Headed, []string{"headless", "hide-scrollbars", "mute-audio"}},
		{!config.Headed && !config.WebGL, []string{"disable-gpu", "disable-software-rasterizer"}},
		// The shell then keeps the profile in memory. Full Chrome would also change its rules for cookies.
		{ch.Shell && config.Profile == "", []string{"incognito"}},
		// Unlike full Chrome, the shell would put different sites in one process.
		{ch.Shell, []string{"site-per-process"}},
		// With no sandbox, a separate GPU process isolates nothing.
		{!ch.Sandbox && !config.Headed && !config.WebGL, []string{"in-process-gpu", "no-unsandboxed-zygote"}},
		{config.WebGL, []string{"enable-unsafe-swiftshader"}},
		{config.SkipImages, []string{"blink-settings=imagesEnabled=false"}},
		{config.UserAgent != "", []string{"user-agent=" + config.UserAgent}},
		{config.Locale != "", []string{"lang=" + config.Locale, "accept-lang=" + config.Locale}},
		{findSharedMemoryDirectory() == "", []string{"disable-dev-shm-usage"}},
	} {
		if option.enabled {
			flags = append(flags, option.flags...)
		}
	}
	return flags
}

func newAllocatorFlag(flag string) chromedp.ExecAllocatorOption {
	if name, value, ok := strings.Cut(flag, "="); ok {
		return chromedp.Flag(name, value)
	}
	return chromedp.Flag(flag, true)
}
