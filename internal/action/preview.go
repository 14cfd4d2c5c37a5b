package action

import (
	"context"

	"example.com/glass/capability"
)

// A Previewer reports whether an action on the current page would run without
// an approval, a token or a denial.
type Previewer interface {
	Permits(ctx context.Context, action string) bool
}

// Permits implements [Previewer]. With no page, nothing is permitted.
func (r *Runner) Permits(ctx context.Context, name string) bool {
	a, err := Lookup(name)
	tab := r.currentTab()
	if err != nil || tab == nil || tab.Blank() {
		return false
	}
	request := capability.Request{Action: a.Name, Zone: a.Zone, Tab: tab.Name()}
	request.Origin, _ = tab.PageIdentity()
	permitted := r.Gate.Permits(ctx, request)
	request.Capability = a.RequiredCapability
	return permitted && r.Gate.Permits(ctx, request)
}
