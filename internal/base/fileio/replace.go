package fileio

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

type writeMode int

const (
	replaceSynced writeMode = iota
	replaceUnsynced
	createExclusive
)

// Replace writes path atomically. An existing file keeps its mode, a symlink
// stays a symlink, and a power failure leaves the old or the new content.
func Replace(path string, data []byte, mode fs.FileMode) error {
	return writePath(path, data, mode, replaceSynced)
}

// ReplaceIn is [Replace] for the entry name of directory. It replaces a symlink, not its target.
func ReplaceIn(directory *os.Root, name string, data []byte, mode fs.FileMode) error {
	return writeAtomically(directory, name, data, mode, replaceSynced)
}

// ReplaceWithoutSync is [Replace] without fsync, for state that may be lost in a power failure.
func ReplaceWithoutSync(path string, data []byte, mode fs.FileMode) error {
	return writePath(path, data, mode, replaceUnsynced)
}

// WriteIfAbsent creates path atomically, unless it exists. Of several concurrent calls, one writes.
func WriteIfAbsent(path string, data []byte, mode fs.FileMode) error {
	if err := writePath(path, data, mode, createExclusive); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func writePath(path string, data []byte, mode fs.FileMode, writeMode writeMode) error {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return wrapWriteError(path, os.WriteFile(path, data, mode)) // such as /dev/stdout
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	directory, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return wrapWriteError(path, err)
	}
	defer directory.Close()
	return writeAtomically(directory, filepath.Base(path), data, mode, writeMode)
}

func writeAtomically(directory *os.Root, name string, data []byte, mode fs.FileMode, writeMode writeMode) (err error) {
	defer func() { err = wrapWriteError(filepath.Join(directory.Name(), name), err) }()
	existing, _ := directory.Stat(name)
	temporaryName := ".glass-" + rand.Text()
	temporary, err := directory.OpenFile(temporaryName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = directory.Remove(temporaryName) }()
	if existing != nil {
		_ = temporary.Chmod(existing.Mode()) // not every file system has modes
	}
	if _, err = temporary.Write(data); err == nil && (writeMode == createExclusive || writeMode == replaceSynced && existing != nil) {
		err = temporary.Sync()
	}
	if err = cmp.Or(err, temporary.Close()); err != nil {
		return err
	}
	if writeMode == createExclusive {
		return directory.Link(temporaryName, name) // unlike a rename, it fails if name exists
	}
	return directory.Rename(temporaryName, name)
}

// wrapWriteError names path in err, instead of the temporary file.
func wrapWriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}
