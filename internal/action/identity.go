package action

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"sync"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/security/identity"
)

// declaredIdentity signs requests, but only to hosts that the caller requested: for
// any other host, a signature would be a tracking identifier that cannot be cleared.
type declaredIdentity struct {
	key    *identity.Key // nil without --identity
	opened sync.Map      // of host names
}

func (r *Runner) loadIdentity() (err error) {
	if r.Settings.Identity == "" {
		return nil
	}
	if r.identity.key, err = identity.Load(r.Settings.Identity); err != nil {
		return fmt.Errorf("--identity: %w", err)
	}
	return nil
}

// NewIdentityRequest returns the gate's request for signing a request to u.
func NewIdentityRequest(u *url.URL) capability.Request {
	return capability.Request{Capability: capability.DeclaredAgentIdentity, Origin: hostguard.Origin(u)}
}

func (r *Runner) canSign(u *url.URL) bool {
	return r.identity.key != nil && (u.Scheme == "http" || u.Scheme == "https")
}

// authorizeIdentity runs when the caller opens u, since only a call has an asker for an approval.
func (r *Runner) authorizeIdentity(ctx context.Context, u *url.URL) error {
	if !r.canSign(u) {
		return nil
	}
	if err := r.Gate.Require(ctx, NewIdentityRequest(u)); err != nil {
		return err
	}
	r.identity.opened.Store(u.Hostname(), true)
	return nil
}

func (r *Runner) signRequest(ctx context.Context, header http.Header, _ string, u *url.URL) error {
	if !r.canSign(u) {
		return nil
	}
	_, opened := r.identity.opened.Load(u.Hostname())
	switch request := NewIdentityRequest(u); {
	case opened && (r.Gate.Verdict(request) == capability.Allow || r.Gate.Verdict(request).Asks()):
	case r.Policy.Hosts.Lists(u) && r.Gate.Permits(ctx, request):
	default:
		return nil
	}
	signature, err := r.identity.key.Sign(u)
	maps.Copy(header, signature)
	return err
}
