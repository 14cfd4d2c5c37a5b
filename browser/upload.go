package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/glass/browser/internal/input"
	"example.com/glass/browser/internal/page"
)

// Upload gives local files to a file input, or clicks the target and gives them
// to the file chooser that it opens. It needs the upload capability for each
// file, on the origin of the frame that receives it.
func (t *Tab) Upload(ctx context.Context, target Target, paths ...string) error {
	files, err := t.browser.resolveFiles(paths)
	if err != nil {
		return err
	}
	return t.input.Upload(ctx, target, files)
}

// DropFiles drops local files on the target. It needs what [Tab.Upload] needs.
func (t *Tab) DropFiles(ctx context.Context, target Target, paths ...string) error {
	files, err := t.browser.resolveFiles(paths)
	if err != nil {
		return err
	}
	return t.input.DropFiles(ctx, target, files)
}

// StageUpload returns the paths at which a [Tab.CDP] command can give local files to
// Chrome. It needs the upload capability for each file, on the tab's origin.
func (t *Tab) StageUpload(ctx context.Context, paths ...string) ([]string, error) {
	files, err := t.browser.resolveFiles(paths)
	if err != nil {
		return nil, err
	}
	return t.page.RunInMainDocument(ctx, func(ctx context.Context, doc *page.Document) ([]string, error) {
		return t.input.StageFiles(ctx, doc, files)
	})
}

func (b *Browser) resolveFiles(paths []string) (files input.Files, err error) {
	if len(paths) == 0 {
		return files, errors.New("no file was given")
	}
	files.Stage = b.stageFile
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			return files, fmt.Errorf("cannot upload %s: %w", path, errors.Unwrap(err))
		} else if !info.Mode().IsRegular() {
			return files, fmt.Errorf("cannot upload %s: it is a directory or a device; name each file", path)
		}
		if path, err = filepath.Abs(path); err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return files, err
		}
		files.Paths = append(files.Paths, path)
	}
	return files, nil
}
