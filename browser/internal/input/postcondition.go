package input

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/remedy"
)

// postconditionTimeout is how long a page that has settled may still take to commit a state.
const postconditionTimeout = time.Second

func newPostconditionError(format string, args ...any) error {
	return remedy.NewError(remedy.PostconditionFailed, fmt.Sprintf(format, args...))
}

// preventRetry converts the error of a step that follows input, so that the input is not sent again.
func preventRetry(err error) error {
	if err = page.IgnoreStale(err); page.IsRetryable(err) {
		return remedy.NewError(remedy.ReasonOf(err), err.Error())
	}
	return err
}

// waitForPostcondition calls check until it returns true or postconditionTimeout has passed.
// Input that has replaced the document or opened a dialog has had an effect, and satisfies any postcondition.
func waitForPostcondition(ctx context.Context, doc *page.Document, check func() (bool, error)) (bool, error) {
	const pollingInterval = 50 * time.Millisecond
	for deadline := time.Now().Add(postconditionTimeout); ; {
		holds, err := check()
		if err == nil && !holds && time.Now().Before(deadline) {
			if _, err = doc.Call(ctx, injected.WaitForMutation, pollingInterval.Milliseconds()); err == nil {
				continue
			}
		}
		return holds || err != nil, preventRetry(err)
	}
}

func newFillRequest(ctx context.Context, e snapshot.Element, text string) injected.FillRequest {
	return injected.FillRequest{ID: e.ID, Text: text, Access: enforce.GetValueAccess(ctx, e.Doc)}
}

// verifyValue returns a postcondition error unless checkValue(request) reports that e has the value expected.
func (c *Controller) verifyValue[In any](ctx context.Context, e snapshot.Element, checkValue injected.Function[In, injected.ValueCheck], request In, expected, hint string) error {
	var result injected.ValueCheck
	holds, err := waitForPostcondition(ctx, e.Doc, func() (_ bool, err error) {
		result, err = e.Doc.Call(ctx, checkValue, request)
		return result.Matches, err
	})
	if holds {
		return err
	}
	return c.newMismatchError(e, expected, result.Actual, hint)
}

// newMismatchError shows neither value if actual is nil, which means that the caller may not read it.
func (c *Controller) newMismatchError(e snapshot.Element, expected string, actual *string, hint string) error {
	detail := "its value differs, and is not shown"
	// A redactor does not recognize a value once it is truncated or quoted.
	if actual != nil && c.enforcer.Redact(expected) == expected && c.enforcer.Redact(*actual) == *actual {
		detail = formatDifference(expected, *actual)
	}
	if hint != "" {
		detail += "; " + hint
	}
	return newPostconditionError("%s did not keep the value: %s", e, detail)
}

// formatDifference quotes both texts from shortly before their first difference.
func formatDifference(expected, actual string) string {
	const contextLength, maxLength = 30, 100
	texts, commonLength := [2][]rune{[]rune(expected), []rune(actual)}, 0
	for commonLength < min(len(texts[0]), len(texts[1])) && texts[0][commonLength] == texts[1][commonLength] {
		commonLength++
	}
	var quoted [2]string
	for i, text := range texts {
		start := max(0, commonLength-contextLength)
		end := min(len(text), start+maxLength)
		excerpt := strings.Repeat("…", min(start, 1)) + string(text[start:end]) + strings.Repeat("…", min(len(text)-end, 1))
		quoted[i] = strconv.Quote(excerpt)
	}
	return fmt.Sprintf("expected %s, actual %s", quoted[0], quoted[1])
}

// reportUnverified tells the caller that an action's effect on e cannot be observed.
func (c *Controller) reportUnverified(e snapshot.Element, reason string) {
	c.tab.Notify(page.NoticeInfo, "", fmt.Sprintf("the effect on %s was not verified: %s", e, reason))
}
