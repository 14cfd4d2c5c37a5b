package crawl

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

const sampleSitemap = "\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
<url><loc> https://a.example/?x=1&amp;y=2 </loc><image:image><image:loc>https://a.example/picture</image:loc></image:image></url>
<url><lastmod>2027</lastmod><loc><![CDATA[https://a.example/b]]></loc></url></urlset>`

func TestSitemaps(t *testing.T) {
	expected := []string{"https://a.example/?x=1&y=2", "https://a.example/b"}
	for _, text := range []string{sampleSitemap, "\ufeff" + strings.Join(expected, "\r\n\r\n")} {
		if s, err := parseSitemap(strings.NewReader(text)); err != nil || s.isIndex || !slices.Equal(listURLs(s), expected) {
			t.Errorf("got %v, %v", s, err)
		}
	}
	if s, err := parseSitemap(strings.NewReader(sampleSitemap[:len(sampleSitemap)-40])); err == nil || len(s.entries) != 1 {
		t.Errorf("a truncated sitemap returned %v, %v", s, err)
	}
	for text, expected := range map[string]error{
		"": errNoSitemap, "<!doctype html><html>Not found": errNoSitemap,
		strings.Repeat("http://a.example/\n", maxSitemapEntries+1): errSitemapCount,
	} {
		if _, err := parseSitemap(strings.NewReader(text)); !errors.Is(err, expected) {
			t.Errorf("%.30q: got %v, expected %v", text, err, expected)
		}
	}
}

func listURLs(s sitemap) (urls []string) {
	for _, entry := range s.entries {
		urls = append(urls, entry.url)
	}
	return urls
}

func TestFeedsAndLastmod(t *testing.T) {
	for text, expected := range map[string][]sitemapEntry{
		sampleSitemap: {{"https://a.example/?x=1&y=2", ""}, {"https://a.example/b", "2027"}},
		`<s:urlset xmlns:s="s"><s:url><s:loc>/a</s:loc><s:lastmod> 2027-01-02 </s:lastmod><x:link href="/de"/></s:url></s:urlset>`: {{"/a", "2027-01-02"}},
		`<rss><channel><link>/home</link><image><url>/logo</url><link>/home</link></image>
			<item><atom:link href="/comments"/><link> /a </link><pubDate>Fri</pubDate></item><item><title>no link</title></item></channel></rss>`: {{"/a", ""}},
		`<rdf:RDF><channel><link>/home</link></channel><item><link>/a</link></item></rdf:RDF>`: {{"/a", ""}},
		`<feed><link href="/home"/><updated>2026</updated>
			<entry><link href="/edit" rel="edit"/><link href="/a"/><source><link href="/other"/></source><updated>2027-01-02T03:04:05Z</updated></entry>
			<entry><link rel="alternate" href="/b"></link></entry></feed>`: {{"/a", "2027-01-02T03:04:05Z"}, {"/b", ""}},
	} {
		if s, err := parseSitemap(strings.NewReader(text)); err != nil || !slices.Equal(s.entries, expected) {
			t.Errorf("%.40q: got %v, %v, expected %v", text, s.entries, err, expected)
		}
	}
}

func FuzzParseSitemap(f *testing.F) {
	f.Add(sampleSitemap)
	f.Add("\x1f\x8b\x08")
	f.Fuzz(func(t *testing.T, text string) {
		if s, _ := parseSitemap(strings.NewReader(text)); slices.Contains(listURLs(s), "") {
			t.Errorf("%q gave an empty entry", text)
		}
	})
}
