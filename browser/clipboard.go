package browser

import cdpbrowser "github.com/chromedp/cdproto/browser"

// OnFirstInput also lets pages write to the clipboard, which full Chrome allows and the headless shell
// denies. A headless browser has its own clipboard; the settings of one that a person uses are not changed.
func (o observer) OnFirstInput() {
	o.Enforcer.OnFirstInput()
	if b := o.browser; !b.options.isInteractive() {
		b.conn.Browser().Send(b.lifetimeCtx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-write"}, Setting: cdpbrowser.PermissionSettingGranted, BrowserContextID: b.contextID,
		})
	}
}
