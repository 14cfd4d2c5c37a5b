package action

import (
	"context"
	"fmt"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type downloadInput struct {
	Target string `json:"target" arg:"required" value:"TARGET|URL" help:"what to click, or an http(s) URL"`
	Dir    string `json:"dir,omitempty" mcp:"-" help:"the output directory (default: the current one)"`
}

func (in downloadInput) isURL() bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(in.Target)), "://")
	return found && (scheme == "http" || scheme == "https")
}

func (in downloadInput) validate() error {
	if in.isURL() {
		return navigateInput{in.Target}.validate()
	}
	return checkTargets(in.Target)
}

func init() {
	registerAction(Spec{
		Name: "download", Group: Act, Zone: capability.Orange, RequiredCapability: capability.Download, RequiresPage: true,
		Summary: "Save the file that a click or a URL gives", Example: "--session work download e9",
	}, runDownload)
}

func runDownload(ctx context.Context, e *callContext, in downloadInput) (output, error) {
	dir, err := e.Workspace.ResolveDirectory(e.call.Dir, in.Dir, string(capability.Download))
	if err != nil {
		return output{}, err
	}
	var saved browser.Download
	if in.isURL() {
		saved, err = e.tab.DownloadURL(ctx, dir, in.Target)
	} else {
		saved, err = e.tab.Download(ctx, dir, func(ctx context.Context) error {
			return e.tab.Click(ctx, parseOptionalTarget(in.Target), browser.ClickOptions{})
		})
	}
	return output{text: fmt.Sprintf("saved %s (%d bytes)", saved.Path, saved.Bytes), data: saved}, err
}
