package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

// A Row is the current result row of a query.
type Row = *sqlite3.Stmt

// A Tx is a transaction. It is valid only within the callback that receives it.
type Tx struct {
	store         *Store
	highWaterMark int64
}

// Read calls run with a snapshot of the database.
func (s *Store) Read(run func(*Tx) error) error { return s.runTransaction("BEGIN", run) }

// Write calls run, and commits unless it returns an error.
func (s *Store) Write(run func(*Tx) error) error { return s.runTransaction("BEGIN IMMEDIATE", run) }

func (s *Store) runTransaction(begin string, run func(*Tx) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reconnect(); s.err != nil {
		return s.err
	}
	tx := &Tx{store: s}
	if err = tx.Exec(begin); err != nil {
		return addDiskHint(err)
	}
	if err = run(tx); err == nil {
		err = tx.Exec("COMMIT")
	}
	if err == nil && tx.highWaterMark > 0 {
		// This write may fail, or race with another process. The mark is then too low, which is safe.
		_, _ = s.highWaterFile.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(tx.highWaterMark)), 0)
	}
	if err != nil && !s.conn.GetAutocommit() {
		err = errors.Join(err, tx.Exec("ROLLBACK"))
	}
	return addDiskHint(err)
}

// ReadHighWaterMark returns the last committed value of [Tx.SetHighWaterMark], or 0.
func (tx *Tx) ReadHighWaterMark() int64 {
	var mark [8]byte
	if _, err := tx.store.highWaterFile.ReadAt(mark[:], 0); err != nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(mark[:]) % (1 << 53))
}

// SetHighWaterMark saves mark outside the database when tx commits. SQLite silently drops
// the tail of a damaged or missing write-ahead log, which only an external counter can detect.
func (tx *Tx) SetHighWaterMark(mark int64) { tx.highWaterMark = mark }

// ChangedRowCount returns the number of rows that the last statement changed.
func (tx *Tx) ChangedRowCount() int64 { return tx.store.conn.Changes() }

// Exec runs a statement. Each of args is a string, an int64 or a byte slice.
func (tx *Tx) Exec(sql string, args ...any) error {
	return tx.Query(func(Row) error { return nil }, sql, args...)
}

// Query is like [Tx.Exec], and calls visit for each result row.
func (tx *Tx) Query(visit func(Row) error, sql string, args ...any) (err error) {
	stmt := tx.store.statements[sql]
	if stmt == nil {
		if stmt, _, err = tx.store.conn.Prepare(sql); err != nil {
			return err
		}
		tx.store.statements[sql] = stmt
	}
	defer func() { err = cmp.Or(err, stmt.Reset()) }()
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			err = stmt.BindText(i+1, arg)
		case int64:
			err = stmt.BindInt64(i+1, arg)
		case []byte:
			err = stmt.BindBlob(i+1, arg)
		default:
			err = fmt.Errorf("cannot bind an argument of type %T", arg)
		}
		if err != nil {
			return err
		}
	}
	for stmt.Step() {
		if err := visit(stmt); err != nil {
			return err
		}
	}
	return stmt.Err()
}
