package input

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// A Point is a position in the tab's viewport, in CSS pixels.
type Point = injected.Point

// A hitTarget is a viewport point that hit-tests to element. An interceptor in
// each document on the path checks that the next input does too.
type hitTarget struct {
	Point
	Box       injected.BoundingBox // of element, in the viewport
	element   snapshot.Element
	ancestors []*page.Document
}

// findClickablePoint finds a hitTarget for e, and scrolls only if it must.
func (c *Controller) findClickablePoint(ctx context.Context, e snapshot.Element, action injected.PointerAction) (hitTarget, error) {
	return c.findOffsetPoint(ctx, e, action, nil)
}

// findOffsetPoint is findClickablePoint for one offset from the top left corner of e, or for any point if offset is nil.
func (c *Controller) findOffsetPoint(ctx context.Context, e snapshot.Element, action injected.PointerAction, offset *Point) (hit hitTarget, err error) {
	// The later alignments move the element out from under a sticky header or footer.
	for i, alignment := range []string{"", "center", "end", "start"} {
		var code injected.Actionability
		var attemptErr error
		hit, code, attemptErr = c.hitTest(ctx, e, injected.HitTestRequest{ID: e.ID, Action: action, Alignment: alignment, Offset: offset})
		if code != injected.Obscured && code != injected.OutsideViewport && code != injected.NoPointerEvents {
			return hit, attemptErr
		}
		if i <= 1 {
			err = attemptErr
		}
	}
	return hit, err
}

func (c *Controller) hitTest(ctx context.Context, e snapshot.Element, request injected.HitTestRequest) (hitTarget, injected.Actionability, error) {
	hit, doc := hitTarget{element: e}, e.Doc
	result, err := doc.Call(ctx, injected.FindClickablePoint, request)
	for err == nil && result.Actionability == "" && !doc.Frame().IsMain() {
		request.Point, request.Box = result.Point, result.Box
		if doc, result, err = hitTestParent(ctx, doc, request); err == nil {
			hit.ancestors = append(hit.ancestors, doc)
		}
	}
	if doc != e.Doc && result.Actionability != "" {
		stopInterceptors(ctx, append(hit.ancestors, e.Doc)...)
	}
	switch hit.Point, hit.Box = result.Point, result.Box; {
	case err != nil:
		return hit, "", err
	case result.Actionability == injected.NativeOption, result.Actionability == injected.OffsetOutside:
		return hit, result.Actionability, preventRetry(e.ToActionabilityError(result.Actionability))
	case result.Actionability == injected.Obscured:
		overlay := snapshot.Element{Doc: doc, ID: result.Overlay.ID, Role: sanitize.Truncate(result.Overlay.Tag, 60), Name: sanitize.Line(result.Overlay.Text)}
		err = page.Retryablef("%s is covered by %s; close or dismiss that first", e, c.reader.WithRef(overlay))
		return hit, result.Actionability, remedy.Wrap(err, remedy.TargetNotActionable)
	}
	return hit, result.Actionability, e.ToActionabilityError(result.Actionability)
}

// hitTestParent translates a point of doc to its parent document, and hit-tests it there.
func hitTestParent(ctx context.Context, doc *page.Document, request injected.HitTestRequest) (parent *page.Document, result injected.HitTestResult, err error) {
	frame := doc.Frame().Info()
	if frame.Parent == nil {
		return nil, result, page.ErrContextDestroyed
	}
	if parent, err = frame.Parent.Document(ctx); err != nil {
		return nil, result, err
	}
	owner, err := cdp.Call(ctx, parent.Session(), dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: frame.ID})
	if err == nil {
		err = parent.WithBackendNode(ctx, owner.BackendNodeID, func(iframe runtime.RemoteObjectID) (err error) {
			result, err = parent.CallWithObject(ctx, injected.TranslateFramePoint, request, iframe)
			return err
		})
	}
	if cdpclient.IsProtocolError(err) {
		err = page.ErrContextDestroyed
	}
	return parent, result, err
}

func stopInterceptors(ctx context.Context, docs ...*page.Document) {
	for _, doc := range docs {
		_, _ = doc.Call(ctx, injected.FinishInputTracking, injected.None{}) // A document that fails has no interceptor.
	}
}

// verifyHit reports whether the input reached its element. After a retryable error the page has seen none of it.
func (c *Controller) verifyHit(ctx context.Context, hit hitTarget) error {
	code, err := hit.element.Doc.Call(ctx, injected.FinishInputTracking, injected.None{})
	stopInterceptors(ctx, hit.ancestors...)
	switch {
	case errors.Is(err, page.ErrContextDestroyed):
		return nil // The input navigated.
	case err != nil:
		return err
	}
	return c.toHitError(ctx, hit.element, code)
}

// toHitError limits the retries of input that the page has partly received.
func (c *Controller) toHitError(ctx context.Context, e snapshot.Element, code injected.Actionability) error {
	const maxHitTargetFailures = 5
	if op := c.tab.Operation(ctx); op != c.countedOperation {
		c.countedOperation, c.hitTargetFailureCount = op, 0
	}
	if code == injected.MovedAfterPress {
		return newPostconditionError("%s", e.ToActionabilityError(code))
	}
	if code == injected.NotReceived || code == injected.MovedDuringClick {
		if c.hitTargetFailureCount++; c.hitTargetFailureCount >= maxHitTargetFailures {
			return preventRetry(e.ToActionabilityError(code))
		}
	}
	return e.ToActionabilityError(code)
}
