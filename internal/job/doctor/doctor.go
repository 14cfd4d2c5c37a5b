// Package doctor checks that glass can work, and work safely, on this machine.
package doctor

import (
	"context"
	"fmt"
	"os"

	"example.com/glass/browser"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/security/masterkey"
	"example.com/glass/preset"
)

// A Status is the outcome of a check.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failed  Status = "fail"
)

// A Finding is the result of one check. Detail describes how to fix a failure.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// RunChecks starts Chrome as a strict preset does, and tests it against two loopback servers.
func RunChecks(ctx context.Context, chromePath string) []Finding {
	findings := []Finding{checkHome(), checkKeyStore()}
	site, err := startTestSite()
	if err != nil {
		return append(findings, Finding{"guard", Failed, fmt.Sprintf("cannot listen on loopback (%v); bring that interface up", err)})
	}
	defer site.close()

	options := browser.Options{Preset: preset.Hardened, Hosts: site.rules, ChromePath: chromePath}
	sandbox := Finding{"sandbox", OK, "on"}
	chrome, err := browser.Launch(ctx, options)
	if remedy.ReasonOf(err) == remedy.SandboxFailed {
		sandbox, options.NoSandbox = newFailure("sandbox", err), true
		chrome, err = browser.Launch(ctx, options)
	}
	if remedy.ReasonOf(err) == remedy.GuardUnverified {
		return append(findings, newFailure("guard", err))
	}
	if err != nil {
		return append(findings, newFailure("chrome", err))
	}
	defer chrome.Close()
	info, err := chrome.Info(ctx)
	if err != nil {
		return append(findings, newFailure("chrome", err))
	}
	if info.Sandbox && info.Unprivileged {
		sandbox.Detail += "; strict presets without a profile also run Chrome as the user nobody"
	}
	findings = append(findings, checkChrome(info), sandbox, checkEnforcement(info))
	if err := site.loadPage(ctx, chrome); err != nil {
		return append(findings, newFailure("guard", err))
	}
	return append(findings, site.checkGuard(chrome), site.checkPrefetch(ctx))
}

func newFailure(check string, err error) Finding {
	return Finding{check, Failed, err.Error() + cmdline.RemedyHint(remedy.Of(err))}
}

func checkHome() Finding {
	directory, err := statedir.MakeSubdir()
	if err != nil {
		return newFailure("home", err)
	}
	probe, err := os.CreateTemp(directory, "doctor")
	if err != nil {
		return Finding{"home", Failed, fmt.Sprintf("%v; set GLASS_HOME to a writable directory", err)}
	}
	_, _ = probe.Close(), os.Remove(probe.Name())
	return Finding{"home", OK, directory}
}

func checkKeyStore() Finding {
	if _, err := masterkey.Derive("doctor"); err != nil {
		return newFailure("keys", err)
	}
	return Finding{"keys", OK, "the master key is readable"}
}

func checkChrome(info browser.Info) Finding {
	detail := info.Product + " at " + info.Path
	if !info.Shell {
		detail += "; the headless shell (chromium-headless-shell) would start in half the time"
	}
	return Finding{"chrome", OK, detail}
}

func checkEnforcement(info browser.Info) Finding {
	const byFlags = "enforced by Chrome's proxy flags, verified at each launch; a network namespace is not available here"
	switch {
	case info.NetworkNamespace:
		return Finding{"network", OK, "enforced by the kernel: Chrome runs in a network namespace whose only exit is the guard"}
	case info.GuardChecksPeer:
		return Finding{"network", Warning, byFlags}
	}
	return Finding{"network", Warning, byFlags + ", and other local users can reach allowed hosts through the guard"}
}
