package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/origin"
)

// playwrightDirectoryPrefix starts the name of the temporary directory in which Playwright expects its downloads.
const playwrightDirectoryPrefix = "playwright-artifacts-"

// ValidateForClients reports a setting under which another program's CDP client cannot be served safely.
func (r *Runner) ValidateForClients() error {
	s := r.Settings
	evaluate := capability.Request{Capability: capability.Evaluate}
	switch {
	case s.Attach:
		return UsageError(errors.New("serve starts a browser for each connection, so it cannot use --attach"))
	case !r.Vault.IsEmpty():
		return UsageError(errors.New("a CDP client can read all that its pages can, so serve cannot keep a --secret from it; give the value to the client's program instead"))
	case r.Gate.Verdict(evaluate) <= capability.Deny:
		return fmt.Errorf("CDP clients run their own JavaScript, so serve needs evaluate: %w", r.Gate.Require(context.Background(), evaluate))
	}
	isSignedIn := s.StorageState != "" || s.Profile != "" || r.headers != nil
	if request := (capability.Request{Capability: capability.CrossOriginData}); isSignedIn && !r.allowsOneSite() && r.Gate.Verdict(request) != capability.Allow {
		return fmt.Errorf("serve cannot track what a client moves between sites, so a signed-in browser needs a single site, or a rule that allows cross_origin_data: %w",
			&capability.Refusal{Request: request, Verdict: capability.Deny})
	}
	return nil
}

func (r *Runner) allowsOneSite() bool {
	sites := map[string]bool{}
	for _, pattern := range r.Policy.Hosts.Allow {
		sites[origin.GetSite("https://"+strings.TrimPrefix(pattern.String(), "*."))] = true
	}
	return len(sites) == 1
}

// ServeClient starts the runner's browser, and lets a CDP client drive it until the client disconnects.
func (r *Runner) ServeClient(ctx context.Context, transport browser.ClientTransport) error {
	r.options.ExternalClient = true
	if openInWorkspace := r.options.OpenDownloadDirectory; openInWorkspace != nil {
		r.options.OpenDownloadDirectory = func(path string) (*os.Root, error) {
			if parent, name := filepath.Split(path); filepath.Clean(parent) == filepath.Clean(os.TempDir()) && strings.HasPrefix(name, playwrightDirectoryPrefix) {
				if info, err := os.Lstat(path); err == nil && info.IsDir() {
					return os.OpenRoot(path)
				}
			}
			path, err := r.Workspace.ResolveDirectory(r.Dir, path, string(capability.Download))
			if err != nil {
				return nil, err
			}
			return openInWorkspace(path)
		}
	}
	b, err := r.Browser(ctx)
	if err != nil {
		return err
	}
	return b.ServeClient(ctx, transport, browser.ClientOptions{
		DefaultDirectory: r.Dir,
		ResolveUpload:    func(path string) (string, error) { return r.Workspace.Allow(r.Dir, path, string(capability.Upload)) },
		FormatError:      func(err error) string { return r.ClassifyError(err).Message },
	})
}
