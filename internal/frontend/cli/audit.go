package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/job/admin"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/store"
)

type auditInput struct {
	admin.AuditFilter
	Follow bool `json:"follow,omitempty" help:"keep printing new records"`
}

type reportInput struct {
	File string `json:"file,omitempty" arg:"optional" value:"FILE" help:"default: glass-audit.html, with a number if that exists"`
	admin.AuditFilter
}

const (
	defaultRecordCount       = 50
	defaultReportRecordCount = 20_000 // a browser opens a report of this size without delay
	followInterval           = 200 * time.Millisecond
)

func init() {
	register(command{name: "audit", group: "control", summary: "Print the audit log: the newest 50 records, or with --json all", example: "audit --kind denial --since 2h"}, withStore(printAudit))
	register(command{name: "audit verify", group: "control", summary: "Check that no record has been edited or removed", example: "audit verify"}, withStore(verifyAudit))
	register(command{name: "audit report", group: "control", summary: "Write the log as one HTML page", example: "audit report report.html --since 1d"}, withStore(writeReport))
	register(command{name: "policy learn", group: "control", summary: "Print the strictest policy under which a recorded session still runs", example: "--session work policy learn"}, withStore(learnPolicy))
}

// warnOfSessionFilter warns when GLASS_SESSION, not --session, filters the log.
func (inv *invocation) warnOfSessionFilter() {
	if inv.Session != "" && !inv.hasFlag("session") {
		inv.warn("these are only the records of the session " + inv.Session + "; unset GLASS_SESSION for all")
	}
}

func printAudit(ctx context.Context, inv *invocation, db *store.Store, in auditInput) error {
	f, err := in.Compile(inv.Session)
	if err != nil {
		return err
	}
	inv.warnOfSessionFilter()
	isTruncated := f.Last == 0 && (in.Follow || !inv.JSON) && f.Since.IsZero()
	if isTruncated {
		f.Last = defaultRecordCount
	}
	out, count := bufio.NewWriter(inv.stdout), 0
	printRecord := func(r audit.Record) (err error) {
		var line []byte
		if count++; inv.JSON {
			line, err = sanitize.JSON(r)
		} else {
			line = []byte(audit.FormatLine(r))
		}
		_, writeErr := out.Write(append(line, '\n'))
		return cmp.Or(err, writeErr, context.Cause(ctx))
	}
	// The writers are other processes, and SQLite cannot notify a reader.
	for tick := time.Tick(followInterval); ; f.Last = 0 {
		f.After, err = audit.NewLog(db).Query(f, printRecord)
		if flushErr := out.Flush(); flushErr != nil {
			return fmt.Errorf("cannot write the records: %w", flushErr)
		}
		if err != nil || !in.Follow {
			break
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
	}
	switch {
	case err == nil && count == 0:
		fmt.Fprintln(inv.stderr, "No record matches.")
	case err == nil && isTruncated && count == defaultRecordCount:
		fmt.Fprintf(inv.stderr, "These are the newest %d; --last N or --since WHEN shows more.\n", count)
	}
	return err
}

func verifyAudit(_ context.Context, inv *invocation, db *store.Store, _ struct{}) error {
	v, err := audit.NewLog(db).Verify()
	switch {
	case err != nil:
		return fmt.Errorf("the audit log does not verify: %w", err)
	case inv.JSON:
		return inv.printJSON(v)
	}
	fmt.Fprintln(inv.stdout, v)
	return nil
}

func writeReport(_ context.Context, inv *invocation, db *store.Store, in reportInput) error {
	f, err := in.Compile(inv.Session)
	if err != nil {
		return err
	}
	inv.warnOfSessionFilter()
	f.Last = cmp.Or(f.Last, defaultReportRecordCount)
	var records []audit.Record
	if _, err := audit.NewLog(db).Query(f, func(r audit.Record) error { records = append(records, r); return nil }); err != nil {
		return err
	}
	v, err := audit.NewLog(db).Verify()
	note := "Written " + time.Now().Format("2 Jan 2006 15:04 MST") + ": " + v.String()
	if err != nil {
		note = "THE LOG DOES NOT VERIFY: " + err.Error()
		inv.warn(note)
	}
	if in.Last == 0 && len(records) == defaultReportRecordCount {
		warning := fmt.Sprintf("the report holds only the newest %d records; --last N takes more", defaultReportRecordCount)
		note += "; " + warning
		inv.warn(warning)
	}
	var page bytes.Buffer
	if err := audit.WriteReport(&page, records, note); err != nil {
		return err
	}
	path, err := saveReport(in.File, page.Bytes())
	if err != nil {
		return err
	}
	return inv.printResult("file", path, sanitize.Line(path))
}

// saveReport replaces a file only if the user has named it.
func saveReport(path string, page []byte) (string, error) {
	if path != "" {
		return path, fileio.Replace(path, page, 0o600)
	}
	path, _, err := fileio.Save(".", "glass-audit.html", bytes.NewReader(page))
	return path, err
}

func learnPolicy(_ context.Context, inv *invocation, db *store.Store, in admin.Period) error {
	text, err := admin.LearnPolicy(audit.NewLog(db), inv.Session, in)
	if err != nil {
		return err
	}
	return inv.printResult("policy", text, strings.TrimSuffix(text, "\n"))
}
