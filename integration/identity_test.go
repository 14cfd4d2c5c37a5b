package integration

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

type keyDirectory struct{ Keys []struct{ X, Kid string } }

// verifySignature verifies a request as a server would, independently of glass's code.
func (d keyDirectory) verifySignature(origin string, header http.Header) bool {
	public, _ := base64.RawURLEncoding.DecodeString(d.Keys[0].X)
	signature, _ := base64.StdEncoding.DecodeString(strings.Trim(strings.TrimPrefix(header.Get("Signature"), "sig1="), ":"))
	_, authority, _ := strings.Cut(origin, "://")
	base := fmt.Sprintf("\"@authority\": %s\n\"signature-agent\";key=\"sig1\": %s\n\"@signature-params\": %s",
		authority, strings.TrimPrefix(header.Get("Signature-Agent"), "sig1="), strings.TrimPrefix(header.Get("Signature-Input"), "sig1="))
	return strings.Contains(base, d.Keys[0].Kid) && ed25519.Verify(public, []byte(base), signature)
}

func TestDeclaredIdentity(t *testing.T) {
	t.Parallel()
	cli := newCLIRunner(t)
	cli.mustRun("identity", "new", "bot.key", "--signature-agent", "bot.example")
	directory := decodeJSON[keyDirectory](cli.mustRun("identity", "directory", "bot.key"))
	header := http.Header{}
	for name, value := range decodeJSON[map[string]string](cli.mustRun("identity", "sign", "bot.key", "example.invalid/a", "--json")) {
		header.Set(name, value)
	}
	if !directory.verifySignature("https://example.invalid", header) {
		t.Errorf("%v does not verify", header)
	}

	third := newTestSite(t, nil)
	site := newTestSite(t, pages{"/": `<script src="/app.js"></script><script src="/moved"></script>`, "/app.js": ""})
	site.Handle("/moved", http.RedirectHandler(third.urlWithHost("localhost")+"/tracker.js", http.StatusFound))
	cli.withPreset("polite").mustRun("navigate", site.URL, "--identity", "bot.key")
	for _, path := range []string{"/robots.txt", "/", "/app.js", "/moved"} {
		if requests := site.requestsTo(path); len(requests) != 1 || !directory.verifySignature(site.URL, requests[0].header) {
			t.Errorf("%s: %v", path, requests)
		}
	}
	if requests := third.requestsTo("/tracker.js"); len(requests) != 1 || strings.Contains(fmt.Sprint(requests[0].header), "Signature") {
		t.Errorf("a third party got %v", requests)
	}
}
