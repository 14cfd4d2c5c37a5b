// Package enforce applies policy to what a page does: it intercepts requests,
// gates writes, and keeps sensitive values and secrets from leaving.
package enforce

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// Config is the policy that an Enforcer applies.
type Config struct {
	Gate    *capability.Gate
	Guard   *hostguard.Guard
	Notices *page.NoticeLog
	// Robots is set if robots.txt and per-host pacing apply.
	Robots *robots.Checker
	// SharesUserTabs is set if there is no proxy, so that interception alone checks hosts.
	SharesUserTabs bool
	LimitsHosts    bool
	AllowsFiles    bool
	SkipsMedia     bool
	// DryRun blocks every write. It implies GatesAllOrigins.
	DryRun bool
	// GatesAllOrigins treats every origin as if it had had input.
	GatesAllOrigins bool
	// StartsSignedIn is set if HasStoredCredentials is true for any origin.
	StartsSignedIn bool

	// HasStoredCredentials reports whether the browser may be signed in to an origin from its start.
	HasStoredCredentials func(origin string) bool

	// The rest is documented in browser.Options.
	CheckFile    func(path string) error
	Headers      func(ctx context.Context, method string, u *url.URL) (http.Header, error)
	CheckSecrets func(origin string, data ...[]byte) error
	Redactor     Redactor
}

// An Enforcer applies one policy to one browser.
type Enforcer struct {
	config          Config
	id              string // distinguishes the browsers that share a gate
	lifetimeCtx     context.Context
	gatesWrites     bool
	gatesNavigation bool
	session         cdpclient.Session // of the browser target
	pages           *page.Manager
	hasInput        atomic.Bool
	hasMixedPages   atomic.Bool // see hostguard.Guard.HasMixedPages
	canPrompt       atomic.Bool // the latest call had an Asker
	classifier      classify.Classifier
	origins         *originState
	holds           *holdState
	sockets         *socketState
	writeLog        writeLog
	slots           hostSlots
	crossOrigin     crossOriginState
	sensitive       sensitiveDataState
	recordedHosts   map[hostUse]bool // used only under the Manager's lock
}

// New returns an Enforcer that works until lifetimeCtx ends.
func New(lifetimeCtx context.Context, config Config) *Enforcer {
	return &Enforcer{
		crossOrigin: newCrossOriginState(config.Gate),
		config:      config, lifetimeCtx: lifetimeCtx, recordedHosts: map[hostUse]bool{},
		id: rand.Text()[:8], origins: newOriginState(config.GatesAllOrigins || config.DryRun), holds: newHoldState(), sockets: newSocketState(),
		gatesWrites:     config.DryRun || !config.Gate.AlwaysAllows(capability.Request{Capability: capability.Submit}),
		gatesNavigation: !config.Gate.AlwaysAllows(newNavigationRequest(nil)),
	}
}

// Start enables interception. Call it before pages attaches to any target: earlier targets are not intercepted.
func (e *Enforcer) Start(ctx context.Context, session cdpclient.Session, pages *page.Manager) error {
	e.session, e.pages = session, pages
	e.config.Gate.OnStop(e.lifetimeCtx, func(bool) { e.holds.clearApproval() })
	return cdpclient.WaitAll(ctx, e.enableInterception(ctx)...)
}

// Close releases the host slots of unanswered requests, for which other processes may be waiting.
func (e *Enforcer) Close() { e.slots.releaseIf(func(*pausedRequest) bool { return true }) }

// GatesWrites reports whether the gate may refuse a write.
func (e *Enforcer) GatesWrites() bool { return e.gatesWrites }

// mayGateWrites reports whether any origin can be gated yet.
func (e *Enforcer) mayGateWrites() bool {
	return e.gatesWrites && (e.hasInput.Load() || e.config.DryRun || e.config.GatesAllOrigins || e.config.StartsSignedIn)
}

// PausesDocuments reports whether every request for a document is intercepted.
func (e *Enforcer) PausesDocuments() bool {
	return e.gatesWrites || e.crossOrigin.isGated || e.gatesNavigation || e.config.LimitsHosts
}

// OnTargetAttached bypasses service workers where robots.txt applies, since a
// page that one fetches looks like a subresource.
func (e *Enforcer) OnTargetAttached(session cdpclient.Session) {
	if e.config.Robots != nil {
		session.Send(e.lifetimeCtx, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	}
}

// OnFirstInput widens interception. The browser process handles that before the input that follows.
func (e *Enforcer) OnFirstInput() {
	if e.hasInput.Store(true); e.gatesWrites || e.crossOrigin.isGated {
		e.enableInterception(e.lifetimeCtx)
	}
}

// OnCallerNavigation widens interception before a public page opens beside a private one.
func (e *Enforcer) OnCallerNavigation(ctx context.Context) error {
	return cdpclient.WaitAll(ctx, e.interceptMixedPages(ctx)...)
}

func (e *Enforcer) interceptMixedPages(ctx context.Context) []*cdpclient.Reply {
	if e.hasMixedPages.Load() || !e.config.Guard.HasMixedPages() {
		return nil
	}
	e.hasMixedPages.Store(true)
	return e.enableInterception(ctx)
}

// ReportBlock records a connection that the guard refused.
func (e *Enforcer) ReportBlock(block *hostguard.Block) {
	text := strings.TrimPrefix(block.Error(), "blocked ")
	e.config.Notices.Add(page.Notice{Kind: page.NoticeBlocked, Host: block.Host, Text: text, Remedies: block.Remedies()})
	e.config.Gate.RecordEvent(e.lifetimeCtx, capability.Event{Kind: capability.KindBlock, Host: block.Host, Detail: block.Reason})
}

// ReportRefusal adds a notice that err stopped a request for address.
func (e *Enforcer) ReportRefusal(address string, err error) {
	e.config.Notices.Add(page.Notice{Kind: page.NoticeBlocked, URL: address, Text: err.Error(), Remedies: remedy.Of(err)})
}

// ReportPrivateAddress records a private address that was reached, for `policy learn`.
func (e *Enforcer) ReportPrivateAddress(host string, address netip.Addr) {
	e.config.Gate.RecordEvent(e.lifetimeCtx, capability.Event{Kind: capability.KindHost, Host: host, Resource: true, Private: address.String()})
}

type hostUse struct {
	host          string
	isSubresource bool
}

// recordHost records the first use of a host, for `policy learn`.
func (e *Enforcer) recordHost(u *url.URL, isSubresource bool) {
	use := hostUse{u.Host, isSubresource}
	if !e.recordedHosts[use] && len(e.recordedHosts) < maxRememberedCount && e.config.Guard.CheckResource(u) == nil {
		e.recordedHosts[use] = true
		e.config.Gate.RecordEvent(e.lifetimeCtx, capability.Event{Kind: capability.KindHost, Host: use.host, Resource: use.isSubresource})
	}
}
