package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/job/admin"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/killswitch"
)

const (
	maxRequestSize = 1 << 20
	maxAuditRows   = 5000
)

// A sendFunc writes one line of JSON to the page, and flushes it.
type sendFunc[T any] func(T) error

type answerRequest struct {
	Process string            `json:"process"`
	ID      string            `json:"id"`
	Answer  capability.Answer `json:"answer"`
}

type hostRequest struct {
	Process string `json:"process"`
	Host    string `json:"host"`
}

type browserRequest struct {
	daemon.BrowserAddress
	Events     []browser.InputEvent `json:"events"`
	IsDeclined bool                 `json:"declined"`
}

type grantRequest struct {
	ID    string           `json:"id"`
	Scope capability.Scope `json:"scope"`
}

type auditRequest struct {
	admin.AuditFilter
	Session string `json:"session"`
}

// An auditRow is a record with the columns that `glass audit` prints.
type auditRow struct {
	audit.Record
	Columns audit.Columns `json:"columns"`
}

func (s *Server) newAPIRoutes() *http.ServeMux {
	routes, grantStore := http.NewServeMux(), grants.NewStore(s.db)
	handleStream(routes, "state", s.streamState)
	handleStream(routes, "audit", s.queryAudit)
	handleStream(routes, "frames", func(ctx context.Context, in daemon.BrowserAddress, send sendFunc[browser.Frame]) error {
		return in.StreamFrames(ctx, send)
	})
	handleCommand(routes, "answer", func(ctx context.Context, in answerRequest) error {
		return daemon.Status{Name: in.Process}.Answer(ctx, in.ID, in.Answer)
	})
	handleCommand(routes, "allow-host", func(ctx context.Context, in hostRequest) error {
		return daemon.Status{Name: in.Process}.AllowHost(ctx, in.Host)
	})
	handleCommand(routes, "take-over", func(ctx context.Context, in browserRequest) error { return in.TakeOver(ctx) })
	handleCommand(routes, "hand-back", func(ctx context.Context, in browserRequest) error { return in.HandBack(ctx, in.IsDeclined) })
	handleCommand(routes, "input", func(ctx context.Context, in browserRequest) error { return in.SendInput(ctx, in.Events) })
	handleCommand(routes, "revoke-grant", func(_ context.Context, in grantRequest) error { return grantStore.Revoke(in.ID) })
	handleCommand(routes, "downgrade-grant", func(_ context.Context, in grantRequest) error { return grantStore.Downgrade(in.ID, in.Scope) })
	handleCommand(routes, "restore-grant", func(_ context.Context, in grantRequest) error { return grantStore.Suspend(in.ID, false) })
	handleCommand(routes, "panic", func(context.Context, struct{}) error {
		if err := killswitch.Panic(); err != nil {
			return fmt.Errorf("nothing was stopped: %w", err)
		}
		_, _ = admin.SuspendGrants(grantStore) // admin.Resume repeats this before it resumes.
		return s.recordChange("panic")
	})
	handleCommand(routes, "resume", func(context.Context, struct{}) error {
		if _, _, err := admin.Resume(grantStore, nil, false); err != nil {
			return err
		}
		return s.recordChange("resume")
	})
	return routes
}

func (s *Server) recordChange(detail string) error {
	if err := audit.NewLog(s.db).Record(capability.Event{Kind: capability.KindPolicy, By: s.userName, Detail: detail}); err != nil {
		return fmt.Errorf("the %s took effect, but the audit log has no record of it: %w", detail, err)
	}
	return nil
}

// queryAudit sends the matching records as one list, newest first.
func (s *Server) queryAudit(_ context.Context, in auditRequest, send sendFunc[[]auditRow]) error {
	if in.Last == 0 || in.Last > maxAuditRows {
		in.Last = maxAuditRows
	}
	filter, err := in.Compile(in.Session)
	if err != nil {
		return err
	}
	rows := []auditRow{}
	if _, err := audit.NewLog(s.db).Query(filter, func(r audit.Record) error {
		rows = append(rows, auditRow{r, audit.FormatColumns(r.Event)})
		return nil
	}); err != nil {
		return err
	}
	slices.Reverse(rows)
	return send(rows)
}

// handleStream serves POST /api/name. The response has a line of JSON for each value, or the text of an error that precedes them.
func handleStream[In, Out any](routes *http.ServeMux, name string, handle func(context.Context, In, sendFunc[Out]) error) {
	routes.HandleFunc("POST /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var in In
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestSize))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		hasSent := false
		if w.Header().Set("Content-Type", "application/x-ndjson"); err == nil {
			err = handle(r.Context(), in, func(value Out) error {
				hasSent = true
				return cmp.Or(json.NewEncoder(w).Encode(value), http.NewResponseController(w).Flush())
			})
		}
		if err != nil && !hasSent {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
}

// handleCommand is handleStream for a request that has no result.
func handleCommand[In any](routes *http.ServeMux, name string, handle func(context.Context, In) error) {
	handleStream(routes, name, func(ctx context.Context, in In, _ sendFunc[struct{}]) error { return handle(ctx, in) })
}
