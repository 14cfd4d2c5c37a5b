package crawl

import (
	"context"
	"errors"
	"fmt"

	"github.com/riverqueue/river"
)

// A database is SQLite or PostgreSQL. Statements use $1-style parameters on both.
type database interface {
	// transact commits if run returns nil, and rolls back otherwise.
	transact(ctx context.Context, run func(driverTx) error) error
	// startTimeout starts a timer that fails all pending statements of an unresponsive server.
	startTimeout() (cancel func() bool)
	// recoveryHint returns the next step if err is a disk or server failure, and "" otherwise.
	recoveryHint(err error) string
	close()
}

// A dialect holds the SQL that differs between databases.
type dialect struct {
	serialType      string
	indexOfFunction string
	forUpdate       string // locks the selected rows; SQLite locks the file instead
	// countTablesQuery returns the number of tables named glass_crawl, and the number of tables that forbid creating it.
	countTablesQuery string
}

// A driverTx is a transaction of one database driver.
type driverTx interface {
	exec(ctx context.Context, statement string, args []any) (rowCount int64, err error)
	query(ctx context.Context, statement string, args, destinations []any, onRow func()) error
	enqueue(ctx context.Context, jobs []river.InsertManyParams) error
}

// A transaction keeps its first error, and ignores all statements after it.
type transaction struct {
	ctx    context.Context
	driver driverTx
	err    error
}

func (s *Store) transact(ctx context.Context, run func(*transaction) error) error {
	ctx = context.WithoutCancel(ctx) // Cancelling a statement would close SQLite's only connection.
	return s.wrapOutage(s.db.transact(ctx, func(driver driverTx) error {
		tx := &transaction{ctx: ctx, driver: driver}
		if err := run(tx); tx.err == nil {
			return err
		}
		return tx.err
	}))
}

// transactWithTimeout is transact for statements that a healthy server completes immediately.
func (s *Store) transactWithTimeout(ctx context.Context, run func(*transaction) error) error {
	defer s.db.startTimeout()()
	return s.transact(ctx, run)
}

// exec returns the number of affected rows.
func (t *transaction) exec(statement string, args ...any) int {
	var rowCount int64
	if t.err == nil {
		rowCount, t.err = t.driver.exec(t.ctx, statement, args)
	}
	return int(rowCount)
}

// query scans each result row into destinations and calls onRow, which may be nil. It reports whether there was a row.
func (t *transaction) query(statement string, args, destinations []any, onRow func()) (found bool) {
	if t.err == nil {
		t.err = t.driver.query(t.ctx, statement, args, destinations, func() {
			if found = true; onRow != nil {
				onRow()
			}
		})
	}
	return found
}

// An outageError is a disk or server failure, after which the crawl can resume.
type outageError struct{ error }

func (e outageError) Unwrap() error { return e.error }

func (s *Store) wrapOutage(err error) error {
	if _, isWrapped := errors.AsType[outageError](err); isWrapped || err == nil || s.db.recoveryHint(err) == "" {
		return err
	}
	return outageError{fmt.Errorf("cannot use %s: %w; %s, then run the command again, which loses no row", s.displayName, err, s.db.recoveryHint(err))}
}
