package page

import (
	"fmt"
	"strings"
	"sync"

	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// A Notice reports an event that is not part of a call's result.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
	URL  string     `json:"url,omitempty"`
	Host string     `json:"host,omitempty"`
	Tab  string     `json:"tab,omitempty"`
	// These describe a write. Only a dry run reports Fields.
	Method   string             `json:"method,omitempty"`
	Approval string             `json:"approval,omitempty"`
	Fields   []capability.Field `json:"fields,omitempty"`
	// Remedies are the changes of policy that would allow a blocked host.
	Remedies []remedy.Remedy `json:"-"`
}

func (n Notice) String() string {
	return strings.Join(append([]string{string(n.Kind) + ": " + n.Text}, capability.FormatFields("  ", n.Fields, capability.MaxShownFieldCount)...), "\n")
}

// NoticeKind is the category of a Notice.
type NoticeKind string

// The kinds of notice.
const (
	NoticeRedirect NoticeKind = "redirect"
	NoticeBlocked  NoticeKind = "blocked" // a host, URL or write that policy refused
	NoticeSent     NoticeKind = capability.WriteSent
	NoticeHeld     NoticeKind = capability.WriteHeld // a write that waits for an approval
	NoticeDialog   NoticeKind = "dialog"
	NoticeTab      NoticeKind = "tab"
	NoticeDownload NoticeKind = "download"
	NoticeInfo     NoticeKind = "note"
	NoticeWarning  NoticeKind = "warning" // about the configuration of glass
)

// A NoticeLog is bounded for each kind, so that a page can neither flood a
// result nor displace one kind with another. It is safe for concurrent use.
type NoticeLog struct {
	mu           sync.Mutex
	notices      []Notice
	omittedCount int
}

// Add appends a notice, unless it is a duplicate.
func (l *NoticeLog) Add(notice Notice) {
	const maxPerKind, maxTextLength = 25, 600
	notice.Text = TruncateText(notice.Text, maxTextLength)
	l.mu.Lock()
	defer l.mu.Unlock()
	sameKindCount := 0
	for _, existing := range l.notices {
		if existing.Text == notice.Text {
			return
		}
		if existing.Kind == notice.Kind {
			sameKindCount++
		}
	}
	if sameKindCount >= maxPerKind {
		l.omittedCount++
	} else {
		l.notices = append(l.notices, notice)
	}
}

// Drain returns the notices and empties the log.
func (l *NoticeLog) Drain() []Notice {
	l.mu.Lock()
	defer l.mu.Unlock()
	notices := l.notices
	if l.omittedCount > 0 {
		notices = append(notices, Notice{Kind: NoticeInfo, Text: fmt.Sprintf("%d more notices are left out", l.omittedCount)})
	}
	l.notices, l.omittedCount = nil, 0
	return notices
}

// Notify adds a notice about the tab.
func (t *Tab) Notify(kind NoticeKind, address, text string) {
	t.manager.notices.Add(Notice{Kind: kind, Tab: t.name, URL: address, Text: text})
}
