package audit

import (
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/security/store"
)

// A Record is an event and its position in the hash chain.
type Record struct {
	Seq int64 `json:"seq"`
	capability.Event
	Hash string `json:"hash"`
}

// A Filter selects records. A zero field matches all.
type Filter struct {
	Kinds        []string
	Session      string
	Conversation string
	Subject      string // an action or a capability
	Site         string // part of an origin or a host
	Since, Until time.Time
	After        int64 // only records with a higher Seq
	Last         int   // only this many of the newest
}

func (f Filter) buildWhereClause() (string, []any) {
	conditions, args := []string{"seq > ?"}, []any{f.After}
	addCondition := func(isSet bool, condition string, values ...any) {
		if isSet {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	var kinds []any
	for _, kind := range f.Kinds {
		kinds = append(kinds, kind)
	}
	addCondition(!f.Since.IsZero(), "time >= ?", f.Since.UnixMilli())
	addCondition(!f.Until.IsZero(), "time < ?", f.Until.UnixMilli())
	addCondition(len(kinds) > 0, "kind IN (?"+strings.Repeat(", ?", max(0, len(kinds)-1))+")", kinds...)
	addCondition(f.Session != "", "session = ?", f.Session)
	addCondition(f.Conversation != "", "body ->> 'conversation' = ?", f.Conversation)
	addCondition(f.Subject != "", "(action = ? OR capability = ?)", f.Subject, f.Subject)
	addCondition(f.Site != "", "instr(site, ?)", f.Site)
	return strings.Join(conditions, " AND "), args
}

// Query calls visit for each record that the filter selects, oldest first. It
// returns the Seq of the log's newest record, for Filter.After of the next query.
func (l *Log) Query(f Filter, visit func(Record) error) (headSeq int64, err error) {
	var seqs []int64
	err = l.db.Read(func(tx *store.Tx) error {
		_, head, err := readChainBounds(tx)
		if err != nil {
			return err
		}
		headSeq = head.seq
		limit := int64(f.Last)
		if limit <= 0 {
			limit = -1
		}
		where, args := f.buildWhereClause()
		return tx.Query(func(row store.Row) error {
			seqs = append(seqs, row.ColumnInt64(0))
			return nil
		}, "SELECT seq FROM events INDEXED BY events_by_filter WHERE "+where+" ORDER BY seq DESC LIMIT ?", append(args, limit)...)
	})
	if err != nil {
		return 0, err
	}
	slices.Reverse(seqs)
	// Visiting outside the transaction keeps a slow reader, such as a pager, from blocking checkpoints.
	for batch := range slices.Chunk(seqs, 1000) {
		records, err := l.fetchRecords(batch)
		if err != nil {
			return 0, err
		}
		for _, r := range records {
			if err := visit(r); err != nil {
				return 0, err
			}
		}
	}
	return headSeq, nil
}

func (l *Log) fetchRecords(seqs []int64) (records []Record, err error) {
	list, _ := json.Marshal(seqs)
	err = l.db.Read(func(tx *store.Tx) error {
		return tx.Query(func(row store.Row) error {
			r := Record{Seq: row.ColumnInt64(0), Hash: hex.EncodeToString(row.ColumnRawBlob(2))}
			if err := json.Unmarshal(row.ColumnRawText(1), &r.Event); err != nil {
				return fmt.Errorf("record %d is damaged; run `glass audit verify`: %w", r.Seq, err)
			}
			records = append(records, r)
			return nil
		}, "SELECT seq, body, hash FROM events WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq", string(list))
	})
	return records, err
}
