package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/storagestate"
)

// filterStorageState returns the part of state that has not expired, and whose hosts rules allow.
func filterStorageState(state *storagestate.State, rules hostguard.Rules) *storagestate.State {
	now := time.Now()
	return &storagestate.State{
		Cookies: slices.DeleteFunc(slices.Clone(state.Cookies), func(c storagestate.Cookie) bool {
			return c.IsExpired(now) || !rules.AllowsCookieDomain(c.Domain)
		}),
		Origins: slices.DeleteFunc(slices.Clone(state.Origins), func(entry storagestate.Origin) bool {
			u, err := url.Parse(entry.Origin)
			return err != nil || !isHTTP(u) || !rules.AllowsCookieDomain(u.Hostname())
		}),
	}
}

// listImportedCookies returns the cookies of o.StorageState that a [Fetcher] sends.
func (o Options) listImportedCookies() (cookies []*http.Cookie) {
	if o.StorageState == nil {
		return nil
	}
	for _, c := range filterStorageState(o.StorageState, o.Hosts).Cookies {
		if c.PartitionKey == "" || !*cmp.Or(c.HasCrossSiteAncestor, new(true)) { // A page is a top-level request.
			cookies = append(cookies, c.ToHTTP())
		}
	}
	return cookies
}

// hasStoredCredentials reports whether the browser may be signed in to origin from its start.
// The contents of a profile or of the user's Chrome are unknown, so every origin counts there.
func (o Options) hasStoredCredentials(origin string) bool {
	return o.Profile != "" || o.Attach != "" && !o.Preset.Strict || o.StorageState != nil && o.StorageState.HasCredentials(origin)
}

// requireStorageState opens a scope that has storage_state. It is its own scope, so that the caller's action gains nothing.
func (o Options) requireStorageState(ctx context.Context, detail string) (_ context.Context, finish func(error), err error) {
	ctx, finish = o.Gate.OpenScope(ctx, capability.Call{})
	return ctx, finish, o.Gate.Require(ctx, capability.Request{Capability: capability.StorageState, Detail: detail})
}

// loadStorageState sets the allowed part of Options.StorageState. ctx must have storage_state.
func (b *Browser) loadStorageState(ctx context.Context) error {
	state := filterStorageState(b.options.StorageState, b.options.Hosts)
	if len(state.Cookies)+len(state.Origins) == 0 {
		b.notices.Add(Notice{Kind: NoticeWarning, Text: "the storage state has nothing to load: it is empty, its cookies have expired, or its hosts are not allowed"})
	}
	if err := b.setCookies(ctx, state.Cookies); err != nil {
		return err
	}
	for _, entry := range state.Origins {
		b.storagePage.addOrigin(entry.Origin)
		if len(entry.IndexedDB) > 0 {
			b.notices.Add(Notice{Kind: NoticeWarning, Text: "the IndexedDB data of " + entry.Origin + " in the storage state was not loaded"})
		}
	}
	return b.visitOrigins(ctx, state.Origins, func(session cdpclient.Session, entry *storagestate.Origin) error {
		var replies []*cdpclient.Reply
		for _, item := range entry.LocalStorage {
			replies = append(replies, session.Send(ctx, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: newStorageID(entry.Origin), Key: item.Name, Value: item.Value}))
		}
		return cdpclient.WaitAll(ctx, replies...)
	})
}

// setCookies sets each cookie separately, since one invalid cookie fails a whole command, and warns of those that Chrome did not store.
func (b *Browser) setCookies(ctx context.Context, cookies []storagestate.Cookie) error {
	var replies []*cdpclient.Reply
	for _, c := range cookies {
		replies = append(replies, b.conn.Browser().Send(ctx, storage.SetCookies, storage.SetCookiesParams{Cookies: []*network.CookieParam{toCookieParam(c)}, BrowserContextID: b.contextID}))
	}
	for _, reply := range replies {
		if err := reply.Wait(ctx); err != nil && !cdpclient.IsProtocolError(err) {
			return err
		}
	}
	stored, err := b.getCookies(ctx)
	if err != nil {
		return err
	}
	describeCookie := func(c storagestate.Cookie) string { return c.Name + " for " + strings.TrimPrefix(c.Domain, ".") }
	isStored := map[string]bool{}
	for _, c := range stored {
		isStored[describeCookie(c)] = true
	}
	if rejected := slices.DeleteFunc(slices.Clone(cookies), func(c storagestate.Cookie) bool { return isStored[describeCookie(c)] }); len(rejected) > 0 {
		b.notices.Add(Notice{Kind: NoticeWarning, Text: fmt.Sprintf("Chrome rejected %d of the storage state's cookies, such as %s", len(rejected), describeCookie(rejected[0]))})
	}
	return nil
}

func toCookieParam(c storagestate.Cookie) *network.CookieParam {
	param := &network.CookieParam{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly}
	if c.Secure || c.SameSite != "None" { // Chrome rejects None without Secure, which Firefox exports for an unspecified value.
		param.SameSite = network.CookieSameSite(c.SameSite)
	}
	if c.Expires > 0 {
		param.Expires = cdp.TimeSinceEpoch(c.Expires)
	}
	if c.PartitionKey != "" {
		param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: *cmp.Or(c.HasCrossSiteAncestor, new(true))}
	}
	return param
}

func (b *Browser) getCookies(ctx context.Context) (cookies []storagestate.Cookie, err error) {
	reply, err := cdp.Call(ctx, b.conn.Browser(), storage.GetCookies, storage.GetCookiesParams{BrowserContextID: b.contextID})
	for _, c := range reply.Cookies {
		cookie := storagestate.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite),
		}
		if key := c.PartitionKey; key != nil {
			cookie.PartitionKey, cookie.HasCrossSiteAncestor = key.TopLevelSite, &key.HasCrossSiteAncestor
		}
		cookies = append(cookies, cookie)
	}
	return cookies, err
}

// StorageState returns the cookies of the allowed hosts, and the local storage of each
// origin that was loaded or imported. It sends no request. It needs storage_state.
func (b *Browser) StorageState(ctx context.Context) (_ *storagestate.State, err error) {
	ctx, finish, err := b.options.requireStorageState(ctx, "save cookies and local storage")
	defer func() { finish(err) }()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, b.options.Timeout, fmt.Errorf("%w after %s", ErrTimeout, b.options.Timeout))
	defer cancel()
	state := new(storagestate.State)
	if state.Cookies, err = b.getCookies(ctx); err != nil {
		return nil, err
	}
	for _, tab := range b.Tabs() { // The user's tabs were loaded before the attachment.
		b.storagePage.addOrigin(tab.Origin())
	}
	for _, origin := range b.storagePage.listOrigins() {
		state.Origins = append(state.Origins, storagestate.Origin{Origin: origin})
	}
	state = filterStorageState(state, b.guard.CurrentRules())
	err = b.visitOrigins(ctx, state.Origins, func(session cdpclient.Session, entry *storagestate.Origin) error {
		reply, err := cdp.Call(ctx, session, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: newStorageID(entry.Origin)})
		for _, pair := range reply.Entries {
			entry.LocalStorage = append(entry.LocalStorage, storagestate.Item{Name: pair[0], Value: pair[1]})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	state.Origins = slices.DeleteFunc(state.Origins, func(entry storagestate.Origin) bool { return len(entry.LocalStorage) == 0 })
	return state, nil
}

func newStorageID(origin string) *domstorage.StorageID {
	return &domstorage.StorageID{SecurityOrigin: origin, IsLocalStorage: true}
}
