package script

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// optionalStepTimeout is how long an optional step without --timeout waits for its target.
const optionalStepTimeout = cmdline.Duration(2 * time.Second)

// optionalFailureReasons are the failures that an optional step ignores. They depend on the page, not on the script or the policy.
var optionalFailureReasons = []string{remedy.TargetNotFound, remedy.TargetNotActionable, remedy.AssertionFailed, remedy.PostconditionFailed}

// Options apply to every step of a run.
type Options struct {
	Asker   capability.Asker
	Timeout cmdline.Duration // for a line without --timeout
	JSON    bool
	// Before and After, if set, are called for each step.
	Before func(Step)
	After  func(Outcome)
}

// An Outcome is the result of one step.
type Outcome struct {
	Step
	Result   action.Result
	Failure  *action.Failure
	Duration time.Duration
	// SkipReason is the message of the failure that an optional step has ignored, or "".
	SkipReason string
}

// Run executes the steps as one conversation, and stops at the first that fails.
// Its error is an [*action.Failure] that names the line.
func (s *Script) Run(ctx context.Context, executor action.Executor, options Options) error {
	conversation := rand.Text()
	if runner, local := executor.(*action.Runner); local { // A session ends the conversation when its client disconnects.
		defer func() { _ = runner.Gate.EndConversation(conversation) }() // The random ID is never reused.
	}
	for _, step := range s.Steps {
		if options.Before != nil {
			options.Before(step)
		}
		call := step.Call
		call.Asker, call.JSON, call.Conversation = options.Asker, options.JSON, conversation
		call.IsOperatorText = true // A script has only literals and --var values.
		if step.Optional {
			call.Timeout = cmp.Or(call.Timeout, optionalStepTimeout)
		}
		call.Timeout, call.Scripted = cmp.Or(call.Timeout, options.Timeout), true
		started := time.Now()
		result, err := executor.Do(ctx, call)
		outcome := Outcome{Step: step, Result: result, Duration: time.Since(started)}
		if err != nil {
			outcome.Failure = action.ClassifyError(err)
		}
		if f := outcome.Failure; f != nil && step.Optional && slices.Contains(optionalFailureReasons, f.Reason) {
			outcome.Result = action.Result{Data: []byte("{}"), Notices: f.Notices}
			outcome.SkipReason, outcome.Failure, err = f.Message, nil, nil
		}
		if options.After != nil {
			options.After(outcome)
		}
		if err != nil {
			return action.ClassifyError(fmt.Errorf("%s:%d: %s: %w", sanitize.Line(s.Name), step.Line, step.Action.Name, err))
		}
	}
	return nil
}

func (o Outcome) hasSucceeded() bool { return o.Failure == nil && o.SkipReason == "" }
