package capability

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MethodWebSocket is the Method of a [Submit] request for a WebSocket connection.
const MethodWebSocket = "WEBSOCKET"

// The outcomes of a write, in [Event].Result.
const (
	WriteSent    = "sent"
	WriteHeld    = "held"
	WriteBlocked = "blocked"
)

// A Write describes one network request that can change state on a server. An approval binds all of it.
type Write struct {
	Reason     string   `json:"reason,omitempty"`      // why it is a write, unless its method shows that
	WireMethod string   `json:"wire_method,omitempty"` // the method that is sent, if a header or parameter overrides it with Request.Method
	Target     string   `json:"target,omitempty"`      // the element that last received input
	Title      string   `json:"title,omitempty"`       // of the page
	Background bool     `json:"background,omitzero"`   // no call caused it
	LoadID     string   `json:"load_id,omitempty"`     // identifies the page of a background write, until the next input; see [PerLoad]
	Fields     []Field  `json:"fields,omitempty"`      // the body
	BodySize   int      `json:"body_size,omitzero"`    // in bytes
	Incomplete bool     `json:"incomplete,omitzero"`   // Fields omits a part of the body, such as a file or a stream
	Digest     string   `json:"digest,omitempty"`      // see [DigestBody]
	Endpoint   Endpoint `json:"endpoint"`
}

// EarlierInputSuffix ends a [Write].Target that an earlier call acted on.
const EarlierInputSuffix = " (earlier input)"

// A Field is one value of a request's body. The name of a nested JSON value is its dotted path.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// MaxShownFieldCount is the usual maxFieldCount of [FormatFields].
const MaxShownFieldCount = 200

// FormatFields returns one line for each field, which starts with prefix and is safe to print. It marks what it truncates.
func FormatFields(prefix string, fields []Field, maxFieldCount int) (lines []string) {
	const maxValueLength = 2000
	quote := func(text string) string {
		runes := []rune(text)
		quoted := strconv.Quote(string(runes[:min(len(runes), maxValueLength)]))
		if len(runes) > maxValueLength {
			return fmt.Sprintf("%s and %d more characters", quoted, len(runes)-maxValueLength)
		} else if len(quoted) == len(text)+len(`""`) && text != "" && text == strings.TrimSpace(text) {
			return text
		}
		return quoted
	}
	for _, field := range fields[:min(len(fields), maxFieldCount)] {
		lines = append(lines, prefix+quote(field.Name)+" = "+quote(field.Value))
	}
	if len(fields) > maxFieldCount {
		lines = append(lines, fmt.Sprintf("%sand %d more fields", prefix, len(fields)-maxFieldCount))
	}
	return lines
}

// ParseQuery returns the fields of a query or a form. It keeps their order, and
// the malformed pairs that url.ParseQuery drops but servers read.
func ParseQuery(query string) (fields []Field) {
	unescape := func(text string) string {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			text = unescaped
		}
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			fields = append(fields, Field{Name: unescape(name), Value: unescape(value)})
		}
	}
	return fields
}

// An Endpoint is the part of a write that selects the server's handler.
type Endpoint struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`               // with {id} for each id, and no query
	Query   map[string]string `json:"query,omitempty"`   // the routing parameters of the URL
	Body    map[string]string `json:"body,omitempty"`    // the routing parameters of the body
	GraphQL []string          `json:"graphql,omitempty"` // the names of the operations that are not queries
}

// String returns a text that is equal only for equal endpoints.
func (e Endpoint) String() string { return e.Method + " " + e.URL + e.formatRouting() }

func (e Endpoint) formatRouting() (text string) {
	escape := func(value string) string {
		return strings.NewReplacer("%2F", "/", "%7B", "{", "%7D", "}").Replace(url.QueryEscape(value))
	}
	format := func(parameters map[string]string) string {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			pairs = append(pairs, escape(name)+"="+escape(parameters[name]))
		}
		return strings.Join(pairs, "&")
	}
	if len(e.Query) > 0 {
		text = "?" + format(e.Query)
	}
	if len(e.Body) > 0 {
		text += " [" + format(e.Body) + "]"
	}
	for _, name := range e.GraphQL {
		text += " [graphql " + escape(name) + "]"
	}
	return text
}

// Redacted returns a copy of e in which redact has replaced each text.
func (e Endpoint) Redacted(redact func(string) string) Endpoint {
	e.URL, e.Query, e.Body, e.GraphQL = redact(e.URL), maps.Clone(e.Query), maps.Clone(e.Body), slices.Clone(e.GraphQL)
	for _, parameters := range []map[string]string{e.Query, e.Body} {
		for name, value := range parameters {
			parameters[name] = redact(value)
		}
	}
	for i, name := range e.GraphQL {
		e.GraphQL[i] = redact(name)
	}
	return e
}

// FreeTextPrefix starts a value of [Endpoint] that stands for free text. The rest is a digest of the text.
const FreeTextPrefix = "#"

var digestKey = sync.OnceValue(rand.Text)

// DigestBody returns an HMAC of body, or "" if it is empty. The key is random and never leaves
// this process, so a digest shows that two bodies were equal but cannot confirm a guess.
func DigestBody(body []byte) string {
	if len(body) == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(digestKey()))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// FormatWrite returns the method, the URL without its query, and the routing parameters of a write.
func (r Request) FormatWrite() string {
	text := r.Method + " " + stripURL(r.URL)
	if r.Write != nil {
		text += r.Write.Endpoint.formatRouting()
	}
	return text
}

func (r Request) isBackground() bool { return r.Write != nil && r.Write.Background }

// formatEndpoint returns the endpoint of a write, or "".
func (r Request) formatEndpoint() string {
	if r.Write == nil {
		return ""
	}
	return r.Write.Endpoint.String()
}
