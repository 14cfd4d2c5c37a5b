package extract

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
	"pgregory.net/rapid"
)

func TestDecodeText(t *testing.T) {
	const sentence = "これは日本語で書かれたお茶の説明です。緑茶と紅茶があります。"
	shiftJIS, _ := japanese.ShiftJIS.NewEncoder().String(sentence)
	padding := "<!--" + strings.Repeat(" ", 2*minPrescanLength) + "-->"
	for _, c := range []struct{ contentType, data, expected string }{
		{"text/html", padding + "<meta charset=windows-1251>\xd7\xe0\xe9", "Чай"},
		{"text/html", "<meta http-equiv=content-type content='text/html; charset=koi8-r'>\xfe\xc1\xca", "Чай"},
		{"text/html; charset=windows-1251", "<meta charset=utf-8>\xd7\xe0\xe9", "Чай"},
		{"text/html; charset=windows-1251", "\ufeffЧай", "Чай"},
		{"text/html; charset=unknown", "<meta charset=utf-16>Чай", "Чай"},
		{"text/html", "<p>" + padding + "<meta charset=windows-1251>Чай", "Чай"},
		{"text/html", "\xff\xfe\x27\x04", "Ч"},
		{"text/html", "<p>caf\xe9", "café"},
		{"text/html", "<p>" + shiftJIS, sentence},
		{"application/xml", `<?xml version="1.0" encoding="windows-1251"?>` + "\xd7\xe0\xe9", "Чай"},
	} {
		if actual, err := DecodeText([]byte(c.data), c.contentType); err != nil || !strings.HasSuffix(string(actual), c.expected) {
			t.Errorf("%s, %q: got %q, %v", c.contentType, c.expected, actual, err)
		}
	}
}

const testFeed = `<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:dc="urn:dc"><item><title><![CDATA[Tea & cake]]></title>
	<link>https://a.test/1</link><pubDate>Thu, 01 Feb 2024 10:30:00 +0100</pubDate><dc:creator isMain="yes">Ada</dc:creator></item></rss>`

func TestParseXML(t *testing.T) {
	for _, c := range []struct {
		source   string
		query    Query
		expected string
	}{
		{testFeed, Query{Each: "item", Fields: parseFields(t, "a=title", "b=link", "c=pubDate | date", "d=xpath=dc:creator/@isMain", "e=creator")},
			`{"a":"Tea & cake","b":"https://a.test/1","c":"2024-02-01T10:30:00+01:00","d":"yes","e":"Ada"}`},
		{`<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="a"/></head><body><p><a id="x"/>Tea&nbsp;time</p></body></html>`,
			Query{Fields: parseFields(t, "a=a", "p=p")}, `{"a":"","p":"Tea time"}`},
		{"<a><b></a>", Query{}, "error: not well-formed"},
		{"<a>", Query{}, "error: not well-formed"},
	} {
		var result Result
		document, err := ParseXML([]byte(c.source), testURL)
		if err == nil {
			result, err = runOnDocument(document, c.query)
		}
		assertResult(t, c.source, formatResult(result, err), c.expected)
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add([]byte(testFeed))
	f.Add([]byte(`<meta charset=gbk><meta http-equiv=refresh content="1;url=a"><div><template shadowrootmode=open><slot></slot></template>` +
		`<table><tr><td rowspan=2 style="margin:1px 4px">1<sup>2</sup><pre>a</pre></table><script type=application/ld+json>{}</script>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := DecodeText(data, "")
		if err != nil || !utf8.Valid(source) {
			t.Fatalf("got %q, %v", source, err)
		}
		for _, parse := range []func([]byte, string) (*Document, error){ParseHTML, ParseXML} {
			for _, q := range []Query{{Links: true}, {Tables: true, JSONLD: true, Metadata: true}, {Each: "*", Fields: parseFields(t, "a=.", "b=@html")}} {
				document, err := parse(source, testURL)
				if err != nil {
					break
				}
				result, _ := runOnDocument(document, q) // A page may exceed a limit, or hold a form value.
				for _, row := range result.Rows {
					if parsed := (Row{}); parsed.UnmarshalJSON(row.encode()) != nil || !parsed.Equal(row) {
						t.Errorf("the row is not JSON: %s", row.encode())
					}
				}
			}
		}
	})
}

func TestPlainURLsResolveAsWithParser(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"http://", "https://", "a.test", "A", "127.0.0.1", "0x1", "1", ":80", ":8080", ":", "/", "/", "//", "../", "./", "..", ".", "b", "c.html", "?", "#", "%2e", "%", "=", "@", " ", "é", `\`, "'",
	})
	join := func(t *rapid.T, label string) string {
		return strings.Join(rapid.SliceOfN(parts, 0, 6).Draw(t, label), "")
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			resolver, reference := newURLResolver("http://a.test/"+join(t, "path")), join(t, "reference")
			if actual, expected := resolver.resolve(reference), resolver.resolveWithParser(reference); actual != expected {
				t.Fatalf("%q in %q: got %q, expected %q", reference, resolver.base, actual, expected)
			}
		}
	})
}
