package policy

import (
	"os"
	"path/filepath"
	"testing"

	c "example.com/glass/capability"
)

func TestRulesOnQueryBodyAndGraphQL(t *testing.T) {
	_, dir := loadRules(t, "submit url other.test deny")
	path := filepath.Join(dir, "fields.toml")
	const text = `version = 1
rule = [
	{match = "submit", verdict = "ask"},
	{match = "submit", url = "a.test/index.php", query = {route = "/posts/{id}"}, verdict = "allow"},
	{match = "submit", url = "a.test/plain", query = {}, body = {}, verdict = "allow"},
	{match = "submit", url = "a.test/pay", body = {to = "alice"}, verdict = "allow"},
	{match = "submit", url = "a.test/sql", body = {sql = "*drop*"}, verdict = "never"},
	{match = "submit", url = "a.test/items/{id}", method = "PUT", verdict = "allow"},
	{match = "submit", url = "a.test/locked", method = "POST", verdict = "deny"},
	{match = "submit", url = "a.test/live", method = "WEBSOCKET", verdict = "allow"},
	{match = "submit", graphql = "Save*", verdict = "allow"},
]`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p := mustLoad(t, Flags{File: path}, t.TempDir())
	withBody := func(form string) c.Write { return c.Write{Fields: c.ParseQuery(form)} }
	withOperations := func(names ...string) c.Write { return c.Write{Endpoint: c.Endpoint{GraphQL: names}} }
	for _, test := range []struct {
		method, url string
		write       c.Write
		expected    c.Verdict
	}{
		{"POST", "https://a.test/index.php?route=/posts/4&page=2", c.Write{}, c.Allow},
		{"POST", "https://a.test/index.php?route=/posts/4/delete", c.Write{}, c.Ask},
		{"POST", "https://a.test/index.php?route=/posts/4&route=/users", c.Write{}, c.Ask},
		{"POST", "https://a.test/index.php?route=/posts/4&action=delete", c.Write{}, c.Ask},
		{"POST", "https://a.test/plain?page=2", withBody("text=x"), c.Allow},
		{"POST", "https://a.test/plain?rest.route=/users", c.Write{}, c.Ask},
		{"POST", "https://a.test/plain", withBody("action=delete"), c.Ask},
		{"POST", "https://a.test/plain", withOperations("Drop"), c.Ask},
		{"POST", "https://a.test/pay", withBody("to=alice&amount=1"), c.Allow},
		{"POST", "https://a.test/pay", withBody("to=alice&to=mallory"), c.Ask},
		{"POST", "https://a.test/pay", c.Write{Incomplete: true}, c.Ask},
		{"POST", "https://a.test/sql", withBody("sql=select"), c.Ask},
		{"POST", "https://a.test/sql", withBody("sql=select&SQL=DROP+table"), c.Never},
		{"POST", "https://a.test/sql", c.Write{Incomplete: true}, c.Never},
		{"PUT", "https://a.test/items/7", c.Write{WireMethod: "POST"}, c.Allow},
		{"PUT", "https://a.test/items/7/owner", c.Write{}, c.Ask},
		{"PUT", "https://a.test/locked", c.Write{WireMethod: "POST"}, c.Deny},
		{c.MethodWebSocket, "wss://a.test/live", c.Write{}, c.Allow},
		{"POST", "https://a.test/graphql", withOperations("SaveDraft", "SaveTitle"), c.Allow},
		{"POST", "https://a.test/graphql", withOperations("SaveDraft", "Drop"), c.Ask},
	} {
		request := c.Request{Capability: c.Submit, Method: test.method, URL: test.url, Write: &test.write}
		if actual := p.Decide(request).Verdict; actual != test.expected {
			t.Errorf("%s %s %+v is %s, expected %s", test.method, test.url, test.write, actual, test.expected)
		}
	}
}
