package action

import (
	"context"
	"os"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

// A Step is one action that a job runs by itself, on a tab of its own.
type Step struct {
	Action string
	URL    string // the destination, for navigate
	Origin string // of the page that it reads, if no tab shows that
	Tab    *browser.Tab
}

// DoStep authorizes and records work as a call of the step's action. Unlike Do, it is safe for concurrent use.
func (r *Runner) DoStep(ctx context.Context, step Step, work func(context.Context) error) (err error) {
	a, err := Lookup(step.Action)
	if err != nil {
		return err
	}
	request := capability.Request{Origin: step.Origin}
	if step.URL != "" {
		request = describeNavigation(step.URL)
	}
	request.Action, request.Zone = a.Name, a.Zone
	call := capability.Call{Action: a.Name, Zone: a.Zone, Origin: request.Origin, Input: []byte("{}")}
	if r.Gate.Verdict(request).Asks() {
		call.Schema = a.computeSchemaDigest()
	}
	if step.Tab != nil {
		request.Tab, call.Page = step.Tab.Name(), step.Tab.PageIdentity
	}
	ctx, finish := r.Gate.OpenScope(ctx, call)
	defer func() { finish(err) }()
	if err := r.Gate.Require(ctx, request); err != nil {
		return err
	}
	return work(ctx)
}

const jobFilePurpose = "extract"

// AllowPath resolves the path of a job's file. Under a strict preset, it must be in the workspace.
func (r *Runner) AllowPath(path string) (string, error) {
	return r.Workspace.Allow(r.Dir, path, jobFilePurpose)
}

// OpenFile opens a job's input file, if AllowPath accepts path.
func (r *Runner) OpenFile(path string) (*os.File, error) {
	path, err := r.AllowPath(path)
	if err != nil {
		return nil, err
	}
	return r.Workspace.Open(path, jobFilePurpose)
}

// CreateFile creates or truncates a job's output file, at a path that AllowPath returned.
func (r *Runner) CreateFile(path string) (*os.File, error) {
	return r.Workspace.Create(path, jobFilePurpose)
}

// CreateDirectory opens a job's output directory, if AllowPath accepts path, and creates it if it is missing.
func (r *Runner) CreateDirectory(path string) (*os.Root, error) {
	path, err := r.AllowPath(path)
	if err != nil {
		return nil, err
	}
	root, err := r.Workspace.CreateDirectory(path)
	return root, UsageError(err)
}
