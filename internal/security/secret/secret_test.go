package secret

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/glass/internal/security/redact"
)

func TestSecretIsOriginBound(t *testing.T) {
	t.Setenv("KEY", "k3y-value")
	vault, err := Open([]string{"KEY@https://Example.com/"}, new(redact.Redactor))
	if err != nil {
		t.Fatal(err)
	}
	headers, err := vault.ParseHeaders([]string{"A: $KEY", "B: k3y-value", "C: $5"}, "")
	if err != nil {
		t.Fatal(err)
	}
	for origin, expected := range map[string]string{"https://example.com": "k3y-value", "http://example.com": "", "https://example.com:8443": "", "https://a.example.com": ""} {
		headers.MarkOpened(origin)
		value, _ := vault.GetValue("KEY", origin)
		if sent := headers.GetForOrigin(origin); value != expected || sent.Get("A") != expected || sent.Get("B") != expected || sent.Get("C") != "$5" {
			t.Errorf("%s got %q and %v", origin, value, sent)
		}
	}
	for _, line := range []string{"no colon", "A: ${MISSING}", "A: x\r\nB: y"} {
		if _, err := vault.ParseHeaders([]string{line}, ""); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
	for _, declaration := range []string{"KEY", "UNSET@https://example.com", "KEY=k3y-value@https://example.com"} {
		if _, err := Open([]string{declaration}, new(redact.Redactor)); err == nil || strings.Contains(err.Error(), "k3y") {
			t.Errorf("%q: got %v", declaration, err)
		}
	}
}

func TestCheckRequest(t *testing.T) {
	t.Setenv("KEY", "k3y value")
	t.Setenv("ALIAS", "k3y value")
	vault, err := Open([]string{"KEY@https://a.test", "ALIAS@https://b.test"}, new(redact.Redactor))
	if err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{"q=k3y+value", "K3Y%2520VALUE", base64.StdEncoding.EncodeToString([]byte("ada:k3y value!"))} {
		for origin, isAllowed := range map[string]bool{"https://a.test": true, "https://b.test": true, "https://c.test": false, "null": false} {
			if err := vault.CheckRequest(origin, []byte("/path"), []byte(body)); (err == nil) != isAllowed {
				t.Errorf("CheckRequest(%q, %q) = %v", origin, body, err)
			}
		}
	}
	if err := vault.CheckRequest("https://c.test", []byte("q=k3y+valu")); err != nil {
		t.Errorf("a prefix of the secret was refused: %v", err)
	}
}
