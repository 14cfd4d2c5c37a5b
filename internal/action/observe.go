package action

import (
	"context"
	"errors"
	"strconv"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/outline"
)

type observeInput struct {
	Full   bool   `json:"full,omitempty" help:"everything, not one page"`
	Page   int    `json:"page,omitempty" help:"a later page of the outline"`
	Search string `json:"search,omitempty" help:"only lines with these words"`
	Region string `json:"region,omitempty" arg:"optional" value:"TARGET" help:"only this target, or a heading's section"`
	Boxes  bool   `json:"boxes,omitempty" help:"add each ref's x,y,width,height"`
}

func (in observeInput) validate() error {
	switch {
	case in.Page < 0:
		return errors.New("pages are counted from 1")
	case in.Full && in.Page > 1:
		return errors.New("--full gives every page, so leave out --page")
	}
	return checkOptionalTarget(in.Region)
}

func init() {
	registerAction(Spec{
		Name: "observe", Group: Read, Zone: capability.Green, RequiresPage: true,
		Summary: "Outline the page, with a ref on each control",
		Example: "observe --search price --url example.com",
	}, func(ctx context.Context, e *callContext, in observeInput) (output, error) {
		return e.observe(ctx, e.tab, in)
	})
}

// observeNewPage returns the outline of a page that the call has navigated to, and records the page.
func (e *callContext) observeNewPage(ctx context.Context, tab *browser.Tab) (output, error) {
	out, err := e.observe(ctx, tab, observeInput{})
	if page, ok := out.data.(observeData); ok {
		e.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPage, Origin: tab.Origin(), URL: page.URL, Title: e.Redact(page.Title)})
	}
	return out, err
}

type observeData struct {
	Title   string          `json:"title"`
	URL     string          `json:"url"`
	Status  int             `json:"status,omitempty"`
	Page    int             `json:"page"`
	Pages   int             `json:"pages"`
	Outline []*outline.Node `json:"outline"`
}

func (e *callContext) observe(ctx context.Context, tab *browser.Tab, in observeInput) (output, error) {
	read, err := tab.Outline(ctx, browser.OutlineOptions{Region: parseOptionalTarget(in.Region), URLs: e.call.JSON, Boxes: in.Boxes})
	if err != nil {
		return output{}, err
	}
	view, err := read.View(outline.ViewOptions{Full: in.Full, Page: in.Page, Search: in.Search, AllOptions: in.Region != ""})
	if err != nil {
		return output{}, err
	}
	page := observeData{Title: read.Title, URL: tab.URL(), Status: tab.Status(), Page: view.Page, Pages: view.Pages, Outline: []*outline.Node{}}
	if e.call.JSON {
		page.Outline = append(page.Outline, view.Tree()...)
	}
	header := read.Header(page.URL)
	if page.Status != 0 {
		header += " · " + strconv.Itoa(page.Status)
	}
	return output{text: header + "\n" + view.Text, data: page}, nil
}
