package extract

import (
	"net/netip"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// isURLAttribute reports whether an attribute's value is made absolute.
func isURLAttribute(name string) bool {
	switch name {
	case "href", "src", "action", "formaction", "poster", "cite", "data", "data-src", "data-href":
		return true
	}
	return false
}

// A urlResolver resolves references as a browser does. The standard's parser takes
// longer than the rest of a page's extraction, so references that need no escaping bypass it.
type urlResolver struct {
	base       string
	parsedBase *whatwg.Url // parsed on first use
	// These prefixes of base are empty unless it is an http or https URL in canonical form.
	origin, directory, document string
}

func newURLResolver(base string) *urlResolver {
	r := &urlResolver{base: base}
	if origin, path := splitPlainURL(base); origin != "" {
		r.origin = origin
		r.document, _, _ = strings.Cut(base, "#")
		r.directory = path[:strings.LastIndex(path, "/")+1]
	}
	return r
}

// resolve returns reference unchanged if it is not a valid URL.
func (r *urlResolver) resolve(reference string) string {
	if resolved := r.resolvePlain(reference); resolved != "" {
		return resolved
	}
	return r.resolveWithParser(reference)
}

func (r *urlResolver) resolveWithParser(reference string) string {
	if r.parsedBase == nil {
		r.parsedBase, _ = whatwg.Parse(r.base) // Without a base, only an absolute reference resolves.
	}
	parse := whatwg.Parse
	if r.parsedBase != nil {
		parse = r.parsedBase.Parse
	}
	if resolved, err := parse(reference); err == nil {
		return resolved.Href(false)
	}
	return reference
}

func (r *urlResolver) resolvePlain(reference string) string {
	if origin, _ := splitPlainURL(reference); origin != "" {
		return reference
	}
	if r.origin == "" || reference == "" || reference[0] == '?' || !isPlainText(reference) {
		return ""
	}
	if reference[0] == '#' {
		return r.document + reference
	}
	directory := r.directory
	if reference[0] == '/' {
		directory, reference = "/", reference[1:]
	}
	for strings.HasPrefix(reference, "../") {
		directory, reference = directory[:strings.LastIndex(directory[:max(1, len(directory)-1)], "/")+1], reference[len("../"):]
	}
	if path := cutPath(reference); strings.HasPrefix(path, "/") || strings.Contains(path, ":") || hasDotSegment(path) {
		return ""
	}
	return r.origin + directory + reference
}

// splitPlainURL returns empty strings unless rawURL is an http or https URL that parsing would not change.
func splitPlainURL(rawURL string) (origin, path string) {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	slash := strings.IndexByte(rest, '/')
	if scheme != "http" && scheme != "https" || slash <= 0 || !isPlainText(rest) {
		return "", ""
	}
	host, port, hasPort := strings.Cut(rest[:slash], ":")
	isPlainPort := !hasPort || len(port) >= 4 && len(port) <= 5 && port[0] != '0' && strings.Trim(port, "0123456789") == "" && (len(port) == 4 || port <= "65535")
	lastLabel := host[strings.LastIndexByte(host, '.')+1:]
	isDomain := lastLabel != "" && lastLabel[0] >= 'a' && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-") == "" && !strings.Contains(host, "xn--")
	if path = cutPath(rest[slash:]); !isPlainPort || !isDomain && !isCanonicalIPv4(host) || hasDotSegment(path) {
		return "", ""
	}
	return rawURL[:len(rawURL)-len(rest)+slash], path
}

func isCanonicalIPv4(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.Is4()
}

func cutPath(reference string) string {
	if end := strings.IndexAny(reference, "?#"); end >= 0 {
		return reference[:end]
	}
	return reference
}

func hasDotSegment(path string) bool {
	return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") || strings.Contains(path, "%2e") || strings.Contains(path, "%2E")
}

// isPlainText reports whether text has only characters that no part of a URL escapes, and no empty fragment.
func isPlainText(text string) bool {
	for i := range len(text) {
		c := text[i]
		isPlain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '(' <= c && c <= ';' || strings.IndexByte("!#$%&=?@_~", c) >= 0
		if !isPlain {
			return false
		}
	}
	return !strings.HasSuffix(text, "#")
}
