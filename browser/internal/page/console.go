package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
)

const (
	maxConsoleMessageLength = 2000    // characters that are kept
	maxConsoleEventSize     = 1 << 20 // bytes that are decoded
	// A document whose large events add up to more than maxConsoleVolume bytes is
	// stopped, since Chrome queues every event in memory until glass has read it.
	largeConsoleEventSize = 64 << 10
	maxConsoleVolume      = 64 << 20
)

type consoleState struct {
	messages    ringBuffer[ConsoleMessage]
	eventCount  int
	commitCount int // of the document that largeBytes is for
	largeBytes  int
}

// A ConsoleMessage is a message that a page logged, or an uncaught exception.
type ConsoleMessage struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Console returns the tab's latest console messages, oldest first.
func (t *Tab) Console() []ConsoleMessage { return t.manager.withLock(t.console.messages.toSlice) }

func (t *Tab) handleConsoleEvent(e cdpclient.Event) {
	c, ctx := &t.console, t.manager.lifetimeCtx
	if c.commitCount != t.navigation.commitCount {
		c.commitCount, c.largeBytes = t.navigation.commitCount, 0
	}
	if e.Size() > largeConsoleEventSize {
		c.largeBytes += e.Size()
	}
	// Chrome retains each logged object for the debugger until it is discarded.
	if c.eventCount++; c.eventCount%ringBufferCapacity == 0 {
		e.Session.Send(ctx, runtime.DiscardConsoleEntries, cdp.Empty{})
	}
	switch {
	case c.largeBytes > maxConsoleVolume && t.owned:
		c.largeBytes = 0
		e.Session.Send(ctx, cdppage.Crash, cdp.Empty{})
		t.Notify(NoticeInfo, "", fmt.Sprintf("the page wrote more than %d MiB to the console, so glass stopped it", maxConsoleVolume>>20))
	case e.Size() > maxConsoleEventSize:
		t.addConsoleMessage("log", fmt.Sprintf("(a message larger than %d MiB is omitted)", maxConsoleEventSize>>20))
	case e.Method == cdproto.EventRuntimeExceptionThrown:
		e.Dispatch(t.onException)
	default:
		e.Dispatch(t.onConsoleMessage)
	}
}

func (t *Tab) onConsoleMessage(_ cdpclient.Session, e *runtime.EventConsoleAPICalled) {
	parts := make([]string, len(e.Args))
	for i, argument := range e.Args {
		parts[i] = formatObject(argument)
	}
	t.addConsoleMessage(string(e.Type), strings.Join(parts, " "))
}

func (t *Tab) onException(_ cdpclient.Session, e *runtime.EventExceptionThrown) {
	if e.ExceptionDetails != nil {
		t.addConsoleMessage("error", "Uncaught "+formatException(e.ExceptionDetails))
	}
}

func (t *Tab) addConsoleMessage(level, text string) {
	t.console.messages.add(ConsoleMessage{level, TruncateText(text, maxConsoleMessageLength)})
}

func formatObject(object *runtime.RemoteObject) string {
	var text string
	switch {
	case object == nil:
		return ""
	case object.Type == "string" && json.Unmarshal(object.Value, &text) == nil:
		return text
	// The preview of a node would show its value.
	case object.Preview != nil && (object.Subtype == "array" || object.ClassName == "Object"):
		var members []string
		for _, property := range object.Preview.Properties {
			members = append(members, property.Name+": "+formatPreviewValue(property.Value))
		}
		if object.Preview.Overflow {
			members = append(members, "…")
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return cmp.Or(string(object.Value), object.Description, string(object.Type))
}

// formatPreviewValue omits a value that Chrome has truncated, since part of a secret would escape redaction.
func formatPreviewValue(value string) string {
	const chromePreviewLength = 100
	if len(value) >= chromePreviewLength && strings.Contains(value, "…") {
		return "(long text)"
	}
	return value
}

// formatException returns an exception's message and source position.
func formatException(details *runtime.ExceptionDetails) string {
	text, stack, _ := strings.Cut(cmp.Or(formatObject(details.Exception), details.Text), "\n    at ")
	if topFrame, _, _ := strings.Cut(stack, "\n"); strings.Contains(topFrame, "<anonymous>:") {
		_, position, _ := strings.Cut(strings.TrimSuffix(topFrame, ")"), "<anonymous>:")
		line, column, _ := strings.Cut(position, ":")
		return fmt.Sprintf("%s (line %s, column %s)", text, line, column)
	}
	return fmt.Sprintf("%s (%s)", text, strings.TrimSpace(fmt.Sprintf("%s line %d, column %d", details.URL, details.LineNumber+1, details.ColumnNumber+1)))
}
