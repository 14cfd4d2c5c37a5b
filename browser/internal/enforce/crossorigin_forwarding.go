package enforce

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/origin"
)

// forwardingState holds what the caller has given to each site. A site can forward
// it to another: in a form, an open redirect, a rendered link, or by running it.
type forwardingState struct {
	texts      []callerText
	keystrokes string // short inputs, until they add up to minTextLength
	codeBySite map[string]string
	// subresourceSites has the sites that a site used before any of the caller's code ran on it.
	subresourceSites map[sitePair]bool
}

type callerText struct{ site, text, decoded string }

type sitePair struct{ source, destination string }

// minTextLength is the shortest text that is matched. A shorter one occurs in unrelated requests by chance.
const minTextLength = 4

func (s *crossOriginState) recordText(pageOrigin, text string) {
	if text == "true" || text == "false" { // They set a checkbox, and occur in many URLs.
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) < minTextLength {
		if s.keystrokes += text; len(s.keystrokes) < minTextLength {
			return
		}
		text, s.keystrokes = s.keystrokes, ""
	}
	if entry := (callerText{origin.GetSite(pageOrigin), text, decodeForMatching(strings.TrimSpace(text))}); !slices.Contains(s.texts, entry) {
		s.texts = append(s.texts, entry)
	}
}

func (s *crossOriginState) recordCode(pageOrigin, code string) {
	s.recordText(pageOrigin, code)
	s.mu.Lock()
	defer s.mu.Unlock()
	if site := origin.GetSite(pageOrigin); !strings.Contains(s.codeBySite[site], code) {
		s.codeBySite[site] = strings.TrimPrefix(s.codeBySite[site]+"\n"+code, "\n")
	}
}

type requestEvent struct {
	DocumentURL string               `json:"documentURL"`
	Type        network.ResourceType `json:"type"`
	Request     struct {
		URL string `json:"url"`
	} `json:"request"`
}

func (e *Enforcer) recordSubresourceSite(_ cdpclient.Session, event *requestEvent) {
	source, sourceErr := url.Parse(event.DocumentURL)
	destination, destinationErr := url.Parse(event.Request.URL)
	if sourceErr != nil || destinationErr != nil || event.Type == network.ResourceTypeDocument || source.Host == destination.Host {
		return
	}
	s, pair := &e.crossOrigin, sitePair{getURLSite(source), getURLSite(destination)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.codeBySite[pair.source] == "" {
		s.subresourceSites[pair] = true
	}
}

// checkForwardedText requires cross_origin_data for a request that takes the caller's text from one site to another.
func (e *Enforcer) checkForwardedText(ctx context.Context, r *pausedRequest) error {
	if !e.crossOrigin.isGated || !e.config.Gate.ChecksCallerText(ctx) {
		return nil
	}
	text := getCallerText(ctx)
	if text == "" || !r.isNavigation() {
		text = e.crossOrigin.findForwardedText(r)
	}
	if text == "" {
		return nil
	}
	defer r.initiator.Operation.PauseTimeout()()
	return e.config.Gate.RequireCrossOriginData(ctx, capability.Request{Origin: hostguard.Origin(r.url), Detail: text})
}

func getURLSite(u *url.URL) string { return origin.GetSite(hostguard.Origin(u)) }

// findForwardedText returns the texts given to other sites that r contains, that name its host, or that are code which may have sent it.
func (s *crossOriginState) findForwardedText(r *pausedRequest) string {
	source, destination := origin.GetSite(r.initiator.Origin), getURLSite(r.url)
	s.mu.Lock()
	defer s.mu.Unlock()
	if source == destination || len(s.texts) == 0 {
		return ""
	}
	var found []string
	if code := s.codeBySite[source]; code != "" && !s.subresourceSites[sitePair{source, destination}] {
		found = append(found, code)
	}
	content := []byte(r.Request.URL + "\n" + r.Request.Headers["Referer"] + "\n")
	for _, part := range r.Request.BodyParts {
		content = append(content, part.Bytes...)
	}
	decoded := decodeForMatching(string(content))
	for _, entry := range s.texts {
		isMatch := strings.Contains(decoded, entry.decoded) || strings.Contains(entry.decoded, r.url.Host)
		if isMatch && !slices.Contains(s.texts, callerText{destination, entry.text, entry.decoded}) && !strings.Contains(strings.Join(found, "\n"), entry.text) {
			found = append(found, entry.text)
		}
	}
	return strings.Join(found, "\n")
}

// decodeForMatching removes nested percent-encoding, and folds case and the encodings of a space or a line break.
func decodeForMatching(text string) string {
	const maxDepth = 3
	for range maxDepth {
		parts := strings.Split(text, "%")
		for i, part := range parts[1:] {
			escape := "%" + part[:min(2, len(part))]
			decoded, err := url.PathUnescape(escape)
			if err != nil {
				decoded = escape
			}
			parts[i+1] = decoded + part[len(escape)-1:]
		}
		text = strings.Join(parts, "")
	}
	return strings.NewReplacer("+", " ", "\r", "").Replace(strings.ToLower(text))
}
