package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/dom"
	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/capability"
)

// fileChooserTimeout is how long after a click a page may take to open a file chooser.
const fileChooserTimeout = 2 * time.Second

// Files are local files to give to a page.
type Files struct {
	// Paths are absolute and free of symbolic links, so that the gate decides on the files themselves.
	Paths []string
	// Stage returns a path at which Chrome can read a file.
	Stage func(path string) (string, error)
}

// Upload gives files to a file input, or to the file chooser that a click on target opens.
func (c *Controller) Upload(ctx context.Context, target snapshot.Target, files Files) error {
	return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
		if control.Kind != "file" {
			return c.uploadByChooser(ctx, control.Element, files)
		}
		if err := cmp.Or(control.ToActionabilityError(control.Actionability), checkFileCount(control.Element, files, control.Multiple)); err != nil {
			return err
		}
		staged, err := c.StageFiles(ctx, control.Doc, files)
		if err != nil {
			return err
		}
		return control.Doc.WithElement(ctx, control.ID, func(object runtime.RemoteObjectID) error {
			return c.setInputFiles(ctx, control.Doc, dom.SetFileInputFilesParams{Files: staged, ObjectID: object})
		})
	})
}

// DropFiles drops files on the target.
func (c *Controller) DropFiles(ctx context.Context, target snapshot.Target, files Files) error {
	const copyOperation = 1
	return c.retryOnElement(ctx, target, func(ctx context.Context, e snapshot.Element) error {
		staged, err := c.StageFiles(ctx, e.Doc, files)
		if err != nil {
			return err
		}
		// Unlike a dragged element, a file must not be dropped on an overlay.
		hit, err := c.findClickablePoint(ctx, e, injected.PointerHover)
		if err != nil {
			return err
		}
		data := &cdpinput.DragData{Items: []*cdpinput.DragDataItem{}, Files: staged, DragOperationsMask: copyOperation}
		return c.runInput(ctx, e.Doc, func(ctx context.Context) error { return c.sendDrop(ctx, hit, data) })
	})
}

func checkFileCount(e snapshot.Element, files Files, multiple bool) error {
	if len(files.Paths) > 1 && !multiple {
		return fmt.Errorf("%s takes one file, not %d", e, len(files.Paths))
	}
	return nil
}

func (c *Controller) requireUpload(ctx context.Context, doc *page.Document, files Files) error {
	origin := doc.CurrentOrigin()
	for _, path := range files.Paths {
		if err := c.tab.Require(ctx, capability.Request{Capability: capability.Upload, Origin: origin, Path: path}); err != nil {
			return err
		}
	}
	return nil
}

// StageFiles requires upload for each file on the origin of doc, and returns the paths for Chrome.
func (c *Controller) StageFiles(ctx context.Context, doc *page.Document, files Files) (staged []string, err error) {
	if err := c.requireUpload(ctx, doc, files); err != nil {
		return nil, err
	}
	for _, path := range files.Paths {
		stagedPath, err := files.Stage(path)
		if err == nil {
			err = c.requireFileText(ctx, doc, path, stagedPath)
		}
		if err != nil {
			return nil, err
		}
		staged = append(staged, stagedPath)
	}
	return staged, nil
}

func (c *Controller) setInputFiles(ctx context.Context, doc *page.Document, params dom.SetFileInputFilesParams) error {
	return c.runInput(ctx, doc, func(ctx context.Context) error {
		return doc.Session().Send(ctx, dom.SetFileInputFiles, params).Wait(ctx)
	})
}

var errChooserDestroyed = errors.New("the document that opened the file chooser has been replaced, so nothing was uploaded")

func (c *Controller) uploadByChooser(ctx context.Context, e snapshot.Element, files Files) error {
	if err := c.requireUpload(ctx, e.Doc, files); err != nil {
		return err
	}
	chooser, err := c.tab.CaptureFileChooser(ctx, e.Doc, fileChooserTimeout, func(ctx context.Context) error { return c.clickElement(ctx, e) })
	switch {
	case err != nil:
		return err
	case chooser == nil:
		return fmt.Errorf("%s was clicked and asked for no file; name the file input, or drop the files on a drop zone", e)
	case chooser.Node == 0:
		return fmt.Errorf("%s asks for a file through the File System Access API, which glass cannot answer", e)
	case chooser.Document == nil:
		return errChooserDestroyed
	}
	if err := checkFileCount(e, files, chooser.Multiple); err != nil {
		return err
	}
	staged, err := c.StageFiles(ctx, chooser.Document, files)
	if err != nil {
		return err
	}
	// An approval takes time, and a node id has another meaning in another document.
	if chooser.Document.IsDestroyed() {
		return errChooserDestroyed
	}
	return c.setInputFiles(ctx, chooser.Document, dom.SetFileInputFilesParams{Files: staged, BackendNodeID: chooser.Node})
}
