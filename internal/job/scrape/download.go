package scrape

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

const (
	maxDownloadSize  = 2 << 30
	downloadPriority = -1 // before every page, because the output waits for it
)

var errDownloadSize = remedy.NewError(remedy.LimitExceeded, fmt.Sprintf("the file is larger than the limit of %d GiB", maxDownloadSize>>30))

// A download is one file, which any number of rows may link to.
type download struct {
	rawURL string
	name   string // relative to Directory.Root
	done   chan struct{}
	err    error
}

func (f *download) finish(err error) {
	if err != nil {
		f.err = fmt.Errorf("cannot download %s: %w", sanitize.Truncate(f.rawURL, 200), err)
	}
	close(f.done)
}

func (f *download) wait(ctx context.Context) error {
	select {
	case <-f.done:
		return f.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *Directory) startDownload(ctx context.Context, rawURL string) *download {
	if d.downloads == nil {
		d.downloads = map[string]*download{}
	}
	if file := d.downloads[rawURL]; file != nil {
		return file
	}
	file := &download{rawURL: rawURL, name: getFileName(rawURL, "", 1), done: make(chan struct{})}
	d.downloads[rawURL] = file
	// ParseURL would take any text for a host name.
	if u, err := url.Parse(rawURL); err != nil || !IsWeb(u) {
		file.finish(errors.New("it is not an http or https URL; select an attribute, as in a@href"))
	} else if u, err = hostguard.ParseURL(rawURL); err != nil {
		file.finish(err)
	} else {
		d.submitDownload(ctx, file, u, 1)
	}
	return file
}

func (d *Directory) submitDownload(ctx context.Context, file *download, u *url.URL, attempt int) {
	d.Reader.Scheduler.Submit(ctx, u, downloadPriority, func() {
		err := d.saveFile(ctx, u, file.name)
		if err != nil && attempt <= d.Retries {
			if delay, isTransient := GetRetryDelay(err, attempt); isTransient {
				time.AfterFunc(delay, func() { d.submitDownload(ctx, file, u, attempt+1) })
				return
			}
		}
		file.finish(err)
	})
}

// saveFile gives the file the server's modification time, so that a later job can send a conditional request for it.
func (d *Directory) saveFile(ctx context.Context, u *url.URL, name string) error {
	var validators browser.Validators
	// Only a time that came from the server has no fraction of a second.
	if info, err := d.Root.Stat(name); err == nil && info.ModTime().Nanosecond() == 0 {
		validators.LastModified = info.ModTime().UTC().Format(http.TimeFormat)
	}
	failure, err := d.Reader.Fetch(ctx, u, func(ctx context.Context, fetcher *browser.Fetcher) (browser.Response, error) {
		request := capability.Request{Capability: capability.Download, Origin: hostguard.Origin(u), URL: u.String(), Path: d.Root.Name()}
		if err := d.Reader.Runner.Gate.Require(ctx, request); err != nil {
			return browser.Response{}, err
		}
		response, err := fetcher.WithValidators(u.String(), validators).Get(ctx, u, func(body io.Reader, _ string) error { return d.replaceFile(name, body) })
		if modifiedAt, timeErr := http.ParseTime(response.Validators.LastModified); err == nil && timeErr == nil && response.Status == http.StatusOK {
			err = d.Root.Chtimes(name, time.Time{}, modifiedAt)
		}
		return response, err
	})
	return cmp.Or(err, failure)
}

// replaceFile streams content to a temporary file, so that a failed download leaves no partial file.
func (d *Directory) replaceFile(name string, content io.Reader) error {
	parent, err := d.openParent(name)
	if err != nil {
		return err
	}
	defer parent.Close()
	temporaryName := ".glass-" + rand.Text()
	file, err := parent.Create(temporaryName)
	if err != nil {
		return err
	}
	defer func() { _ = parent.Remove(temporaryName) }() // It fails after the rename.
	size, err := io.Copy(file, io.LimitReader(content, maxDownloadSize+1))
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	} else if size > maxDownloadSize {
		return errDownloadSize
	}
	return parent.Rename(temporaryName, filepath.Base(name))
}
