package page

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"example.com/glass/internal/base/remedy"
)

// Chrome's codes for two outcomes of a request that are not network failures.
const (
	netErrorAborted    = "net::ERR_ABORTED"
	netErrorHTTPStatus = "net::ERR_HTTP_RESPONSE_CODE_FAILURE" // an error status with an empty body
)

func isNetworkFailure(code string) bool {
	return code != "" && code != netErrorAborted && code != netErrorHTTPStatus
}

// A LoadError reports why a page could not be fetched.
type LoadError struct {
	URL string
	// Code is Chrome's name for the failure, such as "net::ERR_CERT_DATE_INVALID".
	Code string
	// Cause is the guard's error, if the connection failed there. Chrome has one code for all of those.
	Cause error
}

func (m *Manager) newLoadError(address, code string) *LoadError {
	loadErr := &LoadError{URL: address, Code: code}
	mayComeFromGuard := strings.Contains(code, "SOCKS") || strings.Contains(code, "PROXY") || code == "net::ERR_EMPTY_RESPONSE" || code == "net::ERR_CONNECTION_CLOSED"
	if u, err := url.Parse(address); err == nil && mayComeFromGuard {
		loadErr.Cause = m.config.Guard.LastFailure(u)
	}
	return loadErr
}

func (e *LoadError) Unwrap() error { return e.Cause }

func (e *LoadError) Error() string {
	return fmt.Sprintf("cannot open %s: %s", e.URL, e.describeCause())
}

// ReasonCode returns the stable code of the cause.
func (e *LoadError) ReasonCode() string {
	switch {
	case e.Cause != nil:
		return cmp.Or(remedy.ReasonOf(e.Cause), remedy.ConnectionFailed)
	case strings.Contains(e.Code, "_CERT_"):
		return remedy.CertificateError
	case e.Code == netErrorInvalidAuth:
		return remedy.AuthRequired
	}
	return remedy.NavigationFailed
}

// Remedies returns the changes of configuration that would let the page load.
func (e *LoadError) Remedies() []remedy.Remedy {
	switch e.Code {
	case "net::ERR_CERT_AUTHORITY_INVALID":
		return []remedy.Remedy{{Kind: remedy.TrustCA}}
	case netErrorInvalidAuth:
		return []remedy.Remedy{{Kind: remedy.SetBasicAuth}}
	}
	return remedy.Of(e.Cause)
}

const netErrorInvalidAuth = "net::ERR_INVALID_AUTH_CREDENTIALS"

var netErrorDescriptions = map[string]string{
	"ERR_CERT_AUTHORITY_INVALID":   "its certificate is not signed by a trusted authority",
	"ERR_CERT_COMMON_NAME_INVALID": "its certificate is for another host",
	"ERR_CERT_DATE_INVALID":        "its certificate has expired, or is not valid yet",
	"ERR_SSL_PROTOCOL_ERROR":       "the server does not speak TLS there; try http://",
	"ERR_EMPTY_RESPONSE":           "the server closed the connection without an answer",
	"ERR_UNSAFE_PORT":              "Chrome never connects to that port; serve on another",
	"ERR_INVALID_AUTH_CREDENTIALS": "the server asks for a login (401)",
	"ERR_NAME_NOT_RESOLVED":        "the name was not found in DNS",
}

func (e *LoadError) describeCause() string {
	if e.Cause != nil {
		return e.Cause.Error()
	}
	code := strings.TrimPrefix(e.Code, "net::")
	spelledOut := strings.ToLower(strings.NewReplacer("ERR_", "", "CERT_", "certificate ", "_", " ").Replace(code))
	return fmt.Sprintf("%s (%s)", cmp.Or(netErrorDescriptions[code], spelledOut), code)
}
