package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/job/script"
	"example.com/glass/internal/session"
)

// The causes of a session's end for which no record is kept.
var (
	errClosed       = errors.New("it was closed")
	errLaunchFailed = errors.New("its browser could not start")
)

// A sessionHost serves one session on a socket, and stores its record.
type sessionHost struct {
	name       string
	runner     *action.Runner
	flags      flagValues // including the defaults, which a command may repeat explicitly
	record     record
	transcript script.Transcript

	session  *session.Session
	released chan struct{} // closed once Chrome has exited and the socket is released
	// replies is read-locked by each call, so that the process outlives their replies.
	replies    sync.RWMutex
	hasRunCall bool // guarded by the session's queue
}

func newSessionHost(ctx context.Context, name string, flags Flags, runner *action.Runner) *sessionHost {
	h := &sessionHost{name: name, runner: runner, released: make(chan struct{})}
	h.record.Flags = flags.getValues().withoutCredentials()
	flags.Settings.Preset = runner.Policy.Preset.Name
	flags.IdleTimeout = cmp.Or(flags.IdleTimeout, cmdline.Duration(session.DefaultIdleTimeout))
	h.flags = flags.getValues()
	h.session = session.New(ctx, runner, time.Duration(flags.IdleTimeout), func(cause error) {
		if errors.Is(cause, errClosed) {
			// This records the call. The session ends whatever the policy decides.
			_, _ = runner.Do(context.Background(), action.Call{Action: "close"})
		}
	})
	return h
}

// listen binds the session's socket and writes its record.
func (h *sessionHost) listen() (*Server, error) {
	s, err := newServer(h.name, Control{h.runner.Runtime, h.runner.AllowHost, func() map[string]*action.Runner {
		return map[string]*action.Runner{h.name: h.runner}
	}})
	if err != nil {
		return nil, err
	}
	if err := s.path.saveRecord(h.record); err != nil {
		s.path.removeFiles()
		_ = s.listener.Close()
		return nil, err
	}
	if log, err := os.Create(s.path.crashLog()); err == nil {
		_ = debug.SetCrashOutput(log, debug.CrashOptions{}) // The log only helps to explain a crash.
		_ = log.Close()
	}
	s.host = h
	go s.acceptConns()
	return s, nil
}

// waitAndShutDown waits for the session's end, and then releases its resources.
func (h *sessionHost) waitAndShutDown(s *Server, closeRunner func()) {
	<-h.session.Done()
	closeRunner()
	if s.ownsSocket() {
		h.saveEndRecord(s.path, h.session.Err())
	}
	s.Close()
	close(h.released)

	replied := make(chan struct{})
	go func() {
		h.replies.Lock()
		defer h.replies.Unlock()
		close(replied)
	}()
	select {
	case <-replied:
	case <-time.After(replyTimeout):
	}
}

func (h *sessionHost) saveEndRecord(p basePath, cause error) {
	_ = os.Remove(p.crashLog())
	if errors.Is(cause, errClosed) || errors.Is(cause, errLaunchFailed) {
		_ = os.Remove(p.record())
		return
	}
	h.record.Ended = cause.Error()
	_ = p.saveRecord(h.record) // On failure, the record from the start remains.
}

func (h *sessionHost) serveCall(ctx context.Context, c *serverConn, r request) {
	h.replies.RLock()
	defer h.replies.RUnlock()
	result, err := h.handleCall(ctx, c, r)
	if h.session.Err() != nil {
		<-h.released
	}
	if err != nil {
		_ = c.send(newErrorReply(err)) // A disconnected command needs no reply.
	} else {
		_ = c.send(reply{Result: &result})
	}
}

func (h *sessionHost) handleCall(ctx context.Context, c *serverConn, r request) (action.Result, error) {
	if r.Call == nil {
		return action.Result{}, errors.New("the request names no action")
	}
	call := *r.Call
	if call.Action == "close" { // Any version may close, with any flags, and bypasses the queue.
		h.session.End(errClosed)
		return newCloseResult(call, "closed"), nil
	}
	if err := h.checkHandshake(c, r); err != nil {
		return action.Result{}, err
	}
	if r.CanAsk {
		call.Asker = c
	}
	if call.Conversation != "" {
		call.Conversation = c.getConversationID()
	}
	result, err := h.session.Enqueue().Run(ctx, func(ctx context.Context) (action.Result, error) { return h.runCall(ctx, c, call) })
	// The call whose launch failed keeps its own error, which has the cause.
	if cause := h.session.Err(); err != nil && cause != nil && (!errors.Is(cause, errLaunchFailed) || errors.Is(err, errLaunchFailed)) {
		err = fmt.Errorf("session %q ended during this command (%s)", h.name, cause.Error())
	}
	return result, err
}

func (h *sessionHost) checkHandshake(c *serverConn, r request) (err error) {
	if c.joined {
		return nil
	}
	if r.Version != formatVersion || r.Handshake == nil || r.Handshake.Build != getBuildID() {
		return fmt.Errorf("session %q was started by another build of glass, perhaps before an upgrade; end it with `glass --session %[1]s close`, and start it again", h.name)
	}
	if err := checkFlagsMatch(h.name, h.flags, r.Handshake.Flags); err != nil {
		return err
	}
	c.tokens, err = action.ParseConfirmations(r.Handshake.Confirm)
	c.joined = err == nil
	return err
}

func (h *sessionHost) runCall(ctx context.Context, c *serverConn, call action.Call) (result action.Result, err error) {
	// No other call runs now, so only this command can spend its tokens.
	reclaim := h.runner.Gate.AddScopedTokens(c.tokens)
	if c.collectsArtifacts {
		result, err = h.runner.Do(ctx, call)
	} else {
		result, err = h.transcript.Do(ctx, h.runner, call)
	}
	c.tokens = reclaim()

	if err != nil && !h.hasRunCall && h.runner.RunningBrowser() == nil && !isPolicyRefusal(err) && ctx.Err() == nil {
		h.session.End(errLaunchFailed)
	}
	h.hasRunCall = true
	return result, err
}

// isPolicyRefusal reports whether the policy refused a call, which is no launch failure.
func isPolicyRefusal(err error) bool {
	code := action.ClassifyError(err).Code
	return code == exitcode.Denied || code == exitcode.Unconfirmed
}

func (h *sessionHost) exportScript() reply {
	export, err := h.transcript.Export(FormatCommand(h.record.Flags.formatAllArgs()...))
	if err != nil {
		return newErrorReply(err)
	}
	export.Script = h.runner.RedactSecrets(export.Script) // Sensitive values are variables already.
	return reply{Export: &export}
}

// getPageURL returns the current tab's redacted URL, or "". A person's text is masked only once it is complete.
func (h *sessionHost) getPageURL() string {
	if b := h.runner.RunningBrowser(); b != nil && !h.runner.PersonHasControl() {
		if tab := b.CurrentTab(); tab != nil && !tab.Blank() {
			return h.runner.RedactArtifact(h.runner.Redact(tab.URL()))
		}
	}
	return ""
}

func (h *sessionHost) handleDisconnect(c *serverConn) {
	if c.conversation != "" && h.session.Err() == nil {
		_ = h.runner.Gate.EndConversation(c.conversation) // No call can use the id again.
	}
}

func newCloseResult(call action.Call, text string) action.Result {
	if call.JSON {
		return action.Result{Data: []byte("{}")}
	}
	return action.Result{Text: text}
}
