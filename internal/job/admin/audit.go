package admin

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/policy"
)

// A Period is a time range of the audit log.
type Period struct {
	Since string `json:"since,omitempty" value:"WHEN" help:"a time ago such as 90m or 7d, a date, or an RFC 3339 time"`
	Until string `json:"until,omitempty" value:"WHEN" help:"the same, for the end; a date includes its day"`
}

// An AuditFilter selects audit records.
type AuditFilter struct {
	Kind         []string `json:"kind,omitempty" value:"KIND" enum:"call|use|result|question|answer|unanswered|denial|token|page|host|block|drop|revocation|policy" help:"only these kinds of record"`
	Action       string   `json:"action,omitempty" value:"NAME" help:"only this action or capability"`
	Origin       string   `json:"origin,omitempty" value:"TEXT" help:"only origins and hosts that contain this"`
	Conversation string   `json:"conversation,omitempty" value:"ID" help:"only this MCP session or script run"`
	Last         int      `json:"last,omitempty" value:"N" help:"only the newest N"`
	Period
}

// Compile validates the filter, and returns it as a query for the records of session, or of all if it is empty.
func (in AuditFilter) Compile(session string) (f audit.Filter, err error) {
	f = audit.Filter{Kinds: in.Kind, Session: session, Conversation: in.Conversation, Site: strings.TrimSuffix(strings.ToLower(in.Origin), "/"), Last: in.Last}
	if in.Last < 0 {
		return f, action.UsageError(fmt.Errorf("--last takes a count, not %d", in.Last))
	}
	if in.Action != "" {
		names, err := policy.MatchNames(in.Action, append(listSubjects(), "confirm"))
		if err != nil || len(names) > 1 {
			return f, action.UsageError(cmp.Or(err, errors.New("--action takes one name, without a wildcard")))
		}
		f.Subject = names[0]
	}
	if f.Since, err = parseTime(in.Since); err == nil {
		f.Until, err = parseTime(in.Until)
	}
	if _, dateErr := time.Parse(time.DateOnly, in.Until); dateErr == nil {
		f.Until = f.Until.AddDate(0, 0, 1)
	}
	if err == nil && !f.Until.IsZero() && f.Until.Before(f.Since) {
		err = fmt.Errorf("--until %s is earlier than --since %s; swap them", in.Until, in.Since)
	}
	return f, action.UsageError(err)
}

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Now().AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write it like 90m, 7d, 2027-01-31 or 2027-01-31T09:00:00Z", text)
}

// LearnPolicy returns the strictest policy that allows what session did in period, or with no period in its latest run.
func LearnPolicy(log *audit.Log, session string, period Period) (string, error) {
	filter, err := AuditFilter{Period: period}.Compile(session)
	if err != nil {
		return "", err
	}
	var runID string
	if period == (Period{}) {
		latestCall := audit.Filter{Session: session, Kinds: []string{"call"}, Last: 1}
		if _, err := log.Query(latestCall, func(r audit.Record) error { filter.Session, runID = r.Session, r.Run; return nil }); err != nil {
			return "", err
		}
	}
	learner := policy.NewLearner()
	_, err = log.Query(filter, func(r audit.Record) error {
		if runID == "" || r.Run == runID {
			learner.AddEvent(r.Event)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return learner.Policy()
}
