package capture

import (
	"encoding/hex"
	"regexp"
	"strings"
	"sync"

	textunicode "golang.org/x/text/encoding/unicode"
)

// pdfMetadataPattern matches the title and each link target, which Chrome writes uncompressed as literal or hexadecimal strings.
var pdfMetadataPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(?:Title|URI) (\((?:[^\\)]|\\.)*\)|<[0-9A-Fa-f]*>)`)
})

// redactPDFMetadata empties, in place, each metadata string that redact would
// change. Padding keeps the offsets in the cross-reference table valid.
func redactPDFMetadata(pdf []byte, redact func(string) string) {
	for _, match := range pdfMetadataPattern().FindAllSubmatch(pdf, -1) {
		encoded := match[1]
		if text := decodePDFString(encoded); redact(text) != text {
			copy(encoded, "()"+strings.Repeat(" ", len(encoded)-2))
		}
	}
}

func decodePDFString(encoded []byte) string {
	content := string(encoded[1 : len(encoded)-1])
	if encoded[0] == '(' {
		return strings.NewReplacer(`\\`, `\`, `\(`, `(`, `\)`, `)`).Replace(content)
	}
	data, _ := hex.DecodeString(content) // The pattern admits only hexadecimal digits.
	if text, err := textunicode.UTF16(textunicode.BigEndian, textunicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
		return string(text)
	}
	return string(data)
}
