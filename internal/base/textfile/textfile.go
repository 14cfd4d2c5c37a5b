// Package textfile reads the text files that users edit: policies, scripts
// and lists.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader decodes r as UTF-8, or according to its byte order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Read returns the text of r with every line ending as "\n". It refuses more
// than limit bytes; name labels the input in errors.
func Read(r io.Reader, name string, limit int64) (string, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), limit+1))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	if int64(len(text)) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB; check that it is the right file, or split it", name, limit>>10)
	}
	if strings.ContainsRune(string(text), 0) {
		return "", fmt.Errorf("%s is not text that glass can read; save it as UTF-8", name)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// ReadFile is Read for the file at path.
func ReadFile(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Read(file, path, limit)
}
