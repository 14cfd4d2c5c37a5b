package enforce

import (
	"github.com/chromedp/cdproto/fetch"

	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/capability"
)

// requestQueryDocuments answers an automatic persisted query whose document is unknown as a server with
// an empty cache would. The client then sends the document, which can be classified and shown. It reports
// false for a client that may not do so, or that has already had this answer for the same hashes.
func (e *Enforcer) requestQueryDocuments(r *pausedRequest, result *classify.Result) bool {
	if !result.CanResendDocuments || r.isNavigation() {
		return false
	}
	isNew := false
	for _, hash := range result.UnknownQueryHashes {
		isNew = e.origins.addRequestedHash(hash) || isNew
	}
	if isNew {
		e.session.SendRaw(e.lifetimeCtx, fetch.CommandFulfillRequest, capability.PersistedQueryNotFound{
			RequestID: r.ID, Origin: r.Request.GetHeader("Origin"), BatchSize: result.BatchSize,
		})
	}
	return isNew
}
