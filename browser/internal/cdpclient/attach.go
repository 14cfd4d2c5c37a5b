package cdpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/chromedp/remote"

	"example.com/glass/capability"
)

// Attach connects to a running Chrome at HOST:PORT, or at an http(s) or ws(s) URL. header may be nil.
func Attach(ctx context.Context, gate *capability.Gate, endpoint string, header http.Header) (*Conn, error) {
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	socket, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(socket.Scheme, "http") {
		if socket.Path, err = socketPath(ctx, socket, header); err != nil {
			return nil, err
		}
		socket.Scheme = strings.Replace(socket.Scheme, "http", "ws", 1)
	}
	transport, err := remote.DialContext(ctx, socket.String(), remote.WithConnHTTPHeader(header))
	if err != nil {
		return nil, err
	}
	return NewConn(transport, gate), nil
}

// socketPath asks Chrome where its browser socket is. Only the path is used,
// so the answer cannot send glass to another host.
func socketPath(ctx context.Context, endpoint *url.URL, header http.Header) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.JoinPath("/json/version").String(), nil)
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, header)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version)
	socket, parseErr := url.Parse(version.Socket)
	if err != nil || parseErr != nil || socket.Path == "" {
		return "", fmt.Errorf("what answers there is not Chrome's debugging port (%s)", response.Status)
	}
	return socket.Path, nil
}
