package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/job/admin"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/killswitch"
	"example.com/glass/internal/security/store"
)

type grantInput struct {
	ID string `json:"id" arg:"required" help:"from glass grants"`
}

type downgradeInput struct {
	grantInput
	Scope string `json:"scope" arg:"required" enum:"once|session" help:"one more use, or the session that it was granted in"`
}

type resumeInput struct {
	IDs       []string `json:"grant,omitempty" arg:"optional" value:"ID" help:"suspended grants to restore"`
	AllGrants bool     `json:"all_grants,omitempty" help:"restore every suspended grant"`
}

func init() {
	register(command{name: "grants", group: "control", summary: "List the stored approvals and rejections", example: "grants"}, withStore(listGrants))
	register(command{name: "grants list"}, withStore(listGrants))
	register(command{name: "grants revoke", group: "control", summary: "Revoke a grant, in running sessions too", example: "grants revoke k3xq7mzp"},
		withStore(func(_ context.Context, inv *invocation, db *store.Store, in grantInput) error {
			if err := grants.NewStore(db).Revoke(in.ID); err != nil {
				return err
			}
			return inv.printResult("revoked", in.ID, "revoked "+in.ID)
		}))
	register(command{name: "grants downgrade", group: "control", summary: "Narrow a grant's scope", example: "grants downgrade k3xq7mzp once"},
		withStore(func(_ context.Context, inv *invocation, db *store.Store, in downgradeInput) error {
			if err := grants.NewStore(db).Downgrade(in.ID, capability.Scope(in.Scope)); err != nil {
				return err
			}
			return inv.printResult("downgraded", in.ID, in.ID+" now has the scope "+in.Scope)
		}))
	register(command{name: "grants clear", group: "control", summary: "Revoke every grant, or those of --session", example: "grants clear"}, withStore(clearGrants))
	register(command{name: "panic", group: "control", summary: "Stop every glass process from acting, until resume", example: "panic"}, withStore(runPanic))
	register(command{name: "resume", group: "control", summary: "End a panic stop, and unlock sessions", example: "resume --all-grants"}, withStore(runResume))
}

func listGrants(_ context.Context, inv *invocation, db *store.Store, _ struct{}) error {
	all, err := grants.NewStore(db).List()
	switch {
	case err != nil:
		return err
	case inv.JSON:
		return inv.printJSON(map[string][]grants.Grant{"grants": append([]grants.Grant{}, all...)})
	case len(all) == 0:
		fmt.Fprintln(inv.stderr, "There are no grants.")
		return nil
	}
	t := inv.newTable()
	t.writeRow("ID", "FOR", "ORIGIN", "SCOPE", "SESSION", "GIVEN")
	for _, g := range all {
		scope := string(g.Scope)
		if g.Suspended {
			scope += " (suspended)"
		}
		t.writeRow(g.ID, strings.TrimSpace(g.Subject+" "+g.Endpoint), cmp.Or(g.Origin, "-"), scope, g.Session, g.Created.Local().Format("2006-01-02 15:04"))
	}
	return t.Flush()
}

func clearGrants(_ context.Context, inv *invocation, db *store.Store, _ struct{}) error {
	session := ""
	if inv.hasFlag("session") { // GLASS_SESSION alone must not leave other grants in effect.
		session = inv.Session
	}
	revoked, err := admin.RevokeGrants(grants.NewStore(db), session)
	if err != nil {
		return err
	}
	return inv.printResult("revoked", strings.Join(revoked, " "), fmt.Sprintf("grants revoked: %d", len(revoked)))
}

func runPanic(_ context.Context, inv *invocation, db *store.Store, _ struct{}) error {
	if err := killswitch.Panic(); err != nil {
		return fmt.Errorf("nothing was stopped: %w; run it as the user who owns GLASS_HOME, or end the glass processes", err)
	}
	inv.recordChange(db, "", "panic")
	suspended, err := admin.SuspendGrants(grants.NewStore(db))
	if err != nil {
		inv.warn("the grants will be suspended by `glass resume`, since that failed now: " + err.Error())
	}
	return inv.printResult("suspended", strings.Join(suspended, " "), fmt.Sprintf("stopped; grants suspended: %d. Everything is denied until `glass resume`.", len(suspended)))
}

func runResume(_ context.Context, inv *invocation, db *store.Store, in resumeInput) error {
	restored, suspendedCount, err := admin.Resume(grants.NewStore(db), in.IDs, in.AllGrants)
	if err != nil {
		return err
	}
	inv.recordChange(db, "", "resume")
	text := fmt.Sprintf("resumed; grants restored: %d", len(restored))
	if suspendedCount > 0 {
		text += fmt.Sprintf(", still suspended: %d. `glass grants` lists them, and `glass resume ID` restores one.", suspendedCount)
	}
	return inv.printResult("restored", strings.Join(restored, " "), text)
}
