// Package input sends pointer and keyboard input to elements, once they are actionable.
package input

import (
	"context"
	"sync/atomic"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// A Controller sends input to one tab. Use it from one goroutine at a time.
type Controller struct {
	tab      *page.Tab
	reader   *snapshot.Reader
	enforcer *enforce.Enforcer

	// Inputs of countedOperation that reached the page but not their target.
	countedOperation      *page.Operation
	hitTargetFailureCount int
	// The sensitive field that keys last went to, and the text that they spelled there.
	typedField snapshot.Element
	typedText  string
	lastClick  atomic.Pointer[ClickRecord]
}

// NewController returns a Controller for tab.
func NewController(tab *page.Tab, reader *snapshot.Reader, enforcer *enforce.Enforcer) *Controller {
	return &Controller{tab: tab, reader: reader, enforcer: enforcer}
}

// runInput calls send, which sends input to doc (nil for the focused document), and waits for its effects.
func (c *Controller) runInput(ctx context.Context, doc *page.Document, send func(context.Context) error) error {
	if err := c.enforcer.RequireInput(ctx, c.tab, doc, ""); err != nil {
		return err
	}
	return c.tab.RunInput(ctx, doc, func(ctx context.Context) error {
		if err := c.enforcer.CollectSensitiveValues(ctx, c.tab, doc); err != nil {
			return err
		}
		defer c.registerTypedText()
		return send(ctx)
	})
}

// retryOnElement retries attempt with the element that target matches at the time.
func (c *Controller) retryOnElement(ctx context.Context, target snapshot.Target, attempt func(context.Context, snapshot.Element) error) error {
	return c.retryOn(ctx, target, c.reader.NewFinder(), attempt)
}

// retryOnControl is retryOnElement for a form control.
func (c *Controller) retryOnControl(ctx context.Context, target snapshot.Target, attempt func(context.Context, snapshot.Control) error) error {
	return c.retryOn(ctx, target, c.reader.NewFinder().FindControl, attempt)
}

func (c *Controller) retryOn[T any](ctx context.Context, target snapshot.Target, find func(context.Context, snapshot.Target) (T, error), attempt func(context.Context, T) error) error {
	return c.tab.Retry(ctx, func(ctx context.Context) error {
		found, err := find(ctx, target)
		if err != nil {
			return err
		}
		return attempt(ctx, found)
	})
}
