package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
)

const (
	// firstRetryVersion is the protocol version from which a server asks by
	// returning the question, and the client answers by repeating the call.
	firstRetryVersion = "2026-07-28"
	answerKey         = "answer"
	// answerTimeout bounds an elicitation. After it, the request stays pending for `glass approve`.
	answerTimeout = 10 * time.Minute
	// abandonmentDelay distinguishes a concurrent call from a later one, which implies that
	// the client will not retry. The protocol has no message for that.
	abandonmentDelay = 2 * time.Second
)

// A choice is one option of an elicitation form.
type choice struct {
	label  string
	answer capability.Answer
}

// getAsker returns nil if the client does not support form elicitation.
func (j *job) getAsker() capability.Asker {
	capabilities := j.request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil || capabilities.Elicitation.Form == nil && capabilities.Elicitation.URL != nil {
		return nil
	}
	return j
}

// Ask implements capability.Asker.
func (j *job) Ask(ctx context.Context, q capability.Question) (capability.Answer, error) {
	defer j.setStatus(*j.status.Load())
	j.setStatus("waiting for a person's answer")
	answer, err := j.elicitChoice(ctx, "Allow this?\n"+action.DescribeQuestion(q), listChoices(q))
	if err == nil && answer.Allow && answer.Scope == capability.Forever {
		confirmed := capability.Answer{Allow: true, Scope: capability.Forever, Confirmed: true}
		return j.elicitChoice(ctx, fmt.Sprintf("Allow %s for every agent from now on? `glass grants` can revoke it.", sanitize.Line(q.Request.String())),
			[]choice{{label: "reject"}, {"allow forever", confirmed}})
	}
	return answer, err
}

// listChoices puts "reject" first, because some clients select the first option by default.
func listChoices(q capability.Question) []choice {
	labels := map[capability.Scope]string{
		capability.Once: "once", capability.PerEndpoint: "the endpoint until the server stops",
		capability.PerLoad:      "the page load, until the next input",
		capability.Conversation: "for this browser session",
		capability.Session:      "until the server stops", capability.Forever: "forever",
	}
	choices := []choice{{label: "reject"}}
	for _, scope := range q.Scopes {
		choices = append(choices, choice{"allow " + labels[scope], capability.Answer{Allow: true, Scope: scope}})
	}
	for _, scope := range []capability.Scope{capability.PerEndpoint, capability.Session} {
		if rejection := (capability.Answer{Scope: scope}); q.ValidateAnswer(rejection) == nil {
			choices = append(choices, choice{"reject " + labels[scope], rejection})
		}
	}
	return choices
}

// elicitChoice requires an explicit selection, because some clients accept an empty form automatically.
func (j *job) elicitChoice(ctx context.Context, message string, choices []choice) (capability.Answer, error) {
	var labels []string
	for _, c := range choices {
		labels = append(labels, c.label)
	}
	form := &sdk.ElicitParams{Mode: "form", Message: message, RequestedSchema: schema{
		Type: "object", Properties: map[string]schema{answerKey: {Type: "string", Enum: labels}}, Required: []string{answerKey},
	}}
	timeoutCtx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var response *sdk.ElicitResult
	if j.request.ProtocolVersion() >= firstRetryVersion {
		response = j.elicitByRetry(timeoutCtx, form)
	} else {
		response, _ = j.request.Session.Elicit(timeoutCtx, form) // A failed elicitation counts as no approver.
	}
	switch {
	case ctx.Err() != nil:
		return capability.Answer{}, context.Cause(ctx)
	case response != nil && response.Action == "decline":
		return capability.Answer{}, nil
	case response != nil && response.Action == "accept":
		for _, c := range choices {
			if response.Content[answerKey] == c.label {
				return c.answer, nil
			}
		}
	}
	return capability.Answer{}, capability.ErrNoApprover
}

// A pendingElicitation is a call whose elicitation was returned as a result, and that awaits the retry.
type pendingElicitation struct {
	job       *job
	createdAt time.Time
	answer    chan *sdk.ElicitResult // the goroutine that removes the entry sends one value, or closes it
}

// elicitByRetry returns form as the call's result, and waits for the retry that answers it.
func (j *job) elicitByRetry(ctx context.Context, form *sdk.ElicitParams) *sdk.ElicitResult {
	if j.abandoned.Swap(true) {
		return nil // No open request can return the form.
	}
	s, state := j.server, rand.Text()
	p := pendingElicitation{j, time.Now(), make(chan *sdk.ElicitResult, 1)}
	s.mu.Lock()
	s.elicitations[state] = p
	s.mu.Unlock()
	defer s.takePendingElicitation(state)
	select {
	case j.elicitationResults <- &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{answerKey: form}, RequestState: state}:
	case <-ctx.Done():
		return nil
	}
	select {
	case response, isRetried := <-p.answer:
		j.abandoned.Store(!isRetried)
		return response
	case <-ctx.Done():
		return nil
	}
}

// takePendingElicitation removes and returns the entry for state.
func (s *Server) takePendingElicitation(state string) (pendingElicitation, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, ok := s.elicitations[state]
	delete(s.elicitations, state)
	return p, ok
}

// resume delivers a retry's response to the pending call. It never starts a call.
func (s *Server) resume(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	p, ok := s.takePendingElicitation(request.Params.RequestState)
	if !ok {
		return nil, errors.New("requestState was already used or has expired, so this answer did nothing; observe the page before you repeat the call")
	}
	if owner := p.job.session.owner; owner != nil && owner != request.Session || !isSameCall(p.job.request.Params, request.Params) {
		close(p.answer)
		return nil, errors.New("requestState belongs to another call, so this answer did nothing")
	}
	response, _ := request.Params.InputResponses[answerKey].(*sdk.ElicitResult)
	p.answer <- response
	return s.awaitResult(ctx, p.job, request)
}

func isSameCall(first, retry *sdk.CallToolParamsRaw) bool {
	decodeArguments := func(call *sdk.CallToolParamsRaw) map[string]any {
		arguments := map[string]any{}
		_ = json.Unmarshal(call.Arguments, &arguments) // Missing arguments equal an empty object.
		return arguments
	}
	return first.Name == retry.Name && reflect.DeepEqual(decodeArguments(first), decodeArguments(retry))
}

// cancelAbandonedElicitations unblocks a session whose elicitation will get no retry.
func (s *Server) cancelAbandonedElicitations(target *clientSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for state, p := range s.elicitations {
		if p.job.session == target && time.Since(p.createdAt) > abandonmentDelay {
			delete(s.elicitations, state)
			close(p.answer)
		}
	}
}
