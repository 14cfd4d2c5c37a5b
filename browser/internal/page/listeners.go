package page

import (
	"cmp"
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/sync/errgroup"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
)

const (
	// maxListenerTargets bounds the nodes that are resolved, one command each, for a document.
	maxListenerTargets = 2000
	// maxListenersPerTarget is exceeded by the root at which a framework handles every kind of event.
	maxListenersPerTarget = 30
)

// ListenerTargets tells the injected library of one document which elements have input listeners. The zero value is ready to use.
type ListenerTargets struct {
	document runtime.RemoteObjectID
	ids      map[listenerTarget]int // the element id of each registered target, or 0 if it has none
}

type listenerTarget struct {
	node               cdp.BackendNodeID
	hasPointerListener bool
}

// Update sends the library of d the targets that have been added and removed since the last call.
func (t *ListenerTargets) Update(ctx context.Context, d *Document) error {
	targets, err := t.list(ctx, d)
	if cdpclient.IsProtocolError(err) {
		return nil // The document is being replaced, which the next call on it reports.
	} else if err != nil {
		return err
	}
	var request injected.ListenerUpdate
	var added []listenerTarget
	ids := make(map[listenerTarget]int, len(targets))
	for _, target := range targets {
		id, isRegistered := t.ids[target]
		if ids[target] = id; !isRegistered {
			added, request.HasPointerListener = append(added, target), append(request.HasPointerListener, target.hasPointerListener)
		}
	}
	for target, id := range t.ids {
		if _, isRetained := ids[target]; !isRetained && id != 0 {
			request.RemovedIDs = append(request.RemovedIDs, id)
		}
	}
	if len(added)+len(request.RemovedIDs) > 0 {
		const objectGroup = "listeners"
		defer d.session.Send(d.Tab().manager.lifetimeCtx, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
		objects := make([]runtime.RemoteObjectID, len(added))
		var group errgroup.Group
		group.SetLimit(maxConcurrentCalls)
		for i, target := range added {
			group.Go(func() error {
				// A node that has been collected, or is in another frame, resolves to no object.
				if reply, err := cdp.Call(ctx, d.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: target.node, ExecutionContextID: d.contextID, ObjectGroup: objectGroup}); err == nil {
					objects[i] = reply.Object.ObjectID
				}
				return nil
			})
		}
		_ = group.Wait()
		addedIDs, err := d.CallWithObject(ctx, injected.UpdateListenerTargets, request, objects...)
		if err != nil {
			return err
		}
		for i, id := range addedIDs {
			ids[added[i]] = id
		}
	}
	t.ids = ids
	return nil
}

func isBlurListener(listener *domdebugger.EventListener) bool {
	return listener.Type == "blur" || listener.Type == "focusout" || listener.Type == "change"
}

// HasBlurListener reports whether the element with an id itself listens for an event that losing the focus fires.
func (d *Document) HasBlurListener(ctx context.Context, id int) (bool, error) {
	if d.lacksBlurListeners.Swap(false) { // The input that follows may add one.
		return false, nil
	}
	object, err := d.resolveInMainWorld(ctx, injected.ResolveElementID, id)
	if err != nil {
		return false, err
	}
	defer d.Release(object)
	reply, err := cdp.Call(ctx, d.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: object})
	if err != nil {
		return false, d.classifyError(err)
	}
	return slices.ContainsFunc(reply.Listeners, isBlurListener), nil
}

// resolveInMainWorld returns the node that getNode returns, in the page's own world. Given an object of another
// world, DOMDebugger.getEventListeners compiles event handler attributes there, which crashes the renderer.
func (d *Document) resolveInMainWorld[In any](ctx context.Context, getNode injected.Function[In, injected.None], in In) (runtime.RemoteObjectID, error) {
	object, err := d.callForHandle(ctx, getNode, in)
	if err != nil || object == "" {
		return "", cmp.Or(err, ErrContextDestroyed)
	}
	defer d.Release(object)
	described, err := cdp.Call(ctx, d.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
	if err != nil {
		return "", d.classifyError(err)
	}
	resolved, err := cdp.Call(ctx, d.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.BackendNodeID})
	if err != nil {
		return "", d.classifyError(err)
	}
	return resolved.Object.ObjectID, nil
}

// list returns the nodes of d that have a pointer or key listener, in document order.
func (t *ListenerTargets) list(ctx context.Context, d *Document) (targets []listenerTarget, err error) {
	if t.document == "" {
		if t.document, err = d.resolveInMainWorld(ctx, injected.GetDocumentOrProbe, false); err != nil {
			return nil, err
		}
	}
	reply, err := cdp.Call(ctx, d.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: t.document, Depth: new(int64(-1)), Pierce: new(true)})
	if err != nil {
		return nil, d.classifyError(err)
	}
	counts, indexes := map[cdp.BackendNodeID]int{}, map[cdp.BackendNodeID]int{}
	for _, listener := range reply.Listeners {
		counts[listener.BackendNodeID]++
	}
	d.lacksBlurListeners.Store(!slices.ContainsFunc(reply.Listeners, func(listener *domdebugger.EventListener) bool {
		return isBlurListener(listener) && counts[listener.BackendNodeID] <= maxListenersPerTarget
	}))
	for _, listener := range reply.Listeners {
		node, isPointer := listener.BackendNodeID, false
		switch listener.Type {
		case "click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup":
			isPointer = true
		case "keydown", "keyup", "keypress":
		default:
			continue
		}
		if index, isListed := indexes[node]; isListed {
			targets[index].hasPointerListener = targets[index].hasPointerListener || isPointer
		} else if node != 0 && counts[node] <= maxListenersPerTarget && len(targets) < maxListenerTargets {
			indexes[node], targets = len(targets), append(targets, listenerTarget{node, isPointer})
		}
	}
	return targets, nil
}
