// Package store opens the encrypted SQLite file under GLASS_HOME that packages
// grants and audit share. Many processes may use it concurrently.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/vfs/adiantum" // encryption at rest

	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/security/masterkey"
)

const schemaVersion = 1

// events_by_filter is a narrow copy of the columns that queries filter on, so that
// any mix of filters is one short scan and an append touches few pages.
const schema = `
CREATE TABLE events (
	seq INTEGER PRIMARY KEY, time INTEGER NOT NULL,
	kind TEXT NOT NULL, session TEXT NOT NULL, action TEXT NOT NULL, capability TEXT NOT NULL, site TEXT NOT NULL,
	body TEXT NOT NULL, hash BLOB NOT NULL
);
CREATE INDEX events_by_filter ON events (seq, time, kind, session, action, capability, site);
CREATE TABLE chain (base_seq INTEGER NOT NULL, base_hash BLOB NOT NULL, last_seq INTEGER NOT NULL, last_hash BLOB NOT NULL);
INSERT INTO chain VALUES (0, zeroblob(32), 0, zeroblob(32));
CREATE TABLE grants (
	id TEXT PRIMARY KEY, subject TEXT NOT NULL, origin TEXT NOT NULL, holder TEXT NOT NULL,
	pid INTEGER NOT NULL, body TEXT NOT NULL
);
PRAGMA user_version = 1;`

// ErrCorrupt means that the store is permanently unreadable.
var ErrCorrupt = errors.New("is damaged, or was made with another key; move store.db* aside to start a new log")

var errClosed = errors.New("the store is closed")

// addDiskHint appends the next step to a disk error.
func addDiskHint(err error) error {
	isAnyOf := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	}
	if !isAnyOf(sqlite3.FULL, sqlite3.IOERR, sqlite3.READONLY, sqlite3.CANTOPEN, syscall.ENOSPC, syscall.EROFS, os.ErrPermission) || strings.Contains(err.Error(), "GLASS_HOME") {
		return err
	}
	dir, _ := statedir.Dir()
	return fmt.Errorf("%w; check that %s is writable and has free space, or set GLASS_HOME to another directory", err, dir)
}

// A Store is a connection to the database. It is safe for concurrent use.
type Store struct {
	mu            sync.Mutex
	conn          *sqlite3.Conn
	err           error // why conn is nil
	path          string
	fileInfo      os.FileInfo // of path, when conn was opened
	statements    map[string]*sqlite3.Stmt
	highWaterFile *os.File
}

// Open returns immediately and connects in the background, so that start-up is
// not delayed. If that fails, every transaction retries, and returns the error.
func Open() *Store {
	s := &Store{statements: map[string]*sqlite3.Stmt{}}
	s.mu.Lock()
	go func() {
		defer s.mu.Unlock()
		s.err = addDiskHint(s.connect())
	}()
	return s
}

func (s *Store) connect() error {
	dir, err := statedir.MakeSubdir()
	if err != nil {
		return err
	}
	key, err := masterkey.Derive("store")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "store.db")
	// SQLite ignores the busy timeout when two processes switch a new file to WAL.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	conn, err := sqlite3.OpenFlags("file:"+escapePath(path)+"?vfs=adiantum", sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err == nil {
		if err = configureConnection(conn, key); err != nil {
			conn.Close()
		}
	}
	switch {
	case errors.Is(err, sqlite3.NOTADB), errors.Is(err, sqlite3.CORRUPT):
		return fmt.Errorf("%s %w", path, ErrCorrupt)
	case err != nil:
		return fmt.Errorf("cannot open %s: %w", path, err)
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		_ = os.Chmod(path+suffix, 0o600) // The driver creates them world-readable. Not every file system has modes.
	}
	if s.highWaterFile, err = os.OpenFile(path+".count", os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return errors.Join(err, conn.Close())
	}
	s.conn, s.path = conn, path
	s.fileInfo, _ = os.Stat(path) // If it is already deleted, reconnect detects that.
	return nil
}

// reconnect retries a failed connection, and reopens a file that was renamed or
// deleted, where records would be lost and a revocation would never arrive.
func (s *Store) reconnect() {
	if s.conn != nil {
		if current, err := os.Stat(s.path); err == nil && os.SameFile(current, s.fileInfo) {
			return
		}
		_ = s.disconnect() // It has no transaction open.
	}
	// A keychain failure can take a minute, so it is not retried for each record.
	if !errors.Is(s.err, errClosed) && !errors.Is(s.err, masterkey.ErrKeychain) {
		s.err = addDiskHint(s.connect())
	}
}

func escapePath(path string) string {
	return strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(filepath.ToSlash(path))
}

func configureConnection(conn *sqlite3.Conn, key []byte) error {
	if err := conn.BusyTimeout(30 * time.Second); err != nil {
		return err
	}
	// A checkpoint syncs the disk, which a short command should not wait for at exit.
	if _, err := conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true); err != nil {
		return err
	}
	err := conn.Exec(fmt.Sprintf(`PRAGMA hexkey = '%x'; PRAGMA temp_store = memory; PRAGMA cache_size = -512;
		PRAGMA synchronous = normal; PRAGMA wal_autocheckpoint = 256;`, key))
	if err != nil {
		return err
	}
	stmt, _, err := conn.Prepare("PRAGMA user_version")
	if err != nil {
		return err
	}
	stmt.Step()
	version := stmt.ColumnInt(0)
	switch err := errors.Join(stmt.Err(), stmt.Close()); {
	case err != nil:
		return err
	case version > schemaVersion:
		return errors.New("it was written by a newer glass; upgrade glass")
	case version == 0:
		// An empty store has nothing to lose, and on CI every run creates one.
		return conn.Exec("PRAGMA synchronous = off; PRAGMA journal_mode = wal; BEGIN;" + schema + "COMMIT; PRAGMA synchronous = normal;")
	}
	return nil
}

// Err waits for the store to open, and returns the error, if any.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Close releases the store. What was recorded is already committed.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = errClosed
	return s.disconnect()
}

func (s *Store) disconnect() error {
	if s.conn == nil {
		return nil
	}
	for _, stmt := range s.statements {
		stmt.Close()
	}
	clear(s.statements)
	conn := s.conn
	s.conn = nil
	return errors.Join(conn.Close(), s.highWaterFile.Close())
}
