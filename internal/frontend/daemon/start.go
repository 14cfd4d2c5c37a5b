package daemon

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"example.com/glass/internal/action"
)

// ServeCommand is the hidden command with which glass runs [Serve].
const ServeCommand = "serve-session"

// startReplyPrefix starts the line with the result of a start. The lines before it are warnings.
const startReplyPrefix = "\x00"

// A startRequest is sent to a new session on its stdin, which other users cannot read.
type startRequest struct {
	Name  string `json:"name"`
	Flags Flags  `json:"flags"`
}

// An Opener makes a session's runner. Serve calls done when the session ends.
type Opener func(name string, settings action.Settings) (_ *action.Runner, done func(), _ error)

// Serve is the background process of a session. It reads a startRequest from in,
// writes the result of the start to out, and returns when the session has ended.
func Serve(ctx context.Context, in io.Reader, out io.Writer, open Opener) error {
	var o startRequest
	if err := json.NewDecoder(in).Decode(&o); err != nil {
		return action.UsageError(errors.New("glass runs this command itself; start a session with `glass --session NAME navigate URL`"))
	}
	getBuildID() // The file may be replaced later.
	sendReply := func(err error) {
		encoded, _ := json.Marshal(newErrorReply(err)) // It holds only strings and numbers.
		fmt.Fprintf(out, "%s%s\n", startReplyPrefix, encoded)
	}
	runner, done, err := open(o.Name, o.Flags.Settings)
	if err != nil {
		sendReply(err)
		return nil
	}
	h := newSessionHost(ctx, o.Name, o.Flags, runner)
	s, err := h.listen()
	if err != nil {
		done()
		if errors.Is(err, errNameInUse) {
			err = nil // Another command started the session first, and this one joins it.
		}
		sendReply(err)
		return nil
	}
	sendReply(nil)
	h.waitAndShutDown(s, done)
	return nil
}

// startProcess runs a session's process, and returns once it listens or has failed.
func startProcess(ctx context.Context, o startRequest, warnings io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(o)
	if err != nil {
		return err
	}
	cmd := exec.Command(self, ServeCommand)
	cmd.Stdin = bytes.NewReader(encoded)
	// It gets a separate pipe, so that a reader of this command's output receives EOF.
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	defer output.Close()
	cmd.Stderr = cmd.Stdout
	detachProcess(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start session %q: %w", o.Name, err)
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()

	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		var startReply reply
		if encoded, found := strings.CutPrefix(line, startReplyPrefix); found && json.Unmarshal([]byte(encoded), &startReply) == nil {
			if startReply.Failure == nil {
				return nil
			}
			_ = cmd.Wait()
			return startReply.Failure
		}
		fmt.Fprint(warnings, line)
		if err != nil {
			return fmt.Errorf("session %q ended as it started: %w", o.Name, errors.Join(context.Cause(ctx), cmd.Wait()))
		}
	}
}
