package cli

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/security/identity"
)

const directorySignatureLifetime = 30 * 24 * time.Hour

type identityNewInput struct {
	Key    string `json:"key" arg:"required" value:"KEY" help:"the file to make"`
	Agent  string `json:"signature_agent,omitempty" value:"ORIGIN" help:"the https origin where you will publish the key directory"`
	Legacy bool   `json:"legacy_signature_agent,omitempty" help:"send Signature-Agent as a string, for verifiers that reject the dictionary form"`
}

type identityDirectoryInput struct {
	Key     string `json:"key" arg:"required" value:"KEY" help:"the key's file"`
	Headers bool   `json:"headers,omitempty" help:"print the signed response headers to serve it with, valid for 30 days"`
}

type identitySignInput struct {
	Key string `json:"key" arg:"required" value:"KEY" help:"the key's file"`
	URL string `json:"url" arg:"required" value:"URL" help:"where the request goes"`
}

func init() {
	register(command{name: "identity new", group: "set-up", summary: "Make an Ed25519 key for --identity",
		example: "identity new bot.key --signature-agent https://bot.example.com"}, newIdentity)
	register(command{name: "identity directory", group: "set-up", summary: "Print the public key directory, for sites to verify your requests by",
		example: "identity directory bot.key"}, printDirectory)
	register(command{name: "identity sign", group: "set-up", summary: "Print the Web Bot Auth headers for one request",
		example: "identity sign bot.key https://example.com/"}, signRequest)
}

func newIdentity(ctx context.Context, inv *invocation, in identityNewInput) error {
	key, err := identity.Generate(in.Agent)
	if err != nil {
		return action.UsageError(err)
	}
	if err := inv.requireIdentity(ctx, nil); err != nil {
		return err
	}
	key.LegacySignatureAgent = in.Legacy
	if err := key.Save(in.Key); err != nil {
		return action.UsageError(err)
	}
	if inv.JSON {
		return inv.printJSON(map[string]string{"file": in.Key, "keyid": key.ID()})
	}
	path := sanitize.ShellQuote(sanitize.Line(in.Key))
	fmt.Fprintf(inv.stdout, "made %s with key id %s; keep it secret\npublish the output of `glass identity directory %s` at %s\n",
		path, key.ID(), path, key.Agent()+identity.DirectoryPath)
	return nil
}

func printDirectory(ctx context.Context, inv *invocation, in identityDirectoryInput) error {
	key, err := inv.loadIdentity(ctx, in.Key, nil)
	if err != nil {
		return err
	}
	if in.Headers {
		return inv.printHeaders(key.SignDirectory(directorySignatureLifetime))
	}
	_, err = inv.stdout.Write(key.Directory())
	return err
}

func signRequest(ctx context.Context, inv *invocation, in identitySignInput) error {
	u, err := hostguard.ParseURL(in.URL)
	if err != nil {
		return action.UsageError(err)
	}
	key, err := inv.loadIdentity(ctx, in.Key, u)
	if err != nil {
		return err
	}
	return inv.printHeaders(key.Sign(u))
}

func (inv *invocation) loadIdentity(ctx context.Context, path string, target *url.URL) (*identity.Key, error) {
	if err := inv.requireIdentity(ctx, target); err != nil {
		return nil, err
	}
	key, err := identity.Load(path)
	return key, action.UsageError(err)
}

// requireIdentity checks the capability. target is the URL to sign for, or nil.
func (inv *invocation) requireIdentity(ctx context.Context, target *url.URL) (err error) {
	runner, done, err := inv.openRunner(runnerMode{})
	if err != nil {
		return err
	}
	defer done()
	ctx, finish := runner.Gate.OpenScope(ctx, capability.Call{Action: "identity", Asker: inv.newAsker()})
	defer func() { finish(err) }()
	return runner.Gate.Require(ctx, action.NewIdentityRequest(target))
}

func (inv *invocation) printHeaders(header http.Header, err error) error {
	if err != nil {
		return action.UsageError(err)
	}
	values := map[string]string{}
	for name := range header {
		values[name] = header.Get(name)
	}
	if inv.JSON {
		return inv.printJSON(values)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(inv.stdout, "%s: %s\n", name, values[name])
	}
	return nil
}
