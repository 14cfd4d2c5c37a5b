package browser

import (
	"context"

	"example.com/glass/browser/internal/capture"
	"example.com/glass/outline"
)

// Outline reads what a person would see, across shadow roots and frames, with a
// ref on everything that can be acted on. It never needs an approval: a value
// that may not be read is only marked as filled.
func (t *Tab) Outline(ctx context.Context, options OutlineOptions) (*outline.Outline, error) {
	return t.reader.Outline(ctx, options)
}

// Text reads the text that a person would see, across shadow roots and frames. It holds no form values.
func (t *Tab) Text(ctx context.Context, options TextOptions) (string, error) {
	return t.reader.Text(ctx, options)
}

// HTML returns the markup of a target, or of the page for the zero Target. Shadow
// roots are expanded in place and links are absolute. It omits sensitive values
// always, and other form values unless they may be read without an approval.
func (t *Tab) HTML(ctx context.Context, target Target) (string, error) {
	return t.reader.HTML(ctx, target)
}

// Value reads one form field: its text, the labels of the selected options, the
// names of its files, or "true" or "false" for a checkbox. It needs
// read_form_values, or read_sensitive_form_values for a password, card or code.
func (t *Tab) Value(ctx context.Context, target Target) (string, error) {
	return t.page.Run(ctx, func(ctx context.Context) (string, error) {
		field, err := t.reader.FindBriefly(ctx, target)
		if err != nil {
			return "", err
		}
		return field.ReadValue(ctx)
	})
}

// Wait returns as soon as the condition holds. After a timeout, the error gives the actual state.
func (t *Tab) Wait(ctx context.Context, condition Condition) error {
	return t.reader.Wait(ctx, condition)
}

// Watch calls run and returns how the outline has changed since it was last
// read. If run leaves a dialog open or closes the tab, the Change is empty.
func (t *Tab) Watch(ctx context.Context, run func(context.Context) error) (Change, error) {
	return t.reader.Watch(ctx, run)
}

// Screenshot captures the page. Sensitive fields are masked unless their values may be read.
func (t *Tab) Screenshot(ctx context.Context, options ScreenshotOptions) ([]byte, error) {
	return t.newCapturer().Screenshot(ctx, options)
}

// PDF prints the page. Sensitive fields are masked unless their values may be read.
func (t *Tab) PDF(ctx context.Context) ([]byte, error) { return t.newCapturer().PDF(ctx) }

func (t *Tab) newCapturer() capture.Capturer {
	return capture.Capturer{Tab: t.page, Reader: t.reader, Enforcer: t.browser.enforcer, DeviceScale: max(t.browser.device.Scale, 1)}
}
