// Package audit stores, queries, verifies and formats the hash-chained audit log.
package audit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/security/store"
)

const (
	maxRecordAge = 90 * 24 * time.Hour
	// pruneInterval, in records, amortizes pruning so that no append waits long for it.
	pruneInterval = 512
	// maxFieldLength bounds the fields that a page controls, so that it cannot fill the disk.
	maxFieldLength = 2048
)

// A Log implements [capability.Recorder]. It is safe for concurrent use.
type Log struct {
	db             *store.Store
	maxRecordCount int64
}

// NewLog returns the audit log in db.
func NewLog(db *store.Store) *Log { return &Log{db: db, maxRecordCount: 1_000_000} }

// A chainLink is a sequence number and the hash of the chain up to it.
type chainLink struct {
	seq  int64
	hash []byte
}

func (l chainLink) appendRecord(body []byte) chainLink {
	hash := sha256.Sum256(slices.Concat(l.hash, strconv.AppendInt(nil, l.seq+1, 10), body))
	return chainLink{l.seq + 1, hash[:]}
}

// readChainBounds returns the link before the oldest record, and that of the newest.
// They have their own table, so that the removal of a record at either end is detected.
func readChainBounds(tx *store.Tx) (base, head chainLink, err error) {
	err = tx.Query(func(row store.Row) error {
		base, head = chainLink{row.ColumnInt64(0), row.ColumnBlob(1, nil)}, chainLink{row.ColumnInt64(2), row.ColumnBlob(3, nil)}
		return nil
	}, "SELECT base_seq, base_hash, last_seq, last_hash FROM chain")
	if err == nil && head.hash == nil {
		err = errors.New("the bounds of the audit log's hash chain have been removed")
	}
	return base, head, err
}

// filterColumns returns the indexed values of e, in column order.
func filterColumns(e capability.Event) [5]string {
	return [5]string{string(e.Kind), e.Session, e.Action, string(e.Capability), cmp.Or(e.Host, e.Origin)}
}

// Record appends events in one transaction.
func (l *Log) Record(events ...capability.Event) error {
	return l.db.Write(func(tx *store.Tx) error {
		for _, e := range events {
			if err := l.Append(tx, e); err != nil {
				return err
			}
		}
		return nil
	})
}

// Append appends e as part of tx. A field longer than maxFieldLength is truncated and ends with an ellipsis.
func (l *Log) Append(tx *store.Tx, e capability.Event) error {
	e.Time = cmp.Or(e.Time, time.Now()).UTC().Truncate(time.Microsecond)
	for _, field := range []*string{&e.Origin, &e.Method, &e.URL, &e.Title, &e.Path, &e.Host, &e.Detail} {
		if len(*field) > maxFieldLength {
			*field = (*field)[:maxFieldLength] + "…"
		}
		*field = strings.ToValidUTF8(*field, "\uFFFD")
	}
	body, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	base, head, err := readChainBounds(tx)
	if err != nil {
		return err
	}
	head.seq = max(head.seq, tx.ReadHighWaterMark()) // lost records leave a gap
	head = head.appendRecord(body)
	tx.SetHighWaterMark(head.seq)
	c := filterColumns(e)
	err = cmp.Or(
		tx.Exec("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", head.seq, e.Time.UnixMilli(), c[0], c[1], c[2], c[3], c[4], string(body), head.hash),
		tx.Exec("UPDATE chain SET last_seq = ?, last_hash = ?", head.seq, head.hash))
	if err == nil && (head.seq%pruneInterval == 0 || e.Kind == capability.KindPolicy) {
		return l.pruneRecords(tx, base, head)
	}
	return err
}

var errStopIteration = errors.New("stop iteration")

// pruneRecords deletes the records beyond maxRecordAge or l.maxRecordCount, and advances the chain's base.
func (l *Log) pruneRecords(tx *store.Tx, base, head chainLink) error {
	newBase, minTime := base, time.Now().Add(-maxRecordAge).UnixMilli()
	err := tx.Query(func(row store.Row) error {
		seq := row.ColumnInt64(0)
		if row.ColumnInt64(1) >= minTime && seq > head.seq-l.maxRecordCount {
			return errStopIteration
		}
		newBase = chainLink{seq, row.ColumnBlob(2, nil)}
		return nil
	}, "SELECT seq, time, hash FROM events ORDER BY seq LIMIT ?", int64(4*pruneInterval))
	if err != nil && !errors.Is(err, errStopIteration) {
		return err
	}
	if newBase.seq == base.seq {
		return nil
	}
	return cmp.Or(
		tx.Exec("DELETE FROM events WHERE seq <= ?", newBase.seq),
		tx.Exec("UPDATE chain SET base_seq = ?, base_hash = ?", newBase.seq, newBase.hash))
}

// A Verification describes a log whose hash chain is intact.
type Verification struct {
	RecordCount  int64  `json:"records"`
	ExpiredCount int64  `json:"expired"` // deleted by retention
	HeadHash     string `json:"head"`
}

func (v Verification) String() string {
	return fmt.Sprintf("the chain holds over %d records (%d older ones have expired), and its head is %s", v.RecordCount, v.ExpiredCount, v.HeadHash)
}

// Verify checks that no record has been edited, removed or inserted.
func (l *Log) Verify() (v Verification, err error) {
	err = l.db.Read(func(tx *store.Tx) error {
		highWaterMark := tx.ReadHighWaterMark() // before the snapshot, which the first query takes
		current, head, err := readChainBounds(tx)
		if err != nil {
			return err
		}
		v = Verification{head.seq - current.seq, current.seq, hex.EncodeToString(head.hash)}
		err = tx.Query(func(row store.Row) error {
			if row.ColumnInt64(0) != current.seq+1 {
				return fmt.Errorf("record %d has been removed", current.seq+1)
			}
			if current = current.appendRecord(row.ColumnRawText(1)); !bytes.Equal(current.hash, row.ColumnRawBlob(2)) || !columnsMatchBody(row) {
				return fmt.Errorf("record %d has been edited", current.seq)
			}
			return nil
		}, "SELECT seq, body, hash, time, kind, session, action, capability, site FROM events NOT INDEXED ORDER BY seq")
		switch {
		case err != nil:
			return err
		case current.seq < max(head.seq, highWaterMark):
			return fmt.Errorf("record %d has been removed", current.seq+1)
		case !bytes.Equal(current.hash, head.hash):
			return fmt.Errorf("the log has been rewritten, or added to after record %d", head.seq)
		}
		return nil
	})
	return v, err
}

// columnsMatchBody detects an edit that would hide a record from queries.
func columnsMatchBody(row store.Row) bool {
	var e capability.Event
	return json.Unmarshal(row.ColumnRawText(1), &e) == nil && e.Time.UnixMilli() == row.ColumnInt64(3) &&
		filterColumns(e) == [5]string{row.ColumnText(4), row.ColumnText(5), row.ColumnText(6), row.ColumnText(7), row.ColumnText(8)}
}
