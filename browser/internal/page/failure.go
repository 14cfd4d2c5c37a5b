package page

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"example.com/glass/internal/base/remedy"
)

// A DataRequestError reports that a request which a page sent for its content has failed.
type DataRequestError struct {
	URL string
	// Status is the HTTP status, or 0 after a network failure, which Cause describes.
	Status int
	Cause  string
	// IsSameSite reports whether the request went to the page's own site.
	IsSameSite bool
}

func (e *DataRequestError) Error() string {
	return fmt.Sprintf("its request for %s %s", e.URL, e.describeOutcome())
}

// ReasonCode returns the stable code of the error.
func (*DataRequestError) ReasonCode() string { return remedy.NavigationFailed }

func (e *DataRequestError) describeOutcome() string {
	if e.Status != 0 {
		return fmt.Sprintf("was answered with %d", e.Status)
	}
	return "failed: " + e.Cause
}

// getFailure returns nil unless the request has an error status, or failed in the network.
func (r *trackedRequest) getFailure() *DataRequestError {
	switch {
	case r.Status >= http.StatusBadRequest:
		return &DataRequestError{URL: r.URL, Status: r.Status}
	case isNetworkFailure(r.Error):
		return &DataRequestError{URL: r.URL, Cause: r.Error}
	}
	return nil
}

// isDataRequest reports whether the main document, or a worker, sent r to the page's own site.
func (t *Tab) isDataRequest(r *trackedRequest) bool {
	return r.affectsContent() && !r.isStream && t.isFromMainDocument(r) && getSite(r.URL) == getSite(t.mainFrame.url)
}

func (t *Tab) isFromMainDocument(r *trackedRequest) bool {
	_, isFromWorker := t.manager.workers[r.session]
	return r.frameID == t.mainFrame.id || isFromWorker
}

// getSite returns the registrable domain of a URL, or its host if it has none.
func getSite(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(u.Hostname())
	return cmp.Or(site, u.Hostname())
}

// listFailedRequests lists the current document's failed requests of some types, except those that a retry made good.
func (t *Tab) listFailedRequests(types ...network.ResourceType) (failed []*trackedRequest) {
	document := t.navigation.documentRequest
	for _, r := range t.network.log.toSlice() {
		if document == nil || r.sequence <= document.sequence || r.isPrefetch || !t.isFromMainDocument(r) || !slices.Contains(types, network.ResourceType(r.Type)) {
			continue
		}
		failed = slices.DeleteFunc(failed, func(earlier *trackedRequest) bool {
			return r.Done && earlier.URL == r.URL && earlier.Method == r.Method
		})
		if r.getFailure() != nil {
			failed = append(failed, r)
		}
	}
	return failed
}

func (t *Tab) listFailedDataRequests() (failures []*DataRequestError) {
	for _, r := range t.listFailedRequests(network.ResourceTypeFetch, network.ResourceTypeXHR, network.ResourceTypeScript) {
		failure := r.getFailure()
		failure.IsSameSite = t.isDataRequest(r)
		failures = append(failures, failure)
	}
	return failures
}

// reportLoadFailures adds notices for a truncated document, and for scripts that did not load.
func (t *Tab) reportLoadFailures() {
	const maxReportedScripts = 3
	if r := t.navigation.documentRequest; r != nil && r.Status != 0 && isNetworkFailure(r.Error) {
		t.Notify(NoticeInfo, r.URL, fmt.Sprintf("the response body of %s was truncated, so the page is incomplete: %s", r.URL, r.Error))
	}
	// A blocked host has its own notice.
	scripts := slices.DeleteFunc(t.listFailedRequests(network.ResourceTypeScript), func(r *trackedRequest) bool { return r.isBlocked })
	for _, r := range scripts[:min(len(scripts), maxReportedScripts)] {
		t.Notify(NoticeInfo, r.URL, fmt.Sprintf("the script %s did not load: its request %s", r.URL, r.getFailure().describeOutcome()))
	}
}
