package storagestate

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	sampleNetscape = "# Netscape HTTP Cookie File\n" +
		"#HttpOnly_.example.com\tTRUE\t/\tTRUE\t4102444800\tsession\tprivate-value\n" +
		"app.example.com\tFALSE\t/docs\tFALSE\t0\tempty\t\n"
	sampleJSON = `{"cookies": [
		{"name": "session", "value": "private-value", "domain": ".example.com", "path": "/", "expires": 4102444800, "httpOnly": true, "secure": true},
		{"name": "empty", "value": "", "domain": "app.example.com", "path": "/docs", "expires": -1}]}`
)

func TestLoadAcceptsVariantsOfBothFormats(t *testing.T) {
	expected := &State{Cookies: []Cookie{
		{Name: "session", Value: "private-value", Domain: ".example.com", Path: "/", Expires: 4102444800, HTTPOnly: true, Secure: true},
		{Name: "empty", Domain: "app.example.com", Path: "/docs", Expires: SessionExpiry},
	}}
	for _, text := range []string{
		sampleNetscape, sampleJSON,
		"\ufeff" + strings.ReplaceAll(sampleNetscape, "\n", "\r\n\r\n"),
		"\ufeff\n" + strings.ReplaceAll(sampleJSON, "httpOnly", "HttpOnly"),
		strings.ReplaceAll(sampleNetscape, "\t", "    "),
		strings.NewReplacer("TRUE", "true", "_.example.com", "_Example.COM", "app.example.com", "app.example.com:8443").Replace(sampleNetscape),
	} {
		path := filepath.Join(t.TempDir(), "state")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if actual, err := Load(path); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%q: got %+v, %v", text, actual, err)
		}
	}
}

func TestParseErrorsNameTheLocationAndNoValue(t *testing.T) {
	for text, expected := range map[string]string{
		" \n":                                                    "empty",
		`[{"value": "private-value"}]`:                           "JSON array",
		`{"token": "private-value"}`:                             "neither",
		"{\n\"cookies\": private-value}":                         "line 2",
		`{"cookies": [{"expires": "private-value"}]}`:            "/cookies/0/expires",
		`{"cookies": [{"name": "a", "value": "private-value"}]}`: "/cookies/0: the domain",
		`{"cookies": [{"name": "a", "domain": "a.test", "sameSite": "private-value"}]}`: "sameSite",
		`{"origins": [{"origin": "private-value"}]}`:                                    "/origins/0",
		"# comment\nsession=private-value":                                              "line 2: expected the 7",
		"a.test\tprivate-value\t/\tTRUE\t0\ta\tb":                                       "TRUE or FALSE",
		"a.test\tTRUE\t/\tTRUE\tprivate-value\ta\tb":                                    "Unix time",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "private-value") {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func TestListSecretsOmitsPreferencesAndIdentifiers(t *testing.T) {
	const uuid = "3f2b8c1e-5a4d-4e7f-9b0a-1c2d3e4f5a6b"
	state := State{
		Cookies: []Cookie{
			{Name: "lang", Value: "en", HTTPOnly: true}, {Name: "logged_in", Value: "true"}, {Name: "consent", Value: "accepted", HTTPOnly: true},
			{Name: "zone", Value: "Europe/Berlin"}, {Name: "organization", Value: uuid}, {Name: "login", Value: "ada@example.com"},
			{Name: "app", Value: "b1-http-only", HTTPOnly: true}, {Name: "x", Value: "a0f3c9d2e8b7146655aa"},
			{Name: "user", Value: "%7B%22token%22%3A%22c2-encoded%22%7D"},
		},
		Origins: []Origin{{LocalStorage: []Item{
			{"theme", "dark-high-contrast"}, {"lastPage", "https://example.com/a0f3c9d2e8b7146655bb"}, {"projectId", "a0f3c9d2e8b7146655cc"},
			{"token", `"d3-quoted"`},
			{"auth", `{"name": "Ada-Lovelace", "nested": "{\"refresh_token\": \"e4-nested\"}", "access_token": "Bearer f5-bearer"}`},
		}}},
	}
	expected := []string{"a0f3c9d2e8b7146655aa", "b1-http-only", "c2-encoded", "d3-quoted", "e4-nested", "f5-bearer"}
	if actual := state.ListSecrets(); !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

// fuzzRoundTrip checks that the encoding of any accepted text parses, and encodes to the same bytes.
func fuzzRoundTrip(f *testing.F, seed string, encode func(*State) []byte) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		state, err := Parse(text)
		if err != nil || strings.HasPrefix(strings.TrimSpace(text), "{") != strings.HasPrefix(seed, "{") {
			return
		}
		state.ListSecrets()
		encoded := encode(state)
		if decoded, err := Parse(string(encoded)); err != nil || !slices.Equal(encode(decoded), encoded) {
			t.Errorf("%q was encoded as %q, which gives %+v, %v", text, encoded, decoded, err)
		}
	})
}

func FuzzNetscape(f *testing.F) { fuzzRoundTrip(f, sampleNetscape, (*State).EncodeNetscape) }

func FuzzJSON(f *testing.F) {
	f.Add(`{"origins": [{"origin": "https://a.test", "localStorage": [{"name": "auth", "value": "{\"token\": [\"a\"]}"}]}]}`)
	fuzzRoundTrip(f, sampleJSON, func(s *State) []byte {
		encoded, _ := s.EncodeJSON() // Empty output fails the round trip.
		return encoded
	})
}
