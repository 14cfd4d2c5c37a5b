package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
)

// printActionResult prints an action's result. Notices go to stdout too, unless the result is plain data.
func (inv *invocation) printActionResult(a *action.Action, result action.Result) {
	if inv.JSON {
		fmt.Fprintf(inv.stdout, "%s\n", result.JSON())
	} else if result.Text != "" || a.PlainResult {
		fmt.Fprintln(inv.stdout, result.Text)
	}
	for _, notice := range result.Notices {
		var output io.Writer = inv.stdout
		if a.PlainResult || notice.Kind == browser.NoticeWarning {
			output = inv.stderr
		}
		if !inv.JSON || notice.Kind == browser.NoticeWarning {
			fmt.Fprintln(output, notice)
		}
	}
}

// printJSON prints a value on one line.
func (inv *invocation) printJSON(value any) error {
	encoded, err := sanitize.JSON(value)
	if err == nil {
		_, err = fmt.Fprintf(inv.stdout, "%s\n", encoded)
	}
	return err
}

func (inv *invocation) warn(text string) { fmt.Fprintln(inv.stderr, "warning:", sanitize.Text(text)) }

// printFailure prints a failure, with a retry hint. A failure without a
// message is already printed, and only sets the exit code.
func (inv *invocation) printFailure(failure *action.Failure) {
	if failure.Message == "" {
		return
	}
	failure.Message = inv.getRedactor().RedactSecrets(failure.Message) // A usage error can quote an argument.
	isJSON := inv.JSON || slices.Contains(inv.args, "--json")          // A usage error may have stopped parsing before --json.
	if isJSON && !inv.hasPrintedFailure {
		_ = inv.printJSON(map[string]*action.Failure{"error": failure}) // stderr has it too.
	}
	fmt.Fprintln(inv.stderr, "glass:", sanitize.Text(failure.Message))
	for _, notice := range failure.Notices {
		// The block that failed the call is already in the message.
		if notice.Kind != browser.NoticeBlocked || notice.Host == "" || !slices.ContainsFunc(failure.Flags, func(flag string) bool { return strings.Contains(flag, notice.Host) }) {
			fmt.Fprintln(inv.stderr, notice)
		}
	}
	if len(failure.Flags) > 0 {
		inv.printRetryHint(failure)
	}
}
