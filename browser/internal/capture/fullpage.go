package capture

import (
	"context"
	"fmt"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
)

// expandPage loads the lazy content of the main document and expands its main
// scroll container. It adds a notice for what a screenshot will still lack.
func (c Capturer) expandPage(ctx context.Context) error {
	doc, err := c.Tab.MainDocument(ctx)
	if err != nil {
		return err
	}
	if err := c.Tab.WaitForEffects(ctx, func(ctx context.Context) (bool, error) { return doc.Call(ctx, injected.ExpandPage, injected.None{}) }); err != nil {
		return err
	}
	result, err := doc.Call(ctx, injected.FinishExpansion, injected.None{})
	if result.LoadingImageCount > 0 {
		c.Tab.Notify(page.NoticeInfo, "", fmt.Sprintf("%d images had not loaded, and are blank in the screenshot", result.LoadingImageCount))
	}
	if result.IsClipped {
		c.Tab.Notify(page.NoticeInfo, "", "the page's main scroll container could not be expanded, so part of its content is not in the screenshot")
	}
	return err
}
