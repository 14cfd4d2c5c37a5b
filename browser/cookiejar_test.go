package browser

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzCookieJar(f *testing.F) {
	f.Add(`a={"b":"é, c"}`, "Path=/; Expires=Fri, 01-Jan-2100 00:00:00 UTC")
	f.Fuzz(func(t *testing.T, pair, attributes string) {
		u := &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}
		jar := newCookieJar(nil)
		jar.store(u, []string{pair + ";" + attributes})
		removeSpace := strings.NewReplacer(" ", "", "\t", "").Replace
		if header := jar.formatHeader(u); !strings.Contains(removeSpace(pair), removeSpace(header)) {
			t.Errorf("%q was returned as %q", pair, header)
		}
	})
}
