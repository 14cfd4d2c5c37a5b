// Package fileio writes files without data loss: none is overwritten
// unintentionally, and none is left partially written.
package fileio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/internal/base/sanitize"
)

// CreateDirectory opens the directory at path, and creates it if it is missing.
func CreateDirectory(path string) (*os.Root, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(path)
}

// Save is [SaveIn] for the directory at the path dir, which it creates if it is missing.
func Save(dir, name string, content io.Reader) (path string, size int64, err error) {
	directory, err := CreateDirectory(dir)
	if err != nil {
		return "", 0, err
	}
	defer directory.Close()
	return SaveIn(directory, name, content)
}

// SaveIn copies content to a new file in directory, under a sanitized form of name.
// If that file exists it appends a number to the name, so nothing is overwritten.
func SaveIn(directory *os.Root, name string, content io.Reader) (path string, size int64, err error) {
	file, err := createUnique(directory, name)
	if err != nil {
		return "", 0, fmt.Errorf("cannot create a file in %s: %w", directory.Name(), err)
	}
	size, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err != nil {
		return "", 0, errors.Join(fmt.Errorf("nothing was saved: %w", err), directory.Remove(filepath.Base(file.Name())))
	}
	return filepath.Clean(file.Name()), size, nil
}

func createUnique(directory *os.Root, name string) (*os.File, error) {
	stem, extension := sanitizeFileName(name)
	for suffix := 0; ; suffix++ {
		name := stem + extension
		if suffix > 0 {
			name = fmt.Sprintf("%s-%d%s", stem, suffix, extension)
		}
		file, err := directory.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// sanitizeFileName removes path separators, and a prefix that would mean a hidden file or a flag.
func sanitizeFileName(name string) (stem, extension string) {
	const maxStemLength, maxExtensionLength = 200, 20
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, sanitize.Line(name))
	name = strings.TrimRight(strings.TrimLeft(name, ".-_ "), ". ")
	// glass would read a file of this name as the project's policy.
	if !filepath.IsLocal(name) || strings.EqualFold(name, "glass.toml") {
		name = strings.TrimSuffix("file-"+name, "-")
	}
	if extension = filepath.Ext(name); len(extension) > maxExtensionLength {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	return strings.ToValidUTF8(stem[:min(len(stem), maxStemLength)], ""), extension
}
