package policy

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/glass/capability"
	"example.com/glass/internal/base/endpoint"
)

// A matchMode is one way to compare paths. Servers and file systems disagree
// about case, ;parameters and /a/..%2Fb, and people about whether /admin covers
// /admin/users. A request must pass in both modes, so a restrictive rule
// matches every variant of its path, and a permissive rule only the exact path.
type matchMode int

const (
	exactMatch matchMode = iota
	normalizedMatch
)

// A pathPattern is the path of a URL, or of a file, in a rule.
type pathPattern interface {
	matches(path string, mode matchMode) bool
	// sample returns a path that another pattern matches only if it covers this one.
	sample(mode matchMode) string
}

// comparePaths reports whether all that a matches, b matches too, and the reverse. nil matches everything.
func comparePaths(a, b pathPattern) (within, covers bool) {
	if a == nil || b == nil {
		return b == nil, a == nil
	}
	for _, mode := range []matchMode{exactMatch, normalizedMatch} {
		if within, covers = b.matches(a.sample(mode), mode), a.matches(b.sample(mode), mode); within || covers {
			break
		}
	}
	return within, covers
}

// A urlPath is the path of a rule's url, for each matchMode.
type urlPath [2]glob

// parseURLPattern parses a host pattern and a path pattern.
func parseURLPattern(text string) (*sitePattern, pathPattern, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil, nil
	}
	if strings.ContainsAny(text, "?#") {
		return nil, nil, fmt.Errorf("url %q has a query or a fragment; end it before the ? or #, and write the query as query = { name = \"value\" }", text)
	}
	afterScheme := 0
	if i := strings.Index(text, "://"); i >= 0 {
		afterScheme = i + len("://")
	}
	host, rest, hasPath := strings.Cut(text[afterScheme:], "/")
	if host == "" {
		return nil, nil, fmt.Errorf("url %q needs a host; write it like https://example.com/search or */search", text)
	}
	if !hasPath {
		rest = "*"
	}
	if strings.Contains(rest, endpoint.IDPlaceholder) && endpoint.GeneralizePath(rest) != rest {
		return nil, nil, fmt.Errorf("url %q has both {id} and a literal id; write {id} for each id", text)
	}
	exact := newGlob("/" + rest)
	for i, part := range exact {
		if unescaped, err := url.PathUnescape(part); err == nil {
			exact[i] = unescaped
		}
	}
	normalized := normalizeURLPath(exact.sample())
	if host == "*" && afterScheme == 0 {
		normalized = wildcardPlaceholder + normalized // */admin also matches with one wildcard for the host and the directories
	}
	site, err := parseSite(text[:afterScheme] + host)
	return site, urlPath{exact, strings.Split(normalized, wildcardPlaceholder)}, err
}

// normalizeURLPath ignores case, ;parameters and dot segments, as the most lenient server does.
func normalizeURLPath(text string) string {
	segments := strings.Split(strings.ReplaceAll(strings.ToLower(text), `\`, "/"), "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	return strings.TrimSuffix(path.Clean("/"+strings.Join(segments, "/")), "/")
}

func (p urlPath) matches(text string, mode matchMode) bool {
	hasPlaceholder := slices.ContainsFunc(p[mode], func(part string) bool { return strings.Contains(part, endpoint.IDPlaceholder) })
	return p.matchesLiterally(text, mode) || hasPlaceholder && p.matchesLiterally(endpoint.GeneralizePath(text), mode)
}

// matchesLiterally treats /a and /a/ as equal.
func (p urlPath) matchesLiterally(text string, mode matchMode) bool {
	g := p[mode]
	if g.matches(text) || g.matches(text+"/") {
		return true
	}
	if mode == exactMatch {
		return false
	}
	last := len(g) - 1
	return append(g[:last:last], g[last]+"/", "").matches(text)
}

func (p urlPath) sample(mode matchMode) string { return strings.TrimSuffix(p[mode].sample(), "/") }

// A filePath is an absolute doublestar pattern, with slashes, for each matchMode.
type filePath [2]string

func parseFilePattern(rawPattern, dir string) (pathPattern, error) {
	text := filepath.ToSlash(rawPattern)
	switch {
	case text == "":
		return nil, nil
	case !doublestar.ValidatePattern(text):
		return nil, fmt.Errorf("path %q has an unclosed bracket or brace", rawPattern)
	case text == "~" || strings.HasPrefix(text, "~/"):
		var err error
		if dir, err = os.UserHomeDir(); err != nil {
			return nil, fmt.Errorf("path %q: %w", rawPattern, err)
		}
		text = "." + text[1:]
	case strings.ContainsAny(text[:1], "~%$") || strings.Contains(text, "${") || strings.Contains(text, "/$"):
		return nil, fmt.Errorf("path %q has a variable, which rules do not expand; write the full path, or start with ~/", rawPattern)
	}
	if !strings.ContainsAny(text, "*?[{") || strings.HasSuffix(text, "/") {
		text = strings.TrimSuffix(text, "/") + "/**" // which matches a file of that name too
	}
	base, pattern := doublestar.SplitPattern(text)
	if !filepath.IsAbs(text) {
		base = filepath.Join(dir, base)
	}
	// Request.Path has its symlinks resolved.
	exact := path.Join(quotePath(realPath(base)), pattern)
	normalized := exact
	if strings.HasPrefix(text, "*") {
		normalized = "**/" + strings.TrimPrefix(text, "**/") // *.pem, as in an ignore file
	}
	return filePath{exact, strings.TrimSuffix(strings.ToLower(normalized), "/**") + "/**"}, nil
}

// quotePath escapes the glob metacharacters in name.
func quotePath(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(filepath.ToSlash(name))
}

func (p filePath) matches(name string, mode matchMode) bool {
	return name != "" && doublestar.MatchUnvalidated(p[mode], filepath.ToSlash(name))
}

func (p filePath) sample(mode matchMode) string {
	return strings.ReplaceAll(strings.ReplaceAll(p[mode], "**", "*/*/*"), "*", wildcardPlaceholder)
}

// A parsedRequest is a request, parsed once for all the rules.
type parsedRequest struct {
	capability.Request
	name          string
	origin, url   parsedURL
	urlPath, file string
	operation     string // one of the request's GraphQL operations
	mode          matchMode
}

// parseRequest returns r parsed for each applicable matchMode and each of its GraphQL operations.
func parseRequest(r capability.Request) []parsedRequest {
	t := parsedRequest{Request: r, name: normalizeName(r.Subject()), origin: parseRequestURL(r.Origin), file: r.Path}
	t.Method = strings.ToUpper(r.Method)
	if r.URL != "" {
		t.url = parseRequestURL(r.URL)
	}
	if t.url.URL != nil {
		t.urlPath = strings.TrimSuffix(t.url.Path, "/")
		if t.url.Scheme == "file" && t.file == "" {
			t.file = resolveFileURLPath(t.url.Path)
		}
	} else if t.file == "" {
		return []parsedRequest{t}
	}
	normalized := t
	normalized.mode, normalized.urlPath, normalized.file = normalizedMatch, normalizeURLPath(t.urlPath), strings.ToLower(t.file)
	if r.Write == nil || len(r.Write.Endpoint.GraphQL) == 0 {
		return []parsedRequest{t, normalized}
	}
	var requests []parsedRequest
	for _, operation := range r.Write.Endpoint.GraphQL {
		t.operation, normalized.operation = operation, operation
		requests = append(requests, t, normalized)
	}
	return requests
}

// resolveFileURLPath returns the local path for the path of a file: URL.
func resolveFileURLPath(urlPath string) string {
	if drive := strings.TrimPrefix(urlPath, "/"); filepath.IsAbs(drive) {
		urlPath = drive
	}
	return realPath(urlPath)
}
