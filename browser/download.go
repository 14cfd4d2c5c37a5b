package browser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/fileio"
)

// A Download is a file that has been saved.
type Download struct {
	Path  string `json:"path"`
	URL   string `json:"url"`
	Bytes int64  `json:"bytes"`
}

// Download runs trigger, such as a click or a navigation, and saves the file
// that it starts in directory. The file gets the page's name for it, sanitized,
// and never replaces another. It needs the download capability.
func (t *Tab) Download(ctx context.Context, directory string, trigger func(context.Context) error) (Download, error) {
	return t.page.Run(ctx, func(ctx context.Context) (saved Download, err error) {
		stagingPath, staged, err := t.stageDownload(ctx, capability.Request{Capability: capability.Download, Path: directory}, trigger)
		if err != nil {
			return saved, err
		}
		return t.browser.saveDownload(stagingPath, staged, directory)
	})
}

// stageDownload asks the gate for request, and has Chrome write the file that trigger starts to stagingPath.
func (t *Tab) stageDownload(ctx context.Context, request capability.Request, trigger func(context.Context) error) (stagingPath string, staged page.Download, err error) {
	if err := t.page.Require(ctx, request); err != nil {
		return "", staged, err
	}
	tempDir, err := t.browser.ensureStagingDirectory()
	if err != nil {
		return "", staged, err
	}
	staged, err = t.page.CaptureDownload(ctx, tempDir.Dir, trigger)
	return tempDir.Dir, staged, err
}

// openStagedFile opens a download in stagingPath. Call discard to close and delete it.
func openStagedFile(stagingPath string, staged page.Download) (_ *os.File, discard func(), _ error) {
	// OpenInRoot follows no link that Chrome may have left there.
	file, err := os.OpenInRoot(stagingPath, staged.GUID)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open Chrome's copy of the download: %w", err)
	}
	return file, func() {
		_ = file.Close()
		_ = os.Remove(filepath.Join(stagingPath, filepath.Base(staged.GUID))) // The directory is deleted with the browser.
	}, nil
}

// saveDownload moves a file from stagingPath to directory.
func (b *Browser) saveDownload(stagingPath string, staged page.Download, directory string) (saved Download, err error) {
	source, discard, err := openStagedFile(stagingPath, staged)
	if err != nil {
		return saved, err
	}
	defer discard()
	root, err := b.options.OpenDownloadDirectory(directory)
	if err != nil {
		return saved, err
	}
	defer root.Close()
	name := staged.SuggestedName
	if name != staged.GUID { // A GUID looks like a token.
		name = b.enforcer.Redact(name)
	}
	saved.URL = staged.URL
	saved.Path, saved.Bytes, err = fileio.SaveIn(root, name, source)
	return saved, err
}

// DownloadURL saves the response to a URL, even a page or an image, with the tab's cookies. See [Tab.Download].
func (t *Tab) DownloadURL(ctx context.Context, directory, address string) (_ Download, err error) {
	u, err := hostguard.ParseURL(address)
	if err != nil {
		return Download{}, err
	}
	if !isHTTP(u) {
		return Download{}, fmt.Errorf("only an http or https URL can be downloaded, not a %s: one", u.Scheme)
	}
	if err := t.browser.enforcer.CheckPageURL(u); err != nil {
		return Download{}, err
	}
	ctx, finish, err := t.requireCallerURL(ctx, u)
	defer func() { finish(err) }()
	if err != nil {
		return Download{}, err
	}
	return t.Download(ctx, directory, func(ctx context.Context) error { return t.startDownload(ctx, u) })
}

func (t *Tab) startDownload(ctx context.Context, u *url.URL) error {
	doc, err := t.page.MainDocument(ctx)
	if err != nil {
		return err
	}
	// Only a same-origin link can force a download. Any other needs Content-Disposition.
	if hostguard.Origin(u) != doc.CurrentOrigin() {
		return t.Navigate(ctx, u.String())
	}
	if err := t.browser.enforcer.RequireNavigation(ctx, u, t.page.Operation(ctx)); err != nil {
		return err
	}
	_, err = doc.Call(ctx, injected.StartDownload, u.String())
	return err
}
