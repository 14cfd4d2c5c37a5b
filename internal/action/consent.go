package action

import (
	"context"
	"fmt"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

func init() {
	registerAction(Spec{
		Name: "dismiss-consent", Group: Act, Zone: capability.Yellow, RequiredCapability: capability.ConsentDismissal, RequiresPage: true,
		Summary: "Close a cookie banner, rejecting if it can", Example: "--session work dismiss-consent",
	}, func(ctx context.Context, e *callContext, _ struct{}) (output, error) {
		var clicked *browser.Consent
		out, err := e.runAndDiff(ctx, func(ctx context.Context) (err error) {
			clicked, err = e.tab.DismissConsent(ctx)
			return err
		})
		if clicked == nil {
			return out.withSummary("no OneTrust or Cookiebot banner is showing; click any other like the rest of the page"), err
		}
		return out.withSummary(fmt.Sprintf("clicked %s to %s (%s)", clicked.Control, clicked.Choice, clicked.Vendor)), err
	})
}
