package page

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/sync/errgroup"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
)

const (
	// MaxFrameDepth is the deepest nesting of frames that glass enters.
	MaxFrameDepth = 16
	// FrameTimeout keeps one unresponsive frame from blocking a call on its page.
	FrameTimeout = 3 * time.Second
	// maxConcurrentCalls bounds the commands that a traversal has in flight.
	maxConcurrentCalls = 32
)

// A Document is what a Frame shows between two navigations.
type Document struct {
	frame              *Frame
	session            cdpclient.Session
	origin             string
	contextID          runtime.ExecutionContextID // of the isolated world
	uniqueContextID    string                     // the same, and unique across processes
	installLibrary     sync.Once
	destroyed          atomic.Bool
	large              atomic.Bool
	lacksBlurListeners atomic.Bool       // when its listeners were last listed
	lostHostList       atomic.Bool       // a reply that listed shadow hosts was not processed
	children           map[int]*Document // by the id of their frame element; the Manager's lock guards it
}

// Tab returns the document's tab.
func (d *Document) Tab() *Tab { return d.frame.tab }

// Frame returns the document's frame.
func (d *Document) Frame() *Frame { return d.frame }

// Session returns the session of the document's renderer.
func (d *Document) Session() cdpclient.Session { return d.session }

// Origin returns the document's origin when it was created.
func (d *Document) Origin() string { return d.origin }

// CurrentOrigin returns the document's origin, or "null" once it has been replaced.
func (d *Document) CurrentOrigin() string {
	return d.Tab().manager.withLock(func() string {
		if d.frame.document != d {
			return "null"
		}
		return d.frame.origin()
	})
}

// IsDestroyed reports whether the document has been replaced or removed.
func (d *Document) IsDestroyed() bool { return d.destroyed.Load() }

// IsLarge reports whether the document had enough elements, when it was last idle, for snapshots to be cached.
func (d *Document) IsLarge() bool { return d.large.Load() }

// Release lets the page collect a remote object.
func (d *Document) Release(object runtime.RemoteObjectID) {
	d.session.Send(d.Tab().manager.lifetimeCtx, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

// WithElement calls use with the remote object of the element with an id.
func (d *Document) WithElement(ctx context.Context, id int, use func(runtime.RemoteObjectID) error) error {
	object, err := d.callForHandle(ctx, injected.ResolveElementID, id)
	if err != nil {
		return err
	}
	if object == "" {
		return ErrContextDestroyed
	}
	defer d.Release(object)
	return use(object)
}

// WithBackendNode calls use with the remote object of a node.
func (d *Document) WithBackendNode(ctx context.Context, node cdp.BackendNodeID, use func(runtime.RemoteObjectID) error) error {
	resolved, err := cdp.Call(ctx, d.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: d.contextID})
	if err != nil {
		return d.classifyError(err)
	}
	defer d.Release(resolved.Object.ObjectID)
	return use(resolved.Object.ObjectID)
}

// ContentDocument returns the document, of any origin, in the frame element with an id.
func (d *Document) ContentDocument(ctx context.Context, id int) (*Document, error) {
	m := d.Tab().manager
	if child := m.withLock(func() *Document { return d.children[id] }); child != nil && !child.IsDestroyed() {
		return child, nil
	}
	var described dom.DescribeNodeResult
	err := d.WithElement(ctx, id, func(element runtime.RemoteObjectID) (err error) {
		described, err = cdp.Call(ctx, d.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element})
		return err
	})
	if err != nil {
		return nil, d.classifyError(err)
	}
	if described.Node == nil || described.Node.FrameID == "" {
		return nil, ErrContextDestroyed
	}
	child, err := m.withLock(func() *Frame {
		f := d.Tab().ensureFrame(described.Node.FrameID)
		f.parent = d.frame
		return f
	}).Document(ctx)
	if err == nil {
		m.update(func() {
			if d.children == nil {
				d.children = map[int]*Document{}
			}
			maps.DeleteFunc(d.children, func(_ int, cached *Document) bool { return cached.IsDestroyed() })
			d.children[id] = child
		})
	}
	return child, err
}

type frameDepthKey struct{}

// VisitFrames calls visit, concurrently, for the document in each frame element of ids. It returns one error or nil for each.
func (d *Document) VisitFrames(ctx context.Context, ids []int, visit func(ctx context.Context, index int, child *Document) error) []error {
	depth, _ := ctx.Value(frameDepthKey{}).(int)
	errs := make([]error, len(ids))
	var group errgroup.Group
	group.SetLimit(maxConcurrentCalls)
	for i, id := range ids {
		if depth >= MaxFrameDepth {
			errs[i] = fmt.Errorf("the page nests frames more than %d deep", MaxFrameDepth)
			continue
		}
		group.Go(func() error {
			ctx, cancel := context.WithTimeoutCause(context.WithValue(ctx, frameDepthKey{}, depth+1), FrameTimeout, fmt.Errorf("a frame did not respond within %s", FrameTimeout))
			defer cancel()
			child, err := d.ContentDocument(ctx, id)
			if errs[i] = err; err == nil {
				errs[i] = visit(ctx, i, child)
			}
			return nil
		})
	}
	_ = group.Wait() // Each frame has its own error.
	return errs
}

// classifyError maps Chrome's several errors for a destroyed document to ErrContextDestroyed.
func (d *Document) classifyError(err error) error {
	isProtocolError, message := cdpclient.IsProtocolError(err), strings.ToLower(err.Error())
	if d.IsDestroyed() && (isProtocolError || errors.Is(err, cdpclient.ErrDetached)) ||
		isProtocolError && (strings.Contains(message, "context") || strings.Contains(message, "navigated or closed")) {
		return ErrContextDestroyed
	}
	return err
}

// IgnoreStale drops the error of a check that ran after its input had already
// replaced the document, closed the tab or opened a dialog.
func IgnoreStale(err error) error {
	if HasError[*Dialog](err) || errors.Is(err, ErrContextDestroyed) || errors.Is(err, cdpclient.ErrDetached) {
		return nil
	}
	return err
}

// HasError reports whether the tree of err contains an E.
func HasError[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
