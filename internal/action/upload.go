package action

import (
	"context"
	"errors"

	"example.com/glass/capability"
)

type uploadInput struct {
	Target string   `json:"target" arg:"required" help:"a file input, or its button"`
	Files  []string `json:"files" arg:"required" value:"FILE"`
	Drop   bool     `json:"drop,omitempty" help:"target is a drop zone"`
}

func (in uploadInput) validate() error {
	if len(in.Files) == 0 {
		return errors.New("files must name at least one file")
	}
	return checkTargets(in.Target)
}

func init() {
	registerInputAction(Spec{
		Name: "upload", Zone: capability.Red, RequiredCapability: capability.Upload, Summary: "Upload local files to the page", Example: "--session work upload e5 invoice.pdf",
	}, func(ctx context.Context, e *callContext, in uploadInput) error {
		paths, err := e.allowUploads(in.Files)
		if err != nil {
			return err
		}
		if in.Drop {
			return e.tab.DropFiles(ctx, parseOptionalTarget(in.Target), paths...)
		}
		return e.tab.Upload(ctx, parseOptionalTarget(in.Target), paths...)
	})
}

// allowUploads resolves each of files, and fails unless the workspace allows all of them.
func (e *callContext) allowUploads(files []string) (paths []string, err error) {
	paths = make([]string, len(files))
	for i, file := range files {
		if paths[i], err = e.Workspace.Allow(e.call.Dir, file, string(capability.Upload)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
