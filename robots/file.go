// Package robots obeys robots.txt as RFC 9309 defines it, and paces requests to each host.
package robots

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/temoto/robotstxt"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is how much of a robots.txt is read. RFC 9309 asks for at least 500 KiB.
const MaxSize = 1 << 20

// A File holds the rules of one robots.txt for one agent. The zero File has no rules,
// and so allows everything.
type File struct {
	CrawlDelay time.Duration
	Sitemaps   []string
	rules      []rule
}

// A Decision states whether a URL may be fetched, and which rule decided.
type Decision struct {
	Allowed bool
	Reason  string
}

// Parse reads the groups that name userAgent's product token, or else those for *.
// No input is an error: an invalid line is skipped, as the RFC requires.
func Parse(data []byte, userAgent string) *File {
	var named, wildcard File
	var sitemaps []string
	var hasNamedGroup, inRules, afterDelay bool
	// A Crawl-delay does not end a group of rules, but it belongs only to the agents directly before it.
	var ruleGroup, delayGroup []*File
	token := parseProductToken(userAgent)
	for i, line := range splitLines(data) {
		switch key, value := parseRecord(line); key {
		case "user-agent", "useragent":
			if inRules {
				ruleGroup = nil
			}
			if inRules || afterDelay {
				delayGroup, inRules, afterDelay = nil, false, false
			}
			file := &wildcard
			if token != "" && parseProductToken(value) == token {
				file, hasNamedGroup = &named, true
			} else if getFirstWord(value) != "*" {
				continue
			}
			ruleGroup, delayGroup = appendUnique(ruleGroup, file), appendUnique(delayGroup, file)
		case "allow", "disallow":
			inRules = true
			for _, file := range ruleGroup {
				if value != "" {
					file.rules = append(file.rules, newRule(key == "allow", value, i+1))
				}
			}
		case "crawl-delay", "crawldelay":
			afterDelay = true
			for _, file := range delayGroup {
				file.CrawlDelay = max(file.CrawlDelay, parseCrawlDelay(value))
			}
		case "sitemap":
			sitemaps = append(sitemaps, parseExtension("Sitemap", strings.ReplaceAll(value, " ", "%20")).Sitemaps...)
		}
	}
	if !hasNamedGroup {
		named = wildcard
	}
	named.Sitemaps = sitemaps
	return &named
}

func appendUnique(group []*File, file *File) []*File {
	if slices.Contains(group, file) {
		return group
	}
	return append(group, file)
}

// Decide applies the longest matching rule; Allow wins a tie.
func (f *File) Decide(u *url.URL) Decision {
	target := u.RequestURI()
	if target == "/robots.txt" {
		return Decision{true, "robots.txt itself is always allowed"}
	}
	target = normalize(target)
	var best *rule
	for i := range f.rules {
		r := &f.rules[i]
		if (best == nil || r.length > best.length || r.length == best.length && r.allow && !best.allow) && r.matches(target) {
			best = r
		}
	}
	switch {
	case best == nil:
		return Decision{true, "no rule matches"}
	case best.allow:
		return Decision{true, fmt.Sprintf("Allow: %s (line %d)", best.text, best.line)}
	}
	return Decision{false, fmt.Sprintf("Disallow: %s (line %d)", best.text, best.line)}
}

func splitLines(data []byte) []string {
	if len(data) > MaxSize {
		// A partial rule would match other URLs, so truncate at a line boundary.
		data = data[:max(0, bytes.LastIndexAny(data[:MaxSize], "\r\n"))]
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
}

func parseRecord(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if words := strings.Fields(line); !found {
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1] // a missing colon is unambiguous
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

func getFirstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// parseProductToken is the name in a user agent: "glass" in "Glass/1.2 (+https://…)".
// Digits count, though the RFC leaves them out, because real crawlers have them.
func parseProductToken(userAgent string) string {
	return takePrefix(strings.ToLower(strings.TrimSpace(userAgent)), "abcdefghijklmnopqrstuvwxyz0123456789_-")
}

func takePrefix(text, set string) string {
	return text[:len(text)-len(strings.TrimLeft(text, set))]
}

// parseCrawlDelay reads seconds as sites write them, such as "10", "0,5" or "10s".
func parseCrawlDelay(value string) time.Duration {
	seconds := takePrefix(strings.ReplaceAll(value, ",", "."), "0123456789.")
	const maxDigits = 9 // any more would overflow a Duration and read as no delay
	if whole, _, _ := strings.Cut(strings.TrimLeft(seconds, "0"), "."); len(whole) > maxDigits {
		seconds = strings.Repeat("9", maxDigits)
	}
	return parseExtension("Crawl-delay", seconds).FindGroup("*").CrawlDelay
}

// parseExtension reads one record that the RFC leaves undefined. The library gets it
// alone, because it rejects a whole file for one bad line and groups differently.
func parseExtension(key, value string) *robotstxt.RobotsData {
	data, err := robotstxt.FromString("User-agent: *\n" + key + ": " + value + "\n")
	if err != nil {
		return &robotstxt.RobotsData{}
	}
	return data
}
