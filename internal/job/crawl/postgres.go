package crawl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"example.com/glass/robots"
)

// IsPostgres reports whether location is a PostgreSQL URL, as opposed to a file path.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

var postgresDialect = dialect{
	serialType: "BIGSERIAL", indexOfFunction: "strpos", forUpdate: " FOR UPDATE",
	countTablesQuery: `SELECT count(to_regclass('glass_crawl')), 0`,
}

// postgresDatabase is a database that several workers share.
type postgresDatabase struct {
	watchdog
	pool  *pgxpool.Pool
	queue riverQueue[pgx.Tx]
}

func (s *Store) openPostgres(ctx context.Context, location string) error {
	config, err := pgxpool.ParseConfig(location)
	if err != nil {
		return errors.New("the URL is invalid; write postgres://USER@HOST:PORT/DATABASE")
	}
	config.MaxConns, config.ConnConfig.ConnectTimeout = 6, cmp.Or(config.ConnConfig.ConnectTimeout, 15*time.Second)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Keepalives let the server detect an unreachable worker and release its locks.
		_, err := conn.Exec(ctx, `SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`)
		return err
	}
	db := &postgresDatabase{watchdog: newWatchdog(config.ConnConfig)}
	if db.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return err
	}
	s.db, s.shared, s.displayName = db, db, "the database "+config.ConnConfig.Database
	unlock, err := db.lock(ctx, "glass schema")
	if err != nil {
		return outageError{fmt.Errorf("cannot connect to the crawl's database: %w\nCheck the URL, and that the server is running", err)}
	}
	defer unlock()
	schema, err := db.createQueueSchema(ctx)
	if err == nil {
		db.queue, err = newRiverQueue(riverpgxv5.New(db.pool), schema, true)
	}
	if err != nil {
		return err
	}
	s.queue, s.jobTable, s.dialect = db.queue, schema+".river_job", postgresDialect
	return s.migrate(ctx)
}

// createQueueSchema returns the schema for River's tables: one for each schema that holds a crawl.
// River's maintenance deletes and discards jobs of every kind, so its tables cannot be shared with another application.
func (db *postgresDatabase) createQueueSchema(ctx context.Context) (schema string, err error) {
	var exists bool
	var user string
	err = db.pool.QueryRow(ctx, `SELECT name, to_regnamespace(name) IS NOT NULL, quote_ident(current_user) FROM (
		SELECT 'glass_queue_' || left(encode(sha256(convert_to(coalesce(
			(SELECT nspname FROM pg_namespace JOIN pg_class ON relnamespace = pg_namespace.oid WHERE pg_class.oid = to_regclass('glass_crawl')),
			current_schema(), ''), 'UTF8')), 'hex'), 8) AS name) AS queue_schema`).Scan(&schema, &exists, &user)
	if err != nil || exists {
		return schema, err
	}
	statement := "CREATE SCHEMA " + schema + " AUTHORIZATION " + user
	if _, err := db.pool.Exec(ctx, statement); err != nil {
		return "", fmt.Errorf("%w; have the owner of the database run: %s", err, statement)
	}
	return schema, nil
}

// lock acquires an advisory lock, which lasts until unlock is called or this process exits.
func (db *postgresDatabase) lock(ctx context.Context, name string) (unlock func(), err error) {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = conn.Hijack().Close(context.WithoutCancel(ctx)) }
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended($1, 0))`, name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (db *postgresDatabase) close() {
	defer db.startTimeout()()
	db.pool.Close()
}

func (db *postgresDatabase) transact(ctx context.Context, run func(driverTx) error) error {
	return pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error { return run(postgresTx{tx, db}) })
}

type postgresTx struct {
	tx pgx.Tx
	db *postgresDatabase
}

func (t postgresTx) exec(ctx context.Context, statement string, args []any) (int64, error) {
	tag, err := t.tx.Exec(ctx, statement, args...)
	return tag.RowsAffected(), err
}

func (t postgresTx) query(ctx context.Context, statement string, args, destinations []any, onRow func()) error {
	rows, _ := t.tx.Query(ctx, statement, args...) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, destinations, func() error { onRow(); return nil })
	return err
}

func (t postgresTx) enqueue(ctx context.Context, jobs []river.InsertManyParams) error {
	_, err := t.db.queue.inserter.InsertManyFastTx(ctx, t.tx, jobs)
	return err
}

// requeueAbandonedJobs releases the jobs of workers that have exited. Each worker holds
// an advisory lock on its ID, so this needs no timeout, unlike River's rescuer.
func (s *Store) requeueAbandonedJobs(ctx context.Context) error {
	return s.transactWithTimeout(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE ` + s.jobTable + ` SET state = 'available' WHERE state = 'running' AND queue = '` + queueName + `'
			AND pg_try_advisory_xact_lock(hashtextextended(attempted_by[cardinality(attempted_by)], 0))`)
		return nil
	})
}

// Pacer returns the rate limit state that the workers of a PostgreSQL crawl share. It is nil for a file.
func (s *Store) Pacer() robots.Pacer {
	if s.shared == nil {
		return nil
	}
	return sharedPacer{s}
}

type sharedPacer struct{ store *Store }

// Update uses the database's clock, so the workers' clocks may differ.
func (p sharedPacer) Update(ctx context.Context, host string, update func(*robots.Pace, time.Time)) error {
	return p.store.transact(ctx, func(tx *transaction) error {
		var encoded string
		var now time.Time
		tx.exec(`INSERT INTO glass_paces VALUES ($1, '{}') ON CONFLICT DO NOTHING`, host)
		tx.query(`SELECT pace, clock_timestamp() FROM (SELECT pace FROM glass_paces WHERE host = $1 FOR NO KEY UPDATE) AS locked`, []any{host}, []any{&encoded, &now}, nil)
		var pace robots.Pace
		if err := json.Unmarshal([]byte(encoded), &pace); err != nil {
			return err
		}
		previous := pace
		if update(&pace, now); pace == previous {
			return nil
		}
		updated, err := json.Marshal(pace)
		tx.exec(`UPDATE glass_paces SET pace = $1 WHERE host = $2`, string(updated), host)
		return err
	})
}
