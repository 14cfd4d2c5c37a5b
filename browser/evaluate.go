package browser

import (
	"context"
	"encoding/json"

	"example.com/glass/capability"
)

// Evaluate runs JavaScript in the page and returns its value as JSON, or nil
// for undefined. Promises are awaited, a function is called, and await and
// return work at the top level. It needs the evaluate capability.
func (t *Tab) Evaluate(ctx context.Context, code string) (json.RawMessage, error) {
	return t.page.Run(ctx, func(ctx context.Context) (value json.RawMessage, err error) {
		if err := t.browser.enforcer.RequireEvaluate(ctx, t.page, code); err != nil {
			return nil, err
		}
		if err := t.browser.enforcer.RequireCode(ctx, t.page, code); err != nil {
			return nil, err
		}
		if err := t.page.MarkInput(ctx); err != nil {
			return nil, err
		}
		err = t.page.RunAndWait(ctx, func(ctx context.Context) (err error) {
			value, err = t.page.Evaluate(ctx, code)
			return err
		})
		return value, err
	})
}

// CDP sends one raw command to the tab and returns Chrome's reply. It needs
// the raw_cdp capability, and whatever the method itself needs.
func (t *Tab) CDP(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return t.page.Run(ctx, func(ctx context.Context) (reply json.RawMessage, err error) {
		if err := t.page.Require(ctx, capability.Request{Capability: capability.RawCDP, Detail: method + " " + string(params)}); err != nil {
			return nil, err
		}
		if err := t.browser.enforcer.RequireCode(ctx, t.page, method+" "+string(params)); err != nil {
			return nil, err
		}
		t.browser.enforcer.MarkEvaluated()
		if err := t.page.MarkInput(ctx); err != nil {
			return nil, err
		}
		err = t.page.Session().Call(ctx, method, params, &reply)
		return reply, err
	})
}
