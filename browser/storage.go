package browser

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
)

// A Cookie describes one of a page's cookies. Its value never leaves Chrome this way.
type Cookie struct {
	Name     string    `json:"name"`
	Domain   string    `json:"domain"`
	Path     string    `json:"path"`
	Length   int       `json:"length"` // of the value
	Expires  time.Time `json:"expires,omitzero"`
	HTTPOnly bool      `json:"http_only"`
	Secure   bool      `json:"secure"`
	SameSite string    `json:"same_site,omitempty"`
}

// Cookies lists the cookies that go to the tab's page. It needs read_storage.
func (t *Tab) Cookies(ctx context.Context) ([]Cookie, error) {
	return t.page.Run(ctx, func(ctx context.Context) ([]Cookie, error) {
		if err := t.page.Require(ctx, capability.Request{Capability: capability.ReadStorage}); err != nil {
			return nil, err
		}
		reply, err := cdp.Call(ctx, t.page.Session(), network.GetCookies, network.GetCookiesParams{URLs: []string{t.URL()}})
		cookies := []Cookie{}
		for _, c := range reply.Cookies {
			cookies = append(cookies, Cookie{c.Name, c.Domain, c.Path, len(c.Value), getExpiry(c), c.HTTPOnly, c.Secure, string(c.SameSite)})
		}
		return cookies, err
	})
}

func getExpiry(c *network.Cookie) time.Time {
	if c.Session {
		return time.Time{}
	}
	return time.Unix(int64(math.Round(c.Expires)), 0).UTC()
}

// AllCookies returns every cookie with its value, so that a program's own
// requests can continue a login. It needs read_storage. As in Chrome, a Domain
// with no leading dot is for that host alone.
func (b *Browser) AllCookies(ctx context.Context) ([]*http.Cookie, error) {
	reply, err := cdp.Call(ctx, b.conn.Browser(), storage.GetCookies, storage.GetCookiesParams{BrowserContextID: b.contextID})
	var cookies []*http.Cookie
	for _, c := range reply.Cookies {
		cookies = append(cookies, &http.Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: getExpiry(c), Secure: c.Secure, HttpOnly: c.HTTPOnly})
	}
	return cookies, err
}

// A StorageItem describes one key of local or session storage, without its value.
type StorageItem = injected.StorageItem

// Storage lists the page's local and session storage. It needs read_storage.
func (t *Tab) Storage(ctx context.Context) ([]StorageItem, error) {
	return t.page.Run(ctx, func(ctx context.Context) ([]StorageItem, error) {
		doc, err := t.page.MainDocument(ctx)
		if err != nil {
			return nil, err
		}
		if err := t.page.Require(ctx, capability.Request{Capability: capability.ReadStorage, Origin: doc.Origin()}); err != nil {
			return nil, err
		}
		return doc.Call(ctx, injected.ListStorageItems, injected.None{})
	})
}
