package action

import (
	"context"
	"fmt"

	"example.com/glass/browser"
	"example.com/glass/capability"
)

// newTabCall identifies call, so that the browser can recognize its repetition.
func newTabCall(call Call, bound *boundAction) browser.Call {
	a := bound.action
	return browser.Call{
		Key:     fmt.Sprintf("%s %q %s", a.Name, call.URL, bound.canonical),
		IsInput: a.Group == Act, IsRestartable: a.RequiredCapability == capability.Download,
	}
}

// runOnce runs an action. If that would repeat a call whose write was held, it returns the write's outcome and the page instead.
func (e *callContext) runOnce(ctx context.Context, tabCall browser.Call, zone capability.Zone, bound *boundAction) (out output, err error) {
	if e.tab == nil || zone == capability.Green {
		return bound.run(ctx, e)
	}
	hasRun := false
	err = e.tab.RunCall(ctx, tabCall, func(ctx context.Context) (err error) {
		hasRun = true
		out, err = bound.run(ctx, e)
		return err
	})
	if err != nil || hasRun {
		return out, err
	}
	out, err = e.observeNewPage(ctx, e.tab)
	out.isRepeat = true
	return out, err
}
