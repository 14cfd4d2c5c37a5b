package cli

import (
	"context"
	"fmt"
	"slices"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/job/doctor"
)

func init() {
	register(command{name: "doctor", group: "set-up", summary: "Check Chrome, its sandbox and the host guard, and print how to fix each failure", example: "doctor"},
		func(ctx context.Context, inv *invocation, _ struct{}) (err error) {
			findings := doctor.RunChecks(ctx, inv.ChromePath)
			if inv.JSON {
				err = inv.printJSON(map[string][]doctor.Finding{"checks": findings})
			} else {
				for _, f := range findings {
					fmt.Fprintf(inv.stdout, "%-4s  %-8s  %s\n", f.Status, f.Check, sanitize.Line(f.Detail))
				}
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed }) {
				return &action.Failure{Code: exitcode.Failed}
			}
			return err
		})
}
