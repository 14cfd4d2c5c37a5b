package page

import (
	"context"
	jsonv2 "encoding/json/v2"
	"errors"
	"net/url"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/hostguard"
)

// worldName names the isolated world of the injected scripts, which shares the
// page's DOM and none of its JavaScript.
const worldName = "glass"

// ErrContextDestroyed is the result of a call to a document that a navigation has replaced.
var ErrContextDestroyed = errors.New("execution context destroyed by navigation; retry the action")

// A Frame shows one Document after another. The Manager's lock guards its fields.
type Frame struct {
	id             cdp.FrameID
	tab            *Tab
	parent         *Frame            // nil for the main frame, and for a frame that is older than the attachment
	session        cdpclient.Session // differs from the parent's if the frame is out of process
	url            string
	securityOrigin string
	document       *Document
}

// FrameInfo is a Frame's position in its tab at one moment.
type FrameInfo struct {
	ID      cdp.FrameID
	Parent  *Frame
	Session cdpclient.Session
}

// Info returns the frame's current position.
func (f *Frame) Info() FrameInfo {
	return f.tab.manager.withLock(func() FrameInfo { return FrameInfo{f.id, f.parent, f.session} })
}

// IsMain reports whether f is its tab's main frame.
func (f *Frame) IsMain() bool { return f == f.tab.mainFrame }

// ensureFrame returns the frame with an id, and creates it if it is unknown.
func (t *Tab) ensureFrame(id cdp.FrameID) *Frame {
	f := t.manager.frames[id]
	if f == nil {
		f = &Frame{id: id, tab: t, session: t.session}
		t.manager.frames[id] = f
	}
	return f
}

// origin returns the origin of the frame's URL, or the one that a blank frame inherits.
func (f *Frame) origin() string {
	for _, address := range []string{f.url, f.securityOrigin} {
		if u, err := url.Parse(address); err == nil && (u.Scheme == "http" || u.Scheme == "https" || u.Scheme == "file") {
			return hostguard.Origin(u)
		}
	}
	return "null"
}

func (f *Frame) destroyDocument() {
	if f.document != nil {
		f.document.destroyed.Store(true)
		f.document = nil
	}
}

func (t *Tab) destroyDocuments(session cdpclient.Session) {
	for _, f := range t.manager.frames {
		if f.document != nil && f.document.session == session {
			f.destroyDocument()
		}
	}
}

func (t *Tab) onFrameAttached(session cdpclient.Session, e *cdppage.EventFrameAttached) {
	f := t.ensureFrame(e.FrameID)
	f.parent, f.session = t.ensureFrame(e.ParentFrameID), session
}

func (t *Tab) onFrameDetached(session cdpclient.Session, e *cdppage.EventFrameDetached) {
	f := t.manager.frames[e.FrameID]
	if f == nil || f == t.mainFrame {
		return
	}
	if f.document != nil && f.document.session == session {
		f.destroyDocument()
	}
	if e.Reason != cdppage.FrameDetachedReasonSwap {
		t.dropRequests(func(r *trackedRequest) bool { return r.frameID == f.id })
		f.destroyDocument()
		// In an attached Chrome, a request from an unknown frame counts as the user's.
		if !t.manager.config.Attached {
			delete(t.manager.frames, f.id)
		}
	}
}

func (t *Tab) onContextCreated(session cdpclient.Session, e *runtime.EventExecutionContextCreated) {
	var auxData struct {
		FrameID   cdp.FrameID `json:"frameId"`
		IsDefault bool        `json:"isDefault"`
	}
	if e.Context == nil || jsonv2.Unmarshal(e.Context.AuxData, &auxData) != nil || auxData.FrameID == "" {
		return
	}
	f := t.ensureFrame(auxData.FrameID)
	switch {
	case auxData.IsDefault:
		f.securityOrigin, f.session = e.Context.Origin, session
	case e.Context.Name == worldName && (f.document == nil || f.document.uniqueContextID != e.Context.UniqueID):
		f.destroyDocument()
		f.session = session
		f.document = &Document{frame: f, session: session, origin: f.origin(), contextID: e.Context.ID, uniqueContextID: e.Context.UniqueID}
	}
}

func (t *Tab) onContextDestroyed(_ cdpclient.Session, e *runtime.EventExecutionContextDestroyed) {
	for _, f := range t.manager.frames {
		if f.document != nil && f.document.uniqueContextID == e.ExecutionContextUniqueID {
			f.destroyDocument()
		}
	}
}

// MainDocument returns the document of the main frame.
func (t *Tab) MainDocument(ctx context.Context) (*Document, error) { return t.mainFrame.Document(ctx) }

// Document returns the frame's document, and creates the isolated world if it has none.
func (f *Frame) Document(ctx context.Context) (*Document, error) {
	getDocument := func() *Document { return f.document }
	if doc := f.tab.manager.withLock(getDocument); doc != nil {
		return doc, nil
	}
	// Chrome creates the world by itself only for a document that it loaded.
	return f.tab.Run(ctx, func(ctx context.Context) (*Document, error) {
		_, err := cdp.Call(ctx, f.Info().Session, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: f.id, WorldName: worldName})
		if doc := f.tab.manager.withLock(getDocument); doc != nil {
			return doc, nil
		}
		if err == nil || cdpclient.IsProtocolError(err) || errors.Is(err, cdpclient.ErrDetached) {
			err = ErrContextDestroyed
		}
		return nil, err
	})
}

// RunInMainDocument calls read with the main document, and again if a navigation replaces it meanwhile.
func (t *Tab) RunInMainDocument[T any](ctx context.Context, read func(context.Context, *Document) (T, error)) (T, error) {
	const maxAttempts = 3
	return t.Run(ctx, func(ctx context.Context) (result T, err error) {
		for range maxAttempts {
			var doc *Document
			if doc, err = t.MainDocument(ctx); err == nil {
				result, err = read(ctx, doc)
			}
			if !errors.Is(err, ErrContextDestroyed) {
				break
			}
		}
		return result, err
	})
}

// Documents returns every document of the tab that has an isolated world.
func (t *Tab) Documents() []*Document {
	return t.manager.withLock(func() (docs []*Document) {
		for _, f := range t.manager.frames {
			if f.tab == t && f.document != nil {
				docs = append(docs, f.document)
			}
		}
		return docs
	})
}

// CrossOriginDocuments returns the documents of other origins, by the child of the main frame that contains them.
func (t *Tab) CrossOriginDocuments() map[cdp.FrameID][]*Document {
	t.manager.mu.Lock()
	defer t.manager.mu.Unlock()
	docs := map[cdp.FrameID][]*Document{}
	for _, f := range t.manager.frames {
		if f.tab != t || f.document == nil || f.session == t.session && f.securityOrigin == t.mainFrame.securityOrigin {
			continue
		}
		ancestor := f
		for ancestor != nil && ancestor.parent != t.mainFrame {
			ancestor = ancestor.parent
		}
		if ancestor != nil {
			docs[ancestor.id] = append(docs[ancestor.id], f.document)
		}
	}
	return docs
}
