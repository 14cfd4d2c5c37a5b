package enforce

import (
	"context"
	"fmt"
	"net/url"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// newNavigationRequest returns the gate request for loading u, or any URL if u is nil.
func newNavigationRequest(u *url.URL) capability.Request {
	request := capability.Request{Action: "navigate", Zone: capability.Yellow}
	if u != nil {
		request.Origin, request.URL = hostguard.Origin(u), u.String()
	}
	return request
}

// RequireNavigation applies the rules for navigate to a link, redirect or frame. op may be nil.
func (e *Enforcer) RequireNavigation(ctx context.Context, u *url.URL, op *page.Operation) error {
	request := newNavigationRequest(u)
	if !e.gatesNavigation || e.config.Gate.Verdict(request) == capability.Allow {
		return nil
	}
	defer op.PauseTimeout()()
	return e.config.Gate.Require(ctx, request)
}

// CheckPageURL reports whether a tab or frame may show u, without using the network.
func (e *Enforcer) CheckPageURL(u *url.URL) error {
	var reason string
	switch {
	case u.Scheme == "http" || u.Scheme == "https":
		return e.config.Guard.CheckPage(u)
	case u.Scheme == "data" || u.Scheme == "blob" || u.String() == page.BlankURL:
		return nil
	case u.Scheme != "file":
		reason = fmt.Sprintf("glass opens http, https and file pages, not %s: ones", u.Scheme)
	case !e.config.AllowsFiles:
		reason = "file: pages open only under the dev and ci presets"
	case u.Host != "" && u.Host != "localhost":
		reason = "a file: URL cannot name another machine"
	case e.config.CheckFile != nil:
		return e.config.CheckFile(toLocalPath(u))
	default:
		return nil
	}
	return &capability.Refusal{Request: capability.Request{Action: "navigate", URL: u.String()}, Reason: reason}
}

func toLocalPath(fileURL *url.URL) string {
	if len(fileURL.Path) > 2 && fileURL.Path[2] == ':' { // /C:/…
		return fileURL.Path[1:]
	}
	return fileURL.Path
}
