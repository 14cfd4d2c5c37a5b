package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"example.com/glass/internal/action"
)

// newLazyFile validates the value of a flag that names an output file. It must be none of otherFiles.
func newLazyFile(runner *action.Runner, flag, name string, otherFiles []string) (*lazyFile, error) {
	path, err := runner.AllowPath(name)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, action.UsageError(fmt.Errorf("%s: %w", flag, err))
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, action.UsageError(fmt.Errorf("%s %s is a directory; name a file in it", flag, name))
	}
	for _, other := range otherFiles {
		if sameFile(other, name) || sameFile(other, path) {
			return nil, action.UsageError(fmt.Errorf("%s would overwrite %s, which this job uses; name another file", flag, other))
		}
	}
	return &lazyFile{create: func() (*os.File, error) { return runner.CreateFile(path) }}, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || err == nil && other == nil && os.SameFile(first, second)
}

// A lazyFile is created by its first write, so that a job with no rows keeps the previous output.
type lazyFile struct {
	create func() (*os.File, error)
	file   *os.File
	size   int64
}

func (f *lazyFile) Write(data []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = f.create(); err != nil {
			return 0, err
		}
	}
	if n, err = f.file.Write(data); err != nil {
		_ = f.file.Truncate(f.size) // A partial row could be mistaken for a complete one. This fails on a pipe.
		return 0, err
	}
	f.size += int64(n)
	return n, nil
}

// close closes f, which may be nil. If mustExist is set, a file that had no write is left empty.
func (f *lazyFile) close(mustExist bool) error {
	if f == nil || f.file == nil && !mustExist {
		return nil
	}
	if _, err := f.Write(nil); err != nil {
		return err
	}
	return f.file.Close()
}
