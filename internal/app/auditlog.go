package app

import (
	"strconv"

	"example.com/glass/capability"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/redact"
)

// auditLog records redacted events. It warns when writes start to fail, and
// once they succeed again, it records how many events were lost.
type auditLog struct {
	log       *audit.Log
	redactor  *redact.Redactor
	warn      func(string)
	lostCount int // needs no lock: the gate makes one commit at a time
}

func (l *auditLog) Record(events ...capability.Event) error {
	var records []capability.Event
	if first := events[0]; l.lostCount > 0 {
		detail := strconv.Itoa(l.lostCount) + " records before this one could not be written"
		records = append(records, capability.Event{Kind: capability.KindPolicy, Time: first.Time, Session: first.Session, Run: first.Run, Detail: detail})
	}
	for _, e := range events {
		e.Origin, e.Host, e.Title = l.redactor.RedactSecrets(e.Origin), l.redactor.RedactSecrets(e.Host), l.redactor.RedactArtifact(e.Title)
		e.URL, e.Path, e.Detail = l.redactor.RedactRecord(e.URL), l.redactor.RedactRecord(e.Path), l.redactor.RedactRecord(e.Detail)
		if e.Endpoint != nil {
			e.Endpoint = new(e.Endpoint.Redacted(l.redactor.RedactRecord))
		}
		records = append(records, e)
	}
	err := l.log.Record(records...)
	if err == nil {
		l.lostCount = 0
		return nil
	}
	if l.lostCount == 0 {
		l.warn("the audit log is not being written: " + err.Error())
	}
	l.lostCount += len(events)
	return err
}
