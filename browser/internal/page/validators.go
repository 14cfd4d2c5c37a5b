package page

import (
	"net/http"
	"strings"
	"time"
)

// Validators identify one version of a response, for a conditional request. The zero value has none.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// NewValidators returns the validators that are safe to use, given the values of four response headers.
func NewValidators(etag, lastModified, date, cacheControl string) Validators {
	if etag == "" && lastModified == "" || strings.Contains(strings.ToLower(cacheControl), "no-store") {
		return Validators{}
	}
	// Last-Modified has a resolution of one second, so it cannot reveal a change within the second of the response.
	modifiedAt, err := http.ParseTime(lastModified)
	respondedAt, dateErr := http.ParseTime(date)
	if dateErr != nil {
		respondedAt = time.Now()
	}
	if err != nil || respondedAt.Sub(modifiedAt) < time.Second {
		lastModified = ""
	}
	return Validators{ETag: etag, LastModified: lastModified}
}
