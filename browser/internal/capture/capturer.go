// Package capture takes screenshots and PDFs, with sensitive fields masked.
package capture

import (
	"context"
	"errors"
	"slices"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/capability"
)

// A Capturer captures one tab.
type Capturer struct {
	Tab      *page.Tab
	Reader   *snapshot.Reader
	Enforcer *enforce.Enforcer
	// DeviceScale is the number of device pixels for each CSS pixel.
	DeviceScale float64
}

// runGated calls capture in an operation that has the screenshot capability.
func (c Capturer) runGated(ctx context.Context, capture func(context.Context) ([]byte, error)) ([]byte, error) {
	return c.Tab.Run(ctx, func(ctx context.Context) ([]byte, error) {
		if err := c.Tab.Require(ctx, capability.Request{Capability: capability.Screenshot}); err != nil {
			return nil, err
		}
		return capture(ctx)
	})
}

// maskSensitiveFields calls capture with the sensitive fields drawn black, unless their values may be read.
func (c Capturer) maskSensitiveFields(ctx context.Context, capture func(masked bool) ([]byte, error)) ([]byte, error) {
	isUnreadable := func(doc *page.Document) bool { return !enforce.GetValueAccess(ctx, doc).Sensitive }
	if !slices.ContainsFunc(c.Tab.Documents(), isUnreadable) && !c.Enforcer.ProtectsSensitiveValues() {
		return capture(false)
	}
	if err := c.Enforcer.CheckPersonInputIsHidden(ctx, c.Tab); err != nil {
		return nil, err
	}
	defer c.revert(ctx, injected.UnmaskFields)
	if _, err := enforce.ScanSensitiveFields(ctx, c.Tab, true); err != nil {
		return nil, err
	}
	data, err := capture(true)
	if err != nil {
		return nil, err
	}
	after, err := enforce.ScanSensitiveFields(ctx, c.Tab, false)
	if err != nil {
		return nil, err
	}
	if after.Exposed {
		return nil, errors.New("the page redrew a password or card field while it was masked, so the capture was discarded; try again")
	}
	return data, nil
}

// revert undoes, in every document, a change that was made for a capture.
func (c Capturer) revert(ctx context.Context, undo injected.Function[injected.None, injected.None]) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), page.FrameTimeout)
	defer cancel()
	for _, doc := range c.Tab.Documents() {
		_, _ = doc.Call(ctx, undo, injected.None{}) // A destroyed document has nothing to undo.
	}
}
