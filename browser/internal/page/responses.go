package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"example.com/glass/capability"
)

const maxCapturedBytes = 8 * MaxPageSize // of one page's responses that Chrome keeps

// A responseCapture lists the data requests of the current document whose URLs match.
type responseCapture struct {
	matchesURL func(string) bool
	requests   []*capturedRequest
}

type capturedRequest struct {
	*trackedRequest
	id   network.RequestID
	body []byte // nil until it is read
}

// CaptureResponses has Chrome keep the response bodies of later pages, for CapturedBodies.
func (t *Tab) CaptureResponses(matchesURL func(string) bool) {
	t.manager.update(func() { t.network.capture = &responseCapture{matchesURL: matchesURL} })
	t.Send(network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(maxCapturedBytes)), MaxResourceBufferSize: new(int64(MaxPageSize)), MaxPostDataSize: new(int64(1)),
	})
}

func (c *responseCapture) add(id network.RequestID, r *trackedRequest) {
	isData := r.Type == string(network.ResourceTypeFetch) || r.Type == string(network.ResourceTypeXHR)
	if c != nil && isData && r.Method != http.MethodOptions && !r.isPrefetch && c.matchesURL(r.URL) {
		c.requests = append(c.requests, &capturedRequest{trackedRequest: r, id: id})
	}
}

// CapturedBodies returns the bodies of the current document's matching responses, in the order
// of their requests. It needs read_response_bodies, and fails if one of the requests has.
func (t *Tab) CapturedBodies(ctx context.Context) ([][]byte, error) {
	return t.Run(ctx, func(ctx context.Context) (bodies [][]byte, err error) {
		if err := t.Require(ctx, capability.Request{Capability: capability.ReadResponseBodies}); err != nil {
			return nil, err
		}
		requests := t.manager.withLock(func() (requests []*capturedRequest) {
			requests, err = t.listCapturedRequests()
			return requests
		})
		for i := 0; err == nil && i < len(requests); i++ {
			r := requests[i]
			if r.body == nil {
				reply, err := cdp.Call(ctx, r.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: r.id})
				if r.body = reply.Body; err != nil {
					return nil, fmt.Errorf("cannot read the response of %s: %w", r.URL, err)
				}
			}
			bodies = append(bodies, r.body)
		}
		return bodies, err
	})
}

// listCapturedRequests returns those that have a body. The caller holds the manager's lock.
func (t *Tab) listCapturedRequests() (requests []*capturedRequest, _ error) {
	capture, document := t.network.capture, t.navigation.documentRequest
	if capture == nil || document == nil {
		return nil, errors.New("responses are captured only in a tab of Extractor.NewTab")
	}
	capture.requests = slices.DeleteFunc(capture.requests, func(r *capturedRequest) bool { return r.sequence < document.sequence })
	for _, r := range capture.requests {
		switch {
		case r.Status >= http.StatusBadRequest:
			return nil, fmt.Errorf("the captured request for %s failed with HTTP %d", r.URL, r.Status)
		case r.Error == netErrorAborted: // The page did not need it.
		case r.Error != "" || !r.Done && !r.isStream:
			return nil, fmt.Errorf("the captured request for %s did not complete: %s", r.URL, cmp.Or(r.Error, "it is still open"))
		case r.Status/100 == 2 && r.Status != http.StatusNoContent && !r.isStream:
			requests = append(requests, r)
		}
	}
	return requests, nil
}
