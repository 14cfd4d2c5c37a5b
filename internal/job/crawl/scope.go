package crawl

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/glass/extract"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/job/scrape"
)

// fileExtensions identify links that are not web pages.
const fileExtensions = ".7z .avi .avif .bmp .bz2 .dmg .doc .docx .exe .gif .gz .ico .iso .jpeg .jpg .mkv .mov .mp3 .mp4 .msi .ogg " +
	".pdf .png .ppt .pptx .rar .svg .tar .tgz .tif .tiff .wav .webm .webp .woff .woff2 .xls .xlsx .xz .zip "

const maxCachedLinks = 20_000

// A scope decides which links belong to a crawl.
type scope struct {
	sites                         map[string]bool
	hosts                         []hostguard.Pattern
	include, exclude, extractFrom []*regexp.Regexp

	mu        sync.Mutex
	linkCache map[string]request // by link; the zero request if it is out of scope
}

func newScope(p Plan) (_ *scope, err error) {
	s := &scope{sites: map[string]bool{}, linkCache: map[string]request{}}
	for _, site := range p.Origins {
		u, err := url.Parse(site)
		if err != nil {
			return s, err
		}
		s.sites[getSiteKey(u)] = true
	}
	for _, text := range p.Scope.FollowHost {
		host, err := hostguard.ParsePattern(text)
		if err != nil {
			return s, remedy.Wrap(err, "", remedy.New(remedy.SetOption, "follow_host"))
		}
		s.hosts = append(s.hosts, host)
	}
	if s.include, err = compilePatterns(p.Scope.Include); err == nil {
		s.exclude, err = compilePatterns(p.Scope.Exclude)
	}
	if err == nil {
		s.extractFrom, err = compilePatterns(p.Scope.ExtractFrom)
	}
	return s, err
}

func compilePatterns(patterns []string) (compiled []*regexp.Regexp, _ error) {
	for _, pattern := range patterns {
		expression, err := extract.CompileURLPattern(pattern)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, expression)
	}
	return compiled, nil
}

func (s *scope) containsSite(u *url.URL) bool {
	return scrape.IsWeb(u) && (s.sites[getSiteKey(u)] || slices.ContainsFunc(s.hosts, func(host hostguard.Pattern) bool { return host.Matches(u) }))
}

// filterPageLink is filterLink for a link on a page. It is cached, because most links appear on many pages.
func (s *scope) filterPageLink(link string, depth int) (request, bool) {
	if base, fragment, _ := strings.Cut(link, "#"); strings.IndexAny(fragment, "/!%") != 0 {
		link = base
	}
	s.mu.Lock()
	r, isCached := s.linkCache[link]
	s.mu.Unlock()
	if !isCached {
		if filtered, inScope := s.filterLink(link, kindPage, 0); inScope {
			r = filtered
		}
		s.mu.Lock()
		if len(s.linkCache) >= maxCachedLinks {
			clear(s.linkCache)
		}
		s.linkCache[link] = r
		s.mu.Unlock()
	}
	r.depth = depth
	return r, r.key != ""
}

// filterLink returns the request for link, and reports whether it is in scope.
func (s *scope) filterLink(link string, kind requestKind, depth int) (request, bool) {
	u, err := hostguard.ParseURL(link)
	if err != nil || len(link) > maxURLLength || !utf8.ValidString(link) || u.User != nil || !s.containsSite(u) {
		return request{}, false
	}
	a := newRequest(u, kind, depth)
	if len(a.key) > maxURLLength || !kind.isPage() {
		return a, len(a.key) <= maxURLLength
	}
	extension := strings.ToLower(path.Ext(u.Path))
	isFile := len(extension) > 1 && strings.Contains(fileExtensions, extension+" ")
	return a, !isFile && !matchesAny(s.exclude, a.url) && (s.include == nil || matchesAny(s.include, a.url))
}

// yieldsRows reports whether the rows of a page are kept.
func (s *scope) yieldsRows(pageURL string) bool {
	return s.extractFrom == nil || matchesAny(s.extractFrom, pageURL)
}

func matchesAny(patterns []*regexp.Regexp, rawURL string) bool {
	unescaped, _ := url.PathUnescape(rawURL)
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool {
		return p.MatchString(rawURL) || unescaped != "" && p.MatchString(unescaped)
	})
}
