package snapshot

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/glass/browser/internal/page"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// networkIdleDuration is how long no request may be in flight for the network to be idle.
const networkIdleDuration = 500 * time.Millisecond

// A Condition is a state of the page. Every field that is set must hold.
type Condition struct {
	// Target is visible.
	Target Target
	// Text is visible, in Target if there is one. Case and spacing are ignored.
	Text string
	// Gone negates Text, or else Target: it is not visible.
	Gone bool
	// Value equals the value of the field Target. It needs the capability to read that value.
	Value *string
	// Count is the number of visible matches of Target.
	Count *int
	// URL is part of the page's URL, with * for any run of characters.
	URL string
	// NetworkIdle indicates that no request has been in flight for half a second.
	NetworkIdle bool
}

// Validate reports a combination of fields that has no meaning.
func (c Condition) Validate() error {
	noTarget := c.Target.IsZero()
	switch {
	case noTarget && (c.Value != nil || c.Count != nil):
		return errors.New("target is required when value or count is set")
	case c.Text != "" && normalizeText(c.Text) == "":
		return errors.New("text is blank")
	case c.Gone && (noTarget && c.Text == "" || c.Value != nil || c.Count != nil):
		return errors.New("gone requires target or text, and cannot be combined with value or count")
	case c.Count != nil && *c.Count < 0:
		return errors.New("count cannot be negative")
	case noTarget && c.Text == "" && c.URL == "" && !c.NetworkIdle:
		return errors.New("the condition is empty; give a target, a text, a URL or a quiet network")
	}
	return nil
}

// Wait returns as soon as c holds. It compares redacted text, so that it cannot reveal what is masked.
func (r *Reader) Wait(ctx context.Context, c Condition) error {
	if err := c.Validate(); err != nil {
		return err
	}
	idle := networkIdleTimer{requestCount: -1}
	return r.tab.Retry(ctx, func(ctx context.Context) error {
		if err := r.tab.WaitForDOMContentLoaded(ctx); err != nil {
			return err
		}
		if address := r.enforcer.Redact(r.tab.URL()); !containsInOrder(address, strings.Split(c.URL, "*")) {
			return page.Retryablef("the URL is %s, which does not match %q", address, c.URL)
		}
		if c.NetworkIdle {
			if err := idle.check(r.tab); err != nil {
				return err
			}
		}
		err := r.checkContent(ctx, c)
		if page.IsRetryable(err) && remedy.ReasonOf(err) == "" {
			err = remedy.Wrap(err, remedy.AssertionFailed)
		}
		return err
	})
}

func containsInOrder(text string, parts []string) bool {
	for _, part := range parts {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}

// A networkIdleTimer tracks since when a tab has sent no request.
type networkIdleTimer struct {
	requestCount int
	idleSince    time.Time
}

func (t *networkIdleTimer) check(tab *page.Tab) error {
	requestCount, inFlight := tab.NetworkStatus()
	if inFlight != nil {
		t.requestCount = -1
		return page.Retryablef("%s %s is still running", inFlight.Method, inFlight.URL)
	}
	if t.requestCount != requestCount {
		t.requestCount, t.idleSince = requestCount, time.Now()
	}
	if time.Since(t.idleSince) < networkIdleDuration {
		return page.Retryablef("the network has not been idle for %s", networkIdleDuration)
	}
	return nil
}

func (r *Reader) checkContent(ctx context.Context, c Condition) error {
	scopes := []Target{{}}
	if !c.Target.IsZero() {
		elements, err := r.FindVisible(ctx, c.Target)
		if err == nil {
			err = r.checkMatches(ctx, c, elements)
		}
		if err != nil {
			return err
		}
		scopes = nil
		for _, e := range elements {
			scopes = append(scopes, Target{source: e.Ref, ref: parseRef(e.Ref)})
		}
	}
	if c.Text == "" {
		return nil
	}
	return r.checkText(ctx, c, scopes)
}

func (r *Reader) checkMatches(ctx context.Context, c Condition, elements []Element) error {
	switch {
	case c.Count != nil && len(elements) != *c.Count:
		return page.Retryablef("the count of %s is %d, not %d", c.Target.quote(), len(elements), *c.Count)
	case c.Gone && c.Text == "" && len(elements) > 0:
		return page.Retryablef("%s is still there", elements[0])
	case len(elements) == 0 && !c.Gone && c.Count == nil:
		if _, err := r.Find(ctx, c.Target); err != nil && !page.HasError[*AmbiguousError](err) {
			return err
		}
		return page.Retryablef("%s is not visible", c.Target.quote())
	case c.Value == nil:
		return nil
	}
	field, err := FindFunc(r.Find).FindControl(ctx, c.Target)
	if err != nil {
		return err
	}
	value, err := field.ReadValue(ctx)
	if value = r.enforcer.Redact(value); err == nil && value != *c.Value {
		return page.Retryablef("the value of %s is %q, not %q", field.Element, sanitize.Truncate(value, 200), *c.Value)
	}
	return err
}

func (r *Reader) checkText(ctx context.Context, c Condition, scopes []Target) error {
	var text string
	for _, scope := range scopes {
		raw, err := r.Text(ctx, TextOptions{Target: scope})
		if page.HasError[*GoneError](err) {
			return page.RetryableError{Err: err}
		} else if err != nil {
			return err
		}
		if text = r.enforcer.Redact(sanitize.Text(raw)); !strings.Contains(normalizeText(text), normalizeText(c.Text)) {
			continue
		}
		if c.Gone {
			return page.Retryablef("the text %q is still there", c.Text)
		}
		return nil
	}
	if c.Gone {
		return nil
	}
	scopeName := "the page"
	if !c.Target.IsZero() {
		scopeName = c.Target.quote()
	}
	return page.Retryablef("the text %q is not in %s, which says %q", c.Text, scopeName, sanitize.Truncate(text, 200))
}

func normalizeText(text string) string { return strings.ToLower(sanitize.Line(text)) }
