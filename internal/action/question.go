package action

import (
	"context"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

// DescribeQuestion returns all that an answer would cover, as sanitized lines.
func DescribeQuestion(q capability.Question) string {
	r := q.Request
	lines := []string{sanitize.QuoteLines("  ", r.String())}
	reason := strings.TrimSuffix(q.Source+": "+q.Reason, ": ")
	if r.Write != nil {
		return strings.Join(slices.Concat(lines, describeWrite(r, capability.MaxShownFieldCount), describeScopes(q), []string{sanitize.QuoteLines("  why:  ", reason)}), "\n")
	} else if q.Members != nil {
		return strings.Join(slices.Concat(lines, describeMembers(q.Members), describeScopes(q)), "\n")
	}
	for _, line := range [][2]string{{"  by:  ", r.Action}, {"  why: ", reason}, {"  url: ", r.URL}, {"  | ", r.Detail}} {
		if line[1] != "" && line[1] != r.Subject() {
			lines = append(lines, sanitize.QuoteLines(line[0], line[1]))
		}
	}
	return strings.Join(lines, "\n")
}

// Warn adds a warning to the next result.
func (r *Runner) Warn(text string) { r.addNotice(browser.NoticeWarning, text) }

// newRedactingAsker redacts each question before asker shows it.
func (r *Runner) newRedactingAsker(asker capability.Asker) capability.Asker {
	if asker == nil {
		return nil
	}
	return capability.AskerFunc(func(ctx context.Context, q capability.Question) (capability.Answer, error) {
		return asker.Ask(ctx, r.RedactQuestion(q))
	})
}
