package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/suggest"
)

type tabsInput struct {
	Do  string `json:"do,omitempty" arg:"optional" enum:"list|open|focus|close"`
	Tab string `json:"tab,omitempty" arg:"optional" value:"TAB|URL" help:"such as t2; for open, a URL"`
}

func (in tabsInput) validate() error {
	switch {
	case in.Do == "focus" && in.Tab == "":
		return errors.New("focus needs a tab, such as t2; `tabs` lists them")
	case (in.Do == "" || in.Do == "list") && in.Tab != "":
		return errors.New("say what to do with it: open, focus or close")
	case in.Do == "open" && in.Tab != "":
		return navigateInput{in.Tab}.validate()
	}
	return nil
}

func (in tabsInput) describe() (request capability.Request) {
	switch in.Do {
	case "open":
		if in.Tab != "" {
			request = describeNavigation(in.Tab)
		}
	case "close":
		request.Zone = capability.Orange
	case "", "list":
		request.Zone = capability.Green
	}
	return request
}

func init() {
	registerAction(Spec{
		Name: "tabs", Group: Go, Zone: capability.Yellow,
		Summary: "List, open, focus or close tabs",
		Example: "--session work tabs focus t2",
	}, runTabs)
}

func runTabs(ctx context.Context, e *callContext, in tabsInput) (output, error) {
	b, err := e.Browser(ctx)
	if err != nil {
		return output{}, err
	}
	var tab *browser.Tab
	switch in.Do {
	case "open":
		if in.Tab != "" {
			// Opening a URL requires the permission of navigate too.
			request := describeNavigation(in.Tab)
			request.Action, request.Zone = "navigate", capability.Yellow
			if err := e.Gate.Require(ctx, request); err != nil {
				return output{}, err
			}
		}
		tab, err = e.openInNewTab(ctx, b, in.Tab)
	case "focus":
		if tab, err = findTab(b, in.Tab); err == nil {
			err = tab.Focus(ctx)
		}
	case "close":
		var targetTab *browser.Tab
		if targetTab, err = findTab(b, in.Tab); err == nil {
			err = targetTab.Close(ctx)
		}
	}
	switch {
	case err != nil:
		return output{}, err
	case tab != nil && !tab.Blank():
		e.addNotice(browser.NoticeTab, "the current tab is "+tab.Name())
		return e.observeNewPage(ctx, tab)
	}
	return listTabs(ctx, b)
}

func findTab(b *browser.Browser, name string) (*browser.Tab, error) {
	if current := b.CurrentTab(); name == "" && current != nil {
		return current, nil
	}
	var names []string
	for _, tab := range b.Tabs() {
		if tab.Name() == name || tab.Name() == "t"+name {
			return tab, nil
		}
		names = append(names, tab.Name())
	}
	return nil, fmt.Errorf("%w; `tabs` lists them", suggest.Unknown("tab", name, names))
}

func listTabs(ctx context.Context, b *browser.Browser) (output, error) {
	type entry struct {
		Tab     string `json:"tab"`
		Title   string `json:"title"`
		URL     string `json:"url"`
		Current bool   `json:"current"`
	}
	var text strings.Builder
	entries := []entry{}
	for _, tab := range b.Tabs() {
		title, err := tab.Title(ctx)
		if err != nil {
			return output{}, err
		}
		e := entry{tab.Name(), title, cmp.Or(tab.URL(), "about:blank"), tab == b.CurrentTab()}
		entries = append(entries, e)
		fmt.Fprintf(&text, "%s %q %s", e.Tab, sanitize.Line(e.Title), e.URL)
		if e.Current {
			text.WriteString(" (current)")
		}
		text.WriteByte('\n')
	}
	return output{text: text.String(), data: map[string][]entry{"tabs": entries}}, nil
}
