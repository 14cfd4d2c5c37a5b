package enforce

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// crossOriginState supports cross_origin_data: it detects signed-in sites, and follows the caller's text.
type crossOriginState struct {
	isGated         bool
	originByRequest map[network.RequestID]string // used only on the read loop

	mu       sync.Mutex
	evidence map[string]siteEvidence // by site
	links    map[[sha256.Size]byte]bool
	forwardingState
}

func newCrossOriginState(gate *capability.Gate) crossOriginState {
	return crossOriginState{
		isGated:         !gate.AlwaysAllows(capability.Request{Capability: capability.CrossOriginData}),
		originByRequest: map[network.RequestID]string{}, evidence: map[string]siteEvidence{}, links: map[[sha256.Size]byte]bool{},
		subresourceSites: map[sitePair]bool{}, codeBySite: map[string]string{},
	}
}

type callerTextKey struct{}

// WithCallerText returns a context whose input carries text that the caller composed. See [Enforcer.RequireInput].
func WithCallerText(ctx context.Context, text string) context.Context {
	return context.WithValue(ctx, callerTextKey{}, text)
}

type operatorTextKey struct{}

// WithOperatorText returns a context whose input is a secret or a person's own, and must not appear in a question.
func WithOperatorText(ctx context.Context) context.Context {
	return context.WithValue(ctx, operatorTextKey{}, true)
}

func getCallerText(ctx context.Context) string {
	text, _ := ctx.Value(callerTextKey{}).(string)
	return text
}

// ChecksCallerText reports whether text in the call of ctx may need cross_origin_data.
func (e *Enforcer) ChecksCallerText(ctx context.Context) bool {
	if !e.crossOrigin.isGated || ctx.Value(operatorTextKey{}) != nil {
		return false
	}
	for _, tab := range e.pages.Tabs() { // An attached Chrome has pages whose load glass did not see.
		e.markLoaded(tab.URL())
	}
	return e.config.Gate.ChecksCallerText(ctx)
}

// requireText requires cross_origin_data for text that is about to reach a page of destination.
func (e *Enforcer) requireText(ctx context.Context, tab *page.Tab, destination, text string) error {
	defer tab.Operation(ctx).PauseTimeout()()
	return e.config.Gate.RequireCrossOriginData(ctx, capability.Request{Origin: destination, Tab: tab.Name(), Detail: text})
}

// RequireInput must pass before input goes to doc, or with a nil doc to any document of tab.
// It checks the text of [WithCallerText], or else defaultText.
func (e *Enforcer) RequireInput(ctx context.Context, tab *page.Tab, doc *page.Document, defaultText string) error {
	text := cmp.Or(getCallerText(ctx), defaultText)
	if strings.TrimSpace(text) == "" || !e.ChecksCallerText(ctx) {
		return nil
	}
	var destinations []string
	if doc != nil {
		destinations = append(destinations, doc.Origin())
	} else {
		pageOrigin, _ := tab.Identity()
		destinations = append(destinations, cmp.Or(pageOrigin, OpaqueOrigin))
		for _, doc := range tab.Documents() {
			destinations = append(destinations, doc.Origin())
		}
		slices.Sort(destinations)
	}
	for _, destination := range slices.Compact(destinations) {
		if err := e.requireText(ctx, tab, destination, text); err != nil {
			return err
		}
		e.crossOrigin.recordText(destination, text)
	}
	return nil
}

// RequireCode must pass before the caller's code runs in tab.
func (e *Enforcer) RequireCode(ctx context.Context, tab *page.Tab, code string) error {
	if !e.ChecksCallerText(ctx) {
		return nil
	}
	pageOrigin, _ := tab.Identity()
	pageOrigin = cmp.Or(pageOrigin, OpaqueOrigin)
	if err := e.requireText(ctx, tab, pageOrigin, code); err != nil {
		return err
	}
	e.crossOrigin.recordCode(pageOrigin, code)
	return nil
}

// RequireCallerURL must pass before the caller's URL u is requested. Under the returned context, its redirects are checked too.
func (e *Enforcer) RequireCallerURL(ctx context.Context, tab *page.Tab, u *url.URL) (context.Context, error) {
	if u.Scheme == "about" || u.Scheme == "file" || !e.ChecksCallerText(ctx) {
		return ctx, nil
	}
	address, destination := u.String(), hostguard.Origin(u)
	isRoot := address == destination+"/"
	if e.collectLinks(ctx); isRoot && e.config.Guard.CurrentRules().NamesHost(u) || e.crossOrigin.isLinked(address) {
		return ctx, nil
	}
	if err := e.requireText(ctx, tab, destination, address); err != nil {
		return ctx, err
	}
	if !isRoot { // The Referer of every cross-site request is a root URL.
		e.crossOrigin.recordText(destination, address)
	}
	return WithCallerText(ctx, address), nil
}

// collectLinks remembers the links of the open pages. The links of a page that does not respond need an approval.
func (e *Enforcer) collectLinks(ctx context.Context) {
	const maxLinkCount = 200_000
	ctx, cancel := context.WithTimeout(ctx, page.FrameTimeout)
	defer cancel()
	s := &e.crossOrigin
	for _, tab := range e.pages.Tabs() {
		for _, doc := range tab.Documents() {
			links, _ := doc.Call(ctx, injected.ListLinks, injected.None{})
			s.mu.Lock()
			if len(s.links)+len(links) > maxLinkCount {
				clear(s.links)
			}
			for _, link := range links[:min(len(links), maxLinkCount)] {
				s.links[sha256.Sum256([]byte(link))] = true
			}
			s.mu.Unlock()
		}
	}
}

func (s *crossOriginState) isLinked(address string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.links[sha256.Sum256([]byte(address))]
}
