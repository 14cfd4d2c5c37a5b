package script

import (
	"context"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
)

// artifactTimeout is short, since the page may be unresponsive.
const artifactTimeout = cmdline.Duration(5 * time.Second)

// FailureArtifacts is the state of the page after a failed step.
type FailureArtifacts struct {
	Outline    string `json:"outline,omitempty"`
	Screenshot string `json:"screenshot,omitempty"` // the file path
}

// collectFailureArtifacts captures what the policy allows without an approval.
// It saves no screenshot if screenshotPath is empty.
func collectFailureArtifacts(ctx context.Context, executor action.Executor, screenshotPath string) (artifacts FailureArtifacts) {
	runAction := func(name string, args ...string) (string, bool) {
		a, err := action.Lookup(name)
		if previewer, ok := executor.(action.Previewer); err != nil || !ok || !previewer.Permits(ctx, name) {
			return "", false
		}
		call, err := a.Parse(args)
		if err != nil {
			return "", false
		}
		call.Timeout = artifactTimeout
		result, err := executor.Do(ctx, call)
		return result.Text, err == nil
	}
	artifacts.Outline, _ = runAction("observe")
	if screenshotPath != "" {
		if _, saved := runAction("screenshot", "--", screenshotPath); saved {
			artifacts.Screenshot = screenshotPath
		}
	}
	return artifacts
}
