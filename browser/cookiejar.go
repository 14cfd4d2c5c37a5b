package browser

import (
	"encoding/hex"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/publicsuffix"
)

// A cookieJar returns names and values verbatim, as a browser does. Package net/http drops
// or rewrites those with quotes, spaces or non-ASCII text, so it only sees them in hexadecimal.
type cookieJar struct {
	jar       *cookiejar.Jar
	hasCookie atomic.Bool
}

const maxCookieSize = 4096 // of the name and the value, as in Chrome

// expiresLayouts are the date formats that browsers accept besides those of net/http, without a weekday and a zone.
var expiresLayouts = []string{"2 Jan 2006 15:04:05", "2 Jan 06 15:04:05", "Jan 2 2006 15:04:05", "Jan 2 15:04:05 2006"}

func newCookieJar(cookies []*http.Cookie) *cookieJar {
	j := new(cookieJar)
	j.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	for _, cookie := range cookies {
		c := *cookie
		host, includesSubdomains := strings.CutPrefix(c.Domain, ".")
		if !includesSubdomains {
			c.Domain = ""
		}
		j.add(&url.URL{Scheme: "https", Host: host}, &c)
	}
	return j
}

func (j *cookieJar) add(u *url.URL, c *http.Cookie) {
	c.Name, c.Value = hex.EncodeToString([]byte(c.Name)), hex.EncodeToString([]byte(c.Value))
	j.jar.SetCookies(u, []*http.Cookie{c})
	j.hasCookie.Store(true)
}

// store saves the cookies of a response's Set-Cookie headers.
func (j *cookieJar) store(u *url.URL, headers []string) {
	for _, header := range headers {
		pair, attributes, _ := strings.Cut(header, ";")
		c, err := http.ParseSetCookie("name=;" + attributes)
		if err != nil || len(pair) > maxCookieSize+len("=") {
			continue
		}
		name, value, hasName := strings.Cut(pair, "=")
		if !hasName {
			name, value = "", name
		}
		if c.Name, c.Value = strings.Trim(name, " \t"), strings.Trim(value, " \t"); c.Expires.IsZero() {
			c.Expires = parseExpires(c.RawExpires)
		}
		j.add(u, c)
	}
}

// parseExpires returns the zero time, which makes a session cookie, if text is not a date.
func parseExpires(text string) time.Time {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == ',' || r == '-' })
	const wordCount = 4
	for start := 0; start <= 1 && start+wordCount <= len(words); start++ {
		for _, layout := range expiresLayouts {
			if date, err := time.Parse(layout, strings.Join(words[start:start+wordCount], " ")); err == nil {
				return date
			}
		}
	}
	return time.Time{}
}

// formatHeader returns the value of the Cookie header for u.
func (j *cookieJar) formatHeader(u *url.URL) string {
	if !j.hasCookie.Load() {
		return ""
	}
	var pairs []string
	for _, c := range j.jar.Cookies(u) {
		name, _ := hex.DecodeString(c.Name) // add has encoded both.
		value, _ := hex.DecodeString(c.Value)
		pairs = append(pairs, strings.TrimPrefix(string(name)+"="+string(value), "="))
	}
	return strings.Join(pairs, "; ")
}
