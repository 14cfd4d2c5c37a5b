// Package cli is the command-line frontend: it parses a request and formats the result.
package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
)

// Run executes the command that args name, and returns the exit code.
func Run(ctx context.Context, args []string) int {
	inv := &invocation{args: args, stdin: os.Stdin, stdout: &checkedWriter{output: os.Stdout}, stderr: os.Stderr}
	err := inv.runCommand(ctx)
	if err == nil && inv.stdout.err != nil {
		err = fmt.Errorf("cannot write the result: %w", inv.stdout.err)
	}
	if err == nil {
		return 0
	}
	failure := action.ClassifyError(err)
	if i := slices.Index(failure.Flags, cmdline.HostPlaceholder); i > 0 {
		if hostFlags := cmdline.RemedyFlags(hostguard.StrictRemedies(inv.call.Destination())); hostFlags != nil {
			failure.Flags = slices.Replace(failure.Flags, i-1, i+1, hostFlags...)
		}
	}
	inv.printFailure(failure)
	return int(failure.Code)
}
