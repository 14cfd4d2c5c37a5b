package browser

import (
	"context"
	"maps"

	"github.com/chromedp/cdproto/emulation"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
)

// Layout and paint are a quarter of a scrape's work. So pages load in a
// background tab, which renders no frames, and an Extractor makes a tab visible
// only if its page observes layout or visibility, or has content to scroll to.

type extractorTabState struct {
	scriptDocument *page.Document // where the extraction script was last loaded
	background     bool           // each page that the tab loads starts with the script
}

// UsesBackground reports whether [Extractor.NewTab] gives a cheaper tab than
// [Browser.NewTab]. It cannot if the query reads or uses what is drawn.
func (x *Extractor) UsesBackground(b *Browser) bool {
	return b.chrome != nil && b.chrome.Shell && b.options.SkipImages && !x.query.SelectsWholePage() && x.query.Scrolls == 0 && x.query.Next == ""
}

// NewTab opens a tab for [Tab.Load] and this Extractor, and for nothing else.
func (x *Extractor) NewTab(ctx context.Context, b *Browser) (*Tab, error) {
	created, err := b.pages.NewTab(ctx, x.UsesBackground(b))
	t := b.wrapTab(created)
	if err == nil && x.program.Capture != nil {
		created.CaptureResponses(x.program.Capture.MatchString)
	}
	if err == nil && x.UsesBackground(b) {
		x.withTab(t, func(state *extractorTabState) { state.background = true })
		x.setVisible(t, false)
		created.AddInitScript(injected.ExtractionScript())
	}
	return t, err
}

// setVisible makes a background tab visible to its page, or hides it again. It reports whether t is one.
func (x *Extractor) setVisible(t *Tab, visible bool) (isBackground bool) {
	x.withTab(t, func(state *extractorTabState) {
		if isBackground = state.background; isBackground {
			t.page.Send(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: visible})
		}
	})
	return isBackground
}

func (x *Extractor) withTab(t *Tab, use func(*extractorTabState)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.tabs[t] == nil {
		maps.DeleteFunc(x.tabs, func(t *Tab, _ *extractorTabState) bool { return t.Closed() })
		x.tabs[t] = &extractorTabState{}
	}
	use(x.tabs[t])
}
