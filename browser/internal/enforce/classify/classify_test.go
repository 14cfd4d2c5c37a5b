package classify

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/glass/capability"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// newRequest parses "METHOD PATH". The request is a navigation with credentials.
func newRequest(line, contentType, body string) Request {
	method, path, _ := strings.Cut(line, " ")
	u, _ := url.Parse("https://a.test" + path)
	return Request{Method: method, URL: u, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body), IsNavigation: true, HasCredentials: func() bool { return true }}
}

// formatEndpoint returns the endpoint of a write without its origin, or "" for a read.
func formatEndpoint(result *Result) string {
	if result == nil {
		return ""
	}
	return strings.Replace(result.Write.Endpoint.String(), "https://a.test", "", 1)
}

func TestSafeMethodsThatChangeState(t *testing.T) {
	for expected, paths := range map[bool]string{
		true: `/items/7/delete /items/delete/7 /items/7/Delete/ /deleteUser.php /do_remove /log-out /cart/add?item=3 /a/delete;x=1 /?action=trash
			/?ACTION=delete-tag /?action=trashcomment /?do=bulkRemove /?route=/item/7/remove /?delete=7 /?_wpnonce=1 /?csrf_token=1 /?action=view&action=delete /?bad=%zz&action=delete`,
		false: `/ /items/7 /items/7/edit /items/new /items/add /icons/delete.svg /blog/delete-your-account /docs/install /delete/help /?action=edit
			/?q=delete /?deleted=1 /?action=deleted /authorize?nonce=1&state=2`,
	} {
		for path := range strings.FieldsSeq(paths) {
			request := newRequest("GET "+path, "", "")
			if actual := new(Classifier).Classify(request) != nil; actual != expected {
				t.Errorf("%s is a write: %t, expected %t", path, actual, expected)
			}
			if request.HasCredentials = func() bool { return false }; new(Classifier).Classify(request) != nil {
				t.Errorf("%s is a write without credentials", path)
			}
		}
	}
}

func TestEndpoints(t *testing.T) {
	for _, c := range [][4]string{
		{"POST /posts/12/comments?x=1", formType, "text=hi", "POST /posts/{id}/comments"},
		{"PUT /k/3f824110-5e50-45d1-ac63-9b25781adf61/v2", "", "", "PUT /k/{id}/v2"},
		{"POST /index.php?rest_route=%2Fwp%2Fv2%2Fposts%2F4", jsonType, "{}", "POST /index.php?rest_route=/wp/v2/posts/{id}"},
		{"POST /ajax", formType, "action=heartbeat&task=typed", "POST /ajax [action=heartbeat]"},
		{"POST /ajax", formType, "action=heartbeat&action=delete", "POST /ajax [action=heartbeat%2Cdelete]"},
		{"POST /items/1", formType, "_method=delete", "DELETE /items/{id}"},
		{"GET /items?_method=PUT", "", "", "PUT /items"},
		{"POST /items?_method=PUT", formType, "_method=DELETE", "PUT+DELETE /items"},
		{"POST /items", formType, "_method=GET", "POST /items"},
		{"GET /search", jsonType, "{}", "GET /search"},
		{"OPTIONS /items", "", "", ""},

		{"POST /graphql", jsonType, `{"query":"query Q { mutation: a }","variables":{"x":1}}`, ""},
		{"POST /graphql", jsonType, `[{"query":"{a}"},{"query":"{b}"}]`, ""},
		{"POST /graphql", "application/graphql", `{a} # mutation {b}`, ""},
		{"POST /graphql", jsonType, `[{"query":"{a}"},{"query":"mutation M {b}"}]`, "POST /graphql [graphql M]"},
		{"POST /graphql", jsonType, `{"query":"query Q {a} mutation M {b}","operationName":"Q"}`, "POST /graphql [graphql M]"},
		{"POST /graphql", jsonType, `{"query":"mutation { search: drop }"}`, "POST /graphql [graphql drop]"},
		{"POST /graphql?query=mutation+M{a}", jsonType, `{"query":"{a}"}`, "POST /graphql [graphql M]"},
		{"GET /graphql?query=mutation+M{a}", "", "", "GET /graphql [graphql M]"},
		{"POST /graphql", jsonType, `{"query":"{a}","query":"mutation {b}"}`, "POST /graphql"},
		{"POST /graphql", jsonType, `{"query":"{a}","Query":"mutation {b}"}`, "POST /graphql"},
		{"POST /graphql", jsonType, `{"query":"{a}","id":"stored"}`, "POST /graphql"},
		{"POST /graphql", jsonType, `[]`, "POST /graphql"},
		{"POST /sql", jsonType, `{"query":"DROP TABLE a"}`, "POST /sql"},
		{"POST /saved-searches", formType, `query={a}`, "POST /saved-searches"},
		{"DELETE /graphql", jsonType, `{"query":"{a}"}`, "DELETE /graphql"},
	} {
		if actual := formatEndpoint(new(Classifier).Classify(newRequest(c[0], c[1], c[2]))); actual != c[3] {
			t.Errorf("%s %s has the endpoint %q, expected %q", c[0], c[2], actual, c[3])
		}
	}
	if actual := formatEndpoint(new(Classifier).Classify(newRequest("POST /", formType, "action=typed+words"))); strings.Contains(actual, "typed") {
		t.Errorf("the endpoint %q has free text", actual)
	}
}

func TestPersistedQueries(t *testing.T) {
	var c Classifier
	classify := func(hashed, sent string) *Result {
		body := fmt.Sprintf(`{"query":%q,"extensions":{"persistedQuery":{"sha256Hash":"%x"}}}`, sent, sha256.Sum256([]byte(hashed)))
		return c.Classify(newRequest("POST /graphql", jsonType, body))
	}
	const query, mutation = "{a}", "mutation M {b}"
	if result := classify(query, ""); result == nil || result.CanResendDocuments {
		t.Errorf("an unknown hash from an unknown client gave %+v", result)
	}
	if classify(query, query) != nil || classify(query, "") != nil {
		t.Error("a known query is a write")
	}
	if classify(mutation, query) == nil || classify(mutation, "") == nil {
		t.Error("a query passed off a mutation's hash as its own")
	}
	if classify(mutation, mutation) == nil || formatEndpoint(classify(mutation, "")) != "POST /graphql [graphql M]" {
		t.Error("a known mutation is not named")
	}
}

func TestBodyFields(t *testing.T) {
	const parts = "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n--b\r\nContent-Disposition: form-data; name=f; filename=x.pdf\r\n\r\n\r\n--b--\r\n"
	for _, c := range [][3]string{
		{jsonType, `{"a":{"b":[1,"x"],"c":{}},"d":null}`, "[{a.b.0 1} {a.b.1 x} {a.c {}} {d null}] false"},
		{jsonType, `{"a":1,"a":2}`, `[{body {"a":1,"a":2}}] false`},
		{"text/plain", `{"a":1} hidden`, `[{body {"a":1} hidden}] false`},
		{formType, "a=1&b=%zz&a=x+y", "[{a 1} {b %zz} {a x y}] false"},
		{"multipart/form-data; boundary=b", parts, `[{a 1} {f (file "x.pdf")}] true`},
		{"application/octet-stream", "\xff", "[] true"},
		{formType, strings.Repeat("a", maxBodySize+1), "[] true"},
	} {
		w := new(Classifier).Classify(newRequest("POST /", c[0], c[1])).Write
		if actual := fmt.Sprint(w.Fields, w.Incomplete); actual != c[2] {
			t.Errorf("%.40q gave %s, expected %s", c[1], actual, c[2])
		}
	}
}

func TestEveryValueIsShownOnOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.String().Draw(t, "value")
		w := new(Classifier).Classify(newRequest("POST /", formType, url.Values{"a": {value}}.Encode())).Write
		if !slices.Equal(w.Fields, []capability.Field{{Name: "a", Value: value}}) {
			t.Fatalf("the fields are %q", w.Fields)
		}
		if line := capability.FormatFields("", w.Fields, 1)[0]; strings.ContainsFunc(line, func(c rune) bool { return !strconv.IsPrint(c) }) {
			t.Fatalf("%q has an unprintable character", line)
		}
	})
}
