package extract

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Next is the way to the next page. It has no URL and no Click on the last.
type Next struct {
	URL       string
	Click     bool // it is a control, not a link
	IsMatched bool // the selector matched, even if the control is disabled
}

// A Link is an absolute URL that a page links to, shows in a frame or refreshes to.
type Link struct {
	URL       string
	Nofollow  bool
	HeadingID string // of the heading that contains the link
}

// A Refresh is the navigation of a meta element or a Refresh header.
type Refresh struct {
	URL   string // empty if the page only reloads
	Delay time.Duration
}

// IsRedirect reports whether the refresh replaces the page at pageURL so soon that it acts as a redirect.
func (r Refresh) IsRedirect(pageURL string) bool {
	const maxDelay = 5 * time.Second
	target, _, _ := strings.Cut(r.URL, "#")
	current, _, _ := strings.Cut(pageURL, "#")
	return r.Delay <= maxDelay && target != current && (strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://"))
}

var refreshPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(\d{0,9})[\d.]*(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))`)
})

// ParseRefresh parses a value such as "0; url=/new".
func ParseRefresh(value, baseURL string) Refresh {
	match := refreshPattern().FindStringSubmatch(value)
	if match == nil || strings.TrimSpace(match[2]+match[3]+match[4]) == "" {
		return Refresh{}
	}
	seconds, _ := strconv.Atoi(match[1]) // ".5" has no whole seconds.
	return Refresh{ResolveURL(baseURL, match[2]+match[3]+match[4]), time.Duration(seconds) * time.Second}
}

// ResolveURL resolves reference as a browser does. It returns one that is invalid unchanged.
func ResolveURL(baseURL, reference string) string { return newURLResolver(baseURL).resolve(reference) }

func (b *builder) readLinks(matches []Match) []Link {
	links := make([]Link, 0, len(matches))
	for _, m := range matches {
		name := "href"
		if m.Node.DataAtom == atom.Iframe || m.Node.DataAtom == atom.Frame {
			name = "src"
		}
		if reference, found := lookupAttribute(m.Node, name); found {
			link := Link{URL: b.urls.resolve(reference), Nofollow: hasToken(m.Node, "rel", "nofollow")}
			if heading := findClosest(m.Node, isHeading); heading != nil {
				link.HeadingID = getAttribute(heading, "id")
			}
			links = append(links, link)
		}
	}
	return links
}

// readNext returns the next page's URL, or else that the control needs a click. A disabled control ends pagination.
func (b *builder) readNext(matches []Match) Next {
	if len(matches) == 0 || matches[0].Node == nil {
		return Next{}
	}
	control, next := matches[0].Node, Next{IsMatched: true}
	if findClosest(control, isDisabled) != nil {
		return next
	}
	link := findClosest(control, func(n *html.Node) bool { return hasAttribute(n, "href") })
	if children := matches[0].Children; link == nil && len(children) > 0 && len(children[0]) > 0 {
		link = children[0][0].Node
	}
	if link != nil {
		if href := strings.TrimSpace(getAttribute(link, "href")); href != "" && href != "#" && !strings.HasPrefix(strings.ToLower(href), "javascript:") {
			next.URL = b.urls.resolve(href)
			return next
		}
	}
	l := getLayout(control)
	next.Click = !l.isHidden && (control.DataAtom != atom.A || hasAttribute(control, "href") || l.hasPointer)
	return next
}

func isDisabled(n *html.Node) bool {
	return hasAttribute(n, "disabled") || getAttribute(n, "aria-disabled") == "true" || hasToken(n, "class", "disabled")
}

// readDirectives sets the robots directives and the refresh of result from meta elements.
func (b *builder) readDirectives(matches []Match, result *Result) {
	var directives []string
	for _, m := range matches {
		name, content := strings.ToLower(getAttribute(m.Node, "name")), getAttribute(m.Node, "content")
		if name == "robots" || name == "glass" {
			directives = append(directives, content)
		}
		isInNoscript := findClosest(m.Node, func(n *html.Node) bool { return n.DataAtom == atom.Noscript }) != nil
		if result.Refresh.URL == "" && !isInNoscript && strings.EqualFold(getAttribute(m.Node, "http-equiv"), "refresh") {
			result.Refresh = ParseRefresh(content, b.urls.base)
		}
	}
	result.Robots = strings.Join(directives, ",")
}

// readMetadata returns the page's title, language and canonical URL, and the first value of each meta element.
func (b *builder) readMetadata(title string, matches []Match) (metadata Row) {
	names, values := []string{"title", "lang", "canonical"}, map[string]string{"title": title, "lang": "", "canonical": ""}
	for _, m := range matches {
		name, value := strings.ToLower(cmp.Or(getAttribute(m.Node, "name"), getAttribute(m.Node, "property"))), getAttribute(m.Node, "content")
		switch {
		case m.Node.DataAtom == atom.Html:
			name, value = "lang", getAttribute(m.Node, "lang")
		case m.Node.DataAtom == atom.Link && hasToken(m.Node, "rel", "canonical") && hasAttribute(m.Node, "href"):
			name, value = "canonical", b.urls.resolve(getAttribute(m.Node, "href"))
		case m.Node.DataAtom != atom.Meta, name == "", strings.Contains(name, "csrf"), strings.Contains(name, "xsrf"): // Frameworks store CSRF tokens there.
			continue
		}
		if _, isKnown := values[name]; !isKnown {
			names = append(names, name)
		}
		values[name] = cmp.Or(values[name], value)
	}
	for _, name := range names {
		if values[name] != "" {
			metadata = append(metadata, NewCell(name, values[name]))
		}
	}
	return metadata
}
