package action

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/base/textfile"
	"example.com/glass/internal/security/policy"
	"example.com/glass/robots"
)

// Settings are the flags that are fixed when a browser starts.
type Settings struct {
	policy.Flags
	BrowserFlags
	DataFlags
	LogFlags
}

// LogFlags configure the debug trace.
type LogFlags struct {
	LogLevel string `json:"log_level,omitempty" enum:"debug" help:"write a redacted trace of actions, decisions and CDP messages to stderr, or for a session to a private file"`
}

// BrowserFlags select and configure Chrome.
type BrowserFlags struct {
	ChromePath     string           `json:"chrome_path,omitempty" value:"FILE" env:"GLASS_CHROME_PATH" help:"the Chrome to start"`
	Attach         bool             `json:"attach,omitempty" help:"use a Chrome that is running already"`
	Endpoint       string           `json:"endpoint,omitempty" value:"HOST:PORT|URL" help:"where --attach finds it (default 127.0.0.1:9222)"`
	EndpointHeader []string         `json:"endpoint_header,omitempty" value:"LINE" help:"send a header to --endpoint, such as 'Authorization: Bearer ${NAME}' for an environment variable"`
	Profile        string           `json:"profile,omitempty" value:"NAME" help:"keep cookies and storage under this name"`
	Headed         bool             `json:"headed,omitempty" help:"show the window"`
	Viewport       string           `json:"viewport,omitempty" value:"WxH" help:"the size of the page (default 1280x720)"`
	Device         string           `json:"device,omitempty" value:"NAME" help:"imitate a phone or tablet, such as \"iPhone 13\""`
	Locale         string           `json:"locale,omitempty" value:"TAG" help:"the language, such as de-DE"`
	Timeout        cmdline.Duration `json:"timeout,omitzero" value:"TIME" help:"the limit for each action (default 30s)"`
	CACert         []string         `json:"ca_cert,omitempty" value:"FILE" help:"also trust this certificate authority"`
	WebGL          bool             `json:"webgl,omitempty" help:"offer WebGL to pages; Chrome starts more slowly"`
	NoSandbox      bool             `json:"no_sandbox,omitempty" help:"run Chrome without its sandbox, for pages that you trust"`
}

// DataFlags control the data that passes between this machine and pages.
type DataFlags struct {
	Workspace    string   `json:"workspace,omitempty" value:"DIRECTORY" help:"where files may be read and written, over MCP or under a strict preset"`
	Secret       []string `json:"secret,omitempty" value:"NAME@ORIGIN" help:"let that origin alone get an environment variable's value"`
	Header       []string `json:"header,omitempty" value:"LINE" help:"add a request header, such as 'Authorization: Bearer ${NAME}'"`
	BasicAuth    string   `json:"basic_auth,omitempty" value:"USER:PASSWORD" help:"log in over HTTP, such as 'ada:${NAME}'"`
	StorageState string   `json:"storage_state,omitempty" value:"FILE" help:"start signed in, from Playwright's storage state or a cookies.txt"`
	Identity     string   `json:"identity,omitempty" value:"KEY" help:"sign requests to the hosts that you name with this key"`
	DryRun       bool     `json:"dry_run,omitempty" help:"block every write, and print what would have been sent"`
	NoMask       bool     `json:"no_mask,omitempty" help:"under a strict preset, show text that looks like a token or a card number"`
}

func (r *Runner) buildBrowserOptions() (browser.Options, error) {
	s := r.Settings
	o := browser.Options{
		Preset: r.Policy.Preset, Hosts: r.Policy.Hosts, Redactor: r.Redactor, VisibleTextOnly: r.Workspace.Confined,
		DryRun: s.DryRun, ChromePath: s.ChromePath, Profile: s.Profile, Headed: s.Headed, NoSandbox: s.NoSandbox, WebGL: s.WebGL,
		Viewport: s.Viewport, Device: s.Device, Locale: s.Locale, Timeout: time.Duration(s.Timeout), StorageState: r.StorageState,
	}
	if s.Attach {
		o.Attach = cmp.Or(s.Endpoint, "127.0.0.1:9222")
	} else if s.Endpoint != "" || s.EndpointHeader != nil {
		return o, errors.New("--endpoint and --endpoint-header require --attach")
	}
	var err error
	if o.AttachHeader, err = r.parseEndpointHeaders(); err != nil {
		return o, err
	}
	if s.Profile != "" {
		if err := statedir.ValidateName("profile", s.Profile); err != nil {
			return o, err
		}
	}
	if r.Workspace.Confined {
		o.CheckFile = func(path string) error {
			_, err := r.Workspace.Allow(r.Dir, path, "navigate")
			return err
		}
		o.OpenUpload = func(path string) (*os.File, error) { return r.Workspace.Open(path, string(capability.Upload)) }
		o.OpenDownloadDirectory = r.Workspace.CreateDirectory
	}
	if !r.Vault.IsEmpty() { // The check makes Chrome pause every request.
		o.CheckSecrets = r.Vault.CheckRequest
	}
	if r.headers != nil || s.Identity != "" {
		o.Headers = r.RequestHeaders
	}
	if o.Preset.Polite {
		pacer, err := OpenPolitePacer()
		if err != nil {
			return o, err
		}
		o.Pacer = pacer
	}
	for _, path := range s.CACert {
		certificates, err := readCertificates(path)
		if err != nil {
			return o, fmt.Errorf("--ca-cert: %w", err)
		}
		o.Authorities = append(o.Authorities, certificates...)
	}
	return o, o.Validate()
}

// parseEndpointHeaders expands each ${NAME} from the environment, and has its value masked.
func (r *Runner) parseEndpointHeaders() (header http.Header, err error) {
	header = http.Header{}
	for i, line := range r.Settings.EndpointHeader {
		name, value, _ := strings.Cut(os.Expand(line, func(variable string) string {
			value := os.Getenv(variable)
			if r.AddSecret(value, variable); value == "" {
				err = fmt.Errorf("--endpoint-header: the environment variable %s is not set", variable)
			}
			return value
		}), ":")
		if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldName(name) || value == "" || !httpguts.ValidHeaderFieldValue(value) {
			return nil, cmp.Or(err, fmt.Errorf("--endpoint-header number %d is not 'NAME: VALUE'", i+1))
		}
		header.Add(name, value)
	}
	return header, err
}

// OpenPolitePacer returns the rate limit state that all polite processes of this user share.
func OpenPolitePacer() (robots.Pacer, error) {
	dir, err := statedir.MakeSubdir("pace")
	return robots.NewFilePacer(dir), err
}

// RequestHeaders returns the headers that the operator's flags add to a request.
func (r *Runner) RequestHeaders(ctx context.Context, method string, u *url.URL) (http.Header, error) {
	header := http.Header{}
	if r.headers != nil {
		header = r.headers.GetForOrigin(hostguard.Origin(u))
	}
	return header, r.signRequest(ctx, header, method, u)
}

// MarkCallerOpened records that the caller requested u, whose origin then receives the operator's headers.
func (r *Runner) MarkCallerOpened(ctx context.Context, u *url.URL) error {
	if r.headers != nil {
		r.headers.MarkOpened(hostguard.Origin(u))
	}
	return r.authorizeIdentity(ctx, u)
}

// readCertificates reads certificates in PEM or DER form.
func readCertificates(path string) ([]*x509.Certificate, error) {
	der, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if text, err := textfile.ReadFile(path, 4<<20); err == nil {
		der = nil
		for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				der = append(der, block.Bytes...)
			}
		}
	}
	certificates, err := x509.ParseCertificates(der)
	if err != nil || len(certificates) == 0 {
		return nil, fmt.Errorf("%s holds no certificate; give the authority's own, in PEM or DER form", path)
	}
	return certificates, nil
}
