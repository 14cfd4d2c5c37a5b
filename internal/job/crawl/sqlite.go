package crawl

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/vfs"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

var sqliteDialect = dialect{
	serialType: "INTEGER", indexOfFunction: "instr",
	countTablesQuery: `SELECT count(*) FILTER (WHERE name = 'glass_crawl'), count(*) FROM sqlite_schema`,
}

// sqliteDatabase is a state file, which one process uses at a time.
type sqliteDatabase struct {
	pool         *sql.DB
	lock         *flock.Flock
	queue        riverQueue[*sql.Tx]
	jobsInserted localListener
}

func (s *Store) openSQLite(ctx context.Context, path string) error {
	db := &sqliteDatabase{jobsInserted: make(localListener, 1)}
	s.db, s.displayName, s.jobTable, s.dialect = db, path, "river_job", sqliteDialect
	err := createPrivateFile(path)
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w; specify a writable file", err)
	} else if err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	db.lock = flock.New(path + ".lock")
	if locked, err := db.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("another glass process is using it; wait for that process, or share the crawl through a postgres:// URL")
	}
	vfs.Register("private", privateVFS{vfs.Find("").(vfs.VFSFilename)})
	connector, err := new(driver.SQLite).OpenConnector("file:" + url.PathEscape(filepath.ToSlash(path)) + "?vfs=private&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(normal)")
	if err != nil {
		return err
	}
	db.pool = sql.OpenDB(cachingConnector{connector})
	db.pool.SetMaxOpenConns(1) // SQLite has one writer at a time.
	if db.queue, err = newRiverQueue[*sql.Tx](localDriver{riversqlite.New(db.pool), db.jobsInserted}, "", false); err != nil {
		return err
	}
	s.queue = db.queue
	err = s.migrate(ctx)
	if errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT) {
		return errors.New("the file is corrupt or is not a database; specify a new file")
	} else if err != nil {
		return err
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		_ = os.Chmod(path+suffix, 0o600) // A killed crawl of format version 1 left these files world-readable.
	}
	// The lock proves that the process that was running these jobs has exited.
	_, err = db.pool.ExecContext(ctx, `PRAGMA journal_mode = wal; UPDATE river_job SET state = 'available' WHERE state = 'running'`)
	return err
}

func createPrivateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// privateVFS creates SQLite's auxiliary files with mode 0600. The default VFS uses 0666.
type privateVFS struct{ vfs.VFSFilename }

func (v privateVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	var err error
	if flags&vfs.OPEN_WAL != 0 {
		err = errors.Join(createPrivateFile(name.String()), createPrivateFile(name.Database()+"-shm"))
	} else if flags&vfs.OPEN_MAIN_JOURNAL != 0 && flags&vfs.OPEN_CREATE != 0 {
		err = createPrivateFile(name.String())
	}
	if err != nil {
		return nil, flags, vfs.SystemError(err, sqlite3.CANTOPEN)
	}
	return v.VFSFilename.OpenFilename(name, flags)
}

func (*sqliteDatabase) startTimeout() (cancel func() bool) { return func() bool { return true } }

func (*sqliteDatabase) recoveryHint(err error) string {
	if errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR) || errors.Is(err, syscall.ENOSPC) {
		return "check that its disk has free space"
	}
	return ""
}

func (db *sqliteDatabase) close() {
	if db.pool != nil {
		_ = db.pool.Close() // Every transaction has ended.
	}
	if db.lock != nil {
		_ = db.lock.Close()
	}
}

func (db *sqliteDatabase) transact(ctx context.Context, run func(driverTx) error) error {
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // A no-op after Commit.
	if err := run(sqliteTx{tx, db}); err != nil {
		return err
	}
	return tx.Commit()
}

type sqliteTx struct {
	tx *sql.Tx
	db *sqliteDatabase
}

func (t sqliteTx) exec(ctx context.Context, statement string, args []any) (int64, error) {
	result, err := t.tx.ExecContext(ctx, strings.ReplaceAll(statement, "$", "?"), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t sqliteTx) query(ctx context.Context, statement string, args, destinations []any, onRow func()) error {
	rows, err := t.tx.QueryContext(ctx, strings.ReplaceAll(statement, "$", "?"), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		onRow()
	}
	return rows.Err()
}

func (t sqliteTx) enqueue(ctx context.Context, jobs []river.InsertManyParams) error {
	_, err := t.db.queue.inserter.InsertManyFastTx(ctx, t.tx, jobs)
	t.db.jobsInserted.notify() // River's fetch waits for the only connection, and so for the commit.
	return err
}
