package cli

import (
	"context"
	"errors"
	"fmt"
	"net"

	"example.com/glass/internal/action"
	"example.com/glass/internal/frontend/dashboard"
	"example.com/glass/internal/security/store"
)

func init() {
	register(command{name: "dashboard", group: "control", summary: "Serve a web page to watch sessions, approve and take over", example: "dashboard --listen 7420"}, withStore(serveDashboard))
}

func serveDashboard(ctx context.Context, inv *invocation, db *store.Store, _ struct{}) error {
	if host, _, err := net.SplitHostPort(inv.Listen); err == nil && host != "" && host != "127.0.0.1" {
		return action.UsageError(errors.New("the dashboard listens only on 127.0.0.1, so --listen takes a port; from another machine, use `ssh -L`"))
	}
	listener, err := inv.openListener()
	if err != nil {
		return err
	}
	server := dashboard.New(listener, db, getUserName())
	fmt.Fprintln(inv.stderr, "Open this URL in your own browser. Anyone who has it can control your sessions. Press Ctrl+C to stop.")
	if err := inv.printResult("url", server.URL(), server.URL()); err != nil {
		return err
	}
	return server.Serve(ctx)
}
