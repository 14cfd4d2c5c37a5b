package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/job/admin"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/store"
)

type confirmationFlag struct {
	Yes bool `json:"yes,omitempty" help:"confirm without a prompt"`
}

type setInput struct {
	Pattern string `json:"pattern" arg:"required" value:"PATTERN" help:"MATCH or MATCH@ORIGIN, where * is a wildcard"`
	Verdict string `json:"verdict" arg:"required" value:"VERDICT" help:"allow, ask-once, ask, deny, never, or a zone's colour"`
	Reason  string `json:"reason,omitempty" value:"TEXT" help:"the reason that prompts and denials show (required)"`
	URL     string `json:"url,omitempty" help:"only for a submit or a navigation to this URL"`
	Method  string `json:"method,omitempty" help:"only for a submit with this method"`
	Path    string `json:"path,omitempty" value:"GLOB" help:"only for these files"`
	Grace   string `json:"grace,omitempty" value:"TIME" help:"with ask: how long an approval is valid for the tab and origin"`
	confirmationFlag
}

type resetInput struct {
	Pattern string `json:"pattern,omitempty" arg:"optional" value:"PATTERN" help:"the rule's MATCH or MATCH@ORIGIN (default: the whole file)"`
	URL     string `json:"url,omitempty" help:"of several such rules, the one with this URL"`
	Method  string `json:"method,omitempty" help:"of several such rules, the one with this method"`
	Path    string `json:"path,omitempty" value:"GLOB" help:"of several such rules, the one with this path"`
	confirmationFlag
}

type policyFileInput struct {
	File string `json:"file,omitempty" arg:"optional" value:"FILE" help:"default: the files that apply here"`
}

type trustInput struct {
	policyFileInput
	confirmationFlag
}

func init() {
	register(command{name: "policy set", group: "control", summary: "Write one rule; a relaxing rule needs confirmation, and is signed", example: "policy set submit@shop.example.com ask --reason 'orders cost money'"}, withStore(setRule))
	register(command{name: "policy trust", group: "control", summary: "Show what a policy file relaxes, and sign it", example: "policy trust"}, withStore(trustFiles))
	register(command{name: "policy reset", group: "control", summary: "Remove one rule, or move the whole policy file to a backup", example: "policy reset"}, withStore(resetPolicy))
	register(command{name: "policy validate", group: "control", summary: "Report unknown keys, and rules that match nothing", example: "policy validate"}, validatePolicy)
}

// requireConfirmation prints heading and lines, and returns nil if a person or --yes confirms.
func (a confirmationFlag) requireConfirmation(ctx context.Context, inv *invocation, heading string, lines []string, question string) error {
	fmt.Fprintln(inv.stderr, sanitize.Line(heading))
	for _, line := range lines {
		fmt.Fprintln(inv.stderr, sanitize.QuoteLines("  ", line))
	}
	if a.Yes {
		return nil
	}
	terminal := inv.newPrompt()
	if terminal == nil {
		return &action.Failure{Code: exitcode.Unconfirmed, Message: "nothing was changed: a person must agree, at a terminal or with --yes"}
	}
	if confirmed, err := terminal.confirm(ctx, question); err != nil || !confirmed {
		return &action.Failure{Code: exitcode.Denied, Message: "nothing was changed"}
	}
	return nil
}

func setRule(ctx context.Context, inv *invocation, db *store.Store, in setInput) error {
	if strings.TrimSpace(in.Reason) == "" {
		return action.UsageError(errors.New("policy set needs --reason TEXT, which tells the next reader why"))
	}
	if inv.Env != "" || inv.Agent != "" {
		return action.UsageError(errors.New("policy set writes rules for every env and agent; leave out --env, GLASS_ENV and --agent, or edit that section by hand"))
	}
	p, dir, err := inv.loadPolicy()
	if err != nil {
		return err
	}
	path, err := policy.FindEditTarget(inv.Flags, dir)
	if err != nil {
		return err
	}
	rule := policy.Rule{
		URL: in.URL, Method: in.Method, Path: in.Path, Verdict: in.Verdict, Grace: in.Grace,
		Reason: in.Reason, By: getUserName(), At: time.Now().UTC().Format(time.RFC3339),
	}
	if in.Path != "" && !strings.HasPrefix(in.Path, "~") && !filepath.IsAbs(in.Path) && filepath.Dir(path) != dir {
		rule.Path = filepath.Join(dir, in.Path) // A relative path would be resolved against the policy file's directory.
	}
	rule.Match, rule.Origin, _ = strings.Cut(in.Pattern, "@")
	edit, err := p.Set(path, rule, action.Names())
	if err != nil {
		return action.UsageError(err)
	}
	if len(edit.Relaxations) > 0 {
		if err := in.requireConfirmation(ctx, inv, "This can relax the policy, now or under a stricter preset. It puts in force:", edit.Relaxations, "Write and sign it?"); err != nil {
			return err
		}
	}
	if err := edit.Apply(); err != nil {
		return err
	}
	inv.recordChange(db, path, "set "+rule.String()+", because: "+in.Reason)
	if updated, err := policy.Load(inv.Flags, dir); err == nil {
		sample := rule
		sample.Path = in.Path
		if name, d, ok := admin.ExplainRule(updated, sample); ok && d.Verdict != edit.Verdict {
			inv.warn(fmt.Sprintf("%s is still %s, by %s; see `glass policy explain %s`", d.Request, d.Verdict, d.Source, name))
		}
	}
	return inv.printResult("file", path, sanitize.Line(fmt.Sprintf("%s, in %s; sessions that start from now on follow it", rule, path)))
}

func trustFiles(ctx context.Context, inv *invocation, db *store.Store, in trustInput) error {
	reviews, err := policy.ListReviews(".", in.File)
	if err != nil {
		return action.UsageError(err)
	}
	if len(reviews) == 0 {
		fmt.Fprintln(inv.stderr, "No policy file waits to be trusted.")
	}
	for _, review := range reviews {
		heading, question, status := review.Path, "Trust it?", "trusted"
		if review.IsModified {
			heading += " has changed since it was trusted. It"
		}
		switch {
		case review.IsDeleted:
			heading, question, status = heading+" was trusted and is gone, with whatever it restricted.", "Continue without it?", "forgotten"
		case len(review.Relaxations) == 0:
			heading += " only tightens."
		default:
			heading += " can relax the policy with:"
		}
		if err := in.requireConfirmation(ctx, inv, heading, review.Relaxations, question); err != nil {
			return err
		}
		if err := review.Accept(); err != nil {
			return err
		}
		inv.recordChange(db, review.Path, status)
		if err := inv.printResult(status, review.Path, status+" "+sanitize.Line(review.Path)); err != nil {
			return err
		}
	}
	return nil
}

func resetPolicy(ctx context.Context, inv *invocation, db *store.Store, in resetInput) error {
	if in.Pattern != "" {
		return resetRule(ctx, inv, db, in)
	} else if in.URL+in.Method+in.Path != "" {
		return action.UsageError(errors.New("--url, --method and --path select a rule, so they need its PATTERN"))
	}
	path, err := policy.FindEditTarget(inv.Flags, ".")
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return inv.printResult("backup", "", "There is no policy file to reset.")
	}
	if err := in.requireConfirmation(ctx, inv, "This drops all that "+path+" restricts.", nil, "Move it to a backup?"); err != nil {
		return err
	}
	backup, err := policy.Reset(path)
	if err != nil {
		return err
	}
	inv.recordChange(db, path, "reset")
	return inv.printResult("backup", backup, "reset; the old file is "+sanitize.Line(backup))
}

func resetRule(ctx context.Context, inv *invocation, db *store.Store, in resetInput) error {
	if inv.Env != "" || inv.Agent != "" {
		return action.UsageError(errors.New("policy reset removes only top-level rules; leave out --env, GLASS_ENV and --agent, or edit that section"))
	}
	p, dir, err := inv.loadPolicy()
	if err != nil {
		return err
	}
	path, err := policy.FindEditTarget(inv.Flags, dir)
	if err != nil {
		return err
	}
	selector := policy.Rule{URL: in.URL, Method: in.Method, Path: in.Path}
	selector.Match, selector.Origin, _ = strings.Cut(in.Pattern, "@")
	edit, rule, err := p.Remove(path, selector)
	if err != nil {
		return action.UsageError(err)
	}
	if err := in.requireConfirmation(ctx, inv, "This removes a rule from "+path+":", []string{rule.String()}, "Remove it?"); err != nil {
		return err
	}
	if err := edit.Apply(); err != nil {
		return err
	}
	inv.recordChange(db, path, "reset "+rule.String())
	return inv.printResult("file", path, sanitize.Line(fmt.Sprintf("removed %s, from %s; sessions that start from now on are affected", rule, path)))
}

func validatePolicy(_ context.Context, inv *invocation, in policyFileInput) error {
	inv.File = cmp.Or(in.File, inv.File)
	p, _, err := inv.loadPolicy()
	if err != nil {
		return err
	}
	if err := p.CheckNames(action.Names()); err != nil {
		return action.UsageError(err)
	}
	if inv.JSON {
		return inv.printJSON(map[string][]string{"valid": p.Files()})
	}
	for _, path := range p.Files() {
		fmt.Fprintln(inv.stdout, sanitize.Line(path), "is valid")
	}
	if len(p.Files()) == 0 {
		fmt.Fprintln(inv.stderr, "No policy file applies here.")
	}
	return nil
}
