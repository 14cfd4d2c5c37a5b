package textfile

import (
	"strings"
	"testing"
)

func TestReadNormalizesEncodingAndLineEndings(t *testing.T) {
	for name, content := range map[string]string{
		"plain":    "é\nb",
		"BOM":      "\xef\xbb\xbfé\nb",
		"CRLF":     "é\r\nb",
		"CR":       "é\rb",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if actual, err := Read(strings.NewReader(content), name, 100); actual != "é\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, actual, err)
		}
	}
}

func TestReadRejectsOversizedAndBinaryInput(t *testing.T) {
	for content, expected := range map[string]string{
		strings.Repeat("a", 2049): "limit of 2 KiB",
		"a\x00b\x00":              "save it as UTF-8",
	} {
		if _, err := Read(strings.NewReader(content), "list", 2048); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
