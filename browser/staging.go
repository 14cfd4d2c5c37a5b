package browser

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"example.com/glass/browser/internal/launcher"
)

// stagingDirectory holds files on their way to and from Chrome, which may run
// as another user. It is created when first needed.
type stagingDirectory struct {
	mu        sync.Mutex
	tempDir   *launcher.TempDir
	fileCount int
}

func (b *Browser) isUnprivileged() bool { return b.chrome != nil && b.chrome.Unprivileged }

func (b *Browser) ensureStagingDirectory() (_ *launcher.TempDir, err error) {
	b.staging.mu.Lock()
	defer b.staging.mu.Unlock()
	if b.staging.tempDir == nil {
		b.staging.tempDir, err = launcher.NewTempDir("", b.isUnprivileged())
	}
	return b.staging.tempDir, err
}

// stageFile returns a path at which Chrome can read a local file, under the same name.
func (b *Browser) stageFile(path string) (string, error) {
	openFile := b.options.OpenUpload
	// An attached Chrome outlives the copy, and may read the file later.
	if b.chrome == nil || openFile == nil && !b.isUnprivileged() {
		return path, nil
	}
	if openFile == nil {
		openFile = os.Open
	}
	tempDir, err := b.ensureStagingDirectory()
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(tempDir.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	source, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer source.Close()

	b.staging.mu.Lock()
	defer b.staging.mu.Unlock()
	b.staging.fileCount++
	name := filepath.Join(strconv.Itoa(b.staging.fileCount), filepath.Base(path))
	if err := root.Mkdir(filepath.Dir(name), 0o700); err != nil {
		return "", err
	}
	staged, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(staged, source)
	return filepath.Join(tempDir.Dir, name), errors.Join(err, staged.Close(), tempDir.ChownToChromeUser())
}

func (d *stagingDirectory) remove() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tempDir != nil {
		d.tempDir.Remove()
	}
}
