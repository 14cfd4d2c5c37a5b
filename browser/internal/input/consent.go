package input

import (
	"context"
	"strings"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/capability"
)

// A Consent is the control of a consent banner that was clicked.
type Consent struct {
	Vendor  string `json:"vendor"`
	Choice  string `json:"choice"` // "reject", "close" or "accept"
	Control string `json:"control"`
}

// consentControls is in order of preference.
var consentControls = []struct{ vendor, choice, selector string }{
	{"OneTrust", "reject", "#onetrust-reject-all-handler, #onetrust-pc-sdk .ot-pc-refuse-all-handler"},
	{"Cookiebot", "reject", "#CybotCookiebotDialogBodyButtonDecline, #CybotCookiebotDialogBodyLevelButtonLevelOptinDeclineAll"},
	{"OneTrust", "close", "#onetrust-banner-sdk .onetrust-close-btn-handler.ot-close-icon"},
	{"Cookiebot", "close", "#CybotCookiebotBannerCloseButtonE2E"},
	{"OneTrust", "accept", "#onetrust-accept-btn-handler"},
	{"Cookiebot", "accept", "#CybotCookiebotDialogBodyButtonAccept, #CybotCookiebotDialogBodyLevelButtonAccept, #CybotCookiebotDialogBodyLevelButtonLevelOptinAllowAll"},
}

// DismissConsent clicks the preferred visible control of a consent banner. It returns nil if there is none.
func (c *Controller) DismissConsent(ctx context.Context) (clicked *Consent, err error) {
	var selectors []string
	for _, control := range consentControls {
		selectors = append(selectors, control.selector)
	}
	err = c.tab.Retry(enforce.WithoutWriteApprovals(ctx), func(ctx context.Context) error {
		if err := c.tab.Require(ctx, capability.Request{Capability: capability.ConsentDismissal}); err != nil {
			return err
		}
		clicked = nil
		// Most pages have no banner, and one search shows that.
		if found, err := c.reader.FindVisible(ctx, snapshot.MustTarget("css="+strings.Join(selectors, ", "))); err != nil || len(found) == 0 {
			return err
		}
		for _, control := range consentControls {
			found, err := c.reader.FindVisible(ctx, snapshot.MustTarget("css="+control.selector))
			if err != nil {
				return err
			}
			if len(found) > 0 {
				clicked = &Consent{Vendor: control.vendor, Choice: control.choice, Control: found[0].String()}
				return c.clickElement(ctx, found[0])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return clicked, nil
}
