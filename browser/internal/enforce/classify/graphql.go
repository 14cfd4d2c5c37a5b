package classify

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"example.com/glass/capability"
)

const (
	maxDocumentTokenCount = 50_000
	maxCachedDocumentSize = 8 << 20
	unnamedOperation      = "anonymous"
)

// A graphQLRequest is one operation in the JSON encoding of GraphQL over HTTP.
type graphQLRequest struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     jsontext.Value `json:"variables"`
	Extensions    struct {
		PersistedQuery struct {
			Hash string `json:"sha256Hash"`
		} `json:"persistedQuery"`
		ClientLibrary struct {
			Name string `json:"name"`
		} `json:"clientLibrary"`
	} `json:"extensions"`
}

// graphQLOperations is the GraphQL content of a request.
type graphQLOperations struct {
	isWholeBody     bool // the body is GraphQL and nothing else
	batchSize       int
	isApolloClient  bool
	writeNames      []string // of the operations that are not known to be queries
	unknownHashes   []string
	cachedDocuments []capability.Field // that the request names by hash
}

func (o graphQLOperations) describe() string {
	if len(o.unknownHashes) > 0 {
		return "it is a persisted GraphQL operation, whose document glass has not seen"
	}
	return "it is a GraphQL mutation or subscription"
}

// findOperations examines the URL as well as the body, since some servers prefer the URL's document.
func (c *Classifier) findOperations(r Request, query []capability.Field, body parsedBody) (operations graphQLOperations) {
	for _, field := range query {
		var request graphQLRequest
		switch field.Name {
		case "query":
			request.Query = field.Value
		case "extensions":
			_ = json.Unmarshal([]byte(field.Value), &request.Extensions) // If it is not JSON, it names no document.
		}
		// The specification has a server refuse a mutation by GET, so there an unknown document is a query.
		if _, isKnown := c.documents.find(r.URL.Host, request.Extensions.PersistedQuery.Hash); isKnown || request.Query != "" || !IsSafeMethod(r.Method) {
			c.addOperation(&operations, r.URL.Host, request)
		}
	}
	requests, isOnlyGraphQL := decodeGraphQL(r.Body, body)
	operations.isWholeBody = isOnlyGraphQL && len(requests) > 0
	if isJSONArray(r.Body) {
		operations.batchSize = len(requests)
	}
	for _, request := range requests {
		operations.isApolloClient = request.Extensions.ClientLibrary.Name == "@apollo/client"
		operations.isWholeBody = c.addOperation(&operations, r.URL.Host, request) && operations.isWholeBody
	}
	slices.Sort(operations.writeNames)
	operations.writeNames = slices.Compact(operations.writeNames)
	return operations
}

func isJSONArray(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) }

// decodeGraphQL returns the operations of a body, and whether it has no other content.
func decodeGraphQL(data []byte, body parsedBody) (requests []graphQLRequest, isOnlyGraphQL bool) {
	switch {
	case len(data) > maxBodySize:
		return nil, false
	case body.mediaType == "application/graphql":
		return []graphQLRequest{{Query: string(data)}}, !body.isIncomplete
	case !strings.HasSuffix(body.mediaType, "json"):
		// A form may be GraphQL too, but its "query" may as well be any typed text, so it is never a read.
		for _, field := range body.fields {
			switch field.Name {
			case "query":
				requests = append(requests, graphQLRequest{Query: field.Value})
			case "operations": // a file upload
				uploads, _ := decodeGraphQL([]byte(field.Value), parsedBody{mediaType: "json"})
				requests = append(requests, uploads...)
			}
		}
		return requests, false
	}
	if !isJSONArray(data) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var objects []map[string]jsontext.Value
	if json.Unmarshal(data, &requests) != nil || json.Unmarshal(data, &objects) != nil {
		return nil, false
	}
	isOnlyGraphQL = !body.isIncomplete
	for _, object := range objects {
		for name := range object {
			isOnlyGraphQL = isOnlyGraphQL && slices.Contains([]string{"query", "operationName", "variables", "extensions"}, name)
		}
	}
	return requests, isOnlyGraphQL
}

// addOperation adds request to operations, and reports whether it is GraphQL.
func (c *Classifier) addOperation(operations *graphQLOperations, host string, request graphQLRequest) bool {
	text, hash := request.Query, request.Extensions.PersistedQuery.Hash
	if hash != "" && !c.documents.add(host, hash, text) {
		// With a document that is not the hash's own, a server may run either.
		cached, isKnown := c.documents.find(host, hash)
		if !isKnown {
			operations.unknownHashes = append(operations.unknownHashes, hash)
			operations.writeNames = append(operations.writeNames, sanitizeName(request.OperationName))
			return true
		}
		operations.cachedDocuments = append(operations.cachedDocuments, capability.Field{Name: "(persisted query)", Value: cached})
		text += "\n" + cached
	}
	if !strings.Contains(text, "{") {
		return false
	}
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxDocumentTokenCount)
	if err != nil || len(document.Operations) == 0 {
		return false
	}
	for _, operation := range document.Operations {
		if operation.Operation == ast.Query {
			continue
		}
		if operation.Name != "" || len(operation.SelectionSet) == 0 {
			operations.writeNames = append(operations.writeNames, sanitizeName(operation.Name))
			continue
		}
		for _, selection := range operation.SelectionSet { // An unnamed operation goes by its fields, never by their aliases.
			name := unnamedOperation
			if field, ok := selection.(*ast.Field); ok {
				name = field.Name
			}
			operations.writeNames = append(operations.writeNames, sanitizeName(name))
		}
	}
	return true
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w{1,100}$`) })

func sanitizeName(name string) string {
	return cmp.Or(namePattern().FindString(name), unnamedOperation)
}

// A documentCache maps the hashes of automatic persisted queries to their documents.
type documentCache struct {
	mu        sync.Mutex
	documents map[string]map[string]string // by host and hash
	size      int
}

// add stores document if hash is its SHA-256, and reports whether it is.
func (c *documentCache) add(host, hash, document string) bool {
	if actual := sha256.Sum256([]byte(document)); hex.EncodeToString(actual[:]) != hash {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.documents == nil || c.size > maxCachedDocumentSize {
		c.documents, c.size = map[string]map[string]string{}, 0
	}
	if c.documents[host] == nil {
		c.documents[host] = map[string]string{}
	}
	c.documents[host][hash] = document
	c.size += len(host) + len(hash) + len(document)
	return true
}

func (c *documentCache) find(host, hash string) (document string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	document, ok = c.documents[host][hash]
	return document, ok
}

// hasHost reports whether a client has sent host a document with its hash.
func (c *documentCache) hasHost(host string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.documents[host] != nil
}
