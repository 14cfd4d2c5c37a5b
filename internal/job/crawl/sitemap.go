package crawl

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// The limits of the Sitemaps protocol.
const (
	maxSitemapBytes   = 50 << 20
	maxSitemapEntries = 50_000
)

var (
	errNoSitemap    = errors.New("the response is not a sitemap")
	errSitemapSize  = fmt.Errorf("the sitemap is larger than the limit of %d MiB", maxSitemapBytes>>20)
	errSitemapCount = fmt.Errorf("the sitemap has more than the limit of %d entries", maxSitemapEntries)
)

// A sitemap lists pages, or if it is an index, other sitemaps.
type sitemap struct {
	isIndex bool
	entries []sitemapEntry
}

type sitemapEntry struct{ url, lastmod string }

const maxLastmodLength = 100

func (s *sitemap) addEntry(entry sitemapEntry) error {
	if len(s.entries) == maxSitemapEntries {
		return errSitemapCount
	}
	if entry.url = strings.TrimSpace(entry.url); entry.url != "" {
		s.entries = append(s.entries, entry)
	}
	return nil
}

// parseSitemap reads a sitemap, an RSS or Atom feed, or a list of lines, any of which may be gzipped.
// On error, it also returns the entries parsed so far.
func parseSitemap(body io.Reader) (s sitemap, err error) {
	buffered := bufio.NewReader(body)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if body, err = gzip.NewReader(buffered); err != nil {
			return s, err
		}
	} else {
		body = buffered
	}
	limited := &io.LimitedReader{R: body, N: maxSitemapBytes + 1}
	text := bufio.NewReader(limited)
	prefix, _ := text.Peek(512)
	if bytes.HasPrefix(bytes.TrimLeft(prefix, "\ufeff \t\r\n"), []byte("http")) {
		err = s.readLines(text)
	} else {
		err = s.readXML(text)
	}
	if limited.N == 0 {
		err = errSitemapSize
	}
	return s, err
}

func (s *sitemap) readLines(text io.Reader) error {
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		if err := s.addEntry(sitemapEntry{url: strings.TrimPrefix(lines.Text(), "\ufeff")}); err != nil {
			return err
		}
	}
	return lines.Err()
}

// A sitemapFormat names the elements of an XML format.
type sitemapFormat struct{ entry, url, lastmod string }

// sitemapFormats maps the name of a root element to its format. An RSS date is that of publication, not of the last change.
var sitemapFormats = map[string]sitemapFormat{
	"urlset":       {"url", "loc", "lastmod"},
	"sitemapindex": {"sitemap", "loc", ""},
	"rss":          {"item", "link", ""},
	"RDF":          {"item", "link", ""},
	"feed":         {"entry", "link", "updated"},
}

func (s *sitemap) readXML(text io.Reader) error {
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader, decoder.Strict = charset.NewReaderLabel, false
	var format sitemapFormat
	var entry sitemapEntry
	var entryPrefix string
	var content []byte
	// Only the children of an entry that have its namespace prefix count: others describe images, videos and comments.
	for depth, entryDepth := 0, 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && depth == 0 {
			return errNoSitemap
		} else if err != nil {
			return fmt.Errorf("the sitemap is truncated or malformed: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth, content = depth+1, content[:0]
			switch name := token.Name; {
			case depth == 1:
				if format, s.isIndex = sitemapFormats[name.Local], name.Local == "sitemapindex"; format.entry == "" {
					return errNoSitemap
				}
			case entryDepth == 0 && name.Local == format.entry:
				entry, entryDepth, entryPrefix = sitemapEntry{}, depth, name.Space
			case depth == entryDepth+1 && name == xml.Name{Space: entryPrefix, Local: format.url}:
				entry.url = cmp.Or(entry.url, getAlternateHref(token.Attr))
			}
		case xml.CharData:
			content = append(content, token...)
		case xml.EndElement:
			switch isChild := depth == entryDepth+1 && token.Name.Space == entryPrefix; {
			case isChild && token.Name.Local == format.url:
				entry.url = cmp.Or(entry.url, strings.TrimSpace(string(content)))
			case isChild && token.Name.Local == format.lastmod && len(content) < maxLastmodLength:
				entry.lastmod = strings.TrimSpace(string(content))
			case depth == entryDepth:
				entryDepth, err = 0, s.addEntry(entry)
			}
			if depth, content = depth-1, content[:0]; depth <= 0 || err != nil {
				return err
			}
		}
	}
}

// getAlternateHref returns the URL of an Atom link, if it leads to the entry's page.
func getAlternateHref(attributes []xml.Attr) (href string) {
	for _, attribute := range attributes {
		if attribute.Name.Local == "rel" && attribute.Value != "alternate" {
			return ""
		} else if attribute.Name.Local == "href" {
			href = attribute.Value
		}
	}
	return href
}
