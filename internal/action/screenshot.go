package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for DecodeConfig
	_ "image/png"
	"path/filepath"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

// The limits of MCP clients for an image: pixels for each dimension, and bytes before Base64 encoding.
const (
	maxInlineImagePixels = 8000
	maxInlineImageBytes  = 3_700_000
)

type screenshotInput struct {
	File    string `json:"file,omitempty" arg:"optional" help:"save as this .png or .jpg"`
	Full    bool   `json:"full,omitempty" alias:"full-page" help:"the whole page, not the viewport"`
	Target  string `json:"target,omitempty" help:"only this element"`
	Refs    bool   `json:"refs,omitempty" help:"draw refs on the controls"`
	MaxSize int    `json:"max_size,omitempty" help:"maximum width and height"`
}

func (in screenshotInput) validate() error {
	switch {
	case in.Full && in.Target != "":
		return errors.New("a screenshot shows the whole page or one target; leave out --full or --target")
	case in.MaxSize < 0:
		return errors.New("--max-size is a number of pixels, such as 2000")
	}
	return cmp.Or(checkFileName(in.File, ".png", ".jpg", ".jpeg"), checkOptionalTarget(in.Target))
}

type pdfInput struct {
	File string `json:"file,omitempty" arg:"optional" help:"save as this .pdf"`
}

func (in pdfInput) validate() error { return checkFileName(in.File, ".pdf") }

// checkFileName rejects a URL or a target given as name, and an extension that is not in extensions.
func checkFileName(name string, extensions ...string) error {
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case strings.Contains(name, "://"):
		return fmt.Errorf("%q is the output file, not a URL; give a page with --url", name)
	case name == "", slices.Contains(extensions, extension), (extension == "" || extension == ".") && isPath(name):
		return nil
	}
	return fmt.Errorf("%q is the output file, so it must end in %s, or in / for a directory", name, strings.Join(extensions, " or "))
}

func isPath(name string) bool { return name == "." || name == ".." || filepath.Base(name) != name }

type savedFile struct {
	Path   string `json:"path,omitempty"`
	Bytes  int    `json:"bytes"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
}

func init() {
	registerAction(Spec{
		Name: "screenshot", Group: Read, Zone: capability.Green, RequiredCapability: capability.Screenshot, RequiresPage: true,
		Summary: "Take a screenshot of the page",
		Example: "screenshot page.png --full --url example.com",
	}, runScreenshot)
	registerAction(Spec{
		Name: "pdf", Group: Read, Zone: capability.Green, RequiredCapability: capability.Screenshot, RequiresPage: true,
		Summary: "Print the page to a PDF file",
		Example: "pdf page.pdf --url example.com",
	}, func(ctx context.Context, e *callContext, in pdfInput) (output, error) {
		pdf, err := e.tab.PDF(ctx)
		if err != nil {
			return output{}, err
		}
		path, err := e.Workspace.Save(e.call.Dir, in.File, "page.pdf", "pdf", pdf)
		return output{text: "saved " + path, data: savedFile{Path: path, Bytes: len(pdf)}}, err
	})
}

func runScreenshot(ctx context.Context, e *callContext, in screenshotInput) (out output, err error) {
	options := browser.ScreenshotOptions{
		Target: parseOptionalTarget(in.Target), FullPage: in.Full, Refs: in.Refs, MaxSize: in.MaxSize,
		JPEG: strings.HasPrefix(strings.ToLower(filepath.Ext(in.File)), ".jp"),
	}
	inline := e.Agent && in.File == ""
	if inline {
		options.MaxSize = min(cmp.Or(in.MaxSize, maxInlineImagePixels), maxInlineImagePixels)
	}
	encodedImage, err := e.tab.Screenshot(ctx, options)
	if err == nil && inline && len(encodedImage) > maxInlineImageBytes {
		options.JPEG = true
		encodedImage, err = e.tab.Screenshot(ctx, options)
	}
	if err != nil {
		return out, err
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(encodedImage))
	if err != nil {
		return out, fmt.Errorf("cannot decode Chrome's screenshot: %w", err)
	}
	saved := savedFile{Bytes: len(encodedImage), Width: size.Width, Height: size.Height}
	out.text = fmt.Sprintf("%d×%d pixels", size.Width, size.Height)
	if inline {
		out.image = &Image{MIME: "image/" + format, Data: encodedImage}
	} else {
		saved.Path, err = e.Workspace.Save(e.call.Dir, in.File, "screenshot.png", "screenshot", encodedImage)
		out.text = "saved " + saved.Path + ", " + out.text
	}
	out.data = saved
	return out, err
}
