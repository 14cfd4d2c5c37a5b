package browser

import (
	"context"
	"maps"
	"net/http"

	"example.com/glass/hostguard"
	"example.com/glass/internal/base/version"
	"example.com/glass/robots"
)

// PoliteUserAgent is the product token that the polite preset sends with every request.
func PoliteUserAgent() string { return "Glass/" + version.Number }

// Robots returns a robots.txt checker that needs no Chrome, and the guard that
// it fetches through. Both work as those of a Browser with these options would,
// and obey the kill switch until ctx ends.
func (o Options) Robots(ctx context.Context, userAgent string) (*robots.Checker, *hostguard.Guard, error) {
	o = o.withDefaults()
	guard, err := o.newGuard(hostguard.Config{})
	if err != nil {
		return nil, nil, err
	}
	connectKillSwitch(ctx, o.Gate, guard)
	return o.newRobotsChecker(guard, userAgent), guard, nil
}

func (o Options) newRobotsChecker(guard *hostguard.Guard, userAgent string) *robots.Checker {
	return robots.NewChecker(robots.Config{Transport: o.withHeaders(guard.Transport()), UserAgent: userAgent, Pacer: o.Pacer})
}

// withHeaders adds Options.Headers to the requests of glass itself: a site that
// requires a login or a signature for its pages requires one for robots.txt too.
func (o Options) withHeaders(transport http.RoundTripper) http.RoundTripper {
	if o.Headers == nil {
		return transport
	}
	return roundTripperFunc(func(r *http.Request) (*http.Response, error) {
		added, err := o.Headers(r.Context(), r.Method, r.URL)
		if err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		maps.Copy(r.Header, added)
		return transport.RoundTrip(r)
	})
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
