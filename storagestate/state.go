// Package storagestate reads and writes a browser's cookies and local storage, as
// Playwright's storage state or as a Netscape cookies.txt. No error quotes a value.
package storagestate

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.com/glass/internal/base/origin"
	"example.com/glass/internal/base/textfile"
)

const (
	// MaxSize is the size limit of a file, in bytes.
	MaxSize = 64 << 20
	// SessionExpiry is [Cookie].Expires for a cookie that ends with the browser.
	SessionExpiry = -1
	// maxExpiry is the end of the year 9999, the latest that Playwright accepts.
	maxExpiry = 253402300799
)

// A State is the cookies and local storage of one browser.
type State struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
}

// A Cookie has the fields of Playwright's format.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"` // with a leading dot, it includes subdomains
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"` // Unix time in seconds, or SessionExpiry
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite"` // Strict, Lax, None, or empty if unspecified

	PartitionKey         string `json:"partitionKey,omitempty"` // the top-level site of a partitioned cookie
	HasCrossSiteAncestor *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

// An Origin is the local storage of one origin.
type Origin struct {
	Origin       string `json:"origin"`
	LocalStorage []Item `json:"localStorage"`
	// IndexedDB has one element for each database in the file. They are not loaded.
	IndexedDB []struct{} `json:"indexedDB,omitempty"`
}

// An Item is one key of local storage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Load reads the file at path, in either format.
func Load(path string) (*State, error) {
	text, err := textfile.ReadFile(path, MaxSize)
	if err != nil {
		return nil, err
	}
	state, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return state, nil
}

// Parse decodes text in either format, and canonicalizes its domains and origins.
func Parse(text string) (*State, error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return nil, errors.New("the file is empty; save a storage state with `glass state save` or Playwright")
	case trimmed[0] == '[':
		return nil, errors.New(`the file is a JSON array; expected Playwright's {"cookies": […], "origins": […]} or a Netscape cookies.txt`)
	case trimmed[0] == '{':
		return parseJSON(text)
	}
	return parseNetscape(text)
}

// canonicalize validates c, and applies the defaults of both formats.
func (c *Cookie) canonicalize() error {
	domain, includesSubdomains := strings.CutPrefix(strings.TrimSpace(c.Domain), ".")
	if host, _, err := net.SplitHostPort(domain); err == nil { // wget appends the port
		domain = host
	}
	host, err := origin.CanonicalHost(strings.Trim(domain, "[]"))
	if err != nil {
		return errors.New("the domain is missing, or is not a host name")
	}
	address, err := netip.ParseAddr(host)
	switch c.Domain = host; {
	case address.Is6():
		c.Domain = "[" + host + "]"
	case err != nil && includesSubdomains:
		c.Domain = "." + host
	}
	if c.Path = cmp.Or(c.Path, "/"); c.Path[0] != '/' {
		return errors.New("the path does not start with /")
	}
	if c.Name+c.Value == "" || strings.ContainsFunc(c.Name+c.Value+c.Path, func(r rune) bool { return r < ' ' }) {
		return errors.New("the name and value are empty, or a field contains a control character")
	}
	if c.Expires = min(c.Expires, maxExpiry); c.Expires <= 0 {
		c.Expires = SessionExpiry
	}
	policies := []string{"", "Strict", "Lax", "None"}
	index := slices.IndexFunc(policies, func(policy string) bool { return strings.EqualFold(policy, c.SameSite) })
	if index < 0 {
		return errors.New("sameSite must be Strict, Lax or None")
	}
	c.SameSite = policies[index]
	return nil
}

// IsExpired reports whether c expired before now.
func (c Cookie) IsExpired(now time.Time) bool {
	return c.Expires > 0 && c.Expires <= float64(now.Unix())
}

// ToHTTP converts c. A Domain with no leading dot is for that host alone.
func (c Cookie) ToHTTP() *http.Cookie {
	cookie := &http.Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly}
	if c.Expires > 0 {
		cookie.Expires = time.Unix(int64(c.Expires), 0).UTC()
	}
	return cookie
}

// HasCredentials reports whether s has a cookie for the host of canonicalOrigin, or local storage for that origin.
func (s *State) HasCredentials(canonicalOrigin string) bool {
	u, err := url.Parse(canonicalOrigin)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(s.Origins, func(o Origin) bool { return o.Origin == canonicalOrigin }) ||
		slices.ContainsFunc(s.Cookies, func(c Cookie) bool {
			return strings.Trim(c.Domain, "[]") == u.Hostname() || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+u.Hostname(), c.Domain)
		})
}
