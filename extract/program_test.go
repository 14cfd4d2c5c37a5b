package extract

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestTextRules(t *testing.T) {
	for markup, expected := range map[string]string{
		"<b>Sen</b><span>cha</span>": "Sencha",
		"$19<sup>99</sup>":           "$19^99",
		"<sup>$</sup>19.<sup>99</sup>, 1<sup>st</sup>, H<sub>2</sub>O": "$19.99, 1st, H2O",
		"101<sub>2</sub>3": "101_2 3",
		`<i style="margin: 0 1em 0 0">10</i><i>20</i>`:                                                                          "10 20",
		`<code style="padding:4px">run</code>, then`:                                                                            "run, then",
		"<p>a</p><p>b<br>c</p>&nbsp; d":                                                                                         "a b c d",
		`a<i hidden>b</i><i style="DISPLAY: none !important">c</i>d`:                                                            "ad",
		"a<textarea>b</textarea>c<input type=hidden>d<script>e</script>":                                                        "a cd",
		"<template shadowrootmode=open>[<slot name=x>no</slot>|<slot></slot>|<slot name=y>z</slot>]</template>a<i slot=x>b</i>": "[b|a|z]",
	} {
		assertResult(t, markup, formatResult(runQuery("<div id=x>"+markup, Query{Each: "#x"})), `{"text":"`+expected+`"}`)
	}
	assertResult(t, "pre", formatResult(runQuery("<pre>a  b<br>c<div>d</div>\ne</pre>", Query{Each: "pre"})), `{"text":"a  b\nc\nd\ne"}`)
}

func TestSelectors(t *testing.T) {
	const markup = `<h1>Teas</h1><section><dl><dt>Origin<dd>India<dd><a href=../map>Assam</a><dt>Price<dd>4.50</dl></section>
		<section><dl><dt>Price<dd>6.00</dl><template><dd>inert</dd></template></section>`
	for _, c := range []struct{ each, field, expected string }{
		{"dt", "v=:scope + dd", `{"v":"India"} {"v":"4.50"} {"v":"6.00"}`},
		{"dt", "v[]=~ dd a, b", `{"v":["Assam"]} {"v":[]} {"v":[]}`},
		{"section", "v[]=> dl > dd", `{"v":["India","Assam","4.50"]} {"v":["6.00"]}`},
		{"section", `v=xpath=//dt[.="Price"]/following-sibling::dd | number`, `{"v":4.50} {"v":6.00}`},
		{"section", "v=xpath=count(//dd)", `{"v":3} {"v":1}`},
		{"section", "v=xpath=preceding::h1/text()", `{"v":"Teas"} {"v":"Teas"}`},
		{"xpath=//a", "v[]=xpath=ancestor::*/preceding-sibling::dd | @href", `{"v":["India","https://shop.example/map"]}`},
		{"section", "v=dd | number", `error: item 1: field "v": number cannot convert "India"`},
		{"section", "v=dd | numbr", `error: "numbr"`},
		{"section", "v=dt | jq:1,2", "error: name it v[]"},
		{"section", "v=:is(dt)", "error: a browser is required"},
		{"section", "v=:has(dl dt)", "error: a browser is required"},
		{"section", "v=dt:contains(Price)", "error: a browser is required"},
	} {
		assertResult(t, c.field, formatResult(runQuery(markup, Query{Each: c.each, Fields: parseFields(t, c.field)})), c.expected)
	}
	nested := Query{Each: "section", PageFields: parseFields(t, "heading=h1"), Fields: []Field{{Name: "facts", Selector: "dt", List: true, Fields: parseFields(t, "key=.", "value=+ dd")}}}
	assertResult(t, "nested", formatResult(runQuery(markup, nested)),
		`{"facts":[{"key":"Origin","value":"India"},{"key":"Price","value":"4.50"}],"heading":"Teas"} {"facts":[{"key":"Price","value":"6.00"}],"heading":"Teas"}`)
}

func TestFormValuesNeedBrowser(t *testing.T) {
	const markup = `<p>Tea<input name=city value=Oslo data-copy=Oslo><select><option selected>Bergen</select><div contenteditable><a href=/draft>Narvik</a></div>`
	for _, field := range []string{
		"v=input", "v=input@value", "v=input@data-copy", "v=option", "v=div a@href", "v=div a@html", "v=p:has([value^=O])", "v=p:has([selected])",
		"v=xpath=//input/@value", "v=xpath=count(//*[@*='Oslo'])", "v=xpath=string(/html)", "v=xpath=//div/a/text()", `v=p:has([\76 alue^=O])`,
	} {
		if result, err := runQuery(markup, Query{Fields: parseFields(t, field)}); !errors.Is(err, ErrNeedsBrowser) {
			t.Errorf("%s: got %s", field, formatResult(result, err))
		}
	}
	result, err := runQuery(markup, Query{Fields: parseFields(t, "a=body", "b=input[name=city]@name", "c=body@html", "d=@markdown", "e=xpath=//p[1]"), Links: true})
	if actual := formatResult(result, err); err != nil || len(result.Links) > 0 || strings.Contains(actual, "Oslo") || strings.Contains(actual, "Narvik") || strings.Contains(actual, "selected") {
		t.Errorf("got %s and links %v", actual, result.Links)
	}
}

func TestFiltersCannotDisguiseSecret(t *testing.T) {
	const markup = `<p>key_12*34</p><pre>{"a":"key_12\u002a34"}</pre>`
	for field, expected := range map[string]string{
		"v=p | jq:ascii_upcase":           `{"v":"[SECRET]"}`,
		"v=pre | json | jq:.a[0:3]":       `{"v":"[se"}`,
		"v=p@markdown":                    `{"v":"\\[secret]"}`,
		"v=xpath=substring(//p, 1, 6)":    "error: holds a secret",
		"v=xpath=//p[starts-with(.,'k')]": "error: holds a secret",
	} {
		assertResult(t, field, formatResult(runQuery(markup, Query{Fields: parseFields(t, field)})), expected)
	}
}

func TestTables(t *testing.T) {
	for markup, expected := range map[string]string{
		"<table><tr><th>Name<th>Sizes<tr><td>Assam<td><table><tr><td>100 g<td>$4<sup>50</sup></table></table>": `{"table":1,"Name":"Assam","Sizes":"100 g $4^50"} {"table":2,"column_1":"100 g","column_2":"$4^50"}`,
		"<table><tr><td><table><tr><th>url<th>url<tr><td>a</table></table>":                                    `{"table":1,"url_2":"a","url_3":null}`,
		"<table><tfoot><tr><td>z</tfoot><tr><td rowspan=0>a<td>b<tr hidden><td>c<tr><td>d</table>":             `{"table":1,"column_1":"a","column_2":"b"} {"table":1,"column_1":"a","column_2":"d"} {"table":1,"column_1":"z","column_2":null}`,
		"<table><tr>" + strings.Repeat("<td>a", maxTableColumns+1):                                             "error: exceeds the limit",
	} {
		assertResult(t, markup[:40], formatResult(runQuery(markup, Query{Tables: true})), expected)
	}
}

func TestJSONLD(t *testing.T) {
	var markup string
	for _, script := range []string{`{"a":1};`, "//<![CDATA[\n[{\"a\":2},{\"a\":\"x\ny\"}]\n//]]>", `<!-- {"a":4}{"a":5,} -->`, "{&quot;a&quot;:6}", "{broken", " "} {
		markup += `<script type="application/ld+json; charset=utf-8">` + script + "</script>"
	}
	result, err := runQuery(markup, Query{JSONLD: true})
	assertResult(t, "JSON-LD", formatResult(result, err), `{"json_ld":[{"a":1},{"a":2},{"a":"x y"},{"a":4},{"a":5},{"a":6}]}`)
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "script 5") {
		t.Errorf("got warnings %q", result.Warnings)
	}
}

func TestJSONPath(t *testing.T) {
	const markup = `<script id=data>{"items":[{"url":"a","id":12345678901234567890,"price":"$4.50","tags":["hot"]},{"id":2}]}</script>`
	q := Query{Each: "#data", JSONPath: ".items[]"}
	assertResult(t, "objects", formatResult(runQuery(markup, q)), `{"id":12345678901234567890,"price":"$4.50","tags":["hot"],"url_2":"a"} {"id":2}`)
	q.Fields = parseFields(t, "price=.price | number", "tags[]=.tags")
	assertResult(t, "fields", formatResult(runQuery(markup, q)), `{"price":4.50,"tags":["hot"]} {"price":null,"tags":[]}`)
}

func TestMarkdownKeepsContent(t *testing.T) {
	for markup, expected := range map[string]string{
		"<details><summary>Why</summary>Because</details><div role=tabpanel hidden>Mac</div><p hidden>No": "Why\n\nBecause\n\nMac",
		"<p>$19<sup>99</sup>": "$19^99",
		`<div class="highlight-python"><div class=highlight><pre>a<br>b</pre></div></div>`:                  "```python\na\nb\n```",
		`<pre data-language=go><code><div>a</div><div>b</div></code></pre><pre class="brush: js">c</pre>`:   "```go\na\nb\n```\n\n```js\nc\n```",
		`<a href=green>Green</a><img alt=Dot src="data:image/gif,x"><x-y style="display:block">Next</x-y>z`: "[Green](https://shop.example/tea/green)\n\nNext\n\nz",
	} {
		assertResult(t, markup, formatResult(runQuery(markup, Query{})), `{"title":"","markdown":`+string(encodeString(expected))+"}")
	}
}

func TestLinksAndNext(t *testing.T) {
	result, err := runQuery(`<meta name=ROBOTS content=noindex><noscript><meta http-equiv=refresh content="0;url=nojs"></noscript><meta http-equiv=Refresh content="2; URL='/new'">
		<base href=/b/><h2 id=top><a href=#top rel="x NOFOLLOW">#</a></h2><a name=x></a><iframe src=frame></iframe><li class=next><a href="?page=2">Next</a>`, Query{Links: true, Next: ".next"})
	expected := []Link{{"https://shop.example/b/#top", true, "top"}, {URL: "https://shop.example/b/frame"}, {URL: "https://shop.example/b/?page=2"}, {URL: "https://shop.example/new"}}
	if err != nil || !reflect.DeepEqual(result.Links, expected) || result.Robots != "noindex" || result.Next.URL != expected[2].URL || !result.Refresh.IsRedirect(testURL) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestIsSignInRedirect(t *testing.T) {
	for _, c := range []struct {
		requested, final string
		page             Result
		expected         bool
	}{
		{"https://a.test/orders/2", "https://a.test/login", Result{HasPasswordField: true}, true},
		{"https://a.test/orders/2", "https://a.test/enter?next=%2Forders%2F2", Result{HasPasswordField: true}, true},
		{"https://a.test/orders/2", "https://id.test/oauth2/start", Result{Title: "Sign in"}, true},
		{"https://a.test/app", "https://a.test/app#/login", Result{HasPasswordField: true}, true},
		{"http://a.test/tea", "https://a.test/tea/", Result{HasPasswordField: true, Title: "Log in or browse"}, false},
		{"https://a.test/old", "https://a.test/teas", Result{HasPasswordField: true, Title: "Teas"}, false},
		{"https://a.test/docs/old", "https://a.test/docs/login", Result{Title: "Login"}, false},
		{"https://a.test/signin", "https://a.test/login", Result{HasPasswordField: true}, false},
	} {
		if actual := c.page.IsSignInRedirect(c.requested, c.final); actual != c.expected {
			t.Errorf("%s to %s: got %v", c.requested, c.final, actual)
		}
	}
}
