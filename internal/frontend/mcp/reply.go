package mcp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
)

// A reply is what a call has to say, before it is cut to size and its page text is marked.
type reply struct {
	parts  []part
	failed bool
}

// A part is text or an image.
type part struct {
	text  string
	ours  bool // glass's own words; all other text is taken to come from a page
	image *action.Image
}

func note(text string) part { return part{text: text, ours: true} }

func noteReply(text string) reply { return reply{parts: []part{note(text)}} }

// refusedReply reports an error in which no page has had a hand.
func refusedReply(err error) reply {
	const longest = 4000 // It may quote the input.
	return reply{parts: []part{note(sanitize.Truncate(err.Error(), longest))}, failed: true}
}

func (c *Config) resultReply(result action.Result) reply {
	r := noteReply("done")
	if text := c.withNotices(result.Text, result.Notices); text != "" {
		r.parts = []part{{text: text}}
	}
	if result.Image != nil {
		r.parts = append(r.parts, part{image: result.Image})
	}
	return r
}

func (c *Config) failureReply(failure *action.Failure) reply {
	r := reply{failed: true}
	var quoted string
	if failure.Code == action.Failed {
		quoted = failure.Message // It may name an element, or quote an exception.
		r.parts = []part{note("failed:")}
	} else {
		r.parts = []part{note(failure.Message + c.remedy(failure))}
	}
	notices := slices.DeleteFunc(failure.Notices, func(n browser.Notice) bool {
		return n.Kind == browser.NoticeBlocked && strings.HasPrefix(n.Text, failure.Message)
	})
	if quoted = c.withNotices(quoted, notices); quoted != "" {
		r.parts = append(r.parts, part{text: quoted})
	}
	return r
}

// remedy says what a person can do about a refusal, unless its message does.
func (c *Config) remedy(failure *action.Failure) string {
	flags := strings.Join(failure.Flags, " ")
	switch {
	case c.ConfirmByClient && failure.Code == action.Unconfirmed && len(failure.Flags) == 2:
		return fmt.Sprintf(` Or call confirm {"capability":%q}, which the user sees, and then repeat it.`, failure.Flags[1])
	case flags == "" || failure.Approval != "" || strings.Contains(failure.Message, flags):
		return ""
	case len(failure.Flags) == 2 && failure.Flags[0] == "--policy-allow-host" && hostguard.CanAllowHost(failure.Flags[1]):
		return "\nA person can run `glass approve --host " + sanitize.ShellQuote(failure.Flags[1]) + "`; then repeat the same call."
	}
	return "\nThe operator can allow it by starting glass with " + flags + "."
}

// withNotices adds a line for each notice, except those that are for the operator.
func (c *Config) withNotices(text string, notices []browser.Notice) string {
	for _, notice := range notices {
		if notice.Kind == browser.NoticeWarning {
			fmt.Fprintln(c.Log, notice)
		} else if text == "" {
			text = notice.String()
		} else {
			text += "\n" + notice.String()
		}
	}
	return text
}

// result joins the text into one block, which the images follow.
func (r reply) result() *sdk.CallToolResult {
	var lines []string
	var images []sdk.Content
	id := shortID()
	for _, p := range r.parts {
		switch {
		case p.image != nil:
			images = append(images, &sdk.ImageContent{MIMEType: p.image.MIME, Data: p.image.Data})
		case p.ours:
			lines = append(lines, defuse(p.text))
		default:
			lines = append(lines, "<untrusted-page "+id+">", defuse(p.text), "</untrusted-page "+id+">")
		}
	}
	text := &sdk.TextContent{Text: strings.Join(lines, "\n")}
	return &sdk.CallToolResult{Content: append([]sdk.Content{text}, images...), IsError: r.failed}
}

var imitation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<([\s/\p{Z}\p{Cf}]*untrusted)`) })

// defuse breaks whatever looks like one of our tags. A page cannot know the id
// of the real ones, but a model might not compare ids.
func defuse(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return imitation().ReplaceAllString(text, "&lt;$1")
}
