package integration

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A testSite is a loopback web server that records its requests.
type testSite struct {
	*http.ServeMux
	URL string // such as http://127.0.0.1:4321

	mu       sync.Mutex
	requests []recordedRequest
}

type recordedRequest struct {
	method, path, body string
	header             http.Header
	receivedAt         time.Time
}

// pages maps a path to its content. The type follows the extension, and is HTML without one.
type pages map[string]string

func newTestSite(t testing.TB, content pages) *testSite {
	site := &testSite{ServeMux: http.NewServeMux()}
	for pattern, body := range content {
		contentType := mime.TypeByExtension(path.Ext(pattern))
		if contentType == "" {
			contentType = "text/html; charset=utf-8"
		}
		if strings.HasSuffix(pattern, "/") {
			pattern += "{$}"
		}
		site.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		})
	}
	server := httptest.NewServer(http.HandlerFunc(site.recordAndServe))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	site.URL = server.URL
	return site
}

func (site *testSite) recordAndServe(w http.ResponseWriter, r *http.Request) {
	receivedAt := time.Now()
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	site.mu.Lock()
	site.requests = append(site.requests, recordedRequest{r.Method, r.URL.Path, string(body), r.Header.Clone(), receivedAt})
	site.mu.Unlock()
	site.ServeHTTP(w, r)
}

// urlWithHost returns the site's URL with another loopback host name, such as localhost
// or shop.localhost, which makes it cross-origin and cross-site.
func (site *testSite) urlWithHost(host string) string {
	return strings.Replace(site.URL, "127.0.0.1", host, 1)
}

// requestsTo returns the requests for a path so far.
func (site *testSite) requestsTo(path string) []recordedRequest {
	site.mu.Lock()
	defer site.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(site.requests), func(v recordedRequest) bool { return v.path != path })
}

// blockUntilDisconnect does not respond, and returns when the client disconnects.
func blockUntilDisconnect(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func (site *testSite) urls(paths ...string) (urls []string) {
	for _, path := range paths {
		urls = append(urls, site.URL+path)
	}
	return urls
}

// escapePaths percent-encodes the spaces in paths, as ServeMux patterns require.
func (p pages) escapePaths() pages {
	escaped := pages{}
	for path, content := range p {
		escaped[strings.ReplaceAll(path, " ", "%20")] = content
	}
	return escaped
}

func serveHTML(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, page)
	}
}

func newTLSServer(t *testing.T) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><p>Over TLS") }))
	server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}
