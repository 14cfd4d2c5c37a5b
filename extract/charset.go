package extract

import (
	"bytes"
	"cmp"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	// minPrescanLength is how far a meta element is searched for after the head has ended.
	minPrescanLength = 1024
	// Below minDetectionConfidence, of 100, a detected encoding is more often wrong than windows-1252.
	minDetectionConfidence = 30
	maxDetectionLength     = 64 << 10
)

var (
	xmlEncodingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)`) })
	charsetPattern     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)charset\s*=\s*["']?([\w.:-]+)`) })
)

// DecodeText converts a document to UTF-8, and may return data itself. As in Chrome, the encoding is that of
// the byte order mark, of contentType, or of a declaration in the document's head, or else it is detected.
func DecodeText(data []byte, contentType string) ([]byte, error) {
	name := findEncodingName(data, contentType)
	if name != "utf-8" || !utf8.Valid(data) {
		encoding, _ := charset.Lookup(name)
		var err error
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

func findEncodingName(data []byte, contentType string) string {
	switch {
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return "utf-8"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "utf-16be"
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "utf-16le"
	}
	if name := parseCharset(contentType); name != "" {
		return name
	}
	var declared string
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType == "" || mediaType == "text/html" {
		declared = findMetaCharset(data)
	}
	if match := xmlEncodingPattern().FindSubmatch(data); declared == "" && match != nil {
		_, declared = charset.Lookup(string(match[1]))
	}
	// A declaration that could be read as ASCII is not in UTF-16.
	if strings.HasPrefix(declared, "utf-16") || declared == "" && utf8.Valid(data) {
		return "utf-8"
	}
	if declared == "" {
		if result, err := chardet.NewHtmlDetector().DetectBest(data[:min(len(data), maxDetectionLength)]); err == nil && result.Confidence >= minDetectionConfidence {
			_, declared = charset.Lookup(strings.Replace(result.Charset, "GB-", "GB", 1))
		}
	}
	return cmp.Or(declared, "windows-1252")
}

// parseCharset returns the canonical name of the charset parameter in contentType, or "".
func parseCharset(contentType string) (name string) {
	if match := charsetPattern().FindStringSubmatch(contentType); match != nil {
		_, name = charset.Lookup(match[1])
	}
	return name
}

// findMetaCharset searches the whole head, whereas package charset stops after minPrescanLength bytes.
func findMetaCharset(data []byte) string {
	headTags := []string{"html", "head", "title", "meta", "link", "script", "noscript", "style", "object", "base"}
	tokenizer := html.NewTokenizer(bytes.NewReader(data))
	for offset, isInHead := 0, true; isInHead || offset < minPrescanLength; {
		kind := tokenizer.Next()
		if offset += len(tokenizer.Raw()); kind == html.ErrorToken {
			break
		}
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		token := tokenizer.Token()
		if isInHead = isInHead && slices.Contains(headTags, token.Data); token.Data != "meta" {
			continue
		}
		meta := &html.Node{Attr: token.Attr}
		declaration := "charset=" + strings.TrimSpace(getAttribute(meta, "charset"))
		if strings.EqualFold(getAttribute(meta, "http-equiv"), "content-type") {
			declaration += ";" + getAttribute(meta, "content")
		}
		if name := parseCharset(declaration); name != "" {
			return name
		}
	}
	return ""
}
