package capture

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// PDF prints the page.
func (c Capturer) PDF(ctx context.Context) ([]byte, error) {
	return c.runGated(ctx, func(ctx context.Context) ([]byte, error) {
		if err := c.checkNoVisibleSecret(ctx); err != nil {
			return nil, err
		}
		return c.maskSensitiveFields(ctx, func(bool) ([]byte, error) {
			// A tagged PDF holds the accessibility tree, and with it text that no mask hides.
			printed, err := cdp.Call(ctx, c.Tab.Session(), cdppage.PrintToPDF, cdppage.PrintToPDFParams{
				PrintBackground: new(true), PreferCSSPageSize: new(true), GenerateTaggedPDF: new(false),
			})
			redactPDFMetadata(printed.Data, c.Enforcer.Redact)
			return printed.Data, err
		})
	})
}

// checkNoVisibleSecret refuses a page that shows a secret, since the text of a PDF can be extracted and cannot be masked.
func (c Capturer) checkNoVisibleSecret(ctx context.Context) error {
	if !c.Enforcer.HasSecrets() {
		return nil
	}
	html, err := c.Reader.VisibleHTML(ctx)
	if err == nil && c.Enforcer.ContainsSecret(html) {
		return &capability.Refusal{
			Request: capability.Request{Action: "pdf"}, Verdict: capability.Deny, Code: remedy.SecretBlocked,
			Reason: "the page shows a secret, which the file would hold as text; `text` reads the page with it masked",
		}
	}
	return err
}
