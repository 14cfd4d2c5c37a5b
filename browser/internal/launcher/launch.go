package launcher

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// Config describes the Chrome to start.
type Config struct {
	Path          string
	Proxies       []Proxy // the first must handle http URLs
	Profile       string  // the name of a persistent profile, or "" for a disposable one
	Authorities   []*x509.Certificate
	Width, Height int
	UserAgent     string
	Locale        string
	Headed        bool
	WebGL         bool
	SkipImages    bool
	NoSandbox     bool
	// Strict requires the sandbox unless NoSandbox is set, and makes root start a
	// disposable Chrome as NobodyUID.
	Strict bool
}

// A Proxy is one listener of the host guard.
type Proxy struct {
	Server *hostguard.Proxy
	// Schemes are keys of Chrome's proxy rules: http, https, or socks for all other
	// traffic, including WebSockets. Leave it empty if this is the only Proxy.
	Schemes []string
}

// Chrome is a running browser.
type Chrome struct {
	*cdpclient.Process
	Binary
	Isolation
	// Warning is set if Launch had to skip an installed Chrome, or the sandbox.
	Warning string

	tempDir   *TempDir
	profile   *profile
	command   *exec.Cmd
	killCause atomic.Pointer[error]
}

// Launch starts the first installed Chrome that works, with the strongest isolation
// that the system allows, and verifies that its traffic reaches the host guard.
func Launch(ctx context.Context, gate *capability.Gate, config Config) (*Chrome, error) {
	binaries, err := findUsableBinaries(config)
	if err != nil {
		return nil, err
	}
	var namedProfile *profile
	if config.Profile != "" {
		if namedProfile, err = openProfile(config.Profile); err != nil {
			return nil, err
		}
	}
	chrome, err := startFirstBinary(ctx, gate, config, binaries, namedProfile, !config.NoSandbox)
	// Root in a default container has no way to enable the sandbox.
	if remedy.ReasonOf(err) == remedy.SandboxFailed && !config.NoSandbox && !config.Strict && os.Geteuid() == 0 {
		if unsandboxed, retryErr := startFirstBinary(ctx, gate, config, binaries, namedProfile, false); retryErr == nil {
			chrome, err = unsandboxed, nil
			chrome.Warning = "Chrome runs as root without its sandbox, which cannot start here: " + SandboxHint
		}
	}
	if err != nil {
		namedProfile.close()
		return nil, err
	}
	pageID, err := findInitialPage(ctx, chrome.Conn)
	if err == nil {
		err = VerifyProxy(ctx, chrome.Conn, pageID, config.Proxies[0].Server)
	}
	if err != nil {
		chrome.Close()
		return nil, err
	}
	go chrome.limitMemory()
	return chrome, nil
}

func findUsableBinaries(config Config) ([]Binary, error) {
	needsFullChrome := config.Headed || len(config.Authorities) > 0
	binaries, err := findBinaries(config.Path, needsFullChrome || config.Profile != "")
	if err != nil {
		return nil, err
	}
	if needsFullChrome && binaries[0].Shell {
		return nil, newChromeError(remedy.ChromeNotFound, "a window or an extra certificate authority needs full Chrome, and %s is the headless shell. Install it with `%s`", binaries[0].Path, installCommand())
	}
	if config.Headed && runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, remedy.NewError(remedy.LaunchFailed, "a window needs a display, and DISPLAY is not set; run under xvfb-run", remedy.New(remedy.UnsetOption, "headed"))
	}
	return slices.DeleteFunc(binaries, func(binary Binary) bool { return needsFullChrome && binary.Shell }), nil
}

// startFirstBinary tries each binary with each isolation. If none starts, it returns
// a sandbox error if there was one, and otherwise the first binary's error.
func startFirstBinary(ctx context.Context, gate *capability.Gate, config Config, binaries []Binary, namedProfile *profile, sandbox bool) (*Chrome, error) {
	var firstErr, sandboxErr error
	for _, binary := range binaries {
		var err error
		for _, isolation := range listIsolations(config, sandbox) {
			chrome := &Chrome{Binary: binary, Isolation: isolation, profile: namedProfile}
			if err = chrome.start(ctx, gate, config); err == nil {
				if firstErr != nil {
					chrome.Warning = "using " + binary.Path + ", because " + sanitize.Truncate(firstErr.Error(), 200)
				}
				return chrome, nil
			}
			chrome.stop()
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if remedy.ReasonOf(err) != remedy.SandboxFailed {
				break // weaker isolation would not fix it
			}
		}
		firstErr = cmp.Or(firstErr, err)
		if sandboxErr == nil && remedy.ReasonOf(err) == remedy.SandboxFailed {
			sandboxErr = err
		}
	}
	return nil, cmp.Or(sandboxErr, firstErr)
}

func (ch *Chrome) start(ctx context.Context, gate *capability.Gate, config Config) (err error) {
	if ch.tempDir, err = NewTempDir(findSharedMemoryDirectory(), ch.Unprivileged); err != nil {
		if ch.Unprivileged { // a user namespace may have no such UID
			return newSandboxError(err.Error())
		}
		return err
	}
	userDataDir := filepath.Join(ch.tempDir.Dir, "profile")
	if ch.profile != nil {
		userDataDir = ch.profile.userDataDir
	}
	if !ch.Shell {
		if err := writePreferences(userDataDir, config); err != nil {
			return err
		}
		if err := ch.tempDir.ChownToChromeUser(); err != nil {
			return err
		}
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(ch.Path), chromedp.UserDataDir(userDataDir), chromedp.Flag("no-sandbox", !ch.Sandbox),
		chromedp.NoInheritEnv, chromedp.Env(buildEnvironment(ch.tempDir.Dir)...),
	}
	for _, flag := range ch.buildFlags(config) {
		options = append(options, newAllocatorFlag(flag))
	}
	var namespaces namespaces
	defer namespaces.close()
	ch.Process, err = cdpclient.Launch(ctx, gate, options, func(cmd *exec.Cmd) {
		ch.command, cmd.Dir = cmd, ch.tempDir.Dir
		configureProcess(cmd, ch.Unprivileged)
		cmd.Err = cmp.Or(cmd.Err, namespaces.configure(cmd, ch.Isolation, config.Proxies))
	})
	if err != nil {
		return ch.classifyStartError(err)
	}
	if err := CheckVersion(ctx, ch.Conn); err != nil {
		return fmt.Errorf("%s: %w", ch.Path, err)
	}
	return namespaces.moveProxies(config.Proxies)
}

// SandboxHint describes how to enable Chrome's sandbox.
const SandboxHint = "install chromium-sandbox, or allow unprivileged user namespaces (in Docker, with a seccomp profile that permits them)"

// classifyStartError distinguishes a failure of ch.Isolation from a failure of Chrome itself.
func (ch *Chrome) classifyStartError(err error) error {
	lines := strings.Split(strings.TrimPrefix(err.Error(), "chrome failed to start:"), "\n")
	// Chrome logs D-Bus errors on every start without a desktop.
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "dbus/") })
	output := cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "it exited with no output")
	lowerOutput := strings.ToLower(output)
	_, isForkError := errors.AsType[*fs.PathError](err)
	switch {
	case strings.Contains(lowerOutput, "sandbox"), strings.Contains(lowerOutput, "namespace"), strings.Contains(lowerOutput, "credentials.cc"),
		isForkError && (ch.NetworkNamespace || ch.userNamespace || ch.Unprivileged),
		ch.Unprivileged && (strings.Contains(lowerOutput, "permission denied") || strings.Contains(lowerOutput, "shared libraries")):
		return newSandboxError(output)
	}
	return newChromeError(remedy.LaunchFailed, "%s did not start: %s; run `glass doctor`", ch.Path, sanitize.Truncate(output, 600))
}

func newSandboxError(cause string) error {
	return remedy.NewError(remedy.SandboxFailed, fmt.Sprintf("Chrome cannot start its sandbox here (%s): %s", sanitize.Truncate(cause, 200), SandboxHint),
		remedy.New(remedy.DisableSandbox, ""))
}

// newChromeError returns an error that another Chrome binary may not have.
func newChromeError(reason, format string, args ...any) error {
	return remedy.NewError(reason, fmt.Sprintf(format, args...), remedy.New(remedy.SetChromePath, ""))
}

// Close terminates Chrome and removes its temporary files. With a named profile,
// Chrome first gets time to write its cookies.
func (ch *Chrome) Close() {
	if ch.profile != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		ch.Browser().Send(ctx, browser.Close, cdp.Empty{})
		select {
		case <-ch.Closed():
		case <-ctx.Done():
		}
	}
	ch.stop()
	ch.profile.close()
}

func (ch *Chrome) stop() {
	if ch.Process != nil {
		ch.Stop()
	}
	if ch.tempDir != nil {
		ch.tempDir.Remove()
	}
}
