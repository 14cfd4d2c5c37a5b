package enforce

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// A WriteRecord is the current state of one write.
type WriteRecord struct {
	Request  capability.Request `json:"request"`
	Outcome  string             `json:"outcome"`            // capability.WriteSent, WriteHeld or WriteBlocked
	Approval string             `json:"approval,omitempty"` // the ID of a write that is or was held
	Cause    string             `json:"cause,omitempty"`    // why it was blocked
}

const maxWriteRecordCount = 100

type writeLogEntry struct {
	WriteRecord
	write      *gatedWrite
	isReported bool
}

// A writeLog holds the latest writes of a browser, oldest first.
type writeLog struct {
	mu           sync.Mutex
	entries      []writeLogEntry
	omittedCount int
}

// set records err, the gate's latest result for w.
func (l *writeLog) set(w *gatedWrite, err error) {
	record := WriteRecord{Request: w.request, Outcome: capability.WriteSent}
	switch refusal, isRefusal := errors.AsType[*capability.Refusal](err); {
	case isRefusal && refusal.Held:
		record.Outcome, record.Approval = capability.WriteHeld, refusal.ID
	case isRefusal && refusal.NeedsConfirmation:
		record.Outcome, record.Cause = capability.WriteBlocked, "no one has confirmed a submit"
	case isRefusal && refusal.Reason != "":
		record.Outcome, record.Cause = capability.WriteBlocked, refusal.Reason
	case isRefusal:
		record.Outcome, record.Cause = capability.WriteBlocked, "submit is denied ("+refusal.Source+")"
	case err != nil:
		record.Outcome, record.Cause = capability.WriteBlocked, err.Error()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.entries, func(entry writeLogEntry) bool { return entry.write == w }); i >= 0 {
		if l.entries[i].Outcome == capability.WriteHeld { // The other outcomes are final.
			record.Approval = l.entries[i].Approval
			l.entries[i] = writeLogEntry{WriteRecord: record, write: w}
		}
		return
	}
	if len(l.entries) >= maxWriteRecordCount {
		// A flood of background writes must not displace one that the caller has yet to see.
		oldest := max(0, slices.IndexFunc(l.entries, func(entry writeLogEntry) bool { return entry.isReported || entry.Request.Write.Background }))
		if !l.entries[oldest].isReported {
			l.omittedCount++
		}
		l.entries = slices.Delete(l.entries, oldest, oldest+1)
	}
	l.entries = append(l.entries, writeLogEntry{WriteRecord: record, write: w})
}

// Writes returns the latest writes, oldest first. Their fields are not redacted.
func (e *Enforcer) Writes() (records []WriteRecord) {
	e.writeLog.mu.Lock()
	defer e.writeLog.mu.Unlock()
	for _, entry := range e.writeLog.entries {
		records = append(records, entry.WriteRecord)
	}
	return records
}

// DrainWriteNotices returns a notice for each write whose state has changed since the last call. Equal notices are merged.
func (e *Enforcer) DrainWriteNotices() (notices []page.Notice) {
	l := &e.writeLog
	l.mu.Lock()
	defer l.mu.Unlock()
	var counts []int
	for i, entry := range l.entries {
		if l.entries[i].isReported = true; entry.isReported {
			continue
		}
		notice := entry.toNotice(e.config.DryRun)
		if j := slices.IndexFunc(notices, func(other page.Notice) bool {
			return other.Kind == notice.Kind && other.Text == notice.Text && slices.Equal(other.Fields, notice.Fields)
		}); j >= 0 {
			counts[j]++
		} else {
			notices, counts = append(notices, notice), append(counts, 1)
		}
	}
	for i, count := range counts {
		if count > 1 {
			notices[i].Text += fmt.Sprintf(" (%d times)", count)
		}
	}
	if l.omittedCount > 0 {
		notices = append(notices, page.Notice{Kind: page.NoticeInfo, Text: fmt.Sprintf("%d more writes are left out; see `glass audit`", l.omittedCount)})
	}
	l.omittedCount = 0
	return notices
}

// toNotice has the query and the body only for a dry run, since they can hold form values that the caller may not read.
func (r WriteRecord) toNotice(isDryRun bool) page.Notice {
	const maxTextLength = 600
	request := r.Request
	notice := page.Notice{Kind: page.NoticeKind(r.Outcome), Tab: request.Tab, Method: request.Method, Approval: r.Approval}
	if notice.Text = request.FormatWrite(); isDryRun {
		notice.Text, notice.URL, notice.Fields = request.Method+" "+request.URL, request.URL, request.Write.Fields
	}
	if notice.Text = page.TruncateText(notice.Text, maxTextLength); request.Write.Background {
		notice.Text += " in the background"
	}
	if r.Outcome == capability.WriteHeld && r.Approval != "" {
		notice.Text += "; `glass approve " + r.Approval + "` sends it"
	} else if r.Cause != "" {
		notice.Text += ": " + r.Cause
	}
	return notice
}
