package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"example.com/glass/internal/base/fileio"
)

// Open opens for reading a path that Allow returned for purpose.
func (w *Workspace) Open(path, purpose string) (*os.File, error) {
	if !w.Confined {
		return os.Open(path)
	}
	return w.openConfined(path, purpose, os.O_RDONLY)
}

// Create creates or truncates a path that Allow returned for purpose, and creates its parent directories.
func (w *Workspace) Create(path, purpose string) (*os.File, error) {
	if !w.Confined {
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // os.Create reports the failure.
		return os.Create(path)
	}
	file, err := w.openConfined(path, purpose, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	// O_TRUNC would take effect before the file's identity is verified.
	if err := file.Truncate(0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// CreateDirectory opens a directory that Allow or ResolveDirectory returned, and creates it if it is missing.
func (w *Workspace) CreateDirectory(path string) (*os.Root, error) {
	if !w.Confined {
		return fileio.CreateDirectory(path)
	}
	return w.openDirectory(path, true)
}

// Save writes data to the file requested, or else to a new file named defaultName,
// and returns its path. For an agent it never overwrites a file.
func (w *Workspace) Save(dir, requested, defaultName, purpose string, data []byte) (string, error) {
	if requested != "" {
		path, err := w.Allow(dir, requested, purpose)
		if err != nil {
			return "", err
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if !w.Agent {
				return path, w.replaceFile(path, data)
			}
			defaultName = filepath.Base(path)
		}
	}
	path, err := w.ResolveDirectory(dir, requested, purpose)
	if err != nil {
		return "", err
	}
	directory, err := w.CreateDirectory(path)
	if err != nil {
		return "", err
	}
	defer directory.Close()
	path, _, err = fileio.SaveIn(directory, defaultName, bytes.NewReader(data))
	return path, err
}

func (w *Workspace) replaceFile(path string, data []byte) error {
	directory, err := w.CreateDirectory(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer directory.Close()
	if !w.Confined {
		return fileio.Replace(path, data, 0o666)
	}
	return fileio.ReplaceIn(directory, filepath.Base(path), data, 0o666)
}

func (w *Workspace) openConfined(path, purpose string, flag int) (*os.File, error) {
	if reason := w.findDenialReason(path, purpose); reason != "" {
		return nil, NewRefusal(purpose, path, reason)
	}
	isCreating, name := flag&os.O_CREATE != 0, filepath.Base(path)
	directory, err := w.openDirectory(filepath.Dir(path), isCreating)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	expected, err := directory.Lstat(name)
	if isCreating && errors.Is(err, fs.ErrNotExist) {
		return directory.OpenFile(name, flag|os.O_EXCL, 0o666)
	} else if err != nil {
		return nil, err
	}
	// Without O_NONBLOCK, a FIFO put in the file's place would block the call.
	file, err := directory.OpenFile(name, flag&^os.O_CREATE|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if actual, err := file.Stat(); err != nil || !actual.Mode().IsRegular() || !os.SameFile(expected, actual) {
		return nil, errors.Join(fmt.Errorf("%s is not a regular file, or was replaced after it was checked", path), file.Close())
	}
	return file, nil
}

// openDirectory opens path one component at a time, and fails at a symbolic link. A single
// os.Root would follow a link that stays in the workspace, such as one to .git.
func (w *Workspace) openDirectory(path string, createMissing bool) (*os.Root, error) {
	base := w.root
	if _, isInside := w.makeRelative(path); !isInside { // A policy rule allowed it.
		base = filepath.VolumeName(path) + string(filepath.Separator)
	}
	relative, err := filepath.Rel(base, path)
	if err != nil {
		return nil, err
	}
	directory, err := os.OpenRoot(base)
	for name := range strings.SplitSeq(relative, string(filepath.Separator)) {
		if err != nil {
			break
		}
		parent := directory
		if createMissing {
			err = parent.Mkdir(name, 0o755)
		}
		if err == nil || errors.Is(err, fs.ErrExist) {
			directory, err = openSubdirectory(parent, name)
		}
		parent.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the directory %s: %w", path, err)
	}
	return directory, nil
}

func openSubdirectory(parent *os.Root, name string) (*os.Root, error) {
	expected, err := parent.Lstat(name)
	if err != nil {
		return nil, err
	}
	child, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if actual, err := child.Stat("."); err != nil || !os.SameFile(expected, actual) {
		return nil, errors.Join(fmt.Errorf("%s was replaced after it was checked", name), child.Close())
	}
	return child, nil
}
