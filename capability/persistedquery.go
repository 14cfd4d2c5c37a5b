package capability

import (
	"encoding/base64"
	"encoding/json/v2"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
)

// PersistedQueryNotFound is Fetch.fulfillRequest with the one response that needs no
// capability: the error with which a GraphQL server asks for the document of a persisted query.
type PersistedQueryNotFound struct {
	RequestID fetch.RequestID
	Origin    string // the request's Origin header
	BatchSize int    // the number of operations in a batch, or 0
}

// MarshalJSON returns the parameters of Fetch.fulfillRequest.
func (p PersistedQueryNotFound) MarshalJSON() ([]byte, error) {
	body := `{"errors":[{"message":"PersistedQueryNotFound","extensions":{"code":"PERSISTED_QUERY_NOT_FOUND"}}]}`
	if p.BatchSize > 0 {
		body = "[" + body + strings.Repeat(","+body, p.BatchSize-1) + "]"
	}
	return json.Marshal(struct {
		RequestID fetch.RequestID     `json:"requestId"`
		Status    int                 `json:"responseCode"`
		Headers   []fetch.HeaderEntry `json:"responseHeaders"`
		Body      string              `json:"body"`
	}{p.RequestID, http.StatusOK, []fetch.HeaderEntry{
		{Name: "Content-Type", Value: "application/json"},
		{Name: "Access-Control-Allow-Origin", Value: p.Origin},
		{Name: "Access-Control-Allow-Credentials", Value: "true"},
	}, base64.StdEncoding.EncodeToString([]byte(body))})
}
