package action

import (
	"context"
	"errors"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

type textInput struct {
	Target   string `json:"target,omitempty" arg:"optional" help:"default: the page"`
	Markdown bool   `json:"markdown,omitempty" help:"as Markdown, with link targets"`
	Article  bool   `json:"article,omitempty" help:"only the main article"`
}

func (in textInput) validate() error { return checkOptionalTarget(in.Target) }

type htmlInput struct {
	Target string `json:"target,omitempty" arg:"optional" help:"default: the page"`
}

func (in htmlInput) validate() error { return checkOptionalTarget(in.Target) }

type valueInput struct {
	Target string `json:"target" arg:"required" help:"a form field"`
}

func (in valueInput) validate() error {
	_, err := browser.ParseTarget(in.Target)
	return err
}

func init() {
	registerAction(Spec{
		Name: "text", Group: Read, Zone: capability.Green, RequiresPage: true, PlainResult: true,
		Summary: "Return the visible text",
		Example: "text --article --markdown --url example.com",
	}, func(ctx context.Context, e *callContext, in textInput) (output, error) {
		if e.tab.PDFURL() != "" {
			return e.readPDF(ctx, in)
		}
		text, err := e.tab.Text(ctx, browser.TextOptions{Target: parseOptionalTarget(in.Target), Markdown: in.Markdown, Article: in.Article})
		return newTextOutput("text", text), err
	})
	registerAction(Spec{
		Name: "html", Group: Read, Zone: capability.Green, RequiresPage: true, PlainResult: true,
		Summary: "Return the HTML",
		Example: "html css=h1 --url example.com",
	}, func(ctx context.Context, e *callContext, in htmlInput) (output, error) {
		html, err := e.tab.HTML(ctx, parseOptionalTarget(in.Target))
		return newTextOutput("html", html), err
	})
	registerAction(Spec{
		Name: "value", Group: Read, Zone: capability.Green, RequiresPage: true, PlainResult: true,
		Summary: "Return a form field's value",
		Example: "--session work value label=Email",
	}, func(ctx context.Context, e *callContext, in valueInput) (output, error) {
		value, err := e.tab.Value(ctx, parseOptionalTarget(in.Target))
		return newTextOutput("value", value), err
	})
}

// readPDF is the text action for a tab that was navigated to a PDF.
func (e *callContext) readPDF(ctx context.Context, in textInput) (output, error) {
	if in.Target != "" {
		return output{}, errors.New("a PDF has no elements; omit the target to read all of its text")
	}
	// The tab may still show another origin's page, for which the dispatcher has asked.
	request := describeNavigation(e.tab.PDFURL())
	if request.Origin != e.tab.Origin() {
		request.Action, request.Zone, request.Tab = e.action.Name, e.action.Zone, e.tab.Name()
		if err := e.Gate.Require(ctx, request); err != nil {
			return output{}, err
		}
	}
	text, err := e.tab.PDFText(ctx)
	return newTextOutput("text", text), err
}

// newTextOutput returns a result that is one string, under key in JSON.
func newTextOutput(key, text string) output {
	return output{text: text, data: map[string]string{key: text}}
}

func checkOptionalTarget(text string) (err error) {
	if text != "" {
		_, err = browser.ParseTarget(text)
	}
	return err
}

// parseOptionalTarget parses a validated target. It returns the zero Target for "".
func parseOptionalTarget(text string) browser.Target {
	target, _ := browser.ParseTarget(text)
	return target
}
