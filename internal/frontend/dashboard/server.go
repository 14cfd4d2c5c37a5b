// Package dashboard serves the web page on which a person watches sessions, answers approvals and takes over.
// It makes no decision: each request goes to a session's control socket, or to the store.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"example.com/glass/internal/base/httplistener"
	"example.com/glass/internal/security/store"
)

//go:embed web/*.html web/*.css web/*.js web/*.svg
var webFiles embed.FS

// securityHeaders apply to every response. Trusted Types with no policy make each API that parses HTML throw.
var securityHeaders = [...][2]string{
	{"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
		"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"},
	{"Cross-Origin-Opener-Policy", "same-origin"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
	{"Referrer-Policy", "same-origin"}, // With no-referrer, a POST can have the Origin "null".
	{"X-Content-Type-Options", "nosniff"},
	{"Cache-Control", "no-store"},
}

// A Server serves the dashboard of one GLASS_HOME.
type Server struct {
	listener *httplistener.Listener
	db       *store.Store
	token    string
	userName string
}

// New returns a Server with a new token. userName appears in the audit records of a panic and a resume.
func New(listener *httplistener.Listener, db *store.Store, userName string) *Server {
	return &Server{listener: listener, db: db, token: rand.Text(), userName: userName}
}

// URL returns the address that a person opens. The token is in its fragment, which a browser never sends.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/#token=" + s.token }

// Serve serves until ctx ends, and closes the listener.
func (s *Server) Serve(ctx context.Context) error {
	assets, err := fs.Sub(webFiles, "web")
	if err != nil {
		return err
	}
	routes := s.newAPIRoutes()
	routes.Handle("GET /", http.FileServerFS(assets))
	return s.listener.Serve(ctx, func(w http.ResponseWriter, r *http.Request) {
		for _, header := range securityHeaders {
			w.Header().Set(header[0], header[1])
		}
		// The token is not a cookie, which every other port of the host would receive.
		if strings.HasPrefix(r.URL.Path, "/api/") && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing or wrong; open the URL that `glass dashboard` printed", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	})
}
