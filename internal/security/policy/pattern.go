package policy

import (
	"fmt"
	"net/url"
	"strings"

	"example.com/glass/hostguard"
)

// A glob is a pattern in which * matches any text, stored as the literals between the wildcards.
type glob []string

func newGlob(pattern string) glob { return strings.Split(pattern, "*") }

func (g glob) isLiteral() bool { return len(g) == 1 }

// wildcardPlaceholder replaces a wildcard in a sample of what a pattern matches. Only another wildcard matches it.
const wildcardPlaceholder = "\x00\x00"

func (g glob) sample() string { return strings.Join(g, wildcardPlaceholder) }

func (g glob) matches(text string) bool {
	text, ok := strings.CutPrefix(text, g[0])
	if !ok || g.isLiteral() {
		return ok && text == ""
	}
	for _, part := range g[1 : len(g)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, g[len(g)-1])
}

// A sitePattern is a host pattern with an optional scheme. With a scheme it
// names an origin, so a missing port is the scheme's own.
type sitePattern struct {
	scheme string
	host   hostguard.Pattern
	domain string // a substring of every matching host, as a prefilter
}

// A parsedURL is a URL with its canonical host, if it has one.
type parsedURL struct {
	*url.URL
	canonicalHost string
}

func parseRequestURL(rawURL string) parsedURL {
	rawURL, _, _ = strings.Cut(rawURL, "#")
	u, err := url.Parse(rawURL)
	if err != nil { // Chrome sends a bare % unescaped
		if u, err = url.Parse(strings.ReplaceAll(rawURL, "%", "%25")); err != nil {
			return parsedURL{}
		}
	}
	u.Scheme = toHTTPScheme(u.Scheme)
	if host, err := hostguard.ParsePattern(u.Host); err == nil {
		return parsedURL{u, host.String()}
	}
	return parsedURL{URL: u}
}

// toHTTPScheme lets a rule for a site cover its WebSockets.
func toHTTPScheme(scheme string) string {
	if scheme == "ws" || scheme == "wss" {
		return "http" + scheme[len("ws"):]
	}
	return scheme
}

func parseSite(text string) (*sitePattern, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), "/")
	if text == "" || text == "*" {
		return nil, nil
	}
	scheme, host, found := strings.Cut(text, "://")
	if !found {
		scheme, host = "*", text
	}
	scheme = toHTTPScheme(strings.ToLower(scheme))
	port, known := map[string]string{"*": "", "http": ":80", "https": ":443"}[scheme]
	if !known {
		return nil, fmt.Errorf("%q must start with http://, https:// or the host", text)
	}
	if strings.LastIndex(host, ":") <= strings.LastIndex(host, "]") && !strings.Contains(host, "/") {
		host += port
	}
	pattern, err := hostguard.ParsePattern(strings.TrimSuffix(host, ":*"))
	domain, _, _ := strings.Cut(strings.TrimPrefix(pattern.String(), "*"), ":")
	return &sitePattern{strings.TrimPrefix(scheme, "*"), pattern, domain}, err
}

func (p *sitePattern) matches(s parsedURL) bool {
	if s.URL == nil || p == nil {
		return s.URL != nil
	}
	return (s.canonicalHost == "" || strings.Contains(s.canonicalHost, p.domain)) && (p.scheme == "" || p.scheme == s.Scheme) && p.host.Matches(s.URL)
}

func (p *sitePattern) specificity() int {
	if p == nil {
		return 0
	}
	host := p.host.String()
	specificity := 1 << 20 // higher than that of any wildcard
	if strings.HasPrefix(host, "*") {
		specificity = 4 * strings.Count(host, ".")
	}
	if strings.LastIndex(host, ":") > strings.LastIndex(host, "]") {
		specificity += 2
	}
	return specificity + min(len(p.scheme), 1)
}
