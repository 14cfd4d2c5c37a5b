package browser

import (
	"context"
	"errors"
	"net/url"

	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/relay"
)

// A ClientTransport carries the CDP messages of another program. Write must be safe for concurrent use.
type ClientTransport = relay.Transport

// ClientOptions configure [Browser.ServeClient].
type ClientOptions = relay.Options

// ServeClient lets another program's CDP client, such as Playwright, drive the browser under its policy, until
// the client disconnects. It needs [Options].ExternalClient and the evaluate capability, and can be called once.
func (b *Browser) ServeClient(ctx context.Context, transport ClientTransport, options ClientOptions) error {
	if !b.options.ExternalClient || b.chrome == nil {
		return errors.New("ServeClient requires Options.ExternalClient, and no Options.Attach")
	}
	tempDir, err := b.ensureStagingDirectory()
	if err != nil {
		return err
	}
	config := relay.Config{
		Conn: b.conn, Gate: b.options.Gate, Pages: b.pages, Enforcer: b.enforcer,
		Options: options, StageUpload: b.stageFile, DownloadDirectory: tempDir.Dir,
		SaveDownload: func(download page.Download, directory string) (string, error) {
			saved, err := b.saveDownload(tempDir.Dir, download, directory)
			return saved.Path, err
		},
		BeforeNavigation: func(u *url.URL) error {
			err := b.enforcer.CheckPageURL(u)
			if err == nil {
				b.guard.MarkCallerOpened(u)
			}
			return err
		},
	}
	if b.options.Preset.Polite {
		config.UserAgentPrefix = PoliteUserAgent()
	}
	return relay.Serve(ctx, transport, config)
}
