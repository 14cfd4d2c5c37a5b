package action

import (
	"context"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

type navigateInput struct {
	URL string `json:"url" arg:"required" help:"as typed in an address bar"`
}

func (in navigateInput) validate() error {
	_, err := hostguard.ParseURL(in.URL)
	return err
}

func (in navigateInput) describe() capability.Request { return describeNavigation(in.URL) }

// describeNavigation returns the gate's request for a navigation to address.
func describeNavigation(address string) capability.Request {
	u, err := hostguard.ParseURL(address)
	if err != nil {
		return capability.Request{}
	}
	return capability.Request{Origin: hostguard.Origin(u), URL: u.String()}
}

func init() {
	registerAction(Spec{
		Name: "navigate", Group: Go, Zone: capability.Yellow,
		Summary: "Open a URL and return the page's outline",
		Example: "navigate example.com",
	}, func(ctx context.Context, e *callContext, in navigateInput) (output, error) {
		tab, err := e.openURL(ctx, in.URL)
		if err != nil {
			return output{}, err
		}
		if address := tab.PDFURL(); address != "" {
			e.addNotice(browser.NoticeInfo, address+" is a PDF; `text` reads it")
		}
		return e.observeNewPage(ctx, tab)
	})
	registerHistoryAction("back", "Go to the previous page", (*browser.Tab).Back)
	registerHistoryAction("forward", "Go to the next page", (*browser.Tab).Forward)
	registerHistoryAction("reload", "Load the page again", (*browser.Tab).Reload)
}

func registerHistoryAction(name, summary string, navigate func(*browser.Tab, context.Context) error) {
	registerAction(Spec{Name: name, Group: Go, Zone: capability.Yellow, RequiresPage: true, Summary: summary, Example: "--session work " + name},
		func(ctx context.Context, e *callContext, _ struct{}) (output, error) {
			if err := navigate(e.tab, ctx); err != nil {
				return output{}, err
			}
			return e.observeNewPage(ctx, e.tab)
		})
}

// openURL navigates the current tab, or a new one if the user owns the current tab.
func (e *callContext) openURL(ctx context.Context, address string) (*browser.Tab, error) {
	b, err := e.Browser(ctx)
	if err != nil {
		return nil, err
	}
	tab, err := b.Tab(ctx)
	if err != nil {
		return nil, err
	}
	if tab.IsUserOwned() {
		return e.openInNewTab(ctx, b, address)
	}
	return tab, e.navigate(ctx, tab, address)
}

func (e *callContext) openInNewTab(ctx context.Context, b *browser.Browser, address string) (*browser.Tab, error) {
	tab, err := b.NewTab(ctx)
	if err == nil && address != "" {
		if err = e.navigate(ctx, tab, address); err != nil {
			_ = tab.Close(context.WithoutCancel(ctx)) // The first failure is the one to report.
		}
	}
	if err != nil {
		return nil, err
	}
	return tab, tab.Focus(ctx)
}

func (e *callContext) navigate(ctx context.Context, tab *browser.Tab, address string) error {
	u, err := hostguard.ParseURL(address)
	if err == nil {
		err = e.MarkCallerOpened(ctx, u)
	}
	if err != nil {
		return err
	}
	return tab.Navigate(ctx, address)
}
