package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/frontend/daemon"
)

type approveInput struct {
	ID    string `json:"id,omitempty" arg:"optional" help:"from an error message, or from glass approvals"`
	Scope string `json:"scope,omitempty" enum:"once|endpoint|load|conversation|session|forever" help:"how long the approval is valid (default once)"`
	Sure  bool   `json:"sure,omitempty" help:"the second confirmation that --scope forever needs"`
	Host  string `json:"host,omitempty" help:"allow a public host in a running session instead"`
}

type rejectInput struct {
	ID    string `json:"id" arg:"required" help:"from an error message, or from glass approvals"`
	Scope string `json:"scope,omitempty" enum:"once|endpoint|session" help:"how long the rejection is valid (default once)"`
}

type tokenInput struct {
	Capability string `json:"capability" arg:"required" value:"CAPABILITY[@ORIGIN]" help:"what the token confirms"`
}

func init() {
	register(command{name: "approvals", group: "control", summary: "List the calls that are pending approval", example: "approvals"}, listApprovals)
	register(command{name: "approve", group: "control", summary: "Approve a pending call, or allow a host", example: "approve --host cdn.example.com"}, runApprove)
	register(command{name: "reject", group: "control", summary: "Reject a pending call", example: "reject k3xq7mzp"},
		func(ctx context.Context, inv *invocation, in rejectInput) error {
			return inv.answerApproval(ctx, in.ID, capability.Answer{Scope: capability.Scope(in.Scope)})
		})
	register(command{name: "token", group: "control", summary: "Print a single-use token for an MCP client's confirm tool", example: "token evaluate@https://example.com"}, issueToken)
}

func listApprovals(ctx context.Context, inv *invocation, _ struct{}) error {
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return err
	}
	pending := []capability.Question{}
	for _, s := range live {
		for _, q := range s.Pending {
			q.Session = s.Name
			pending = append(pending, q)
		}
	}
	slices.SortStableFunc(pending, func(a, b capability.Question) int { return a.Asked.Compare(b.Asked) })
	if inv.JSON {
		return inv.printJSON(map[string][]capability.Question{"approvals": pending})
	}
	for _, q := range pending {
		fmt.Fprintf(inv.stdout, "%s  in %s, %s ago; scopes %v\n%s\n\n", q.ID, q.Session, time.Since(q.Asked).Round(time.Second), q.Scopes, action.DescribeQuestion(q))
	}
	if len(pending) == 0 {
		fmt.Fprintln(inv.stderr, "Nothing waits for approval.")
	} else {
		fmt.Fprintln(inv.stderr, "Answer with `glass approve ID` or `glass reject ID`.")
	}
	return nil
}

func runApprove(ctx context.Context, inv *invocation, in approveInput) error {
	switch {
	case (in.ID == "") == (in.Host == ""):
		return action.UsageError(errors.New("approve takes either an ID, which `glass approvals` lists, or --host HOST"))
	case in.ID != "" && in.Scope == string(capability.Forever) && !in.Sure:
		return action.UsageError(errors.New("--scope forever applies to every later session too; add --sure to confirm"))
	case in.ID != "":
		return inv.answerApproval(ctx, in.ID, capability.Answer{Allow: true, Scope: capability.Scope(in.Scope), Confirmed: in.Sure})
	case in.Scope != "" && in.Scope != string(capability.Session):
		return action.UsageError(errors.New("--host applies until the session ends; omit --scope"))
	}
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return err
	}
	s, err := selectSingleSession("session or MCP server", live)
	if err == nil {
		err = s.AllowHost(ctx, in.Host)
	}
	if err != nil {
		return err
	}
	return inv.printResult("admitted", in.Host, fmt.Sprintf("%s can reach %s until it ends", s.Name, in.Host))
}

// answerApproval sends answer to the session that has the pending approval id.
func (inv *invocation) answerApproval(ctx context.Context, id string, answer capability.Answer) error {
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return err
	}
	id = strings.ToLower(strings.TrimSpace(id))
	for _, s := range live {
		q, found := capability.FindQuestion(s.Pending, id)
		if !found {
			continue
		}
		if err := q.ValidateAnswer(answer); err != nil {
			return action.UsageError(err)
		}
		if err := s.Answer(ctx, id, answer); err != nil {
			return err
		}
		if !answer.Allow {
			return inv.printResult("rejected", id, fmt.Sprintf("rejected in %s:\n%s", s.Name, action.DescribeQuestion(q)))
		}
		effect := "for when the call is repeated"
		if q.Request.Write != nil || q.Members != nil {
			effect = "and sent"
		}
		return inv.printResult("approved", id, fmt.Sprintf("approved in %s, %s:\n%s", s.Name, effect, action.DescribeQuestion(q)))
	}
	return fmt.Errorf("no question %q is waiting; it may have expired or been answered. `glass approvals` lists those that are", id)
}

func issueToken(ctx context.Context, inv *invocation, in tokenInput) error {
	confirmation, err := capability.ParseConfirmation(in.Capability, action.Names()...)
	if err != nil {
		return action.UsageError(err)
	}
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return err
	}
	servers := slices.DeleteFunc(slices.Clone(live), func(s daemon.Status) bool { return !s.MCP })
	if len(servers) == 0 && len(live) > 0 {
		return action.UsageError(fmt.Errorf("only an MCP server redeems tokens; in a session, add --policy-confirm %s to the command", confirmation))
	}
	server, err := selectSingleSession("MCP server", servers)
	if err != nil {
		return err
	}
	token, err := server.IssueToken(ctx, confirmation)
	if err != nil {
		return err
	}
	return inv.printResult("token", token, token)
}
