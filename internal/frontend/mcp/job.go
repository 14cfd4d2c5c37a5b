package mcp

import (
	"context"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/internal/action"
	"example.com/glass/internal/session"
)

const progressInterval = time.Second

// A job is one tool call in its session. It can outlive the request that started it: when
// an elicitation is returned as a result, the job blocks, even within a click, until the client's retry.
type job struct {
	server  *Server
	request *sdk.CallToolRequest // the request that started the job
	ctx     context.Context
	cancel  context.CancelCauseFunc

	session  *clientSession
	slot     *session.Slot
	finished chan struct{} // closed when result is set
	result   *sdk.CallToolResult

	status             atomic.Pointer[string] // the message of progress notifications
	elicitationResults chan *sdk.CallToolResult
	abandoned          atomic.Bool // its last elicitation was not retried
	endsSession        bool
}

func (s *Server) newJob(ctx context.Context, request *sdk.CallToolRequest) *job {
	j := &job{server: s, request: request, finished: make(chan struct{}), elicitationResults: make(chan *sdk.CallToolResult)}
	j.ctx, j.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	j.setStatus("waiting for an earlier call")
	return j
}

func (j *job) setStatus(status string) { j.status.Store(&status) }

func (j *job) run(handle handler) {
	defer close(j.finished)
	defer j.cancel(nil)
	defer func() {
		if value := recover(); value != nil {
			j.result = newErrorReply(j.server.reportPanic(value)).toToolResult()
		}
	}()
	j.server.cancelAbandonedElicitations(j.session)
	var err error
	j.result, err = j.slot.Run(j.ctx, func(ctx context.Context) (*sdk.CallToolResult, error) {
		defer context.AfterFunc(ctx, func() { j.cancel(context.Cause(ctx)) })()
		j.setStatus(j.request.Params.Name)
		result := j.session.resultCursors.paginate(handle(j)).toToolResult()
		if j.endsSession {
			// Calls that are queued already keep the session open, and get a new Chrome.
			j.server.sessions.closeIf(func(s *clientSession) bool { return s == j.session && j.slot.IsLast() })
		}
		return result, nil
	})
	if err != nil {
		j.result = newErrorReply(err).toToolResult()
	}
}

// runAction runs one action.
func (j *job) runAction(call action.Call) reply {
	if err := context.Cause(j.ctx); err != nil {
		return newErrorReply(err)
	}
	call.Asker, call.Conversation = j.getAsker(), j.session.conversation
	result, err := j.session.runner.Do(j.ctx, call)
	j.endsSession = err == nil && call.Action == "close"
	if err != nil {
		return j.server.config.newFailureReply(action.ClassifyError(err))
	}
	return j.server.config.newResultReply(result)
}

// awaitResult answers a request with the job's result or its next question.
func (s *Server) awaitResult(ctx context.Context, j *job, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	s.requestSequencer.markEnqueued(request.Extra)
	progress := sdk.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()}
	var ticks <-chan time.Time
	if progress.ProgressToken != nil {
		ticks = time.Tick(progressInterval)
	}
	for {
		select {
		case <-j.finished:
			return j.result, nil
		case question := <-j.elicitationResults:
			return question, nil
		case <-ctx.Done():
			j.cancel(context.Canceled)
			return nil, ctx.Err()
		case <-ticks:
			progress.Progress++
			progress.Message = *j.status.Load()
			_ = request.Session.NotifyProgress(ctx, &progress) // A client that has gone cancels ctx.
		}
	}
}
