package browser

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/origin"
	"example.com/glass/storagestate"
)

// emptyDocument names an icon, so that Chrome requests none.
const emptyDocument = `<!doctype html><link rel="icon" href="data:,">`

// A storagePage gives access to local storage, which Chrome exposes only through a document of
// its origin. It is a hidden target whose requests glass fulfills itself, so no server is contacted.
type storagePage struct {
	visitMu sync.Mutex // serializes visitOrigins

	mu      sync.Mutex
	origins map[string]bool // that may have local storage; Chrome cannot list them
	// The headless shell auto-attaches to a hidden target before it reports its id, so attachments are deferred meanwhile.
	isCreating          bool
	deferredAttachments []cdpclient.Event
	targetID            target.ID
	fulfillRequest      func(cdpclient.Session, fetch.RequestID)
}

func (p *storagePage) addOrigin(address string) {
	const maxOriginCount = 10_000
	p.mu.Lock()
	defer p.mu.Unlock()
	if canonical, err := origin.Parse(address); err == nil && len(p.origins) < maxOriginCount {
		if p.origins == nil {
			p.origins = map[string]bool{}
		}
		p.origins[canonical] = true
	}
}

func (p *storagePage) listOrigins() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.origins))
}

// handleEvent records the origin of each document, and reports whether the page manager must not get e.
func (p *storagePage) handleEvent(e cdpclient.Event) (isConsumed bool) {
	if e.Method == cdproto.EventPageFrameNavigated {
		e.Dispatch(func(_ cdpclient.Session, navigated *cdppage.EventFrameNavigated) {
			p.addOrigin(navigated.Frame.SecurityOrigin)
		})
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.isCreating && e.Method == cdproto.EventTargetAttachedToTarget:
		p.deferredAttachments, isConsumed = append(p.deferredAttachments, e), true
	case p.targetID == "":
	case e.Method == cdproto.EventTargetAttachedToTarget:
		e.Dispatch(func(parent cdpclient.Session, attached *target.EventAttachedToTarget) {
			if isConsumed = attached.TargetInfo.TargetID == p.targetID; isConsumed && attached.WaitingForDebugger {
				parent.Send(context.Background(), target.DetachFromTarget, target.DetachFromTargetParams{SessionID: attached.SessionID})
			}
		})
	case e.Method == cdproto.EventFetchRequestPaused:
		e.Dispatch(func(session cdpclient.Session, paused *fetch.EventRequestPaused) {
			if isConsumed = paused.FrameID == cdp.FrameID(p.targetID); isConsumed {
				go p.fulfillRequest(session, paused.RequestID)
			}
		})
	}
	return isConsumed
}

// createHiddenTarget creates the target of b.storagePage, whose requests get an empty document.
func (b *Browser) createHiddenTarget(ctx context.Context) (target.ID, error) {
	p := &b.storagePage
	p.mu.Lock()
	p.isCreating = true
	p.mu.Unlock()
	created, err := cdp.Call(ctx, b.conn.Browser(), target.CreateTarget, target.CreateTargetParams{
		URL: page.BlankURL, BrowserContextID: b.contextID, Hidden: new(true), Background: new(true),
	})
	p.mu.Lock()
	attachments := p.deferredAttachments
	p.isCreating, p.deferredAttachments, p.targetID = false, nil, created.TargetID
	p.fulfillRequest = func(session cdpclient.Session, id fetch.RequestID) {
		session.Send(ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: id, ResponseCode: http.StatusOK, Body: []byte(emptyDocument),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
	}
	p.mu.Unlock()
	for _, e := range attachments {
		if !p.handleEvent(e) {
			b.pages.HandleEvent(e)
		}
	}
	return created.TargetID, err
}

// visitOrigins calls visit with a session whose document has the origin of each entry.
func (b *Browser) visitOrigins(ctx context.Context, entries []storagestate.Origin, visit func(cdpclient.Session, *storagestate.Origin) error) error {
	if len(entries) == 0 {
		return nil
	}
	b.storagePage.visitMu.Lock()
	defer b.storagePage.visitMu.Unlock()
	targetID, err := b.createHiddenTarget(ctx)
	if err != nil {
		return err
	}
	root := b.conn.Browser()
	defer root.Send(b.lifetimeCtx, target.CloseTarget, target.CloseTargetParams{TargetID: targetID})
	attached, err := cdp.Call(ctx, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: targetID, Flatten: new(true)})
	if err != nil {
		return err
	}
	session := b.conn.Session(attached.SessionID)
	if err := cdpclient.WaitAll(ctx,
		session.Send(ctx, network.Enable, network.EnableParams{}),
		session.Send(ctx, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
		session.Send(ctx, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}}),
	); err != nil {
		return err
	}
	for i := range entries {
		_, err := cdp.Call(ctx, session, cdppage.Navigate, cdppage.NavigateParams{URL: entries[i].Origin + "/"})
		if err == nil {
			err = visit(session, &entries[i])
		}
		if err != nil {
			return fmt.Errorf("cannot access the local storage of %s: %w", entries[i].Origin, err)
		}
	}
	return nil
}
