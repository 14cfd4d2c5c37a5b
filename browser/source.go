package browser

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"

	"example.com/glass/extract"
)

const acceptedEncodings = "gzip, deflate, br"

// A Source is a document as it was served. Text is in UTF-8.
type Source struct {
	URL       string
	MediaType string // empty for HTML
	Data      []byte
}

// A Format is a kind of document.
type Format int

// The formats that [FormatOf] distinguishes.
const (
	FormatUnknown Format = iota
	FormatHTML
	FormatXHTML
	FormatXML
	FormatJSON
	FormatText
	FormatPDF
)

// FormatOf returns the format of a media type.
func FormatOf(mediaType string) Format {
	switch {
	case mediaType == "text/html" || mediaType == "":
		return FormatHTML
	case mediaType == "application/xhtml+xml":
		return FormatXHTML
	case strings.HasPrefix(mediaType, "image/"):
	case strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "+xml"):
		return FormatXML
	case strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "/jsonl"):
		return FormatJSON
	case mediaType == "text/plain":
		return FormatText
	case mediaType == "application/pdf":
		return FormatPDF
	}
	return FormatUnknown
}

func parseMediaType(contentType string) string {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// readSource reads a body of up to MaxPageSize bytes. expectedLength is negative if it is unknown.
func readSource(body io.Reader, contentType string, expectedLength int64) (source Source, err error) {
	source.MediaType = parseMediaType(contentType)
	if FormatOf(source.MediaType) == FormatUnknown {
		return source, fmt.Errorf("%w, but %s", ErrNotAPage, source.MediaType)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(expectedLength, 0), MaxPageSize)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(body, MaxPageSize+1)); err != nil {
		return source, err
	}
	if source.Data = buffer.Bytes(); len(source.Data) > MaxPageSize {
		return Source{}, ErrTooLarge
	}
	if source.MediaType == "" {
		sniffed := parseMediaType(http.DetectContentType(source.Data))
		if source.MediaType = sniffed; FormatOf(sniffed) == FormatUnknown {
			return Source{}, fmt.Errorf("%w, but %s", ErrNotAPage, sniffed)
		} else if sniffed == "text/plain" && bytes.Contains(source.Data, []byte("</")) {
			source.MediaType = "text/html"
		}
	}
	if FormatOf(source.MediaType) != FormatPDF {
		source.Data, err = extract.DecodeText(source.Data, contentType)
	}
	return source, err
}

// decodeContent reverses the encodings that the Content-Encoding headers list.
func decodeContent(body io.Reader, headers []string) (_ io.Reader, err error) {
	const maxEncodings = 4
	encodings := strings.FieldsFunc(strings.ToLower(strings.Join(headers, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	if len(encodings) > maxEncodings {
		return nil, fmt.Errorf("the response has more than %d content encodings", maxEncodings)
	}
	for _, encoding := range slices.Backward(encodings) {
		switch encoding {
		case "gzip", "x-gzip":
			body, err = gzip.NewReader(body)
		case "br":
			body = brotli.NewReader(body)
		case "deflate":
			body, err = newDeflateReader(body)
		case "zstd", "dcb", "dcz":
			err = fmt.Errorf("the response is in the %s encoding, which was not requested and needs rendering", encoding)
		default: // Chrome ignores values such as "identity", "none" and "utf-8".
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

// newDeflateReader also accepts a stream without the zlib header, which some servers omit.
func newDeflateReader(body io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(body)
	const deflateMethod, checksumModulus = 8, 31
	if header, err := buffered.Peek(2); err == nil && header[0]&0x0f == deflateMethod && (int(header[0])<<8|int(header[1]))%checksumModulus == 0 {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}
