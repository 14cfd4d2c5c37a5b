// Package classify decides whether an HTTP request can change state on a server, and describes it for an approval.
package classify

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/endpoint"
)

// A Request is an HTTP request as Chrome is about to send it.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// IsBodyIncomplete is set if Body lacks a part, such as a file or a stream.
	IsBodyIncomplete bool
	IsNavigation     bool
	// HasCredentials reports whether the request identifies a user. It is called only if that matters.
	HasCredentials func() bool
}

// A Result describes a request that is a write.
type Result struct {
	Method string // after any override
	Write  capability.Write
	// IsSafeMethod is set if nothing but the URL makes the request a write.
	IsSafeMethod bool
	// UnknownQueryHashes are the hashes of automatic persisted queries whose documents the request omits.
	UnknownQueryHashes []string
	// CanResendDocuments is set if the client is known to send those documents on request.
	CanResendDocuments bool
	// BatchSize is the number of operations in a GraphQL batch, or 0.
	BatchSize int
}

// A Classifier remembers the GraphQL documents that it has seen. The zero value is ready, and safe for concurrent use.
type Classifier struct{ documents documentCache }

// Classify returns nil if r only reads.
func (c *Classifier) Classify(r Request) *Result {
	query := capability.ParseQuery(r.URL.RawQuery)
	body := parseBody(r)
	result := &Result{Method: cmp.Or(findMethodOverride(r.Header, query, body.fields), r.Method)}
	w := &result.Write
	operations := c.findOperations(r, query, body)
	switch hasBody := len(r.Body) > 0 || r.IsBodyIncomplete; {
	case result.Method != r.Method:
		w.WireMethod, w.Reason = r.Method, "it is sent as "+r.Method+" with a method override"
	case len(operations.writeNames) > 0:
		w.Reason = operations.describe()
	case IsSafeMethod(r.Method) && hasBody:
		w.Reason = "it has a body"
	case IsSafeMethod(r.Method), r.Method == http.MethodPost && operations.isWholeBody:
		if w.Reason = findStateChange(r.URL, query, r.IsNavigation); w.Reason == "" || !r.HasCredentials() {
			return nil
		}
		result.IsSafeMethod = IsSafeMethod(r.Method)
	}
	result.UnknownQueryHashes, result.BatchSize = operations.unknownHashes, operations.batchSize
	result.CanResendDocuments = operations.isWholeBody && (operations.isApolloClient || c.documents.hasHost(r.URL.Host))
	w.Fields = append(body.fields, operations.cachedDocuments...)
	w.BodySize, w.Incomplete, w.Digest = len(r.Body), body.isIncomplete, capability.DigestBody(r.Body)
	w.Endpoint = newEndpoint(result.Method, r.URL, query, body.fields)
	w.Endpoint.GraphQL = operations.writeNames
	return result
}

// DescribeWebSocket returns the write for a connection to u.
func DescribeWebSocket(u *url.URL) capability.Write {
	return capability.Write{
		Reason:   "glass cannot see or limit the messages of an open WebSocket",
		Endpoint: newEndpoint(capability.MethodWebSocket, u, capability.ParseQuery(u.RawQuery), nil),
	}
}

// IsSafeMethod reports whether HTTP defines method as read-only.
func IsSafeMethod(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// findMethodOverride returns the unsafe method that a framework would use in place of the request's own, or "".
func findMethodOverride(header http.Header, query, body []capability.Field) string {
	var overrides []string
	for _, field := range slices.Concat(query, body) {
		if strings.EqualFold(field.Name, "_method") {
			overrides = append(overrides, field.Value)
		}
	}
	for _, name := range []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"} {
		overrides = append(overrides, header.Values(name)...)
	}
	var methods []string
	for _, override := range overrides {
		method := strings.ToUpper(strings.TrimSpace(override))
		if !IsSafeMethod(method) && method != "" && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	// Servers disagree about which override wins, so conflicting ones form a method that no rule allows.
	method := strings.Join(methods, "+")
	if len(method) > maxMethodLength || strings.ContainsFunc(method, func(c rune) bool { return (c < 'A' || c > 'Z') && c != '+' }) {
		return "OTHER"
	}
	return method
}

const (
	maxMethodLength       = 32
	maxRoutingValueLength = 200
)

func newEndpoint(method string, u *url.URL, query, body []capability.Field) capability.Endpoint {
	address := u.Scheme + "://" + u.Host + endpoint.GeneralizePath(u.EscapedPath())
	return capability.Endpoint{Method: method, URL: address, Query: selectRouting(query, endpoint.IsQueryRouting), Body: selectRouting(body, endpoint.IsBodyRouting)}
}

// selectRouting returns the routing parameters among fields. The values of a repeated one are joined with commas.
func selectRouting(fields []capability.Field, isRouting func(name string) bool) (parameters map[string]string) {
	for _, field := range fields {
		if field.Value == "" || !isRouting(field.Name) {
			continue
		}
		value := endpoint.GeneralizePath(field.Value)
		if earlier, exists := parameters[field.Name]; exists && earlier != value {
			value = earlier + "," + value
		}
		if len(value) > maxRoutingValueLength || strings.ContainsAny(value, " \t\r\n*#") {
			value = capability.FreeTextPrefix + capability.DigestBody([]byte(value)) // It may be typed text, which no record may hold.
		}
		if parameters == nil {
			parameters = map[string]string{}
		}
		parameters[field.Name] = value
	}
	return parameters
}
