package snapshot

import (
	"context"
	"encoding/json"
	"strings"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/extract"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/outline"
)

// TextOptions select the text to read, and its format.
type TextOptions struct {
	Target   Target // default: the whole page
	Markdown bool
	Article  bool // only the main content, without navigation and other boilerplate
}

// Text reads the visible text.
func (r *Reader) Text(ctx context.Context, options TextOptions) (string, error) {
	return r.runOnTarget(ctx, options.Target, func(ctx context.Context, e Element) (string, error) {
		if !options.Markdown && !options.Article {
			s, err := r.readElement(ctx, e, injected.OutlineRequest{PlainText: true})
			if err != nil {
				return "", err
			}
			return outline.PlainText(s.root), nil
		}
		html, title, err := serializeHTML(ctx, e, injected.MarkupRequest{VisibleOnly: true})
		if err != nil {
			return "", err
		}
		// Markdown's escapes would disguise a secret.
		if html = r.enforcer.Redact(html); options.Article {
			return extract.Article(html, r.enforcer.Redact(title), options.Markdown)
		}
		return extract.Markdown(html)
	})
}

// HTML reads the markup of a target, or of the page for the zero Target.
func (r *Reader) HTML(ctx context.Context, target Target) (string, error) {
	return r.runOnTarget(ctx, target, func(ctx context.Context, e Element) (string, error) {
		html, _, err := serializeHTML(ctx, e, injected.MarkupRequest{})
		return sanitize.Text(html), err
	})
}

// VisibleHTML returns the visible markup of the tab and its frames, not redacted.
func (r *Reader) VisibleHTML(ctx context.Context) (string, error) { return r.ContentHTML(ctx, "") }

// ContentHTML is VisibleHTML with the hidden elements that match the selector collapsed.
func (r *Reader) ContentHTML(ctx context.Context, collapsed string) (string, error) {
	return r.runOnTarget(ctx, Target{}, func(ctx context.Context, e Element) (string, error) {
		html, _, err := serializeHTML(ctx, e, injected.MarkupRequest{VisibleOnly: true, Collapsed: collapsed})
		return html, err
	})
}

// runOnTarget calls read with the element of target. For the zero Target, its ID is 0 and stands for the main document.
func (r *Reader) runOnTarget(ctx context.Context, target Target, read func(context.Context, Element) (string, error)) (string, error) {
	return r.tab.RunInMainDocument(ctx, func(ctx context.Context, doc *page.Document) (_ string, err error) {
		e := Element{Doc: doc}
		if !target.IsZero() {
			if e, err = r.FindBriefly(ctx, target); err != nil {
				return "", err
			}
		}
		return read(ctx, e)
	})
}

// serializeHTML returns the markup of an element, with the content of its frames.
func serializeHTML(ctx context.Context, e Element, request injected.MarkupRequest) (html, title string, err error) {
	request.Root, request.Access = e.ID, injected.ValueAccess{Ordinary: enforce.GetValueAccess(ctx, e.Doc).Ordinary}
	result, err := e.Doc.Traverse(ctx, injected.ReadMarkup, request)
	if err != nil {
		return "", "", err
	}
	var header injected.MarkupHeader
	headerJSON, body, _ := strings.Cut(result, "\x00")
	parts := strings.Split(body, "\x00")
	if err := json.Unmarshal([]byte(headerJSON), &header); err != nil {
		return "", "", err
	}
	if header.Detached {
		return "", "", newStaleRefError(e.Ref)
	}
	errs := e.Doc.VisitFrames(ctx, header.Frames, func(ctx context.Context, i int, child *page.Document) error {
		frameHTML, _, err := serializeHTML(ctx, Element{Doc: child}, request)
		parts[i] += frameHTML
		return err
	})
	for i, err := range errs {
		if err != nil && !request.VisibleOnly {
			return "", "", err
		} else if err != nil {
			parts[i] += "<p>(unreadable frame)</p>"
		}
	}
	return strings.Join(parts, ""), header.Title, context.Cause(ctx)
}
