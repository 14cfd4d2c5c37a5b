package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// callContext is the state of one running call.
type callContext struct {
	*Runner
	action *Action
	call   Call
	tab    *browser.Tab // set if the action has RequiresPage
}

// Do runs one call, unless a person has control. Its error is a *Failure.
func (r *Runner) Do(ctx context.Context, call Call) (_ Result, err error) {
	finishRecord := r.recordCall(call)
	defer func() { finishRecord(err) }()
	ctx, finish, err := r.control.beginCall(ctx, call)
	if err != nil {
		return Result{}, ClassifyError(err)
	}
	defer finish()
	return r.runCall(ctx, call)
}

// runCall validates, asks the gate, runs and redacts.
func (r *Runner) runCall(ctx context.Context, call Call) (Result, error) {
	if ctx.Err() != nil {
		return Result{}, ClassifyError(context.Cause(ctx))
	}
	call.Dir = cmp.Or(call.Dir, r.Dir)
	if call.Timeout > 0 {
		ctx = browser.WithTimeout(ctx, time.Duration(call.Timeout))
	}
	startTime := time.Now()
	out, err := r.dispatch(ctx, call)
	var result Result
	if err == nil {
		result, err = r.buildResult(call, out)
	}
	// The input is not logged: text for a sensitive field is unknown to the redactor if the call failed early.
	slog.DebugContext(ctx, "action", "name", call.Action, "duration", time.Since(startTime), "error", err)
	if err != nil {
		failure := r.ClassifyError(err)
		failure.Notices = r.takeCallerNotices()
		return Result{}, failure
	}
	result.Notices = r.takeCallerNotices()
	return result, nil
}

func (r *Runner) dispatch(ctx context.Context, call Call) (output, error) {
	bound, err := call.bind()
	if err != nil {
		return output{}, err
	}
	a := bound.action
	confirmations, err := ParseConfirmations(call.Confirm)
	if err != nil {
		return output{}, err
	}
	if r.IsFull() && a.Name != "close" {
		return output{}, remedy.Wrap(UsageError(errors.New("pages have reported more sensitive values than glass can mask; restart the session or the server")), remedy.LimitExceeded)
	}
	crashed := r.closeCrashedBrowser()
	if tab := r.currentTab(); a.RequiresPage && call.URL == "" && !r.Settings.Attach && !r.Settings.Headed && (tab == nil || tab.Blank()) {
		return output{}, r.newNoPageError(a, crashed)
	}
	return r.authorizeAndRun(ctx, call, bound, confirmations)
}

// authorizeAndRun opens the call's scope, authorizes the action, and runs it.
func (r *Runner) authorizeAndRun(ctx context.Context, call Call, bound *boundAction, confirmations []capability.Confirmation) (out output, err error) {
	a, request := bound.action, bound.request
	request.Action, request.Zone = a.Name, cmp.Or(request.Zone, a.Zone)
	defer r.prelaunchBrowser(ctx, request)()
	var forNavigation []capability.Confirmation
	if call.URL != "" {
		forNavigation, confirmations = splitConfirmations(confirmations)
	}
	ctx, finish := r.Gate.OpenScope(ctx, capability.Call{
		Action: a.Name, Zone: request.Zone, Schema: a.computeSchemaDigest(), Input: bound.canonical, Origin: request.Origin,
		Asker: r.newRedactingAsker(call.Asker), Conversation: call.Conversation, Confirm: confirmations, Page: r.PageIdentity,
		EndsSession: a.Name == "close", RecordsTitle: a.Name == "navigate", IsOperatorText: call.IsOperatorText,
	})
	defer func() { finish(err) }()

	if err := r.CheckCallerURL(request); err != nil {
		return out, err
	}
	e := &callContext{Runner: r, action: a, call: call}
	tabCall := newTabCall(call, bound)
	if tab := r.currentTab(); call.URL != "" && (tab == nil || !tab.IsRepeatedCall(tabCall.Key)) {
		// No page is loaded for an action that the policy always denies.
		if required := (capability.Request{Capability: a.RequiredCapability, Action: a.Name, Zone: a.Zone, Origin: describeNavigation(call.URL).Origin}); a.RequiredCapability != "" && r.Gate.Verdict(required) <= capability.Deny {
			return out, r.Gate.Require(ctx, required)
		}
		if err := r.loadCallURL(ctx, call, forNavigation); err != nil {
			return out, err
		}
	}
	if a.RequiresPage {
		// The gate needs the page, which an attached Chrome reports only after the connection.
		if e.tab, err = r.getLoadedTab(ctx, a); err != nil {
			return out, err
		}
		request.Tab = e.tab.Name()
	}
	if err := r.Gate.Require(ctx, request); err != nil {
		return out, err
	}
	if out, err = e.runOnce(ctx, tabCall, request.Zone, bound); err == nil {
		origin, _ := r.PageIdentity()
		r.Gate.ScanForInjection(origin, out.text)
	}
	return out, err
}

// prelaunchBrowser starts a temporary Chrome for a navigation while its audit record is written.
func (r *Runner) prelaunchBrowser(ctx context.Context, request capability.Request) (wait func()) {
	if request.URL == "" || r.RunningBrowser() != nil || r.Settings.Attach || r.Settings.Profile != "" || r.Gate.Verdict(request) != capability.Allow {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = r.Browser(ctx) // The action retries a failed launch, and reports the error.
	}()
	return func() { <-done }
}

func (r *Runner) getLoadedTab(ctx context.Context, a *Action) (*browser.Tab, error) {
	b, err := r.Browser(ctx)
	if err != nil {
		return nil, err
	}
	if tab := b.CurrentTab(); tab != nil && !tab.Blank() {
		return tab, nil
	}
	return nil, r.newNoPageError(a, false)
}

func (r *Runner) newNoPageError(a *Action, crashed bool) error {
	switch {
	case crashed:
		return errors.New("the page went with Chrome; navigate to it again")
	case r.Agent:
		return UsageError(errors.New("no page is open; call navigate first"))
	}
	return UsageError(fmt.Errorf("%s has no page to act on. Load one for this command, or keep one open in a session:\n"+
		"  glass %[1]s … --url URL\n  glass --session NAME navigate URL && glass --session NAME %[1]s …", a.Name))
}

// loadCallURL runs the navigation of --url, as a separate action.
func (r *Runner) loadCallURL(ctx context.Context, call Call, confirmations []capability.Confirmation) (err error) {
	in := navigateInput{URL: call.URL}
	navigation := Call{Action: "navigate", Dir: call.Dir, Asker: call.Asker, Conversation: call.Conversation, IsOperatorText: call.IsOperatorText}
	if navigation.Input, err = json.Marshal(in); err != nil {
		return err
	}
	bound, err := navigation.bind()
	if err != nil {
		return err
	}
	bound.run = func(ctx context.Context, e *callContext) (output, error) {
		tab, err := e.openURL(ctx, in.URL)
		if err == nil && tab.Status() >= 400 {
			r.addNotice(browser.NoticeInfo, fmt.Sprintf("%s answered %d", tab.URL(), tab.Status()))
		}
		return output{}, err
	}
	_, err = r.authorizeAndRun(ctx, navigation, bound, confirmations)
	return err
}

// ParseConfirmations reads the values of --policy-confirm.
func ParseConfirmations(texts []string) (confirmations []capability.Confirmation, err error) {
	for _, text := range texts {
		c, err := capability.ParseConfirmation(text, Names()...)
		if err != nil {
			return nil, UsageError(fmt.Errorf("--policy-confirm: %w", err))
		}
		confirmations = append(confirmations, c)
	}
	return confirmations, nil
}

// splitConfirmations separates the tokens that a navigation can require.
func splitConfirmations(all []capability.Confirmation) (forNavigation, rest []capability.Confirmation) {
	for _, c := range all {
		switch c.Capability {
		case capability.Attach, capability.PersistentProfile, capability.DeclaredAgentIdentity, "navigate":
			forNavigation = append(forNavigation, c)
		default:
			rest = append(rest, c)
		}
	}
	return forNavigation, rest
}
