package cli

import (
	"context"
	"fmt"
	"slices"

	"example.com/glass/internal/frontend/daemon"
)

func init() {
	register(command{name: "export", group: "jobs", summary: "Print a running session's commands as a script", example: "--session work export"}, exportSession)
}

func exportSession(ctx context.Context, inv *invocation, _ struct{}) error {
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return err
	}
	if inv.Session == "" {
		live = slices.DeleteFunc(live, func(s daemon.Status) bool { return s.MCP })
	}
	s, err := selectSingleSession("session", live)
	if err != nil {
		return err
	}
	export, err := s.Export(ctx)
	if err != nil {
		return err
	}
	for _, warning := range export.Warnings {
		inv.warn(warning)
	}
	if inv.JSON {
		return inv.printJSON(export)
	}
	fmt.Fprint(inv.stdout, export.Script)
	return nil
}
