package enforce

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/credential"
	"example.com/glass/internal/base/origin"
)

// siteEvidence is a set of observations about a site. They only accumulate, since signing out does not unread a page.
type siteEvidence uint8

const (
	loadedDocument siteEvidence = 1 << iota
	hasCredential
	setsCookie
	receivedProof // a write or an opaque token, for which a cookie of any name may be a session
)

func (s siteEvidence) isSignedInRead() bool {
	return s&loadedDocument != 0 && (s&hasCredential != 0 || s&setsCookie != 0 && s&receivedProof != 0)
}

// addEvidence records evidence about the site of pageOrigin, and reports a signed-in read to the gate.
func (e *Enforcer) addEvidence(pageOrigin string, evidence siteEvidence) {
	s := &e.crossOrigin
	if !s.isGated || !strings.Contains(pageOrigin, "://") {
		return
	}
	site := origin.GetSite(pageOrigin)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.evidence[site] |= evidence; s.evidence[site].isSignedInRead() {
		e.config.Gate.MarkSignedInRead(pageOrigin)
	}
}

// MarkCredentialSent records that a password, a secret or an operator's header went to pageOrigin.
func (e *Enforcer) MarkCredentialSent(pageOrigin string) { e.addEvidence(pageOrigin, hasCredential) }

func (e *Enforcer) markLoaded(address string) {
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	pageOrigin := hostguard.Origin(u)
	if e.addEvidence(pageOrigin, loadedDocument); hasCredentialInURL(u) || e.config.HasStoredCredentials(pageOrigin) {
		e.MarkCredentialSent(pageOrigin)
	}
}

func hasCredentialInURL(u *url.URL) bool {
	parameters, _ := url.ParseQuery(u.RawQuery + "&" + u.Fragment) // It returns the well-formed pairs.
	for name := range parameters {
		if credential.IsName(name) && parameters.Get(name) != "" {
			return true
		}
	}
	return u.User != nil
}

// observeSentRequest records what a request that has passed the other checks presents to its site.
func (e *Enforcer) observeSentRequest(r *pausedRequest) {
	if !e.crossOrigin.isGated {
		return
	}
	destination, isDocument := hostguard.Origin(r.url), r.Type == network.ResourceTypeDocument
	parts := strings.FieldsFunc(r.url.RequestURI(), func(c rune) bool { return strings.ContainsRune("/?&=", c) })
	switch {
	case isDocument && hasCredentialInURL(r.url):
		e.MarkCredentialSent(destination)
	case isDocument && slices.ContainsFunc(parts, credential.IsToken), isWriteMethod(r.Request.Method) && (isDocument || r.initiator.Operation != nil):
		e.addEvidence(destination, receivedProof)
	}
}

// headersEvent is the subset of the Network domain's ExtraInfo events that glass decodes. Only they have cookies.
type headersEvent struct {
	RequestID network.RequestID `json:"requestId"`
	Headers   map[string]string `json:"headers"`
}

func (h *headersEvent) toHeader() http.Header {
	header := http.Header{}
	for name, values := range h.Headers {
		header[http.CanonicalHeaderKey(name)] = strings.Split(values, "\n")
	}
	return header
}

// ObserveEvent looks for signs of a sign-in, unless cross_origin_data is always allowed. It runs on the read loop.
func (e *Enforcer) ObserveEvent(event cdpclient.Event) {
	if !e.crossOrigin.isGated {
		return
	}
	switch event.Method {
	case cdproto.EventPageFrameNavigated:
		event.Dispatch(func(_ cdpclient.Session, navigated *cdppage.EventFrameNavigated) {
			e.markLoaded(navigated.Frame.URL + navigated.Frame.URLFragment)
		})
	case cdproto.EventNetworkRequestWillBeSent:
		event.Dispatch(e.recordSubresourceSite)
	case cdproto.EventNetworkRequestWillBeSentExtraInfo:
		event.Dispatch(e.observeRequestHeaders)
	case cdproto.EventNetworkResponseReceivedExtraInfo:
		event.Dispatch(e.observeResponseHeaders)
	}
}

// isSessionCookie takes NAME=VALUE as text, since net/http drops cookies that Chrome accepts.
func isSessionCookie(pair string) bool {
	name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
	return value != "" && credential.IsName(name)
}

func (e *Enforcer) observeRequestHeaders(_ cdpclient.Session, event *headersEvent) {
	const maxPendingCount = 10_000 // A request that fails has no response event.
	header, s := event.toHeader(), &e.crossOrigin
	destination := "http://" + header.Get("Host") + header.Get(":authority")
	if len(s.originByRequest) >= maxPendingCount {
		clear(s.originByRequest)
	}
	s.originByRequest[event.RequestID] = destination

	isCredentialed := false
	for pair := range strings.SplitSeq(strings.Join(header["Cookie"], ";"), ";") {
		isCredentialed = isCredentialed || isSessionCookie(pair)
	}
	for name := range header {
		isCredentialed = isCredentialed || !strings.HasPrefix(name, ":") && credential.IsName(name)
	}
	if isCredentialed {
		e.MarkCredentialSent(destination)
		e.MarkCredentialSent(header.Get("Origin")) // The page shows what an API on another site returns.
	}
}

func (e *Enforcer) observeResponseHeaders(_ cdpclient.Session, event *headersEvent) {
	source := e.crossOrigin.originByRequest[event.RequestID]
	delete(e.crossOrigin.originByRequest, event.RequestID)
	for _, line := range event.toHeader()["Set-Cookie"] {
		pair, _, _ := strings.Cut(line, ";")
		if e.addEvidence(source, setsCookie); isSessionCookie(pair) {
			e.MarkCredentialSent(source)
		}
	}
}
