package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/glass/browser"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/internal/frontend/daemon"
)

type deleteProfileInput struct {
	Name string `json:"name" arg:"required" help:"the profile"`
}

func init() {
	register(command{name: "sessions", group: "control", summary: "List sessions and MCP servers", example: "sessions --json"}, listSessions)
	register(command{name: "profiles", group: "set-up", summary: "List the named profiles", example: "profiles"}, listProfiles)
	register(command{name: "profiles list"}, listProfiles)
	register(command{name: "profiles delete", group: "set-up", summary: "Delete a profile, with its cookies and storage", example: "profiles delete work"}, deleteProfile)
}

func listSessions(ctx context.Context, inv *invocation, _ struct{}) error {
	all, err := daemon.List(ctx)
	switch {
	case err != nil:
		return err
	case inv.JSON:
		return inv.printJSON(map[string][]daemon.Status{"sessions": append([]daemon.Status{}, all...)})
	case len(all) == 0:
		fmt.Fprintln(inv.stderr, "No session is running. Start one with `glass --session NAME navigate URL`.")
		return nil
	}
	table := inv.newTable()
	table.writeRow("NAME", "POLICY", "PROCESS", "AGE", "STATE")
	for _, s := range all {
		process, age := "-", "-"
		if s.IsRunning() {
			process, age = strconv.Itoa(s.PID), time.Since(s.Started).Round(time.Second).String()
		}
		table.writeRow(s.Name, cmp.Or(s.Preset, "-"), process, age, describeSessionState(s))
	}
	return table.Flush()
}

func describeSessionState(s daemon.Status) string {
	state := cmp.Or(s.RequestError, sanitize.Truncate(s.URL, 100), "no page")
	switch {
	case s.Ended != "":
		state = "ended: " + s.Ended
	case s.MCP:
		state = "MCP server"
	}
	if len(s.Pending) > 0 {
		state += fmt.Sprintf("; %d waiting for approval", len(s.Pending))
	}
	return state
}

func listProfiles(_ context.Context, inv *invocation, _ struct{}) error {
	names, err := browser.Profiles()
	switch {
	case err != nil:
		return err
	case inv.JSON:
		return inv.printJSON(map[string][]string{"profiles": append([]string{}, names...)})
	case len(names) == 0:
		fmt.Fprintln(inv.stderr, "There are no profiles. --profile NAME creates one.")
	default:
		fmt.Fprintln(inv.stdout, sanitize.Text(strings.Join(names, "\n")))
	}
	return nil
}

func deleteProfile(_ context.Context, inv *invocation, in deleteProfileInput) error {
	if err := browser.DeleteProfile(in.Name); err != nil {
		return err
	}
	return inv.printResult("deleted", in.Name, "deleted profile "+in.Name)
}

// printResult prints text, or with --json the object {key: value}.
func (inv *invocation) printResult(key, value, text string) error {
	if inv.JSON {
		return inv.printJSON(map[string]string{key: value})
	}
	fmt.Fprintln(inv.stdout, sanitize.Text(text))
	return nil
}

// findLiveSessions returns the session that --session names, or else all running sessions.
func (inv *invocation) findLiveSessions(ctx context.Context) (live []daemon.Status, err error) {
	if named, running := daemon.GetStatus(ctx, inv.Session); running {
		return []daemon.Status{named}, nil
	}
	all, err := daemon.List(ctx)
	for _, s := range all {
		switch {
		case s.IsRunning():
			live = append(live, s)
		case s.RequestError != "" && (inv.Session == "" || inv.Session == s.Name):
			return nil, fmt.Errorf("%s. To work with another session, name it with --session", s.RequestError)
		}
	}
	switch {
	case err != nil || inv.Session == "":
		return live, err
	case len(live) == 0:
		return nil, action.UsageError(fmt.Errorf("session %q is not running, and no other is", inv.Session))
	}
	return nil, action.UsageError(suggest.Unknown("running session", inv.Session, listSessionNames(live)))
}

// selectSingleSession returns the only element of live, or an error that names kind.
func selectSingleSession(kind string, live []daemon.Status) (daemon.Status, error) {
	switch len(live) {
	case 0:
		return daemon.Status{}, action.UsageError(fmt.Errorf("no %s is running; `glass sessions` lists what is", kind))
	case 1:
		return live[0], nil
	}
	return daemon.Status{}, action.UsageError(fmt.Errorf("more than one %s is running; choose with --session NAME: %s", kind, strings.Join(listSessionNames(live), ", ")))
}

func listSessionNames(all []daemon.Status) (names []string) {
	for _, s := range all {
		names = append(names, s.Name)
	}
	return names
}
