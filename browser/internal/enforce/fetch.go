package enforce

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// CheckFetch applies the rules for writes to a page request that glass sends without Chrome.
func (e *Enforcer) CheckFetch(ctx context.Context, r *http.Request, body []byte) error {
	if !e.gatesWrites && r.Method == http.MethodGet {
		return nil
	}
	result := e.classifier.Classify(classify.Request{
		Method: r.Method, URL: r.URL, Header: r.Header, Body: body, IsNavigation: true,
		HasCredentials: func() bool { return hasCredentialHeader(r.Header) || e.addsCredentials(ctx, r.URL) },
	})
	if result == nil {
		return nil
	}
	w := newGatedWrite(page.Initiator{Origin: hostguard.Origin(r.URL)}, result.Method, r.URL.String(), result.Write)
	err := e.requireSubmit(ctx, w)
	if w.held != nil {
		w.held.Cancel("no one has confirmed a submit")
		return w.held.Err()
	}
	if errors.Is(err, errDryRun) {
		return fmt.Errorf("%w, so %s was not sent with: %s", err, result.Method, strings.Join(capability.FormatFields("", result.Write.Fields, len(result.Write.Fields)), ", "))
	}
	return err
}
