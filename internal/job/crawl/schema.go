package crawl

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
)

const formatVersion = 2

// A row of glass_pages is waiting, then queued as a job, then done. The column
// "finished" numbers the results in commit order, so that a reader can stream them.
const schemaVersion1 = `
CREATE TABLE glass_crawl (
	version INTEGER NOT NULL, run TEXT NOT NULL, plan TEXT NOT NULL, depth INTEGER NOT NULL, max_pages INTEGER NOT NULL,
	known INTEGER NOT NULL, sitemaps INTEGER NOT NULL, started INTEGER NOT NULL, queued INTEGER NOT NULL, finished BIGINT NOT NULL
);
INSERT INTO glass_crawl VALUES (1, '', '', 0, 0, 0, 0, 0, 0, 0);
CREATE TABLE glass_pages (
	id %s PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, kind TEXT NOT NULL, depth INTEGER NOT NULL,
	state TEXT NOT NULL DEFAULT 'waiting', tries INTEGER NOT NULL DEFAULT 0, finished BIGINT, outcome TEXT, report TEXT, lines TEXT
);
CREATE INDEX glass_pages_by_state ON glass_pages (state, depth, id);
CREATE INDEX glass_pages_by_finish ON glass_pages (finished) WHERE finished IS NOT NULL;
CREATE TABLE glass_paces (host TEXT PRIMARY KEY, pace TEXT NOT NULL);`

// Version 2 schedules by site, and keeps the previous crawl's results. "request_key" is set if
// a redirect led to the page, and "cache" is a cacheEntry.
const schemaVersion2 = `
UPDATE glass_crawl SET version = 2;
ALTER TABLE glass_crawl ADD COLUMN level INTEGER NOT NULL DEFAULT 0;
ALTER TABLE glass_pages ADD COLUMN site TEXT NOT NULL DEFAULT '';
ALTER TABLE glass_pages ADD COLUMN lastmod TEXT NOT NULL DEFAULT '';
ALTER TABLE glass_pages ADD COLUMN cache TEXT NOT NULL DEFAULT '';
ALTER TABLE glass_pages ADD COLUMN links TEXT NOT NULL DEFAULT '';
ALTER TABLE glass_pages ADD COLUMN request_key TEXT;
UPDATE glass_pages SET site = substr(key, 1, %s(key, '/') - 1);
DROP INDEX glass_pages_by_state;
CREATE INDEX glass_pages_waiting ON glass_pages (site, depth, id) WHERE state = 'waiting';
CREATE INDEX glass_pages_queued ON glass_pages (site, depth) WHERE state = 'queued';
CREATE TABLE glass_previous_pages (
	key TEXT PRIMARY KEY, request_key TEXT, outcome TEXT NOT NULL, report TEXT NOT NULL, cache TEXT NOT NULL, links TEXT NOT NULL, lines TEXT NOT NULL
);
CREATE INDEX glass_previous_pages_by_request ON glass_previous_pages (request_key) WHERE request_key IS NOT NULL;`

// migrate creates the tables or upgrades them to formatVersion. The caller has locked out other processes.
func (s *Store) migrate(ctx context.Context) error {
	var version int
	err := s.transact(ctx, func(tx *transaction) error {
		var ownCount, foreignCount int
		if tx.query(s.dialect.countTablesQuery, nil, []any{&ownCount, &foreignCount}, nil); ownCount == 0 {
			if foreignCount > 0 {
				return errors.New("the database belongs to another program; specify a new file")
			}
			tx.exec(fmt.Sprintf(schemaVersion1, s.dialect.serialType))
		}
		if tx.query(`SELECT version FROM glass_crawl`, nil, []any{&version}, nil); version > formatVersion {
			return fmt.Errorf("it has format version %d, and this glass reads version %d; upgrade glass", version, formatVersion)
		}
		return nil
	})
	if err == nil {
		err = s.queue.migrate(ctx)
	}
	if err != nil || version == formatVersion {
		return err
	}
	return s.transact(ctx, s.upgradeVersion1)
}

// upgradeVersion1 adds version 2's columns, and rebuilds the queue, whose jobs were in a table that another application may share.
func (s *Store) upgradeVersion1(tx *transaction) error {
	tx.exec(fmt.Sprintf(schemaVersion2, s.dialect.indexOfFunction))
	// A new run ID stops the version 1 workers that are still running.
	s.runID = rand.Text()
	if tx.exec(`UPDATE glass_crawl SET run = $1 WHERE run <> ''`, s.runID) == 0 {
		return nil
	}
	tx.exec(`DELETE FROM river_job WHERE kind = 'glass_visit'`)
	moveRedirectResults(tx)
	return s.updateFrontierInTx(tx, func(f *frontier) error {
		f.unqueuePages()
		f.queuedCount -= f.exec(`UPDATE glass_pages SET state = 'waiting' WHERE state = 'queued'`)
		f.checkAll = true
		return nil
	})
}

// moveRedirectResults moves each result that version 1 stored under a redirecting URL to the redirect's target.
func moveRedirectResults(tx *transaction) {
	targetKeys := map[string]string{}
	var key string
	var report []byte
	tx.query(`SELECT key, report FROM glass_pages WHERE outcome IN ('read', 'empty')`, nil, []any{&key, &report}, func() {
		var result Result
		if json.Unmarshal(report, &result) == nil && GetKey(result.URL) != key {
			targetKeys[key] = GetKey(result.URL)
		}
	})
	for key, targetKey := range targetKeys {
		if tx.exec(`UPDATE glass_pages SET (finished, outcome, report, lines, request_key) = (SELECT finished, outcome, report, lines, key FROM glass_pages WHERE key = $1)
			WHERE key = $2 AND state = 'done' AND outcome IS NULL`, key, targetKey) > 0 {
			tx.exec(`UPDATE glass_pages SET finished = NULL, outcome = NULL, report = NULL, lines = NULL WHERE key = $1`, key)
		}
	}
}
