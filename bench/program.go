package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// callTimeout bounds each call to a tool.
const callTimeout = 3 * time.Minute

// An environment is one tool's home directory, working directory and environment
// variables. It holds none of the user's settings.
type environment struct {
	*harness
	ctx  context.Context
	home string
	env  []string
}

func (h *harness) newEnvironment(ctx context.Context) (*environment, error) {
	home, err := os.MkdirTemp(h.tempDirectory, "")
	if err != nil {
		return nil, err
	}
	e := &environment{harness: h, ctx: ctx, home: home, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=/dev/shm"}}
	return e, os.Mkdir(e.workingDirectory(), 0o755)
}

// workingDirectory returns the directory in which the tool's commands run.
func (e *environment) workingDirectory() string { return filepath.Join(e.home, "work") }

// A program is a command line prefix, to which calls append arguments.
type program struct {
	*environment
	args     []string
	extraEnv []string
	input    io.Reader
}

func (p program) with(args ...string) program {
	p.args = slices.Concat(p.args, args)
	return p
}

func (p program) newCommand(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = p.workingDirectory(), slices.Concat(p.env, p.extraEnv), p.input, 5*time.Second
	return cmd
}

func (p program) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(p.ctx, callTimeout)
	defer cancel()
	return runCommand(p.with(args...).newCommand(ctx))
}

// A server is a child process that serves JSON-RPC on stdio. This client
// is minimal, so that its overhead does not affect the measurements.
type server struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	lastID int
}

// object is a JSON object, whose shape each server decides.
type object = map[string]any

func (p program) serve() (s *server, err error) {
	s = &server{cmd: p.newCommand(p.ctx)}
	if s.stdin, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.stdout = bufio.NewReaderSize(stdout, 1<<16)
	return s, s.cmd.Start()
}

func (p program) serveMCP() (*server, error) {
	s, err := p.serve()
	if err != nil {
		return nil, err
	}
	if _, err := s.request("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}}); err != nil {
		s.close()
		return nil, err
	}
	return s, json.NewEncoder(s.stdin).Encode(object{"jsonrpc": "2.0", "method": "notifications/initialized"})
}

type rpcResult struct {
	Content []struct{ Text string }
	IsError bool
	Tools   json.RawMessage
}

func (s *server) request(method string, params object) (rpcResult, error) {
	defer time.AfterFunc(callTimeout, func() { _ = s.cmd.Process.Kill() }).Stop()
	s.lastID++
	err := json.NewEncoder(s.stdin).Encode(object{"jsonrpc": "2.0", "id": s.lastID, "method": method, "params": params})
	for err == nil {
		var line []byte
		if line, err = s.stdout.ReadBytes('\n'); err != nil {
			break
		}
		var reply struct {
			ID     int
			Method string
			Result rpcResult
			Error  *struct{ Message string }
		}
		if err = json.Unmarshal(line, &reply); err == nil && reply.Method == "" && reply.ID == s.lastID {
			if reply.Error != nil {
				err = errors.New(reply.Error.Message)
			}
			return reply.Result, err
		}
	}
	return rpcResult{}, fmt.Errorf("the server did not respond to %s: %w", method, err)
}

// call runs a tool, and returns its text.
func (s *server) call(toolName string, input object) (string, error) {
	result, err := s.request("tools/call", object{"name": toolName, "arguments": input})
	var text strings.Builder
	for _, part := range result.Content {
		text.WriteString(part.Text + "\n")
	}
	if result.IsError {
		err = fmt.Errorf("%s: %s", toolName, truncateLine(text.String()))
	}
	return text.String(), err
}

// run calls a tool of one of the benchmark's own Node programs.
func (s *server) run(args ...string) (string, error) {
	return s.call(args[0], object{"args": args[1:]})
}

func (s *server) close() {
	defer time.AfterFunc(10*time.Second, func() { _ = s.cmd.Process.Kill() }).Stop()
	_ = s.stdin.Close()
	_ = s.cmd.Wait()
}
