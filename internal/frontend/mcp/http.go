package mcp

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/internal/base/httplistener"
	"example.com/glass/internal/session"
)

// ServeStreamable serves the clients that present the bearer token, until ctx is done.
func (s *Server) ServeStreamable(ctx context.Context, listener *httplistener.Listener, token string) error {
	s.overHTTP = true
	getServer := func(*http.Request) *sdk.Server { return s.protocol }
	// The SDK needs a stateful handler before protocol 2026-07-28, and a stateless one from then on.
	stateful := sdk.NewStreamableHTTPHandler(getServer, &sdk.StreamableHTTPOptions{SessionTimeout: session.DefaultIdleTimeout})
	stateless := sdk.NewStreamableHTTPHandler(getServer, &sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	return listener.Serve(ctx, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !hasBearerToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the server's token in the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
		case r.Header.Get("Mcp-Protocol-Version") >= firstRetryVersion:
			stateless.ServeHTTP(w, r)
		default:
			stateful.ServeHTTP(w, r)
		}
	})
}

func hasBearerToken(r *http.Request, token string) bool {
	scheme, presented, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(presented), []byte(token)) == 1
}
