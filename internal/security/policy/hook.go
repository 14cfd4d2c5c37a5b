package policy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

const (
	hookTimeout       = 5 * time.Second
	maxHookOutputSize = 4 << 10
)

// Hook returns the command that a trusted file configures to answer questions, or nil.
func (p *Policy) Hook() capability.Hook {
	section := p.stacks[0].hook
	if section == nil || len(section.Hook) == 0 {
		return nil
	}
	return func(ctx context.Context, q capability.Question) (capability.Verdict, string) {
		verdict, reason, err := runHook(ctx, section.Hook, filepath.Dir(section.file.path), q)
		if err != nil {
			return capability.Deny, fmt.Sprintf("the command at %s gave no answer: %v", section.locateKey("hook"), err)
		}
		return verdict, reason
	}
}

// runHook sends the question as JSON, and reads allow, ask or deny, then an optional reason.
func runHook(ctx context.Context, command []string, dir string, q capability.Question) (_ capability.Verdict, reason string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	question, err := json.Marshal(q)
	if err != nil {
		return 0, "", err
	}
	var output, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(append(question, '\n')), &output, &stderr
	killProcessGroupOnCancel(cmd)
	cmd.WaitDelay = 100 * time.Millisecond // its children may hold the pipe open
	if err := cmd.Run(); ctx.Err() != nil {
		return 0, "", fmt.Errorf("it did not finish within %s", hookTimeout)
	} else if err != nil {
		return 0, "", fmt.Errorf("%w %s", err, sanitize.Truncate(string(stderr), 300))
	}
	verdictName, reason, _ := strings.Cut(sanitize.Truncate(string(output), 300), " ")
	verdict, ok := map[string]capability.Verdict{"allow": capability.Allow, "ask": capability.Ask, "deny": capability.Deny}[strings.ToLower(verdictName)]
	if !ok {
		return 0, "", fmt.Errorf("it printed %q, not allow, ask or deny", verdictName)
	}
	return verdict, reason, nil
}

// A cappedBuffer retains the first maxHookOutputSize bytes.
type cappedBuffer []byte

func (b *cappedBuffer) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), maxHookOutputSize-len(*b))]...)
	return len(data), nil
}
