package hostguard

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"example.com/glass/internal/base/origin"
)

const (
	maxURLLength = 2 << 20 // Chrome's own limit

	// The parser's time grows with the square of these two.
	maxAuthorityLength = 4096
	maxPathSegments    = 1000
)

var (
	leadingScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+-]*):`) })
	leadingPort   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9]+($|[/\\?#])`) })
)

// ParseURL parses a URL as an address bar does. With no scheme, a domain name
// gets https, while localhost, a one-word name, an IP literal or a port other
// than 443 gets http. The host is canonicalized, so Chrome cannot parse
// the result differently. Schemes that name no host are returned unchanged.
func ParseURL(input string) (*url.URL, error) {
	if len(input) > maxURLLength {
		return nil, errors.New("the URL is longer than Chrome's limit of 2 MiB")
	}
	text := strings.TrimFunc(input, func(r rune) bool { return r <= ' ' || r == '\u00a0' || r == '\ufeff' })
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(text)
	if text == "" {
		return nil, errors.New("the URL is empty; give one like https://example.com")
	}
	scheme := parseScheme(text)
	if scheme != "" && scheme != "file" && origin.DefaultPort(scheme) == "" {
		return &url.URL{Scheme: scheme, Opaque: text[len(scheme)+1:]}, nil
	}
	if exceedsParserLimits(text) {
		return nil, fmt.Errorf("%.80q… has more than %d bytes before its path, or more than %d path segments", text, maxAuthorityLength, maxPathSegments)
	}
	if scheme == "" {
		if strings.HasPrefix(text, ".") || text[0] == '~' || text[0] == '/' && !strings.HasPrefix(text, "//") {
			return nil, fmt.Errorf("%.200q is a path, not a URL; a local file is opened as file:///its/full/path", input)
		}
		text = guessScheme(text) + "://" + text
	}
	u, err := parseAbsolute(text)
	if err != nil {
		return nil, fmt.Errorf("%.200q is not a valid URL; give one like https://example.com/page", input)
	}
	return u, nil
}

func exceedsParserLimits(text string) bool {
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	text = strings.ReplaceAll(text, `\`, "/")
	if strings.Count(text, "/") > maxPathSegments {
		return true
	}
	// The authority is the first part that is not empty, or the second if the first is only a scheme.
	first, rest, _ := strings.Cut(strings.TrimLeft(text, "/"), "/")
	if strings.HasSuffix(first, ":") && len(first) <= maxAuthorityLength {
		first, _, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
	}
	return len(first) > maxAuthorityLength
}

// parseScheme returns the scheme of text, or "" if text starts with host:port.
func parseScheme(text string) string {
	prefix := leadingScheme().FindString(text)
	scheme := strings.ToLower(strings.TrimSuffix(prefix, ":"))
	switch scheme {
	case "about", "blob", "data", "file", "javascript", "mailto", "sms", "tel":
		return scheme
	}
	if scheme == "localhost" || leadingPort().MatchString(text[len(prefix):]) {
		return ""
	}
	return scheme
}

func guessScheme(text string) string {
	// Under http, port 443 is not a default and so survives parsing; likewise 80 under https.
	plain, err := whatwg.Parse("http://" + text)
	if err != nil || plain.Port() == "443" {
		return "https"
	}
	secure, err := whatwg.Parse("https://" + text)
	host := strings.TrimSuffix(plain.Hostname(), ".")
	if err != nil || secure.Port() != "" || !strings.Contains(host, ".") || (endpoint{host: host}).staticAddrs() != nil {
		return "http"
	}
	return "https"
}

func parseAbsolute(text string) (*url.URL, error) {
	parsed, err := whatwg.Parse(text)
	if err != nil {
		return nil, err
	}
	host := parsed.Host()
	if name, dotted := strings.CutSuffix(parsed.Hostname(), "."); dotted {
		host = name + host[len(name)+1:]
	}
	userinfo := parsed.Username()
	if parsed.Password() != "" {
		userinfo += ":" + parsed.Password()
	}
	if userinfo != "" {
		userinfo = escapeUnsafeBytes(userinfo) + "@"
	}
	fragment := parsed.Hash()
	if fragment != "" {
		fragment = "#" + escapeUnsafeBytes(fragment[1:])
	}
	u, err := url.Parse(parsed.Scheme() + "://" + userinfo + host + escapeUnsafeBytes(parsed.Pathname()) + parsed.Search() + fragment)
	if err != nil || u.Scheme == "file" {
		return u, err
	}
	_, _, err = parseEndpoint(u)
	return u, err
}

// escapeUnsafeBytes percent-encodes the bytes that browsers accept and net/url does
// not. Otherwise net/url fails, or re-encodes the whole path and loses a %2F.
func escapeUnsafeBytes(text string) string {
	var out strings.Builder
	for i := range len(text) {
		c := text[i]
		isBarePercent := c == '%' && (i+2 >= len(text) || strings.Trim(text[i+1:i+3], "0123456789abcdefABCDEF") != "")
		if isBarePercent || strings.IndexByte(`|^\{}#`, c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// Origin returns the canonical scheme://host[:port] of u, or "" if u is malformed.
func Origin(u *url.URL) string { return origin.Of(u) }
