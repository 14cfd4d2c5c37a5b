package integration

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	sqlite "github.com/ncruces/go-sqlite3/driver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

func TestCrawlStateFilesArePrivate(t *testing.T) {
	t.Parallel()
	site, cli := newTestSite(t, nil), newCLIRunner(t)
	site.HandleFunc("/{$}", blockUntilDisconnect)
	assertPrivate := func(requestCount int) {
		process := cli.startProcess("crawl", site.URL, "--no-render", "--state", "state.db")
		waitUntil(t, "the page is requested", func() bool { return len(site.requestsTo("/")) == requestCount })
		process.kill()
		paths, _ := filepath.Glob(filepath.Join(cli.dir, "state.db*"))
		if len(paths) < 3 {
			t.Fatalf("expected a database, a lock and a WAL file, got %q", paths)
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%s: got mode %v, %v, expected 0600", path, info.Mode(), err)
			}
		}
	}
	assertPrivate(1)
	// A killed crawl of format version 1 left these files world-readable.
	if err := errors.Join(os.Chmod(filepath.Join(cli.dir, "state.db-wal"), 0o644), os.Chmod(filepath.Join(cli.dir, "state.db-shm"), 0o644)); err != nil {
		t.Fatal(err)
	}
	assertPrivate(2)
}

// readVersion1Dump returns the SQL dump of a crawl in format version 1, with its origin replaced by site's.
// That crawl of a 30-page tree was killed with 7 pages read, 1 failed, 1 in progress and 9 waiting.
func readVersion1Dump(t *testing.T, name string, site *treeSite) string {
	dump, err := os.ReadFile(filepath.Join("testdata", "crawl-v1", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(dump), "127.0.0.1:47811", strings.TrimPrefix(site.URL, "http://"))
}

func assertStoredPagesNotRequested(t *testing.T, site *treeSite) {
	if count := site.served.Load(); count != 30-7 || len(site.requestsTo("/page/0")) > 0 {
		t.Errorf("got %d page requests, expected only the 23 pages without stored rows", count)
	}
}

func TestCrawlResumesVersion1File(t *testing.T) {
	t.Parallel()
	site, cli := newTreeSite(t, 30, nil), newCLIRunner(t)
	db, err := sqlite.Open(filepath.Join(cli.dir, "state.db"))
	if err == nil {
		_, err = db.Exec(readVersion1Dump(t, "sqlite.sql", site))
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	cli.mustRun("crawl", "--state", "state.db").assertAllTreeRows(site)
	assertStoredPagesNotRequested(t, site)
}

// A sqlClient runs statements on a test's PostgreSQL database.
type sqlClient struct {
	*pgxpool.Pool
	t *testing.T
}

func newSQLClient(t *testing.T, stateFlag string) sqlClient {
	pool, err := pgxpool.New(t.Context(), strings.TrimPrefix(stateFlag, "--state="))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return sqlClient{pool, t}
}

func (c sqlClient) mustExec(statements string) {
	c.t.Helper()
	if _, err := c.Exec(c.t.Context(), statements); err != nil {
		c.t.Fatal(err)
	}
}

func (c sqlClient) queryText(query string) string {
	rows, _ := c.Query(c.t.Context(), query)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		c.t.Error(err)
	}
	return strings.Join(lines, "\n")
}

// insertExpiredJobs adds one job that River's cleaner would delete, and one that its rescuer would discard.
func (c sqlClient) insertExpiredJobs(schema string) {
	c.mustExec(`INSERT INTO ` + schema + `.river_job (kind, args, max_attempts, state, attempted_at, finalized_at) VALUES
		('invoice', '{}', 3, 'completed', now() - interval '3 hours', now() - interval '3 hours'),
		('invoice', '{}', 3, 'running', now() - interval '3 hours', NULL)`)
}

const selectInvoiceJobs = `SELECT job::text FROM public.river_job job WHERE kind = 'invoice' ORDER BY id`

func TestPostgresState(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	t.Run("another River application keeps its jobs", func(t *testing.T) {
		t.Parallel()
		state, site, cli := server.createDatabase(t, "shared"), newTestSite(t, nil), newCLIRunner(t)
		client := newSQLClient(t, state)
		migrator, err := rivermigrate.New(riverpgxv5.New(client.Pool), nil)
		if err == nil {
			_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		client.insertExpiredJobs("public")
		expected := client.queryText(selectInvoiceJobs)
		cli.runCrawl(site.URL, state, "--no-render", "--queue-only").assertExitCode(0)

		// The crawl lasts until River's maintenance has run on the tables that glass uses.
		queueSchema := client.queryText(`SELECT schemaname FROM pg_tables WHERE tablename = 'river_job' ORDER BY schemaname = 'public' LIMIT 1`)
		client.insertExpiredJobs(queueSchema)
		site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
			waitUntil(t, "the job cleaner has run", func() bool {
				return client.queryText(`SELECT kind FROM `+queueSchema+`.river_job WHERE kind = 'invoice' AND state = 'completed'`) == ""
			})
			fmt.Fprint(w, formatItems("home"))
		})
		cli.mustRun("crawl", state).assertRows("home")
		if actual := client.queryText(selectInvoiceJobs); actual != expected {
			t.Errorf("the other application's jobs changed from\n%s\nto\n%s", expected, actual)
		}
	})
	t.Run("format version 1 resumes", func(t *testing.T) {
		t.Parallel()
		state, site, cli := server.createDatabase(t, "version1"), newTreeSite(t, 30, nil), newCLIRunner(t)
		client := newSQLClient(t, state)
		client.mustExec(readVersion1Dump(t, "postgres.sql", site) + "RESET search_path")
		client.insertExpiredJobs("public")
		expected := client.queryText(selectInvoiceJobs)
		cli.mustRun("crawl", state).assertAllTreeRows(site)
		assertStoredPagesNotRequested(t, site)
		if actual := client.queryText(`SELECT job::text FROM public.river_job job ORDER BY id`); actual != expected {
			t.Errorf("expected only the other application's jobs in public.river_job, got\n%s", actual)
		}
	})
	t.Run("re-crawl", func(t *testing.T) {
		t.Parallel()
		assertRecrawls(t, newCLIRunner(t).withFlags("--no-render"), server.createDatabase(t, "recrawl"))
	})
	t.Run("each schema holds one crawl", func(t *testing.T) {
		t.Parallel()
		state, cli := server.createDatabase(t, "schemas"), newCLIRunner(t)
		site := newTestSite(t, pages{"/tea": formatItems("tea"), "/coffee": formatItems("coffee")})
		client := newSQLClient(t, state)
		client.mustExec(`CREATE SCHEMA tea; CREATE SCHEMA coffee; CREATE ROLE limited LOGIN; CREATE SCHEMA limited AUTHORIZATION limited`)
		for _, name := range []string{"tea", "coffee"} {
			cli.runCrawl(site.URL+"/"+name, state+"&search_path="+name, "--no-render", "--queue-only").assertExitCode(0)
		}
		for _, name := range []string{"tea", "coffee"} {
			cli.mustRun("crawl", state+"&search_path="+name).assertRows(name)
		}

		limited := []string{site.URL + "/tea", state + "&user=limited", "--no-render"}
		client.mustExec(cli.runCrawl(limited...).assertExitCode(2).findSubmatch(`(CREATE SCHEMA \S+ AUTHORIZATION \S+)`))
		cli.runCrawl(limited...).assertExitCode(0).assertRows("tea")
	})
}
