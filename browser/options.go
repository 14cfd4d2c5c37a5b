package browser

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/preset"
	"example.com/glass/robots"
	"example.com/glass/storagestate"
)

// Options select a Chrome and its policy. Only Preset is required.
type Options struct {
	Preset preset.Preset
	Hosts  hostguard.Rules
	// Gate decides in place of Preset's table, for a program with its own
	// rules, asker or audit log.
	Gate *capability.Gate
	// CheckFile may refuse the path of a file: page, or of a file that it loads.
	CheckFile func(path string) error
	// OpenUpload, if set, opens each file to upload. Chrome gets a copy, so later changes to path
	// have no effect. It is not used with Attach.
	OpenUpload func(path string) (*os.File, error)
	// OpenDownloadDirectory, if set, creates and opens the directory in which a download is saved.
	OpenDownloadDirectory func(path string) (*os.Root, error)

	// AttachHeader is sent to the endpoint of Attach, such as the credentials of a hosted browser.
	AttachHeader http.Header
	// ExternalClient prepares the browser for [Browser.ServeClient], and for no other use.
	ExternalClient bool

	// DryRun blocks every write, whatever the policy says, and reports it in a notice with its body.
	DryRun bool

	ChromePath string // default: search the system
	Attach     string // HOST:PORT or the ws(s) URL of a running Chrome to use instead
	Profile    string // the name of a profile to keep; default: a disposable one
	Headed     bool
	NoSandbox  bool
	WebGL      bool // slows the start
	SkipImages bool // also skips media and fonts
	// VisibleTextOnly makes extraction omit text that draws no pixel. A strict Preset implies it.
	VisibleTextOnly bool

	// StorageState is loaded at the start, for the hosts that Hosts allows. It needs the storage_state capability.
	StorageState *storagestate.State

	Viewport string // WIDTHxHEIGHT; default 1280x720
	Device   string // a phone or tablet to emulate, such as "iPhone 13"
	Locale   string // such as "de-DE"

	// Timeout bounds each call, not counting time spent waiting for a person. Default: 30 s.
	Timeout time.Duration
	// Authorities are trusted to sign certificates, besides the system's.
	Authorities []*x509.Certificate
	// Headers returns what to add to a request. It is asked again at each redirect.
	Headers func(ctx context.Context, method string, u *url.URL) (http.Header, error)
	// Redactor, if set, masks what is read from a page before a target or condition is matched
	// against it, and is given the values of sensitive fields that policy never allows reading.
	Redactor Redactor
	// CheckSecrets, if set, returns an error if data holds a secret that origin may not receive. It gets
	// the URL, headers and body of each request and redirect. The origin "null" may receive none.
	CheckSecrets func(origin string, data ...[]byte) error
	// Pacer shares the polite preset's per-host delays with other processes.
	Pacer robots.Pacer
}

func (o Options) withDefaults() Options {
	o.Timeout = cmp.Or(o.Timeout, page.DefaultTimeout)
	o.VisibleTextOnly = o.VisibleTextOnly || o.Preset.Strict
	o.Hosts.Strict = o.Hosts.Strict || o.Preset.Strict
	if o.Gate == nil {
		o.Gate = capability.NewGate(capability.Config{Policy: o.Preset, OneShot: true})
	}
	if o.OpenDownloadDirectory == nil {
		o.OpenDownloadDirectory = fileio.CreateDirectory
	}
	return o
}

// Validate reports what Launch would refuse in the options, without starting anything.
func (o Options) Validate() error {
	if _, err := o.resolveDevice(); err != nil {
		return err
	}
	_, err := o.withDefaults().newGuard(hostguard.Config{})
	return err
}

func (o Options) newGuard(config hostguard.Config) (*hostguard.Guard, error) {
	config.Rules = o.Hosts
	if o.Preset.Name == "" {
		return nil, errors.New("no preset is set, so everything is denied; set Options.Preset")
	}
	if o.Attach != "" {
		if o.Profile != "" || o.Headed || len(o.Authorities) > 0 {
			return nil, remedy.NewError(remedy.InvalidUsage, "an attached Chrome is running already, so a profile, a headed window and a certificate authority cannot apply; leave them out")
		}
		if o.StorageState != nil && !o.Preset.Strict {
			return nil, remedy.NewError(remedy.InvalidUsage, "a storage state would replace the cookies of the attached Chrome; use one or the other")
		}
		if o.DryRun && !o.Preset.Strict {
			return nil, remedy.NewError(remedy.InvalidUsage, "a dry run cannot block WebSockets in the user's own tabs; do not attach, or choose a strict preset")
		}
		if err := o.Hosts.CheckAttach(); err != nil {
			return nil, err
		}
	}
	if len(o.Authorities) > 0 {
		pool, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("cannot read the system's certificates: %w", err)
		}
		for _, authority := range o.Authorities {
			pool.AddCert(authority)
		}
		config.RootCAs = pool
	}
	return hostguard.New(config)
}
