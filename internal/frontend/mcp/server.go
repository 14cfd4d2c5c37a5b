// Package mcp serves glass's actions to an agent over the Model Context Protocol.
//
// A server has one policy and one gate, so opening another session bypasses no
// limit. A client has sessions, each with its own Chrome, and a session runs
// its calls as jobs, in the order received.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/version"
)

// Config configures a Server.
type Config struct {
	// Runner configures each session's runner.
	Runner action.Config
	// ConfirmByClient makes a call of the tool confirm count as the user's approval.
	ConfirmByClient bool
	// Log receives the messages for the operator, which the agent does not see.
	Log io.Writer
}

// A Server serves any number of clients. Close it when finished.
type Server struct {
	config           Config
	protocol         *sdk.Server
	tools            map[string]*tool
	sessions         *sessionTable
	requestSequencer requestSequencer
	overHTTP         bool

	mu           sync.Mutex
	elicitations map[string]pendingElicitation // by request state
}

// New returns a server that has started no Chrome.
func New(config Config) *Server {
	s := &Server{config: config, tools: map[string]*tool{}, sessions: newSessionTable(config.Runner), elicitations: map[string]pendingElicitation{}}
	s.protocol = sdk.NewServer(&sdk.Implementation{Name: "glass", Version: version.Number}, &sdk.ServerOptions{
		Instructions: commonInstructions + optionalSessionInstructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, a := range action.All() {
		s.addTools(newActionTool(a, config.Runner.Gate, config.Runner.Settings.Flags))
	}
	s.addTools(newBatchTool(s.tools), newConfirmTool(config.ConfirmByClient), newMoreTool(), newSessionsTool())
	s.protocol.AddReceivingMiddleware(s.filterToolList, s.adaptInstructions, s.recoverPanics)
	return s
}

// Close ends every session, and returns when their browsers have exited.
func (s *Server) Close() { s.sessions.closeAll() }

func (s *Server) addTools(tools ...*tool) {
	for _, t := range tools {
		s.tools[t.name] = t
		s.protocol.AddTool(t.buildDefinition(), func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			result, err := s.handleCall(ctx, t, request)
			if err != nil {
				return newErrorReply(err).toToolResult(), nil
			}
			return result, nil
		})
	}
}

// handleCall routes one tool call to its session, and waits for its result or its next question.
func (s *Server) handleCall(ctx context.Context, t *tool, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	if request.Params.RequestState != "" {
		return s.resume(ctx, request)
	}
	in, err := t.parseInput(request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	var caller client
	if !s.overHTTP || request.Session.ID() != "" {
		caller = request.Session
	}
	if t.prepare == nil {
		return s.manageSessions(caller, in)
	}
	name, err := in.takeText(sessionKey)
	if err != nil {
		return nil, err
	}
	handler, err := t.prepare(in)
	if err != nil {
		return nil, err
	}
	j := s.newJob(ctx, request)
	if err := s.sessions.enqueue(caller, name, j); err != nil {
		j.cancel(err)
		return nil, err
	}
	go j.run(handler)
	return s.awaitResult(ctx, j, request)
}

func (s *Server) recoverPanics(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (_ sdk.Result, err error) {
		defer s.requestSequencer.markEnqueued(request.GetExtra())
		defer func() {
			if value := recover(); value != nil {
				err = s.reportPanic(value)
			}
		}()
		return next(ctx, method, request)
	}
}

// reportPanic logs value and the stack, and returns an error that includes neither.
func (s *Server) reportPanic(value any) error {
	text := s.config.Runner.RedactValues(fmt.Sprint(value))
	fmt.Fprintf(s.config.Log, "glass: panic: %s\n%s", text, debug.Stack())
	return errors.New("internal error, logged on stderr; if it recurs, call close and start a new session")
}
