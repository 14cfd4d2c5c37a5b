package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/term"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
)

// A prompt asks the person at a terminal.
type prompt struct {
	in  *bufio.Reader
	out io.Writer
	// pendingRead is a read that a cancelled prompt started. A terminal's read cannot be cancelled.
	pendingRead chan inputLine
	mu          sync.Mutex
}

type inputLine struct {
	text string
	err  error
}

// newPrompt returns nil unless stdin and stderr are terminals.
func (inv *invocation) newPrompt() *prompt {
	if !term.IsTerminal(int(inv.stdin.Fd())) || !term.IsTerminal(int(inv.stderr.Fd())) {
		return nil
	}
	return &prompt{in: bufio.NewReader(inv.stdin), out: inv.stderr}
}

// newAsker returns the terminal's prompt, or nil without a terminal.
func (inv *invocation) newAsker() capability.Asker {
	if p := inv.newPrompt(); p != nil {
		return p
	}
	return nil
}

type promptChoice struct {
	key, label string
	answer     capability.Answer
}

var promptChoices = []promptChoice{
	{"y", "once", capability.Answer{Allow: true, Scope: capability.Once}},
	{"e", "endpoint", capability.Answer{Allow: true, Scope: capability.PerEndpoint}},
	{"l", "load", capability.Answer{Allow: true, Scope: capability.PerLoad}},
	{"c", "conversation", capability.Answer{Allow: true, Scope: capability.Conversation}},
	{"s", "session", capability.Answer{Allow: true, Scope: capability.Session}},
	{"f", "forever", capability.Answer{Allow: true, Scope: capability.Forever, Confirmed: true}},
	{"n", "reject", capability.Answer{}},
	{"b", "block the endpoint", capability.Answer{Scope: capability.PerEndpoint}},
	{"x", "reject for the session", capability.Answer{Scope: capability.Session}},
}

// Ask implements capability.Asker. Enter alone rejects.
func (p *prompt) Ask(ctx context.Context, q capability.Question) (capability.Answer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	answers := map[string]capability.Answer{"": {}, "no": {}, "yes": {Allow: true}}
	var menu []string
	for _, c := range promptChoices {
		if q.ValidateAnswer(c.answer) != nil {
			continue
		}
		answers[c.key], answers[c.label] = c.answer, c.answer
		if menu = append(menu, "["+c.key+"] "+c.label); c.answer.Allow && c.answer.Scope == q.Suggested && len(q.Scopes) > 1 {
			menu[len(menu)-1] += " (suggested)"
		}
	}
	fmt.Fprintf(p.out, "glass asks:\n%s\n", action.DescribeQuestion(q))
	// The last line names the request again, since a long script can push the first off the screen.
	question := fmt.Sprintf("Allow %s? %s:", sanitize.Truncate(q.Request.String(), 200), strings.Join(menu, "  "))
	for {
		input, err := p.readLine(ctx, question)
		answer, known := answers[input]
		if known && err == nil && answer.Scope == capability.Forever {
			known, err = p.confirm(ctx, "That covers every later session too, until `glass grants revoke`. Are you sure?")
		}
		if err != nil {
			return capability.Answer{}, err
		}
		if known {
			return answer, nil
		}
	}
}

func (p *prompt) confirm(ctx context.Context, question string) (bool, error) {
	input, err := p.readLine(ctx, question+" [y/N]")
	return input == "y" || input == "yes", err
}

func (p *prompt) readLine(ctx context.Context, question string) (string, error) {
	// Input for an earlier prompt must not answer this one.
	if p.pendingRead == nil || len(p.pendingRead) > 0 {
		lines := make(chan inputLine, 1)
		p.pendingRead = lines
		go func() {
			text, err := p.in.ReadString('\n')
			lines <- inputLine{text, err}
		}()
	}
	fmt.Fprint(p.out, question, " ")
	select {
	case input := <-p.pendingRead:
		if p.pendingRead = nil; input.err != nil {
			fmt.Fprintln(p.out)
			return "", capability.ErrNoApprover
		}
		return strings.ToLower(strings.TrimSpace(input.text)), nil
	case <-ctx.Done():
		fmt.Fprintln(p.out)
		return "", context.Cause(ctx)
	}
}
