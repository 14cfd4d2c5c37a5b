package browser

import "context"

// RunCall calls run, which acts on the tab, after canceling the writes that earlier calls hold there. If call
// repeats the last one, and that returned with a write held, RunCall reports the write's outcome and does not
// call run. The input and navigation methods do this themselves; use RunCall to make several of them one call.
func (t *Tab) RunCall(ctx context.Context, call Call, run func(context.Context) error) error {
	return t.browser.enforcer.RunCall(ctx, t.page, call, run)
}

func (t *Tab) runInputCall(ctx context.Context, key string, run func(context.Context) error) error {
	return t.RunCall(ctx, Call{Key: key, IsInput: true}, run)
}

// IsRepeatedCall reports whether [Tab.RunCall] would skip a call with this key.
func (t *Tab) IsRepeatedCall(key string) bool { return t.browser.enforcer.IsRepeatedCall(t.page, key) }

// Writes returns the latest 100 writes with their current outcomes, oldest first. Their fields are not redacted.
func (b *Browser) Writes() []WriteRecord { return b.enforcer.Writes() }
